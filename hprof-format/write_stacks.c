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
    return a->second != b->second ? ORDER(b->second, a->second) : ORDER(a->index, b->index);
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
        struct row row = {sums->samples + sums->self, sums->calls, i};
        if ((row.first && !text_cuts(text, row.first, list.total)) ||
            (row.second && !text_cuts(text, row.second, calls)))
            list.rows[list.count++] = row;
    }
    if (list.count)
        qsort(list.rows, list.count, sizeof *list.rows, by_figures);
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
    for (uint32_t i = 0; i < list->count; i++) {
        const struct call_node *node = &list->tree.nodes[list->rows[i].index];
        text_print(text, "TRACE %" PRIu32 ":", list->first_id + i);
        if (list->tree.by_thread)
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

/* Readers want all traces in one run. gprof2dot takes the first section's counts for time, so the
 * samples come first. */
void text_stacks(struct text *text)
{
    const struct profile *profile = text->profile;
    struct call_tree paths = new_tree(text, profile->per_thread);
    call_tree_add_paths(&paths, NULL, true);
    struct listing sampled = list_nodes(text, sampled_lines(text), FIRST_TRACE_ID);
    struct listing timed = list_nodes(text, paths, FIRST_TRACE_ID + sampled.count);
    const char **frames = ARENA_NEW(&text->scratch, const char *, profile->method_count);
    if (!frames)
        return;
    print_traces(text, &sampled, frames);
    print_traces(text, &timed, frames);
    if (profile->timing.event)
        print_ranking(text, &sampled, false);
    if (profile->timing.cpu == PROFILE_CPU_TIMES)
        print_ranking(text, &timed, true);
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
        rows[i] = (struct row){arcs.sums[i].calls, arcs.sums[i].total, i};
    qsort(rows, arcs.count, sizeof *rows, by_figures);
    text_print(text, "count callee caller time\n");
    for (uint32_t i = 0; i < arcs.count; i++) {
        text_print(text, "%" PRIu64, rows[i].first);
        print_signature(text, arcs.ends[rows[i].index].callee);
        print_signature(text, arcs.ends[rows[i].index].caller);
        text_print(text, " %" PRIu64 "\n", milliseconds(rows[i].second));
    }
}
