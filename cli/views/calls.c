/* Who called whom: a row for each arc, and for people an entry for each method, as in gprof. */
#include <stdlib.h>

#include "view.h"

enum { ENTRIES = 6, NEIGHBOURS = 4 }; /* without --top */
enum { CALLER, CALLEE, ROLE = CALLER };

#define FIGURE_COLUMNS                                                                             \
    {"calls", CELL_COUNT, IN_ORDER}, {"total_bytecodes", CELL_COUNT, IN_ORDER},                    \
        {"self_ns", CELL_WEIGHT, IN_ORDER}, {"total_ns", CELL_WEIGHT, IN_ORDER},                   \
    {                                                                                              \
        "total_share", CELL_SHARE, IN_ORDER                                                        \
    }

static const struct column columns[] = {
    {"caller", CELL_METHOD, DATA_ONLY}, {"callee", CELL_METHOD, AT_END}, FIGURE_COLUMNS};
/* The same rows, with the method that each line names. */
static const struct column line_columns[] = {
    {"role", CELL_TEXT, DATA_ONLY}, {"method", CELL_METHOD, AT_END}, FIGURE_COLUMNS};

static void add_row(struct table *table, const struct selection *selection,
                    const struct method *caller, const struct method *callee,
                    const struct call_sums *sums)
{
    const struct times *times = selection->times;
    /* The old layout's time for a method's calls of itself is counted many times over. */
    bool timed = times->measured && (selection->profile->origin != PROFILE_HPROF_OLD ||
                                     caller != callee || sums->total);
    TABLE_ADD(table, METHOD(caller), METHOD(callee), MAYBE(sums->calls, sums->calls),
              MAYBE(sums->calls && selection->counting, sums->total_bytecodes),
              MAYBE(timed, sums->self), MAYBE(timed, sums->total),
              MAYBE_SHARE(timed, sums->total, times->whole.total));
}

/* The callers and callees of a method that the filters leave are shown whatever they are. */
static void fill(struct table *table, const struct selection *selection)
{
    struct call_arcs arcs = gather_arcs(selection->times);
    for (uint32_t i = 0; i < arcs.count; i++) {
        struct call_arc arc = arcs.ends[i];
        bool called = arc.caller != PROFILE_NONE;
        /* The outermost frame of a stack that hprof cut has a caller that is not known. */
        if (!called && selection->profile->timing.path_count && selection->profile->origin &&
            !arcs.sums[i].calls)
            continue;
        if (selection->kept[arc.callee] || (called && selection->kept[arc.caller]))
            add_row(table, selection, called ? selection->by_index[arc.caller] : NULL,
                    selection->by_index[arc.callee], &arcs.sums[i]);
    }
}

/* The arcs that have each of the entries' methods at one end. */
static struct table *group_arcs(const struct report *report, const struct table *entries, int end)
{
    uint32_t method_count = report->selection->profile->method_count;
    struct table *groups = NEW(struct table, method_count);
    for (size_t i = 0; i < entries->row_count; i++)
        groups[table_row(entries, i)[CALLEE].method->index] =
            (struct table){columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < report->table.row_count; i++) {
        const union cell *row = table_row(&report->table, i);
        if (row[end].method && groups[row[end].method->index].columns)
            table_add(&groups[row[end].method->index], row, LENGTH(columns));
    }
    return groups;
}

static void add_line(struct table *lines, const union cell *row, const char *role, int end)
{
    table_add(lines, row, LENGTH(columns));
    union cell *line = table_row(lines, lines->row_count - 1);
    line[CALLEE] = row[end];
    line[ROLE].text = role;
}

/* `end` is that of the arcs which the lines name. */
static void add_neighbours(struct table *lines, struct table *arcs, const struct query *query,
                           int end)
{
    table_order(arcs, view_order(&calls_view, query), query->has_top ? query->top : NEIGHBOURS);
    for (size_t i = 0; i < arcs->row_count; i++)
        add_line(lines, table_row(arcs, i), end == CALLER ? "    from " : "    to ", end);
    lines->cut += arcs->cut;
    free(arcs->cells);
}

static const char *label(FILE *out, const struct table *lines, size_t index)
{
    const union cell *line = table_row(lines, index);
    if (index && !*line[ROLE].text)
        (void)fputc('\n', out);
    return FORMAT("%s%s", line[ROLE].text,
                  line[CALLEE].method ? method_label(line[CALLEE].method, true) : "(no caller)");
}

/* Without --focus, entries go by self time: by total, the frames around main would lead. Symbols
 * then show only as callees. */
static void print(FILE *out, const struct report *report)
{
    const struct selection *selection = report->selection;
    const struct query *query = selection->query;
    struct table entries = {columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        if (selection->times->in_tree[method->index] &&
            (query->focus.count || !(method->data->flags & PROFILE_SYMBOL)))
            add_row(&entries, selection, method, method, &selection->times->methods[method->index]);
    }
    struct order order = view_order(&calls_view, query);
    if (!query->sort && !query->focus.count)
        order = (struct order){"self_ns", "calls"};
    table_order(&entries, order, query->has_top ? query->top : ENTRIES);

    struct table *callers = group_arcs(report, &entries, CALLEE);
    struct table *callees = group_arcs(report, &entries, CALLER);
    struct report shown = *report;
    shown.table = (struct table){line_columns, LENGTH(line_columns), .cut = entries.cut};
    for (size_t i = 0; i < entries.row_count; i++) {
        const union cell *entry = table_row(&entries, i);
        add_line(&shown.table, entry, "", CALLEE);
        add_neighbours(&shown.table, &callers[entry[CALLEE].method->index], query, CALLER);
        add_neighbours(&shown.table, &callees[entry[CALLEE].method->index], query, CALLEE);
    }
    render_rows(out, &shown, label);
    free(entries.cells);
    free(shown.table.cells);
}

const struct view calls_view = {"calls",
                                "the callers and callees of each method",
                                COLUMNS(columns),
                                {"total_ns", "total_bytecodes"},
                                fill,
                                VIEW_STACKS | VIEW_PRINT_ARRANGES,
                                NOTE_COUNTS | NOTE_TREE,
                                print,
                                NULL};
