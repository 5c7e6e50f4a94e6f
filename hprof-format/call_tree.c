#include "call_tree.h"

#include <string.h>

#define NONE PROFILE_NONE
#define NEW(tree, type, count) ARENA_NEW((tree)->children.arena, type, count)

static uint32_t place_key(const struct call_node *node)
{
    return node->depth ? node->bci : node->thread_index;
}

/* The index is at most half full. The low bits of a slot are a node's number plus one, and the rest
 * are bits of its hash, which spare most looks at other nodes. Returns the slot that holds the node
 * or is free for it, and in `*tag` those bits. */
static uint32_t *find_slot(const struct call_tree *tree, const struct call_node *node,
                           uint32_t *tag)
{
    uint64_t hash = triple_hash(node->parent, node->method_index, place_key(node));
    uint32_t mask = tree->children.size - 1;
    *tag = (uint32_t)hash & ~mask;
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        uint32_t *slot = &tree->children.slots[i & mask];
        if (!*slot)
            return slot;
        if ((*slot & ~mask) != *tag)
            continue;
        const struct call_node *known = &tree->nodes[(*slot & mask) - 1];
        if (known->parent == node->parent && known->method_index == node->method_index &&
            place_key(known) == place_key(node))
            return slot;
    }
}

bool call_tree_reserve(struct call_tree *tree, uint32_t more)
{
    if (tree->nodes && more <= tree->capacity - tree->count)
        return true;
    uint64_t capacity = (uint64_t)tree->count + (more > tree->count ? more : tree->count),
             size = 16;
    while (size < 2 * capacity)
        size *= 2;
    uint32_t *slots = NEW(tree, uint32_t, size <= UINT32_MAX ? (size_t)size : SIZE_MAX);
    struct call_node *nodes = slots ? NEW(tree, struct call_node, (size_t)capacity) : NULL;
    if (!nodes)
        return false;
    if (tree->nodes)
        memcpy(nodes, tree->nodes, tree->count * sizeof *nodes);
    tree->nodes = nodes;
    tree->capacity = (uint32_t)capacity;
    tree->children.slots = slots;
    tree->children.size = (uint32_t)size;
    for (uint32_t i = 0, tag; i < tree->count; i++) {
        uint32_t *slot = find_slot(tree, &nodes[i], &tag);
        *slot = tag | (i + 1);
    }
    return true;
}

static inline uint32_t find_or_add(struct call_tree *tree, struct call_node node)
{
    if (tree->count == tree->capacity && !call_tree_reserve(tree, 1))
        return NONE;
    uint32_t tag, *slot = find_slot(tree, &node, &tag);
    if (!*slot) {
        tree->nodes[tree->count++] = node;
        *slot = tag | tree->count;
    }
    return (*slot & (tree->children.size - 1)) - 1;
}

uint32_t call_tree_root(struct call_tree *tree, uint32_t thread_index)
{
    thread_index = tree->by_thread ? thread_index : NONE;
    return find_or_add(tree, (struct call_node){NONE, thread_index, NONE, .bci = NONE});
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t method_index,
                         uint32_t bci)
{
    if (parent == NONE)
        return NONE;
    const struct call_node *above = &tree->nodes[parent];
    return find_or_add(tree,
                       (struct call_node){parent, above->thread_index, method_index,
                                          tree->by_bci ? bci : NONE, .depth = above->depth + 1});
}

/* Most of the time goes to waiting for the index, so a later path's slot is asked for early. Unless
 * it is known, the node of its parent is guessed as if every path until then made a new one. */
static inline uint32_t *slot_ahead(const struct call_tree *tree, const uint32_t *nodes,
                                   uint32_t now)
{
    enum { AHEAD = 16 };
    const struct profile_timing *timing = &tree->profile->timing;
    const struct profile_path *path =
        &timing->paths[timing->path_count - now > AHEAD ? now + AHEAD : now];
    uint32_t parent = path->parent < now ? nodes[path->parent] : tree->count + (path->parent - now);
    uint64_t hash = triple_hash(parent, path->method_index, NONE);
    return &tree->children.slots[hash >> 32 & (tree->children.size - 1)];
}

void call_tree_add_paths(struct call_tree *tree, const bool *threads, bool with_time)
{
    const struct profile_timing *timing = &tree->profile->timing;
    uint32_t *nodes = NEW(tree, uint32_t, timing->path_count);
    uint32_t most = threads ? 0 : timing->path_count;
    for (uint32_t i = 0; threads && i < timing->path_count; i++)
        most += threads[timing->paths[i].thread_index];
    if (!nodes ||
        !call_tree_reserve(tree, most + tree->profile->thread_count + timing->frame_count))
        return;
    for (uint32_t i = 0; i < timing->path_count; i++) {
        const struct profile_path *path = &timing->paths[i];
        if (threads && !threads[path->thread_index])
            continue;
        __builtin_prefetch(slot_ahead(tree, nodes, i));
        uint32_t parent =
            path->parent == NONE ? call_tree_root(tree, path->thread_index) : nodes[path->parent];
        nodes[i] = call_tree_child(tree, parent, path->method_index, NONE);
        if (nodes[i] == NONE)
            return;
        struct call_sums *sums = &tree->nodes[nodes[i]].sums;
        sums->calls += path->calls;
        sums->self_bytecodes += path->self_bytecodes;
        sums->self += with_time ? path->self_ns : 0;
    }
}

