#include "table.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows can take hundreds of megabytes, so they grow by realloc and not in the arena. */
void table_add(struct table *table, const union cell *cells, size_t count)
{
    assert(count == table->column_count && count <= MOST_COLUMNS && !table->order);
    if (table->row_count == table->capacity) {
        table->capacity = 2 * table->capacity + 64;
        table->cells = must(reallocarray(table->cells, table->capacity, count * sizeof *cells));
    }
    memcpy(table->cells + table->row_count++ * count, cells, count * sizeof *cells);
}

const char *column_title(const struct column *column)
{
    if ((column->type < CELL_WEIGHT || column->type > CELL_MOMENT) &&
        column->type != CELL_NANOS_CHANGE)
        return column->name;
    return FORMAT("%.*s", (int)(strlen(column->name) - strlen("_ns")), column->name);
}

const char *column_for_events(const struct column *column)
{
    return column->type == CELL_WEIGHT ? FORMAT("%s_events", column_title(column)) : column->name;
}

size_t table_column(const struct table *table, const char *name)
{
    const char *names = "";
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!strcmp(column->name, name) || !strcmp(column_title(column), name) ||
            !strcmp(column_for_events(column), name))
            return i;
        names = FORMAT("%s %s", names, column->name);
    }
    die("no column '%s' here; choose from:%s", name, names);
}

struct key {
    union cell value; /* text, or a number that rises in the order that is wanted */
    uint64_t second;
    size_t row;
};

/* Methods lie in their selection in order of name. What is empty comes last, but a change
 * that is not known comes before none. */
static uint64_t rank(union cell cell, enum cell_type type)
{
    if (type == CELL_CHANGE || type == CELL_NANOS_CHANGE)
        return UINT64_MAX - (cell.change == NO_CHANGE ? 1 : 2 * (uint64_t)llabs(cell.change));
    if (cell_is_empty(cell, type))
        return UINT64_MAX;
    if (type == CELL_RELATIVE)
        cell.share = fabs(cell.share);
    if (type == CELL_METHOD)
        return (uintptr_t)cell.method;
    /* The bits of a double that is not negative rise with its value. */
    return type == CELL_POSITION || type == CELL_MOMENT ? cell.number
                                                        : UINT64_MAX - 1 - cell.number;
}

static int by_number(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    if (a->value.number != b->value.number)
        return ORDER(a->value.number, b->value.number);
    return a->second != b->second ? ORDER(a->second, b->second) : ORDER(a->row, b->row);
}

static int by_text(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    int order = strcmp(a->value.text, b->value.text);
    return order ? order : ORDER(a->row, b->row);
}

/* For keys that are in order of row. A radix sort passes over the digits that all keys share, and
 * takes a third of qsort's time for a million. It may return another array than it was given. */
static struct key *sort_by_number(struct key *keys, size_t count)
{
    enum { BITS = 11, BUCKETS = 1 << BITS };
    struct key *spare = must(calloc(count + 1, sizeof *spare));
    for (int by_value = 0; by_value <= 1; by_value++) {
#define WORD(key) (by_value ? (key).value.number : (key).second)
        uint64_t varying = 0;
        for (size_t i = 0; i < count; i++)
            varying |= WORD(keys[i]) ^ WORD(keys[0]);
        for (int shift = 0; shift < 64 && varying >> shift; shift += BITS) {
            size_t places[BUCKETS + 1] = {0};
            for (size_t i = 0; i < count; i++)
                places[(WORD(keys[i]) >> shift) % BUCKETS + 1]++;
            for (size_t i = 1; i < BUCKETS; i++)
                places[i] += places[i - 1];
            for (size_t i = 0; i < count; i++)
                spare[places[(WORD(keys[i]) >> shift) % BUCKETS]++] = keys[i];
            struct key *sorted = spare;
            spare = keys;
            keys = sorted;
        }
#undef WORD
    }
    free(spare);
    return keys;
}

/* The first `top` keys. Candidates gather in a buffer that is sorted and halved when it is full,
 * so a short table of a million rows costs little more than one pass. */
static struct key *first_keys(const struct table *table, struct order order, size_t top)
{
    enum { MANY = 2000 };
    size_t first = table_column(table, order.first);
    size_t second = order.second ? table_column(table, order.second) : first;
    enum cell_type type = table->columns[first].type;
    int (*compare)(const void *, const void *) = type == CELL_TEXT ? by_text : by_number;
    size_t room = top < table->row_count / 2 ? 2 * top : table->row_count, count = 0;
    struct key *keys = must(calloc(room + 1, sizeof *keys));
    bool halved = false;
    for (size_t row = 0; top && row < table->row_count; row++) {
        if (count == room) {
            qsort(keys, count, sizeof *keys, compare);
            count = top;
            halved = true;
        }
        const union cell *cells = table_row(table, row);
        keys[count] = (struct key){cells[first], .row = row};
        if (type != CELL_TEXT)
            keys[count] = (struct key){{.number = rank(cells[first], type)},
                                       rank(cells[second], table->columns[second].type),
                                       row};
        count += !halved || compare(&keys[count], &keys[top - 1]) < 0;
    }
    if (type != CELL_TEXT && !halved && count > MANY)
        return sort_by_number(keys, count);
    qsort(keys, count, sizeof *keys, compare);
    return keys;
}

void table_keep(struct table *table, size_t *rows, size_t count)
{
    for (size_t i = 0; table->order && i < count; i++)
        rows[i] = table->order[rows[i]];
    table->order = rows;
    table->cut += table->row_count - count;
    table->row_count = count;
}

size_t *table_rank(const struct table *table, struct order order, size_t *top)
{
    *top = *top < table->row_count ? *top : table->row_count;
    struct key *keys = first_keys(table, order, *top);
    size_t *rows = NEW(size_t, *top);
    for (size_t i = 0; i < *top; i++)
        rows[i] = keys[i].row;
    free(keys);
    return rows;
}

void table_order(struct table *table, struct order order, size_t top)
{
    size_t *rows = table_rank(table, order, &top);
    table_keep(table, rows, top);
}
