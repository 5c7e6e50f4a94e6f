/* What only HotSpot has: the tables that it exports for debuggers, and its flags. */
#ifndef BPROF_HOTSPOT_H
#define BPROF_HOTSPOT_H
#include <stdbool.h>

/* Whether this is HotSpot with a JIT compiler. Call it before the rest. */
bool hotspot_detect(void);

/* Whether each virtual thread has a thread of the system to itself, as on ports without
 * continuations. */
bool hotspot_binds_virtual_threads(void);

/* Loosens the JIT's size limits, so that code is compiled as it would be without probes. */
void hotspot_make_room(void);
#endif
