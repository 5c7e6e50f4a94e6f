#include "times.h"

#include "cli.h"

#define NONE PROFILE_NONE

/* Sums that are filed by method and position. */
struct site_sums {
    struct triple_map keys;
    struct call_sums *sums;
};

struct sites {
    struct call_tree tree;                /* of the samples, by bci */
    struct site_sums instructions, lines; /* each made on demand */
};

static void count_samples(struct times *times, const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    uint32_t lost = profile_find_label(profile, PROFILE_LOST);
    uint32_t folded = profile_find_label(profile, PROFILE_FOLDED);
    bool *seen = NEW(bool, timing->frame_count), *is_folded = NEW(bool, timing->frame_count);
    for (uint32_t i = 0; i < timing->frame_count; i++) {
        const struct profile_frame *frame = &timing->frames[i];
        is_folded[i] =
            frame->method_index == folded || (frame->parent != NONE && is_folded[frame->parent]);
    }
    for (uint32_t i = 0; i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        if (!sample_is_chosen(&times->choice, sample))
            continue;
        times->samples[sample->thread_index] += sample->count;
        times->sample_count += sample->count;
        times->sampled_weight += sample->weight;
        times->folded_weight += is_folded[sample->frame_index] ? sample->weight : 0;
        if (timing->frames[sample->frame_index].method_index == lost) {
            times->lost[sample->thread_index] += sample->count;
            times->lost_count += sample->count;
        }
        for (uint32_t frame = sample->frame_index; frame != NONE && !seen[frame];
             frame = timing->frames[frame].parent)
            seen[frame] = times->sampled[timing->frames[frame].method_index] = true;
    }
}

/* Where samples stand in for the times of paths, they pass over the frames that paths lack too. */
static void grow_tree(struct times *times, const struct profile *profile)
{
    const bool *chosen = times->choice.threads;
    for (uint32_t i = 0; i < profile->timing.path_count; i++) {
        const struct profile_path *path = &profile->timing.paths[i];
        if (!chosen || chosen[path->thread_index])
            times->has_paths[path->thread_index] = times->in_paths[path->method_index] = true;
    }
    call_tree_add_paths(&times->tree, chosen, times->from_paths);

    bool *pathless = NEW(bool, profile->thread_count);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        pathless[i] = !times->has_paths[i] && (!chosen || chosen[i]);
    struct sample_choice choice = times->choice;
    choice.threads = pathless;
    call_tree_add_samples(&times->tree, &choice);
    choice.threads = times->has_paths;
    choice.methods = times->in_paths;
    if (!times->from_paths)
        call_tree_add_samples(&times->tree, &choice);
    if (!call_tree_finish(&times->tree))
        out_of_memory();
}

static void add_up_tree(struct times *times, const struct profile *profile)
{
    const struct call_tree *tree = &times->tree;
    uint32_t *keys = NEW(uint32_t, tree->count);
    uint32_t folded = profile_find_label(profile, PROFILE_FOLDED);
    bool *is_folded = NEW(bool, tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        keys[i] = node->method_index;
        times->whole.calls += node->sums.calls;
        times->whole.total += node->sums.self;
        times->whole.total_bytecodes += node->sums.self_bytecodes;
        if (!node->depth)
            continue;
        times->in_tree[node->method_index] = true;
        is_folded[i] = node->method_index == folded || is_folded[node->parent];
        times->folded.calls += is_folded[i] ? node->sums.calls : 0;
    }
    times->methods = must(call_tree_sums(tree, keys, profile->method_count));
}

/* hprof counts time twice where methods call each other in a circle, so a total may be too large.
 */
static void take_totals_from_arcs(struct times *times, const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    uint64_t *totals = NEW(uint64_t, profile->method_count);
    for (uint32_t i = 0; i < timing->arc_count; i++)
        totals[timing->arcs[i].callee] += timing->arcs[i].total_ns;
    for (uint32_t i = 0; i < profile->method_count; i++)
        if (totals[i])
            times->methods[i].total =
                totals[i] < times->whole.total ? totals[i] : times->whole.total;
}

struct call_arcs gather_arcs(const struct times *times)
{
    const struct profile_timing *timing = &times->tree.profile->timing;
    struct call_arcs arcs = call_tree_arcs(&times->tree);
    must(arcs.sums);
    if (times->tree.profile->origin != PROFILE_HPROF_OLD)
        return arcs;
    struct triple_map known = {.arena = &memory};
    for (uint32_t i = 0; i < arcs.count; i++) {
        triple_map_put(&known, arcs.ends[i].caller, arcs.ends[i].callee, 0, i);
        arcs.sums[i].total = 0;
    }
    for (uint32_t i = 0; i < timing->arc_count; i++) {
        uint32_t arc =
            triple_map_put(&known, timing->arcs[i].caller, timing->arcs[i].callee, 0, NONE);
        if (arc != NONE)
            arcs.sums[arc].total += timing->arcs[i].total_ns;
    }
    return arcs;
}

