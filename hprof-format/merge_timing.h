/* The part of merging that concerns samples, paths, traces and the timeline. */
#ifndef BPROF_MERGE_TIMING_H
#define BPROF_MERGE_TIMING_H
#include "call_tree.h"

struct timing_merger {
    struct profile *into;
    struct arena *scratch; /* lasts for one profile */
    struct triple_map frames, paths, traces;
    uint32_t *merged_frame, *merged_path; /* where those of the last profile went, in `scratch` */
    uint32_t sample_capacity, slot_bits;  /* see make_room */
    uint64_t total;                       /* see figures_fit */
    bool started;                         /* whether a profile has been added */
};

/* Adds every figure but the methods' counts to `*total`. If that fits, no sum that a reader makes
 * overflows. */
bool figures_fit(const struct profile *profile, uint64_t *total);

/* Comes before the start time of `into` changes. `methods` and `threads` say where those of `from`
 * went. When memory is short, an arena says so. */
void timing_merge(struct timing_merger *merger, const struct profile *from, const uint32_t *methods,
                  const uint32_t *threads);
/* Sorts the timeline. */
void timing_merge_end(struct timing_merger *merger);
#endif
