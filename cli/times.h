/* The samples and paths that --thread, --from and --to leave. */
#ifndef BPROF_TIMES_H
#define BPROF_TIMES_H
#include "call_tree.h"

struct times {
    struct sample_choice choice;
    bool windowed;         /* --from or --to */
    bool measured;         /* there is an event, though perhaps no sample of it */
    bool from_paths;       /* the tree has its weights from paths, in the threads that have some */
    struct call_tree tree; /* by thread */
    struct call_sums *methods; /* by index */
    bool *in_tree, *in_paths;  /* by method */
    bool *sampled;             /* by method: whether a chosen sample has it on its stack */
    bool *has_paths;           /* by thread */
    uint64_t *samples, *lost;  /* by thread */
    uint64_t sample_count, lost_count, sampled_weight;
    uint64_t folded_weight;  /* of the samples that have [folded] on their stacks */
    struct call_sums whole;  /* of the tree's roots */
    struct call_sums folded; /* of what lies under [folded] */
    struct sites *sites;     /* made on demand */
};

struct times *gather_times(const struct profile *profile, struct sample_choice choice,
                           bool windowed);

/* hprof's cpu=times reads a clock instead. */
static inline bool took_samples(const struct times *times)
{
    const struct profile *profile = times->tree.profile;
    return times->measured && !(profile->origin && profile->timing.path_count);
}

/* Who called whom in the tree. */
struct call_arcs gather_arcs(const struct times *times);

/* The tree without the methods that `kept` rules out. What they call hangs under their callers,
 * and every node keeps its own figures. */
struct call_tree prune_tree(const struct call_tree *tree, const bool *kept);

/* The weights of the samples at one instruction, or on one line of a method. Samples that have no
 * position are on line 0. */
struct call_sums instruction_time(struct times *times, uint32_t method_index, uint32_t bci);
struct call_sums line_time(struct times *times, uint32_t method_index, uint32_t line);
#endif
