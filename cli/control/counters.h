/* The performance counters that HotSpot publishes in a file, unless it is told not to. */
#ifndef BPROF_COUNTERS_H
#define BPROF_COUNTERS_H
#include "target.h"

/* Reads them afresh, and returns whether there are any. */
bool counters_read(const struct target *target);

/* Empty, or 0, if there is no such counter. Text lasts until the next counters_read. */
const char *counters_text(const char *name);
long long counters_number(const char *name);
#endif
