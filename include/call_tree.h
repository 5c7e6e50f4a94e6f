/* A profile's paths and samples as one kind of tree, and totals that count recursion once.
 * Nothing here recurses. When memory is short the arena says so, and results are incomplete. */
#ifndef BPROF_CALL_TREE_H
#define BPROF_CALL_TREE_H
#include "profile.h"

static inline uint64_t triple_hash(uint32_t a, uint32_t b, uint32_t c)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((uint64_t)a << 32 | b) * odd;
    return (hash ^ hash >> 32 ^ c) * odd;
}

/* Files numbers under three numbers, in a fraction of the time and room that uthash needs for a
 * million of them. Starts as {arena}. */
struct triple_map {
    struct arena *arena;
    struct triple_slot *slots;
    uint32_t size, count;
};
/* Returns what is filed under the key. If nothing is, files `value` unless it is PROFILE_NONE, and
 * returns it. PROFILE_NONE when memory is short. */
uint32_t triple_map_put(struct triple_map *map, uint32_t a, uint32_t b, uint32_t c, uint32_t value);
/* Makes room for `more` keys at once. */
bool triple_map_reserve(struct triple_map *map, uint32_t more);

/* `self` and `total` are weights: nanoseconds, or events. */
struct call_sums {
    uint64_t calls, samples, self, total, self_bytecodes, total_bytecodes;
};

/* A parent comes before its children. A root stands for a thread, and has depth 0 and no method. */
struct call_node {
    uint32_t parent, thread_index, method_index, bci, depth;
    uint32_t size; /* of its subtree, once the tree is finished */
    struct call_sums sums;
};

/* Finds a node by its parent and method. A slot takes four bytes, since the nodes hold the keys. */
struct child_index {
    struct arena *arena;
    uint32_t *slots;
    uint32_t size;
};

/* Starts as {profile, {arena}}, with any of the choices. */
struct call_tree {
    const struct profile *profile;
    struct child_index children;
    bool by_thread; /* or else there is one root, whose thread is PROFILE_NONE */
    bool by_bci;    /* or else every bci is PROFILE_NONE */
    struct call_node *nodes;
    uint32_t *preorder; /* once it is finished */
    uint32_t *placed;   /* if not NULL, gets the node of each sample that is added, by sample */
    uint32_t count, capacity;
};

/* Which samples to take. NULL stands for all. */
struct sample_choice {
    const bool *threads;
    const bool *methods; /* the frames of others are passed over, unless no frame would be left */
    uint64_t from_ns, to_ns;
};
#define ALL_SAMPLES ((struct sample_choice){.to_ns = UINT64_MAX})

static inline bool sample_is_chosen(const struct sample_choice *choice,
                                    const struct profile_sample *sample)
{
    return (!choice->threads || choice->threads[sample->thread_index]) &&
           sample->time_ns >= choice->from_ns && sample->time_ns < choice->to_ns;
}

/* Makes room for `more` nodes at once. False when memory is short. */
bool call_tree_reserve(struct call_tree *tree, uint32_t more);
/* Each finds or adds a node, and returns PROFILE_NONE when memory is short. */
uint32_t call_tree_root(struct call_tree *tree, uint32_t thread_index);
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t method_index,
                         uint32_t bci);

/* `threads` says which to take, and is NULL for all. */
void call_tree_add_paths(struct call_tree *tree, const bool *threads, bool with_time);
void call_tree_add_samples(struct call_tree *tree, const struct sample_choice *choice);
/* Adds up the totals. False if memory was short at any point. */
bool call_tree_finish(struct call_tree *tree);

/* Adds up a finished tree by `keys`, which gives each node a number below `key_count`, or
 * PROFILE_NONE. A node below another of its key adds nothing to the totals. NULL when memory is
 * short. */
struct call_sums *call_tree_sums(const struct call_tree *tree, const uint32_t *keys,
                                 uint32_t key_count);

/* Who called whom. */
struct call_arcs {
    struct call_arc {
        uint32_t caller, callee; /* methods; a thread's first frame has the caller PROFILE_NONE */
    } * ends;
    struct call_sums *sums; /* of the callee, when called from there; NULL when memory is short */
    uint32_t count;
};
struct call_arcs call_tree_arcs(const struct call_tree *tree);
#endif
