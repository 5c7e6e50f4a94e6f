/* What all the suites share. */
#ifndef BPROF_UNIT_SUPPORT_H
#define BPROF_UNIT_SUPPORT_H
#include <check.h>
#include <stdbool.h>
#include <stdint.h>

/* Numbers below `bound` that depend on the seed alone. */
void seed_random(int seed);
uint32_t random_below(uint32_t bound);

/* Lets `count` allocations, of the heap or of an arena, succeed and makes the next one fail. */
void fail_allocation_after(int count);
/* Ends that, and returns whether it came to the failure. */
bool allocation_failed(void);

/* Runs each test after `set_up`, which may be NULL, and before `tear_down`. Returns the exit
 * status.
 */
int run_between(const char *name, void (*add_tests)(TCase *tests), SFun set_up, SFun tear_down);
#endif
