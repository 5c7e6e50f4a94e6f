/* cpu=times: a calling-context tree per thread. */
#ifndef BPROF_PATHS_H
#define BPROF_PATHS_H
#include "agent.h"
#include "catalog.h"

/* Charges time to the current thread's innermost path. Safe in a signal handler. */
void paths_tick(uint64_t ns);

/* A JNI method as a node. `native` is any number below PATHS_MAX_NATIVES that stands for it.
 * paths_leave_native takes what paths_enter_native returned. Both do nothing without cpu=times. */
enum { PATHS_MAX_NATIVES = 1 << 20 };
uint32_t paths_enter_native(uint32_t native);
void paths_leave_native(uint32_t entered);

/* Adds the trees of the latest snapshot. `native_method` gives a JNI method's index. */
void paths_add_to(struct catalog *catalog, uint32_t (*native_method)(struct catalog *, uint32_t));
#endif
