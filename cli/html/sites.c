/* Allocations and monitors. Their views have a row for each stack; a page has sums of those too. */
#include <stdlib.h>
#include <string.h>

#include "page.h"

enum { MOST_STACKS = 2000 };

static bool is_figure(const struct column *column)
{
    return column->type == CELL_COUNT || column->type == CELL_NANOS || column->type == CELL_SHARE;
}

static int by_keys(const void *left, const void *right, void *context)
{
    const struct table *table = context;
    const union cell *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; !order && i < table->column_count; i++) {
        enum cell_type type = table->columns[i].type;
        if (type == CELL_TEXT)
            order = strcmp(a[i].text, b[i].text);
        else if (type == CELL_METHOD)
            order = ORDER(a[i].method, b[i].method);
        else if (type == CELL_POSITION)
            order = ORDER(a[i].number, b[i].number);
    }
    return order;
}

static void add_figures(const struct table *table, union cell *sums, const union cell *row)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (is_figure(&table->columns[i]) && table->columns[i].type != CELL_SHARE &&
            sums[i].number != NO_VALUE)
            sums[i].number += row[i].number;
}

static void share_out(struct table *table, const char *figure)
{
    size_t part = table_column(table, figure), share = table_column(table, "share");
    uint64_t whole = 0;
    for (size_t row = 0; row < table->row_count; row++)
        whole += table_row(table, row)[part].number;
    for (size_t row = 0; row < table->row_count; row++)
        table_row(table, row)[share].share = share_of(table_row(table, row)[part].number, whole);
}

/* One row for each value of the columns `keys`, which ends with NULL. */
static struct table sum_by(const struct view *view, const struct table *rows,
                           const char *const *keys)
{
    const char *names[MOST_COLUMNS + 1] = {0};
    size_t count = 0;
    for (; keys[count]; count++)
        names[count] = keys[count];
    for (size_t i = 0; i < rows->column_count; i++)
        if (is_figure(&rows->columns[i]))
            names[count++] = rows->columns[i].name;
    struct table parts = table_columns(rows, names);
    struct table sums = {parts.columns, .column_count = parts.column_count};
    if (parts.row_count)
        qsort_r(parts.cells, parts.row_count, parts.column_count * sizeof *parts.cells, by_keys,
                &parts);
    for (size_t i = 0; i < parts.row_count; i++) {
        const union cell *row = table_row(&parts, i);
        if (i && !by_keys(table_row(&parts, i - 1), row, &parts))
            add_figures(&sums, table_row(&sums, sums.row_count - 1), row);
        else
            table_add(&sums, row, sums.column_count);
    }
    free(parts.cells);
    share_out(&sums, view->order.first);
    return sums;
}
#define SUM_BY(view, rows, ...) sum_by(view, rows, (const char *[]){__VA_ARGS__, NULL})

static bool has_callers(const struct table *rows)
{
    size_t callers = table_column(rows, "callers");
    for (size_t row = 0; row < rows->row_count; row++)
        if (*table_row(rows, row)[callers].text)
            return true;
    return false;
}

/* The text of all stacks could be hundreds of times the size of the rest of the page. */
static void write_stacks(struct page *page, const struct view *view, struct table rows,
                         const char *id)
{
    struct list notes = {0};
    table_order(&rows, view->order, has_callers(&rows) ? MOST_STACKS : 0);
    if (rows.cut)
        list_add(&notes, FORMAT("The heaviest %s of %s; bprof report --view %s has all",
                                grouped_number(DIGITS, rows.row_count),
                                quantity(rows.row_count + rows.cut, "stack"), view->name));
    section_of(page, id, rows, &notes);
}

void write_sites(struct page *page, const struct view *view, const struct selection *selection,
                 uint32_t scope)
{
    const char *id = FORMAT("%u/%s", scope, view->name);
    struct list notes = view_notes(view, selection);
    struct table rows = view_rows(view, selection);
    section_of(page, id, SUM_BY(view, &rows, "method", "bci", "line", "class"), &notes);
    section_of(page, FORMAT("%s/classes", id), SUM_BY(view, &rows, "class"), NULL);
    section_of(page, FORMAT("%s/totals", id), SUM_BY(view, &rows, NULL), NULL);
    section_of(page, FORMAT("%s/bci", id), SUM_BY(view, &rows, "method", "bci"), NULL);
    section_of(page, FORMAT("%s/line", id), SUM_BY(view, &rows, "method", "line"), NULL);
    write_stacks(page, view, rows, FORMAT("%s/stacks", id));
}
