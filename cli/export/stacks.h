/* The call tree and the call graph as other viewers need them. These add up a method's total
 * themselves, from what lies under it, so every figure has to be somewhere in the tree. */
#ifndef BPROF_EXPORT_STACKS_H
#define BPROF_EXPORT_STACKS_H
#include "subject.h"

/* VisualVM recurses, and a format that repeats each stack grows with the square of the depth. */
enum { MOST_FRAMES = 1000 };

struct shape {
    bool by_thread;
    bool by_site; /* nodes have a bci, where the times come from samples alone */
    bool timed;   /* with the sampled stacks */
    /* With the calls and bytecodes that no path has, which without cpu=times is all. Each method
     * gets one node for them, under a root whose thread is PROFILE_NONE. */
    bool counted;
    bool any_depth;    /* or else at most MOST_FRAMES */
    const bool *named; /* by index: the methods that the format has room for, or NULL for all */
};

/* The shape for a format that shows one figure. */
static inline struct shape shape_for(enum metric metric)
{
    return (struct shape){.timed = metric == METRIC_TIME, .counted = metric != METRIC_TIME};
}

/* A finished tree in which each chosen method has the self and total figures of a report. What
 * other methods did beneath it is in a child `left_out`. */
struct call_tree subject_tree(struct subject *subject, struct shape shape);

/* What a method spent at one bci: in a callee, or if that is PROFILE_NONE in itself. A call within
 * another call of the same callee adds nothing to `weight` and `bytecodes`, so the arcs into a
 * method add up to its totals. */
struct arc {
    uint32_t bci, callee;
    uint64_t calls, weight, bytecodes;
    struct arc *next; /* of the same caller */
};

struct graph {
    struct arc *arcs;
    struct arc **first; /* by caller */
    uint32_t count;
};

struct graph subject_graph(struct subject *subject, bool by_site);
#endif
