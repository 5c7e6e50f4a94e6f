/* The top rows of other views: as many as fit one screen. */
#include "summary.h"

#include <stdlib.h>

#include "../names.h"

#define NONE PROFILE_NONE

enum {
    SCREEN_LINES = 24,
    FIXED_LINES = 15, /* of a summary with counts and times, less its notes and ranked methods */
    METHOD_ROWS = 7,
    FEWEST_ROWS = 3, /* of counts */
    FEWEST_TIMED_ROWS = 2,
    LINE_ROWS = 3,
    LIST_ITEMS = 5,
    PATH_PART = 5, /* the hottest path ends before less than one such part of its thread */
};

static const struct column columns[] = {
    [SECTION] = {"section", CELL_TEXT, IN_ORDER},
    [NAME] = {"name", CELL_TEXT, IN_ORDER},
    [METHOD] = {"method", CELL_METHOD, IN_ORDER},
    [BYTECODES] = {"bytecodes", CELL_COUNT, IN_ORDER},
    [SHARE] = {"share", CELL_SHARE, IN_ORDER},
    [WEIGHT] = {"time_ns", CELL_WEIGHT, IN_ORDER},
    [WEIGHT_SHARE] = {"time_share", CELL_SHARE, IN_ORDER},
};

struct summary {
    struct table *table;
    const struct selection *all;
};

bool summary_ranks_time(const struct selection *selection)
{
    return selection->weight &&
           (selection->times->sample_count >= FEWEST_SAMPLES || !selection->has_bytecodes);
}

static void add_count(const struct summary *summary, const char *section, const char *name,
                      const struct method *method, uint64_t bytecodes, uint64_t whole)
{
    TABLE_ADD(summary->table, TEXT(section), TEXT(name), METHOD(method), NUMBER(bytecodes),
              SHARE(bytecodes, whole), NUMBER(NO_VALUE), MAYBE_SHARE(false, 0, 0));
}

static void add_time(const struct summary *summary, const char *section, const char *name,
                     const struct method *method, uint64_t weight, double share)
{
    TABLE_ADD(summary->table, TEXT(section), TEXT(name), METHOD(method), NUMBER(NO_VALUE),
              MAYBE_SHARE(false, 0, 0), NUMBER(weight), {.share = share});
}

static size_t rows_or_top(const struct summary *summary, size_t rows)
{
    return summary->all->query->has_top ? summary->all->query->top : rows;
}

static const char *line_name(const struct method *method, uint64_t line)
{
    return line == NO_VALUE ? NULL
                            : FORMAT("%s:%s", method->owner->source, plain_number(DIGITS, line));
}

/* The first column of each of these views says what a row is about. */
static void add_section(const struct summary *summary, const char *section, const struct view *view,
                        const struct selection *part, size_t top)
{
    /* Only counts are wanted, and the times of lines and opcodes are costly. */
    struct times unsampled = *part->times;
    struct selection counted = *part;
    unsampled.sampled = NEW(bool, part->profile->method_count);
    counted.times = &unsampled;
    struct table rows = view_rows(view, &counted);
    table_order(&rows, view->order, rows_or_top(summary, top));
    bool of_methods = view->columns->type == CELL_METHOD;
    for (size_t i = 0; i < rows.row_count; i++) {
        const union cell *row = table_row(&rows, i);
        uint64_t bytecodes = row[table_column(&rows, view->order.first)].number;
        const char *name = view == &lines_view
                               ? line_name(row->method, row[table_column(&rows, "line")].number)
                           : of_methods ? ""
                                        : row->text;
        if (name && bytecodes != NO_VALUE)
            add_count(summary, section, name, of_methods ? row->method : NULL, bytecodes,
                      summary->all->bytecodes);
    }
    free(rows.cells);
}

static struct selection part_of(const struct selection *all, bool jdk)
{
    struct selection part = selection_part(all);
    for (size_t i = 0; i < all->method_count; i++)
        if (all->methods[i].has_bytecodes && is_jdk_class(all->methods[i].owner->name) == jdk)
            selection_add(&part, &all->methods[i]);
    return part;
}

