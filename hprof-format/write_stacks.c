/* The sections of a text dump that hprof had too, in its layout. */
#include <stdlib.h>
#include <string.h>

#include "call_tree.h"
#include "order.h"
#include "text.h"

#define NONE PROFILE_NONE

enum { FIRST_TRACE_ID = 300001, TRACE_DEPTH = 256, NS_PER_MS = 1000000 };

/* `index` is that of a node or an arc. */
struct row {
    uint64_t first, second;
    uint32_t index;
    const char *class_name;  /* of a site or a monitor */
    uint64_t objects, bytes; /* of a site, whose first two figures are the live ones */
};

/* The nodes of a tree that a section lists. A node's `bci` holds its line. */
struct listing {
    struct call_tree tree;
    struct row *rows;
    uint32_t count, first_id;
    uint64_t total;
};

static int by_figures(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->first != b->first)
        return ORDER(b->first, a->first);
    if (a->bytes != b->bytes)
        return ORDER(b->bytes, a->bytes);
    if (a->second != b->second)
        return ORDER(b->second, a->second);
    return a->index != b->index || !a->class_name ? ORDER(a->index, b->index)
                                                  : strcmp(a->class_name, b->class_name);
}

static struct call_tree new_tree(struct text *text, bool by_thread)
{
    return (struct call_tree){text->profile, {.arena = &text->scratch}, by_thread, .by_bci = true};
}

static uint64_t milliseconds(uint64_t nanoseconds)
{
    return nanoseconds / NS_PER_MS + (nanoseconds % NS_PER_MS >= NS_PER_MS / 2);
}

/* Readers split rows at blanks, which C++ symbols and Kotlin names have. */
static const char *one_word(struct text *text, uint32_t method_index)
{
    const struct profile_method *method = &text->profile->methods[method_index];
    char *name = arena_printf(&text->scratch, "%s.%s",
                              text->profile->classes[method->class_index].name, method->name);
    for (char *at = name; at && (at = strchr(at, ' '));)
        *at = '_';
    return name ? text_plain(text, name) : "";
}

/* Stacks that differ only within lines would print alike, so they become one. */
static struct call_tree sampled_lines(struct text *text)
{
    struct call_tree sites = new_tree(text, text->profile->per_thread), lines = sites;
    call_tree_add_samples(&sites, &ALL_SAMPLES);
    uint32_t *places = ARENA_NEW(&text->scratch, uint32_t, sites.count);
    for (uint32_t i = 0; !text->scratch.failed && i < sites.count; i++) {
        const struct call_node *node = &sites.nodes[i];
        if (!node->depth) {
            places[i] = call_tree_root(&lines, node->thread_index);
            continue;
        }
        uint32_t line = profile_line_at(&text->profile->methods[node->method_index], node->bci);
        places[i] =
            call_tree_child(&lines, places[node->parent], node->method_index, line ? line : NONE);
        if (places[i] != NONE)
            lines.nodes[places[i]].sums.samples += node->sums.samples;
    }
    return lines;
}

/* The last depth= among the options, or 0. */
static uint32_t given_depth(const struct profile *profile)
{
    unsigned long depth = 0;
    for (const char *at = profile->options; (at = strstr(at, "depth=")); at++)
        if (at == profile->options || at[-1] == ',')
            depth = at[strlen("depth=")] == '0' ? 1 : strtoul(at + strlen("depth="), NULL, 10);
    return depth < TRACE_DEPTH ? (uint32_t)depth : 0;
}

/* Returns the node of `to` for the innermost `depth` frames of a node. */
static uint32_t clip(const struct call_tree *from, uint32_t index, uint32_t depth,
                     struct call_tree *to)
{
    const struct call_node *node = &from->nodes[index];
    if (!depth || !node->depth)
        return call_tree_root(to, node->thread_index);
    uint32_t parent = clip(from, node->parent, depth - 1, to);
    return parent == NONE ? NONE : call_tree_child(to, parent, node->method_index, node->bci);
}

/* As in hprof, paths that agree in their innermost frames are one. */
static struct call_tree timed_paths(struct text *text)
{
    struct call_tree paths = new_tree(text, text->profile->per_thread), clipped = paths;
    uint32_t depth = given_depth(text->profile);
    call_tree_add_paths(&paths, NULL, true);
    for (uint32_t i = 0; depth && i < paths.count; i++) {
        uint32_t node = clip(&paths, i, depth, &clipped);
        if (node == NONE)
            break;
        clipped.nodes[node].sums.calls += paths.nodes[i].sums.calls;
        clipped.nodes[node].sums.self += paths.nodes[i].sums.self;
    }
    return depth ? clipped : paths;
}

