#include "call_tree.h"

#include <string.h>

#define NONE PROFILE_NONE
#define NEW(tree, type, count) ARENA_NEW((tree)->children.arena, type, count)

static bool reserve(struct call_tree *tree, uint32_t more)
{
    if (!triple_map_reserve(&tree->children, more))
        return false;
    if (tree->nodes && more <= tree->capacity - tree->count)
        return true;
    uint32_t capacity = tree->count + (more > tree->count ? more : tree->count);
    struct call_node *nodes = NEW(tree, struct call_node, capacity);
    if (!nodes)
        return false;
    if (tree->nodes)
        memcpy(nodes, tree->nodes, tree->count * sizeof *nodes);
    tree->nodes = nodes;
    tree->capacity = capacity;
    return true;
}

static uint32_t find_or_add(struct call_tree *tree, struct call_node node)
{
    if (!reserve(tree, 1))
        return NONE;
    uint32_t index = triple_map_put(&tree->children, node.parent, node.method_index,
                                    node.depth ? node.bci : node.thread_index, tree->count);
    if (index == tree->count)
        tree->nodes[tree->count++] = node;
    return index;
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

void call_tree_add_paths(struct call_tree *tree, const bool *threads, bool with_time)
{
    const struct profile_timing *timing = &tree->profile->timing;
    uint32_t *nodes = NEW(tree, uint32_t, timing->path_count);
    if (!nodes || !reserve(tree, timing->path_count + tree->profile->thread_count))
        return;
    for (uint32_t i = 0; i < timing->path_count; i++) {
        const struct profile_path *path = &timing->paths[i];
        if (threads && !threads[path->thread_index])
            continue;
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
    struct triple_map known; /* nodes, by root and frame */
    uint32_t *pending;       /* frames, from the innermost */
};

/* Goes up a stack only as far as the first frame that has been placed. */
static uint32_t place(struct placer *placer, const struct profile_sample *sample)
{
    const struct profile_frame *frames = placer->tree->profile->timing.frames;
    uint32_t root = call_tree_root(placer->tree, sample->thread_index), node = NONE, count = 0;
    for (uint32_t frame = sample->frame_index; frame != NONE; frame = frames[frame].parent) {
        node = triple_map_put(&placer->known, root, frame, 0, NONE);
        if (node != NONE)
            break;
        placer->pending[count++] = frame;
    }
    node = node == NONE ? root : node;
    while (count--) {
        const struct profile_frame *frame = &frames[placer->pending[count]];
        if (!placer->methods || placer->methods[frame->method_index])
            node = call_tree_child(placer->tree, node, frame->method_index, frame->bci);
        triple_map_put(&placer->known, root, placer->pending[count], 0, node);
    }
    if (node == root)
        node = call_tree_child(placer->tree, root, frames[sample->frame_index].method_index, NONE);
    return node;
}

void call_tree_add_samples(struct call_tree *tree, const struct sample_choice *choice)
{
    const struct profile_timing *timing = &tree->profile->timing;
    struct placer placer = {tree, choice->methods, .known.arena = tree->children.arena,
                            .pending = NEW(tree, uint32_t, timing->frame_count)};
    for (uint32_t i = 0; placer.pending && i < timing->sample_count; i++) {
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
    if (!arcs.ends || !keys || !triple_map_reserve(&known, tree->count))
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
        if (keys[i] == arcs.count)
            arcs.ends[arcs.count++] = arc;
    }
    arcs.sums = call_tree_sums(tree, keys, arcs.count);
    return arcs;
}
