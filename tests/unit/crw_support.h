/* What the suites for crw and the agent share. */
#ifndef BPROF_CRW_SUPPORT_H
#define BPROF_CRW_SUPPORT_H
#include "crw.h"
#include "support.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Released after each test. */
extern struct arena arena;

int run_suite(const char *name, void (*add_tests)(TCase *tests));
#endif