/* A path that no tick fell on may still have many calls, so either figure can keep it. */
static struct listing list_nodes(struct text *text, struct call_tree tree, uint32_t first_id)
{
    struct listing list = {tree, ARENA_NEW(&text->scratch, struct row, tree.count),
                           .first_id = first_id};
    uint64_t calls = 0;
    for (uint32_t i = 0; i < tree.count; i++) {
        list.total += tree.nodes[i].sums.samples + tree.nodes[i].sums.self;
        calls += tree.nodes[i].sums.calls;
    }
    for (uint32_t i = 0; list.rows && i < tree.count; i++) {
        const struct call_sums *sums = &tree.nodes[i].sums;
        struct row row = {sums->samples + sums->self, sums->calls, .index = i};
        if ((row.first && !text_cuts(text, row.first, list.total)) ||
            (row.second && !text_cuts(text, row.second, calls)))
            list.rows[list.count++] = row;
    }
    if (list.count)
        qsort(list.rows, list.count, sizeof *list.rows, by_figures);
    return list;
}

static int by_place(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->index != b->index ? ORDER(a->index, b->index) : strcmp(a->class_name, b->class_name);
}

/* Joins the rows of one node and class, and then ranks those that the cutoff leaves. */
static void rank_rows(struct text *text, struct listing *list)
{
    uint64_t bytes = 0;
    uint32_t count = 0;
    list->count = text->scratch.failed ? 0 : list->count;
    if (list->count)
        qsort(list->rows, list->count, sizeof *list->rows, by_place);
    for (const struct row *row = list->rows; row < list->rows + list->count; row++) {
        struct row *last = &list->rows[count - !!count];
        list->total += row->first;
        bytes += row->bytes;
        if (count && !by_place(last, row))
            *last = (struct row){
                last->first + row->first, last->second + row->second,   row->index,
                row->class_name,          last->objects + row->objects, last->bytes + row->bytes};
        else
            list->rows[count++] = *row;
    }
    list->count = 0;
    for (const struct row *row = list->rows; row < list->rows + count; row++)
        if ((!text_cuts(text, row->first, list->total) && (row->first || !bytes)) ||
            (bytes && !text_cuts(text, row->bytes, bytes)))
            list->rows[list->count++] = *row;
    if (list->count)
        qsort(list->rows, list->count, sizeof *list->rows, by_figures);
}

static uint32_t add_line(struct call_tree *tree, uint32_t parent, uint32_t method, uint32_t bci)
{
    uint32_t line = bci == NONE ? 0 : profile_line_at(&tree->profile->methods[method], bci);
    return parent == NONE ? NONE : call_tree_child(tree, parent, method, line ? line : NONE);
}

static struct listing list_sites(struct text *text, uint32_t first_id)
{
    const struct profile *profile = text->profile;
    const struct profile_path *paths = profile->timing.paths;
    uint32_t path_count = profile->allocation_count ? profile->timing.path_count : 0;
    uint32_t depth = given_depth(profile),
             *callers = ARENA_NEW(&text->scratch, uint32_t, path_count);
    struct call_tree whole = new_tree(text, profile->per_thread);
    struct listing list = {whole, ARENA_NEW(&text->scratch, struct row, profile->allocation_count),
                           .first_id = first_id};
    for (uint32_t i = 0; !text->scratch.failed && i < path_count; i++)
        callers[i] = paths[i].parent == NONE ? call_tree_root(&whole, paths[i].thread_index)
                                             : add_line(&whole, callers[paths[i].parent],
                                                        paths[paths[i].parent].method_index, NONE);
    for (; !text->scratch.failed && list.count < profile->allocation_count; list.count++) {
        const struct profile_allocation *a = &profile->allocations[list.count];
        uint32_t node = add_line(
            &whole, a->path_index == NONE ? call_tree_root(&whole, NONE) : callers[a->path_index],
            a->method_index, a->bci);
        list.rows[list.count] =
            (struct row){a->live_bytes,
                         a->live_objects,
                         depth && node != NONE ? clip(&whole, node, depth, &list.tree) : node,
                         a->class_name,
                         a->objects,
                         a->bytes};
    }
    list.tree = depth ? list.tree : whole;
    rank_rows(text, &list);
    return list;
}

