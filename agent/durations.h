/* A summary of any number of durations: their extremes, their sum, and a histogram whose buckets
 * are less than 1% wide. It takes no lock. */
#ifndef BPROF_DURATIONS_H
#define BPROF_DURATIONS_H
#include "profile.h"

/* `trace` starts as {0}, and its buckets grow in `arena`. False when memory is short. */
bool durations_add(struct arena *arena, struct profile_trace *trace, uint64_t ns);
bool durations_merge(struct arena *arena, struct profile_trace *into,
                     const struct profile_trace *from);
#endif