static void add_counts(const struct summary *summary, size_t rows)
{
    const struct selection *all = summary->all;
    struct selection program = part_of(all, false), jdk = part_of(all, true);
    size_t program_rows = rows;
    if (jdk.method_count)
        program_rows -= (rows + (jdk.bytecodes > program.bytecodes ? 2 : 0)) / 3;
    if (program_rows > program.method_count)
        program_rows = program.method_count;

    add_count(summary, "total", "program", NULL, program.bytecodes, all->bytecodes);
    add_count(summary, "total", "jdk", NULL, jdk.bytecodes, all->bytecodes);
    add_section(summary, "program", &methods_view, &program, program_rows);
    add_section(summary, "jdk", &methods_view, &jdk, rows - program_rows);
    add_section(summary, "lines", &lines_view, program.method_count ? &program : &jdk, LINE_ROWS);
    add_section(summary, "packages", &packages_view, all, LIST_ITEMS);
    add_section(summary, "opcodes", &opcodes_view, all, LIST_ITEMS);
}

static void add_kinds(const struct summary *summary)
{
    const struct selection *all = summary->all;
    const struct call_sums *sums = thread_sums(all);
    uint64_t kinds[PROFILE_OTHER_VM + 1] = {0};
    for (uint32_t i = 0; i < all->profile->thread_count; i++)
        kinds[all->profile->threads[i].kind] += sums[i].self;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        add_time(summary, "threads", thread_kinds[i], NULL, kinds[i],
                 share_of(kinds[i], all->weight));
}

static bool in_program(const struct call_tree *tree, const struct call_node *node)
{
    return tree->profile->threads[node->thread_index].kind == PROFILE_PROGRAM;
}

/* By self time in the program's threads: the VM's own have their shares. Native code counts
 * for its Java caller, unless that might hide it from --focus or --ignore. */
static void add_timed_methods(const struct summary *summary, size_t top)
{
    const struct selection *all = summary->all;
    const struct call_tree *tree = &all->times->tree;
    uint64_t *weights = NEW(uint64_t, all->profile->method_count);
    uint32_t *java = NEW(uint32_t, tree->count); /* by node: its innermost Java method */
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        java[i] = node->method_index;
        if (!node->depth)
            continue;
        if (all->profile->methods[node->method_index].flags & PROFILE_SYMBOL)
            java[i] = query_filters_methods(all->query) ? NONE : java[node->parent];
        if (in_program(tree, node) || all->query->threads.count)
            weights[java[i] == NONE ? node->method_index : java[i]] += node->sums.self;
    }
    struct table rows = {columns, .column_count = LENGTH(columns)};
    for (const struct method *m = all->methods; m < all->methods + all->method_count; m++)
        if (weights[m->index])
            add_time(&(struct summary){&rows, all}, "time", "", m, weights[m->index],
                     share_of(weights[m->index], all->weight));
    table_order(&rows, (struct order){"time_ns", NULL}, rows_or_top(summary, top));
    for (size_t i = 0; i < rows.row_count; i++)
        table_add(summary->table, table_row(&rows, i), LENGTH(columns));
    free(rows.cells);
}

/* The self times of the lines view, which need no tree. Returns the weight of all its rows. */
static uint64_t time_lines(struct table *rows, const struct selection *all)
{
    const struct profile_timing *timing = &all->profile->timing;
    struct triple_map known = {.arena = &memory};
    uint64_t whole = 0;
    for (uint32_t i = 0; i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        const struct profile_frame *frame = &timing->frames[sample->frame_index];
        if (!sample_is_chosen(&all->times->choice, sample) || !all->kept[frame->method_index])
            continue;
        whole += sample->weight;
        const struct method *method = all->by_index[frame->method_index];
        uint32_t line = profile_line_at(method->data, frame->bci);
        if (!line || !sample->weight)
            continue;
        uint32_t row = triple_map_put(&known, method->index, line, 0, known.count);
        if (row == NONE)
            out_of_memory();
        if (row == rows->row_count)
            TABLE_ADD(rows, METHOD(method), NUMBER(line), NUMBER(0));
        table_row(rows, row)[2].number += sample->weight;
    }
    return whole;
}