static struct listing list_monitors(struct text *text, uint32_t first_id)
{
    const struct profile *profile = text->profile;
    const struct profile_frame *frames = profile->timing.frames;
    struct listing list = {new_tree(text, profile->per_thread),
                           ARENA_NEW(&text->scratch, struct row, profile->contention_count),
                           .first_id = first_id};
    for (; !text->scratch.failed && list.count < profile->contention_count; list.count++) {
        const struct profile_contention *c = &profile->contentions[list.count];
        uint32_t stack[TRACE_DEPTH], depth = 0, node = call_tree_root(&list.tree, c->thread_index);
        for (uint32_t f = c->frame_index; f != NONE && depth < TRACE_DEPTH; f = frames[f].parent)
            stack[depth++] = f;
        while (depth--)
            node = add_line(&list.tree, node, frames[stack[depth]].method_index,
                            frames[stack[depth]].bci);
        list.rows[list.count] = (struct row){c->wait_ns, c->entries, node, c->class_name, 0, 0};
    }
    rank_rows(text, &list);
    return list;
}

/* `frames` keeps the start of each method's lines, by index. */
static void print_frame(struct text *text, const struct call_node *node, const char **frames)
{
    const struct profile *profile = text->profile;
    const char **frame = &frames[node->method_index];
    if (!*frame) {
        const char *file =
            profile->classes[profile->methods[node->method_index].class_index].source;
        *frame = arena_printf(&text->scratch, "\t%s(%s:", one_word(text, node->method_index),
                              *file ? text_plain(text, file) : "<Unknown Source>");
    }
    if (*frame && node->bci == NONE)
        text_print(text, "%sUnknown line)\n", *frame);
    else if (*frame)
        text_print(text, "%s%" PRIu32 ")\n", *frame, node->bci);
}

static void print_traces(struct text *text, const struct listing *list, const char **frames)
{
    for (uint32_t i = 0; list->tree.nodes && i < list->count; i++) {
        const struct call_node *node = &list->tree.nodes[list->rows[i].index];
        text_print(text, "TRACE %" PRIu32 ":", list->first_id + i);
        if (list->tree.by_thread && node->thread_index != NONE)
            text_print(text, " (thread=%" PRIu32 ")", FIRST_THREAD_ID + node->thread_index);
        text_print(text, "\n");
        for (int left = TRACE_DEPTH; left && node->depth; left--) {
            print_frame(text, node, frames);
            node = &list->tree.nodes[node->parent];
        }
    }
}

/* In CPU TIME a row's count is its calls, and time shows only as a share. */
static void print_ranking(struct text *text, const struct listing *list, bool timed)
{
    const char *section = timed ? "CPU TIME (ms)" : "CPU SAMPLES";
    struct ranking ranking = {.total = list->total};
    text_print(text, "%s BEGIN (total = %" PRIu64 ") %s\n", section,
               timed ? milliseconds(list->total) : list->total, text->date);
    text_print(text, "rank   self  accum   count trace method\n");
    for (uint32_t i = 0; i < list->count; i++) {
        const struct row *row = &list->rows[i];
        text_rank(text, &ranking, row->first);
        text_print(text, " %7" PRIu64 " %5" PRIu32 " %s\n", timed ? row->second : row->first,
                   list->first_id + i, one_word(text, list->tree.nodes[row->index].method_index));
    }
    text_print(text, "%s END\n", section);
}

/* Without live figures, the shares are of all bytes. */
static void print_sites(struct text *text, const struct listing *list)
{
    const struct profile *profile = text->profile;
    bool live = profile->extras & PROFILE_LIVE;
    struct ranking ranking = {.total = list->total};
    for (uint32_t i = 0; !live && i < profile->allocation_count; i++)
        ranking.total += profile->allocations[i].bytes;
    text_print(text, "SITES BEGIN (ordered by %s bytes) %s\n", live ? "live" : "allocated",
               text->date);
    text_print(text, "          percent          live          alloc'ed  stack class\n"
                     " rank   self  accum     bytes objs     bytes  objs trace name\n");
    for (uint32_t i = 0; i < list->count; i++) {
        const struct row *row = &list->rows[i];
        text_print(text, " ");
        text_rank(text, &ranking, live ? row->first : row->bytes);
        if (live)
            text_print(text, " %9" PRIu64 " %4" PRIu64, row->first, row->second);
        else
            text_print(text, " %9s %4s", "-", "-");
        text_print(text, " %9" PRIu64 " %5" PRIu64 " %5" PRIu32 " %s\n", row->bytes, row->objects,
                   list->first_id + i, text_plain(text, row->class_name));
    }
    text_print(text, "SITES END\n");
}