struct placer {
    struct call_tree *tree;
    const bool *methods;
    /* A frame's node under the first root that it was placed under, plus one, and under any other.
     */
    struct placement {
        uint32_t root, successor;
    } * first;
    struct triple_map others;
    uint32_t *pending; /* frames, from the innermost */
};

/* As triple_map_put. */
static uint32_t file_frame(struct placer *placer, uint32_t root, uint32_t frame, uint32_t node)
{
    struct placement *first = &placer->first[frame];
    if (!first->successor && node != NONE)
        *first = (struct placement){root, node + 1};
    if (!first->successor || first->root == root)
        return first->successor - 1;
    return triple_map_put(&placer->others, root, frame, 0, node);
}

/* Goes up a stack only as far as the first frame that has been placed. */
static uint32_t place(struct placer *placer, const struct profile_sample *sample)
{
    const struct profile_frame *frames = placer->tree->profile->timing.frames;
    uint32_t root = call_tree_root(placer->tree, sample->thread_index), node = NONE, count = 0;
    for (uint32_t frame = sample->frame_index; frame != NONE; frame = frames[frame].parent) {
        node = file_frame(placer, root, frame, NONE);
        if (node != NONE)
            break;
        placer->pending[count++] = frame;
    }
    node = node == NONE ? root : node;
    while (count--) {
        const struct profile_frame *frame = &frames[placer->pending[count]];
        if (!placer->methods || placer->methods[frame->method_index])
            node = call_tree_child(placer->tree, node, frame->method_index, frame->bci);
        file_frame(placer, root, placer->pending[count], node);
    }
    if (node == root)
        node = call_tree_child(placer->tree, root, frames[sample->frame_index].method_index, NONE);
    return node;
}

void call_tree_add_samples(struct call_tree *tree, const struct sample_choice *choice)
{
    const struct profile_timing *timing = &tree->profile->timing;
    struct placer placer = {tree,
                            choice->methods,
                            NEW(tree, struct placement, timing->frame_count),
                            {.arena = tree->children.arena},
                            NEW(tree, uint32_t, timing->frame_count)};
    if (!placer.first || !placer.pending ||
        (!tree->count &&
         !call_tree_reserve(tree, timing->frame_count + tree->profile->thread_count)))
        return;
    for (uint32_t i = 0; i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        uint32_t node = sample_is_chosen(choice, sample) ? place(&placer, sample) : NONE;
        if (node != NONE) {
            tree->nodes[node].sums.samples += sample->count;
            tree->nodes[node].sums.self += sample->weight;
            if (tree->placed)
                tree->placed[i] = node;
        }
    }
}

bool call_tree_finish(struct call_tree *tree)
{
    uint32_t *next = NEW(tree, uint32_t, tree->count); /* the place for a node's next child */
    tree->preorder = NEW(tree, uint32_t, tree->count);
    if (tree->children.arena->failed)
        return false;
    for (uint32_t i = tree->count; i--;) {
        struct call_node *node = &tree->nodes[i];
        node->size++;
        node->sums.total += node->sums.self;
        node->sums.total_bytecodes += node->sums.self_bytecodes;
        if (!node->depth)
            continue;
        struct call_node *parent = &tree->nodes[node->parent];
        parent->size += node->size;
        parent->sums.total += node->sums.total;
        parent->sums.total_bytecodes += node->sums.total_bytecodes;
    }
    for (uint32_t i = 0, next_root = 0; i < tree->count; i++) {
        uint32_t *at = tree->nodes[i].depth ? &next[tree->nodes[i].parent] : &next_root;
        tree->preorder[*at] = i;
        next[i] = *at + 1;
        *at += tree->nodes[i].size;
    }
    return true;
}

struct call_sums *call_tree_sums(const struct call_tree *tree, const uint32_t *keys,
                                 uint32_t key_count)
{
    struct call_sums *all = NEW(tree, struct call_sums, key_count);
    uint32_t *ends = NEW(tree, uint32_t, key_count); /* of the last subtree that was added */
    if (!all || !ends)
        return NULL;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[tree->preorder[i]];
        uint32_t key = keys[tree->preorder[i]];
        if (key == NONE)
            continue;
        all[key].calls += node->sums.calls;
        all[key].samples += node->sums.samples;
        all[key].self += node->sums.self;
        all[key].self_bytecodes += node->sums.self_bytecodes;
        if (i < ends[key])
            continue;
        all[key].total += node->sums.total;
        all[key].total_bytecodes += node->sums.total_bytecodes;
        ends[key] = i + node->size;
    }
    return all;
}

struct call_arcs call_tree_arcs(const struct call_tree *tree)
{
    struct triple_map known = {.arena = tree->children.arena};
    struct call_arcs arcs = {.ends = NEW(tree, struct call_arc, tree->count)};
    uint32_t *keys = NEW(tree, uint32_t, tree->count);
    if (!arcs.ends || !keys)
        return arcs;
    uint32_t folded = profile_find_label(tree->profile, PROFILE_FOLDED);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        keys[i] = NONE;
        if (!node->depth)
            continue;
        struct call_arc arc = {tree->nodes[node->parent].method_index, node->method_index};
        /* The label, and a caller that it holds, stand for no call. */
        if (folded != NONE && !node->sums.calls && !node->sums.samples &&
            (arc.caller == folded || arc.callee == folded))
            continue;
        keys[i] = triple_map_put(&known, arc.caller, arc.callee, 0, arcs.count);
        if (keys[i] == NONE)
            return arcs;
        if (keys[i] == arcs.count)
            arcs.ends[arcs.count++] = arc;
    }
    arcs.sums = call_tree_sums(tree, keys, arcs.count);
    return arcs;
}
