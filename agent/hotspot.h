/* What only HotSpot has: the tables that it exports for debuggers, and its flags. */
#ifndef BPROF_HOTSPOT_H
#define BPROF_HOTSPOT_H
#include <stdbool.h>

/* Whether this is HotSpot with a JIT compiler. Call it before the rest. */
bool hotspot_detect(void);

/* The address of a flag's value, of a static field or of an exported symbol, or NULL. */
void *hotspot_flag(const char *name);
const void *hotspot_static(const char *type, const char *field);
void *hotspot_symbol(const char *name);

/* The offset of a field in one of the VM's C++ types, or with no field the type's size, or -1. */
long hotspot_offset(const char *type, const char *field);

/* Whether hot code ends up in the optimising compiler. */
bool hotspot_has_c2(void);

/* Whether each virtual thread has a thread of the system to itself, as on ports without
 * continuations. */
bool hotspot_binds_virtual_threads(void);

/* Lifts the JIT's size limit, so that code is compiled as it would be without probes, or puts it
 * back. */
void hotspot_make_room(bool needed);
#endif