static void add_timed_lines(const struct summary *summary)
{
    static const struct column line_columns[] = {{"method", CELL_METHOD, IN_ORDER},
                                                 {"line", CELL_POSITION, IN_ORDER},
                                                 {"self_ns", CELL_WEIGHT, IN_ORDER}};
    struct table rows = {line_columns, .column_count = LENGTH(line_columns)};
    uint64_t whole = time_lines(&rows, summary->all);
    table_order(&rows, (struct order){"self_ns", "method"}, rows_or_top(summary, LIST_ITEMS));
    for (size_t i = 0; i < rows.row_count; i++) {
        const union cell *row = table_row(&rows, i);
        add_time(summary, "timed_lines", line_name(row->method, row[1].number), row->method,
                 row[2].number, share_of(row[2].number, whole));
    }
    free(rows.cells);
}

static uint64_t total_of(const struct call_node *node, bool by_time)
{
    return by_time ? node->sums.total : node->sums.total_bytecodes;
}

/* By node, its child with the largest total, or NONE. One more entry has the program's top thread.
 */
static const uint32_t *find_heaviest(const struct call_tree *tree, bool by_time)
{
    uint32_t *heaviest = NEW(uint32_t, tree->count + 1);
    heaviest[tree->count] = NONE;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        uint32_t *best = &heaviest[node->depth ? node->parent : tree->count];
        heaviest[i] = NONE;
        if (in_program(tree, node) &&
            total_of(node, by_time) > (*best == NONE ? 0 : total_of(&tree->nodes[*best], by_time)))
            *best = i;
    }
    return heaviest;
}

/* Follows the heaviest callee for as long as it outweighs what its caller does itself. Each row has
 * the total of one step. */
static void add_path(const struct summary *summary, bool by_time)
{
    const struct selection *all = summary->all;
    struct call_tree tree = selected_tree(all);
    const uint32_t *heaviest = find_heaviest(&tree, by_time);
    uint32_t root = heaviest[tree.count];
    for (uint32_t at = root; at != NONE && heaviest[at] != NONE; at = heaviest[at]) {
        const struct call_node *caller = &tree.nodes[at], *node = &tree.nodes[heaviest[at]];
        uint64_t total = total_of(node, by_time);
        if (total < (by_time ? caller->sums.self : caller->sums.self_bytecodes) ||
            total < total_of(&tree.nodes[root], by_time) / PATH_PART)
            break;
        const struct method *method = all->by_index[node->method_index];
        if (by_time)
            add_time(summary, "path", "", method, total, share_of(total, all->times->whole.total));
        else
            add_count(summary, "path", "", method, total, all->times->whole.total_bytecodes);
    }
}

/* How many ranked methods the screen has room for, beside `more` lines. */
static size_t room(const struct selection *all, size_t more, size_t fewest)
{
    size_t taken = FIXED_LINES + more + selection_notes(all, summary_view.notes).count +
                   (all->profile->timing.trace_count > 0) + (all->profile->allocation_count > 0) +
                   (all->profile->contention_count > 0);
    return taken + fewest < SCREEN_LINES ? SCREEN_LINES - taken : fewest;
}

static void fill(struct table *table, const struct selection *all)
{
    struct summary summary = {table, all};
    const struct profile_timing *timing = &all->profile->timing;
    bool by_time = summary_ranks_time(all);
    size_t rows = METHOD_ROWS, timed_rows = METHOD_ROWS + LINE_ROWS;
    if (by_time && all->has_bytecodes) {
        rows = room(all, 0, FEWEST_ROWS + FEWEST_TIMED_ROWS);
        timed_rows = rows / 2;
        rows -= timed_rows;
    } else if (timing->cpu || timing->trace_count || all->profile->extras) {
        rows = room(all, LINE_ROWS - 1 + (timing->path_count > 0), FEWEST_ROWS);
    }
    if (all->has_bytecodes)
        add_counts(&summary, rows);
    if (all->times->measured)
        add_kinds(&summary);
    if (by_time) {
        add_timed_methods(&summary, timed_rows);
        add_timed_lines(&summary);
    }
    add_path(&summary, by_time);
}

const struct view summary_view = {"summary",
                                  "where the work and the time are, on one screen (the default)",
                                  COLUMNS(columns),
                                  {"bytecodes", NULL},
                                  fill,
                                  VIEW_SECTIONS,
                                  NOTE_COUNTS | NOTE_TREE | NOTE_BRIEF,
                                  summary_print,
                                  NULL};
