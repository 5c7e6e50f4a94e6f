/* A summary of any number of durations: their extremes, their sum, and a histogram whose buckets
 * are less than 1% wide. It takes no lock. */
#ifndef BPROF_DURATIONS_H
#define BPROF_DURATIONS_H
#include "profile.h"

/* `trace` starts as {0}, and its buckets grow in `arena`. False when memory is short. What
 * durations_add takes from BUDGET_DETAIL is added to *booked. At the cap, a call counts in the
 * nearest bucket that is in use. */
bool durations_add(struct arena *arena, struct profile_trace *trace, uint64_t ns, size_t *booked);
bool durations_merge(struct arena *arena, struct profile_trace *into,
                     const struct profile_trace *from);
#endif
