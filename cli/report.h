#ifndef BPROF_REPORT_H
#define BPROF_REPORT_H
#include "table.h"

/* Prints the summary of a whole profile. `files` is as in struct report. */
void report_summary(FILE *out, const struct profile *profile, const struct list *files);
#endif