static void print_monitors(struct text *text, const struct listing *list)
{
    struct ranking ranking = {.total = list->total};
    text_print(text, "MONITOR TIME BEGIN (total = %" PRIu64 " ms) %s\n", milliseconds(list->total),
               text->date);
    text_print(text, "rank   self  accum   count trace monitor\n");
    for (uint32_t i = 0; i < list->count; i++) {
        text_rank(text, &ranking, list->rows[i].first);
        text_print(text, " %7" PRIu64 " %5" PRIu32 " %s (Java)\n", list->rows[i].second,
                   list->first_id + i, text_plain(text, list->rows[i].class_name));
    }
    text_print(text, "MONITOR TIME END\n");
}

static void print_extras(struct text *text, const struct listing *sites,
                         const struct listing *monitors)
{
    if (text->profile->extras & PROFILE_MONITORS)
        print_monitors(text, monitors);
    if (text->profile->extras & PROFILE_ALLOCATIONS)
        print_sites(text, sites);
}

/* Readers want all traces in one run. gprof2dot takes the first section's counts for time, so the
 * samples come first. */
void text_stacks(struct text *text)
{
    const struct profile *profile = text->profile;
    struct listing sampled = list_nodes(text, sampled_lines(text), FIRST_TRACE_ID);
    struct listing timed = list_nodes(text, timed_paths(text), FIRST_TRACE_ID + sampled.count);
    struct listing sites = list_sites(text, timed.first_id + timed.count);
    struct listing monitors = list_monitors(text, sites.first_id + sites.count);
    const char **frames = ARENA_NEW(&text->scratch, const char *, profile->method_count);
    if (!frames)
        return;
    print_traces(text, &sampled, frames);
    print_traces(text, &timed, frames);
    print_traces(text, &sites, frames);
    print_traces(text, &monitors, frames);
    if (profile->timing.event)
        print_ranking(text, &sampled, false);
    if (profile->timing.cpu == PROFILE_CPU_TIMES)
        print_ranking(text, &timed, true);
    print_extras(text, &sites, &monitors);
}

void text_extras(struct text *text)
{
    struct listing sites = list_sites(text, FIRST_TRACE_ID);
    struct listing monitors = list_monitors(text, sites.first_id + sites.count);
    const char **frames = ARENA_NEW(&text->scratch, const char *, text->profile->method_count);
    if (!frames)
        return;
    print_traces(text, &sites, frames);
    print_traces(text, &monitors, frames);
    print_extras(text, &sites, &monitors);
}

static void print_signature(struct text *text, uint32_t method_index)
{
    if (method_index == NONE)
        text_print(text, " <unknown caller>");
    else
        text_print(text, " %s%s", one_word(text, method_index),
                   text_plain(text, text->profile->methods[method_index].descriptor));
}

/* As in hprof, times include callees and there is no cutoff. */
void text_old(struct text *text)
{
    struct call_tree tree = new_tree(text, false);
    call_tree_add_paths(&tree, NULL, true);
    if (!call_tree_finish(&tree))
        return;
    struct call_arcs arcs = call_tree_arcs(&tree);
    struct row *rows = ARENA_NEW(&text->scratch, struct row, arcs.count);
    if (!arcs.sums || !rows)
        return;
    for (uint32_t i = 0; i < arcs.count; i++)
        rows[i] = (struct row){arcs.sums[i].calls, arcs.sums[i].total, .index = i};
    qsort(rows, arcs.count, sizeof *rows, by_figures);
    text_print(text, "count callee caller time\n");
    for (uint32_t i = 0; i < arcs.count; i++) {
        text_print(text, "%" PRIu64, rows[i].first);
        print_signature(text, arcs.ends[rows[i].index].callee);
        print_signature(text, arcs.ends[rows[i].index].caller);
        text_print(text, " %" PRIu64 "\n", milliseconds(rows[i].second));
    }
}
