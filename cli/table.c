#include "table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Rows can take hundreds of megabytes, so they grow by realloc and not in the arena. */
void table_add(struct table *table, const union cell *cells, size_t count)
{
    assert(count == table->column_count && count <= MOST_COLUMNS);
    if (table->row_count == table->capacity) {
        table->capacity = 2 * table->capacity + 64;
        table->cells = must(reallocarray(table->cells, table->capacity, count * sizeof *cells));
    }
    memcpy(table->cells + table->row_count++ * count, cells, count * sizeof *cells);
}

size_t table_column(const struct table *table, const char *name)
{
    const char *names = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (!strcmp(table->columns[i].name, name))
            return i;
        names = FORMAT("%s %s", names, table->columns[i].name);
    }
    die("no column '%s' here; choose from:%s", name, names);
}

struct key {
    union cell value;
    size_t row;
};

/* Methods lie in their selection in order of name. */
static int order_cells(union cell a, union cell b, enum cell_type type)
{
    switch (type) {
    case CELL_TEXT:
        return strcmp(a.text, b.text);
    case CELL_METHOD:
        return ORDER((uintptr_t)a.method, (uintptr_t)b.method);
    case CELL_COUNT:
        return ORDER(b.number, a.number);
    case CELL_POSITION:
        return ORDER(a.number, b.number);
    case CELL_SHARE:
        return ORDER(b.share, a.share);
    case CELL_UNMEASURED:
        break;
    }
    return 0;
}

static int order_keys(const void *left, const void *right, void *type)
{
    const struct key *a = left, *b = right;
    int order = order_cells(a->value, b->value, *(enum cell_type *)type);
    return order ? order : ORDER(a->row, b->row);
}

/* The first `top` keys. Candidates gather in a buffer that is sorted and halved when it is full,
 * so a short table of a million rows costs little more than one pass. */
static struct key *first_keys(const struct table *table, size_t column, size_t top)
{
    enum cell_type type = table->columns[column].type;
    size_t room = top < table->row_count / 2 ? 2 * top : table->row_count, count = 0;
    struct key *keys = must(calloc(room + 1, sizeof *keys));
    bool halved = false;
    for (size_t row = 0; row < table->row_count; row++) {
        if (count == room) {
            qsort_r(keys, count, sizeof *keys, order_keys, &type);
            count = top;
            halved = true;
        }
        keys[count] = (struct key){table_row(table, row)[column], row};
        count += !halved || order_keys(&keys[count], &keys[top - 1], &type) < 0;
    }
    qsort_r(keys, count, sizeof *keys, order_keys, &type);
    return keys;
}

void table_order(struct table *table, const char *column, size_t top)
{
    top = top < table->row_count ? top : table->row_count;
    struct key *keys = first_keys(table, table_column(table, column), top);
    struct table sorted = {table->columns, table->column_count, .cut = table->row_count - top};
    for (size_t i = 0; i < top; i++)
        table_add(&sorted, table_row(table, keys[i].row), table->column_count);
    free(keys);
    free(table->cells);
    *table = sorted;
}
