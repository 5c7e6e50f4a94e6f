/* What the suites for crw and the agent share. */
#ifndef BPROF_CRW_SUPPORT_H
#define BPROF_CRW_SUPPORT_H
#include <check.h>

#include "crw.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Released after each test. */
extern struct arena arena;

/* Numbers below `bound` that depend on the seed alone. */
void seed_random(int seed);
uint32_t random_below(uint32_t bound);

/* Lets `count` arena allocations succeed and makes the next one fail. */
void fail_allocation_after(int count);
/* Ends that, and returns whether it came to the failure. */
bool allocation_failed(void);

int run_suite(const char *name, void (*add_tests)(TCase *tests));
#endif
