/* every=: a clock that calls for dumps. */
#ifndef BPROF_PERIODIC_H
#define BPROF_PERIODIC_H
#include <stdbool.h>
#include <stdint.h>

/* Calls `tick` after each `ms` from now, on a thread of its own, until it returns false. The time
 * that a call takes is not part of the period. 0 ends the calls. Returns 0 or an errno value. */
int periodic_set(uint64_t ms, bool (*tick)(void));
#endif
