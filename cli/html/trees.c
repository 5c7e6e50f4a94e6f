/* Call trees in preorder, and the nodes on which each sample falls. For a range of time, the
 * viewer adds up the samples in it. */
#include "page.h"

#define NONE PROFILE_NONE

/* Where each node comes in preorder. */
static const uint32_t *rank_nodes(const struct call_tree *tree)
{
    uint32_t *ranks = NEW(uint32_t, tree->count);
    for (uint32_t i = 0; i < tree->count; i++)
        ranks[tree->preorder[i]] = i;
    return ranks;
}

/* The self weights of `whole`, by the nodes of `tree`, which has all of its paths. */
static const uint64_t *weigh_nodes(struct call_tree *tree, const struct call_tree *whole)
{
    uint64_t *weights = NEW(uint64_t, tree->count);
    uint32_t *places = NEW(uint32_t, whole->count);
    for (uint32_t i = 0; i < whole->count; i++) {
        struct call_node node = whole->nodes[i];
        places[i] = node.depth ? call_tree_child(tree, places[node.parent], node.method_index, NONE)
                               : call_tree_root(tree, node.thread_index);
        if (places[i] == NONE)
            out_of_memory();
        weights[places[i]] = node.sums.self;
    }
    return weights;
}

bool allocations_have_paths(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->allocation_count; i++)
        if (profile->allocations[i].path_index != NONE)
            return true;
    return false;
}

/* The bytes that each node of `tree` allocated. It has all paths of the chosen threads. */
static const uint64_t *weigh_allocations(struct call_tree *tree, const bool *threads)
{
    const struct profile *profile = tree->profile;
    uint64_t *bytes = NEW(uint64_t, tree->count);
    uint32_t *places = NEW(uint32_t, profile->timing.path_count);
    for (uint32_t i = 0; i < profile->timing.path_count; i++) {
        const struct profile_path *path = &profile->timing.paths[i];
        places[i] = NONE;
        if (threads && !threads[path->thread_index])
            continue;
        uint32_t parent =
            path->parent == NONE ? call_tree_root(tree, path->thread_index) : places[path->parent];
        if (parent == NONE ||
            (places[i] = call_tree_child(tree, parent, path->method_index, NONE)) == NONE)
            out_of_memory();
    }
    for (uint32_t i = 0; i < profile->allocation_count; i++) {
        const struct profile_allocation *allocation = &profile->allocations[i];
        if (allocation->path_index != NONE && places[allocation->path_index] != NONE)
            bytes[places[allocation->path_index]] += allocation->bytes;
    }
    return bytes;
}

static void write_allocated(struct page *page, const struct selection *all, struct call_tree *tree)
{
    static const struct column columns[] = {{"bytes", CELL_COUNT, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    const uint64_t *bytes = weigh_allocations(tree, all->times->choice.threads);
    for (uint32_t i = 0; i < tree->count; i++)
        TABLE_ADD(&table, NUMBER(bytes[tree->preorder[i]]));
    sections_of_columns(page, "tree", table);
}

static const struct method *method_of(const struct selection *all, const struct call_node *node)
{
    return node->depth ? all->by_index[node->method_index] : NULL;
}

static void write_calls(struct page *page, const struct selection *all, struct call_tree *tree)
{
    static const struct column columns[] = {
        {"method", CELL_METHOD, IN_ORDER},   {"size", CELL_COUNT, IN_ORDER},
        {"thread", CELL_POSITION, IN_ORDER}, {"calls", CELL_COUNT, IN_ORDER},
        {"bytecodes", CELL_COUNT, IN_ORDER}, {"time", CELL_WEIGHT, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    const uint64_t *weights = weigh_nodes(tree, &all->times->tree);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[tree->preorder[i]];
        TABLE_ADD(&table, METHOD(method_of(all, node)), NUMBER(node->size),
                  NUMBER(node->thread_index), NUMBER(node->sums.calls),
                  NUMBER(node->sums.self_bytecodes), NUMBER(weights[tree->preorder[i]]));
    }
    sections_of_columns(page, "tree", table);
}

static void write_positions(struct page *page, const struct selection *all,
                            const struct call_tree *tree)
{
    static const struct column columns[] = {{"method", CELL_METHOD, IN_ORDER},
                                            {"size", CELL_COUNT, IN_ORDER},
                                            {"bci", CELL_POSITION, IN_ORDER},
                                            {"line", CELL_POSITION, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[tree->preorder[i]];
        const struct method *method = method_of(all, node);
        uint32_t line = method ? profile_line_at(method->data, node->bci) : 0;
        TABLE_ADD(&table, METHOD(method), NUMBER(node->size), MAYBE(node->bci != NONE, node->bci),
                  LINE(line));
    }
    sections_of_columns(page, "sites", table);
}

static void write_samples(struct page *page, const struct selection *all,
                          const struct call_tree *calls, const struct call_tree *sites)
{
    static const struct column columns[] = {
        {"time_ns", CELL_MOMENT, IN_ORDER}, {"weight", CELL_WEIGHT, IN_ORDER},
        {"count", CELL_COUNT, IN_ORDER},    {"thread", CELL_POSITION, IN_ORDER},
        {"node", CELL_POSITION, IN_ORDER},  {"site", CELL_POSITION, IN_ORDER}};
    const struct profile_timing *timing = &all->profile->timing;
    const uint32_t *call_ranks = rank_nodes(calls), *site_ranks = rank_nodes(sites);
    struct table table = EMPTY_TABLE(columns);
    for (uint32_t i = 0; i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        if (sample_is_chosen(&all->times->choice, sample))
            TABLE_ADD(&table, NUMBER(sample->time_ns), NUMBER(sample->weight),
                      NUMBER(sample->count), NUMBER(sample->thread_index),
                      NUMBER(call_ranks[calls->placed[i]]), NUMBER(site_ranks[sites->placed[i]]));
    }
    section_of(page, "samples", table, NULL);
}

void write_trees(struct page *page, const struct selection *all)
{
    const struct profile *profile = all->profile;
    /* Only the tree for a range is sure to have a node for every sample. */
    struct times *ranged = gather_times(profile, all->times->choice, true);
    struct call_tree sites = {profile,
                              {.arena = &memory},
                              .by_bci = true,
                              .placed = NEW(uint32_t, profile->timing.sample_count)};
    call_tree_add_samples(&sites, &all->times->choice);
    if (!call_tree_finish(&sites))
        out_of_memory();
    write_calls(page, all, &ranged->tree);
    if (allocations_have_paths(profile))
        write_allocated(page, all, &ranged->tree);
    write_positions(page, all, &sites);
    write_samples(page, all, &ranged->tree, &sites);
}
