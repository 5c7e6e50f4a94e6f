#include "stacks.h"

#include "../text.h"

#define NONE PROFILE_NONE

/* From this depth on, a stack gains only methods that it does not have yet. That keeps every
 * method's self and total, and leaves room for what a deep recursion calls. */
enum { FOLD_DEPTH = MOST_FRAMES * 3 / 4 };

struct copier {
    const struct subject *subject;
    struct shape shape;
    struct call_tree tree;
    struct call_sums *unplaced; /* by method: the calls and bytecodes that no node has yet */
    bool folded, cut;
};

static uint32_t checked(uint32_t index)
{
    if (index == NONE)
        out_of_memory();
    return index;
}

static uint64_t take(uint64_t *stock, uint64_t wanted)
{
    uint64_t taken = wanted < *stock ? wanted : *stock;
    *stock -= taken;
    return taken;
}

/* Paths that were read while their thread ran can be ahead of the counts, which then prevail. */
static void add_self(struct call_sums *into, const struct call_sums *sums, struct call_sums *stock)
{
    into->samples += sums->samples;
    into->self += sums->self;
    into->calls += take(&stock->calls, sums->calls);
    into->self_bytecodes += take(&stock->self_bytecodes, sums->self_bytecodes);
}

/* Files a node's own figures under `above`, which is NONE for the root. Returns where its callees
 * go. */
static uint32_t copy_node(struct copier *copier, const struct call_node *node, uint32_t above,
                          bool recursive)
{
    struct call_tree *tree = &copier->tree;
    bool kept = copier->subject->selection.kept[node->method_index];
    bool named = kept && (!copier->shape.named || copier->shape.named[node->method_index]);
    if (!kept && above == NONE)
        return NONE;
    uint32_t parent = above != NONE ? above : call_tree_root(tree, node->thread_index);
    uint32_t own = checked(named ? call_tree_child(tree, parent, node->method_index, node->bci)
                                 : call_tree_child(tree, parent, copier->subject->left_out, NONE));
    add_self(&tree->nodes[own].sums, &node->sums, &copier->unplaced[node->method_index]);
    if (!named)
        return parent;
    uint32_t depth = copier->shape.any_depth || node->size == 1 ? 0 : tree->nodes[own].depth;
    bool folded = recursive && depth > FOLD_DEPTH, cut = !folded && depth >= MOST_FRAMES;
    copier->folded |= folded;
    copier->cut |= cut;
    return folded || cut ? parent : own;
}

static void copy_tree(struct copier *copier, const struct call_tree *source)
{
    const struct times *times = copier->subject->selection.times;
    uint32_t *places = NEW(uint32_t, source->count);
    uint32_t *ends = NEW(uint32_t, copier->subject->count); /* of a method's outermost subtree */
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t index = source->preorder[i];
        const struct call_node *node = &source->nodes[index];
        if (!node->depth) {
            places[index] = NONE;
            i += copier->shape.timed || times->has_paths[node->thread_index] ? 0 : node->size - 1;
            continue;
        }
        bool recursive = i < ends[node->method_index];
        if (!recursive)
            ends[node->method_index] = i + node->size;
        places[index] = copy_node(copier, node, places[node->parent], recursive);
    }
}

static struct call_sums *method_counts(const struct subject *subject)
{
    struct call_sums *counts = NEW(struct call_sums, subject->count);
    for (uint32_t i = 0; i < subject->count; i++) {
        counts[i].calls = subject->methods[i]->counts.calls;
        counts[i].self_bytecodes = subject->methods[i]->bytecodes;
    }
    return counts;
}

static void add_pathless_counts(struct copier *copier)
{
    const struct selection *selection = &copier->subject->selection;
    for (size_t i = 0; i < selection->method_count; i++) {
        uint32_t index = selection->methods[i].index;
        struct call_node node = {NONE, NONE,      index,
                                 NONE, .size = 1, .sums = copier->unplaced[index]};
        if (node.sums.calls || node.sums.self_bytecodes)
            copy_node(copier, &node, NONE, false);
    }
}

static struct call_tree sampled_sites(const struct subject *subject)
{
    struct call_tree tree = {
        subject->profile, {.arena = &memory}, .by_thread = true, .by_bci = true};
    call_tree_add_samples(&tree, &subject->selection.times->choice);
    if (!call_tree_finish(&tree))
        out_of_memory();
    return tree;
}

struct call_tree subject_tree(struct subject *subject, struct shape shape)
{
    struct call_tree source = shape.by_site && !subject->profile->timing.path_count
                                  ? sampled_sites(subject)
                                  : subject->selection.times->tree;
    struct copier copier = {
        subject,
        shape,
        {subject->profile, {.arena = &memory}, shape.by_thread, .by_bci = shape.by_site},
        .unplaced = method_counts(subject)};
    if (!call_tree_reserve(&copier.tree, source.count + subject->count))
        out_of_memory();
    copy_tree(&copier, &source);
    if (shape.counted)
        add_pathless_counts(&copier);
    if (!call_tree_finish(&copier.tree))
        out_of_memory();
    if (copier.folded)
        SUBJECT_NOTE(subject, "Recursion is folded below depth %d; each method keeps its figures",
                     FOLD_DEPTH);
    if (copier.cut)
        SUBJECT_NOTE(subject,
                     "Frames below depth %s hang side by side, so their totals lack their callees",
                     grouped_number(DIGITS, MOST_FRAMES));
    return copier.tree;
}

static struct arc *find_arc(struct graph *graph, struct triple_map *known, uint32_t caller,
                            uint32_t bci, uint32_t callee)
{
    uint32_t index = checked(triple_map_put(known, caller, bci, callee, graph->count));
    if (index == graph->count) {
        graph->arcs[graph->count++] = (struct arc){bci, callee, .next = graph->first[caller]};
        graph->first[caller] = &graph->arcs[index];
    }
    return &graph->arcs[index];
}

struct graph subject_graph(struct subject *subject, bool by_site)
{
    struct call_tree tree = subject_tree(
        subject,
        (struct shape){.by_site = by_site, .timed = true, .counted = true, .any_depth = true});
    struct graph graph = {NEW(struct arc, 2 * (size_t)tree.count),
                          .first = NEW(struct arc *, subject->count)};
    struct triple_map known = {.arena = &memory};
    uint32_t *ends = NEW(uint32_t, subject->count);
    uint32_t folded = profile_find_label(subject->profile, PROFILE_FOLDED);
    /* The tree has a single root, which comes first. */
    for (uint32_t i = 1; i < tree.count; i++) {
        const struct call_node *node = &tree.nodes[tree.preorder[i]];
        const struct call_node *above = &tree.nodes[node->parent];
        uint32_t method = node->method_index;
        uint32_t caller = above->depth ? above->method_index : subject->unknown_caller;
        /* In a full tree, the label and a caller that it holds stand for no call. */
        if (!node->sums.calls && !node->sums.total && (caller == folded || method == folded))
            continue;
        struct arc *own = find_arc(&graph, &known, method, node->bci, NONE);
        own->weight += node->sums.self;
        own->bytecodes += node->sums.self_bytecodes;
        struct arc *call = find_arc(&graph, &known, caller, above->bci, method);
        call->calls += node->sums.calls;
        if (i < ends[method])
            continue;
        ends[method] = i + node->size;
        call->weight += node->sums.total;
        call->bytecodes += node->sums.total_bytecodes;
    }
    return graph;
}