/* Time under [folded] would be missing from the totals of its outer callers, whereas samples have
 * whole stacks. */
static bool paths_have_times(const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    uint32_t folded = profile_find_label(profile, PROFILE_FOLDED);
    for (uint32_t i = 0; folded != NONE && i < timing->path_count; i++)
        if (timing->paths[i].method_index == folded)
            return false;
    return timing->path_count && profile_weighs_time(timing);
}

struct times *gather_times(const struct profile *profile, struct sample_choice choice,
                           bool windowed)
{
    const struct profile_timing *timing = &profile->timing;
    struct times *times = NEW(struct times, 1);
    *times = (struct times){
        .choice = choice,
        .windowed = windowed,
        .measured = timing->event != NULL,
        .from_paths = !windowed && paths_have_times(profile),
        .tree = {profile,
                 {.arena = &memory},
                 .by_thread = true,
                 .placed = NEW(uint32_t, timing->sample_count)},
        .in_tree = NEW(bool, profile->method_count),
        .in_paths = NEW(bool, profile->method_count),
        .sampled = NEW(bool, profile->method_count),
        .has_paths = NEW(bool, profile->thread_count),
        .samples = NEW(uint64_t, profile->thread_count),
        .lost = NEW(uint64_t, profile->thread_count),
    };
    count_samples(times, profile);
    grow_tree(times, profile);
    add_up_tree(times, profile);
    if (profile->origin == PROFILE_HPROF_OLD)
        take_totals_from_arcs(times, profile);
    return times;
}

/* Nodes that become one had no descendant in common, so their totals add up. */
struct call_tree prune_tree(const struct call_tree *tree, const bool *kept)
{
    struct call_tree pruned = {tree->profile, {.arena = &memory}, .by_thread = true};
    uint32_t *places = NEW(uint32_t, tree->count), most = 0;
    for (uint32_t i = 0; i < tree->count; i++)
        most += !tree->nodes[i].depth || kept[tree->nodes[i].method_index];
    if (!call_tree_reserve(&pruned, most + 1))
        out_of_memory();
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        if (node->depth && !kept[node->method_index]) {
            places[i] = places[node->parent];
            continue;
        }
        places[i] = node->depth
                        ? call_tree_child(&pruned, places[node->parent], node->method_index, NONE)
                        : call_tree_root(&pruned, node->thread_index);
        if (places[i] == NONE)
            out_of_memory();
        struct call_sums *sums = &pruned.nodes[places[i]].sums;
        sums->calls += node->sums.calls;
        sums->samples += node->sums.samples;
        sums->self += node->sums.self;
        sums->total += node->sums.total;
        sums->self_bytecodes += node->sums.self_bytecodes;
        sums->total_bytecodes += node->sums.total_bytecodes;
    }
    return pruned;
}

static struct site_sums add_up_sites(const struct call_tree *tree, bool by_line)
{
    struct site_sums sites = {.keys.arena = &memory};
    uint32_t *keys = NEW(uint32_t, tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        keys[i] = NONE;
        if (!node->depth)
            continue;
        const struct profile_method *method = &tree->profile->methods[node->method_index];
        uint32_t position = by_line ? profile_line_at(method, node->bci) : node->bci;
        keys[i] = triple_map_put(&sites.keys, node->method_index, position, 0, sites.keys.count);
    }
    sites.sums = call_tree_sums(tree, keys, sites.keys.count);
    if (memory.failed)
        out_of_memory();
    return sites;
}

static struct call_sums site_time(struct times *times, uint32_t method_index, uint32_t position,
                                  bool by_line)
{
    if (!times->sampled[method_index])
        return (struct call_sums){0};
    if (!times->sites) {
        struct call_tree tree = {times->tree.profile, {.arena = &memory}, .by_bci = true};
        call_tree_add_samples(&tree, &times->choice);
        if (!call_tree_finish(&tree))
            out_of_memory();
        times->sites = NEW(struct sites, 1);
        times->sites->tree = tree;
    }
    struct site_sums *sites = by_line ? &times->sites->lines : &times->sites->instructions;
    if (!sites->sums)
        *sites = add_up_sites(&times->sites->tree, by_line);
    uint32_t key = triple_map_put(&sites->keys, method_index, position, 0, NONE);
    return key == NONE ? (struct call_sums){0} : sites->sums[key];
}

struct call_sums instruction_time(struct times *times, uint32_t method_index, uint32_t bci)
{
    return site_time(times, method_index, bci, false);
}

struct call_sums line_time(struct times *times, uint32_t method_index, uint32_t line)
{
    return site_time(times, method_index, line, true);
}
