/* Typed rows: what a view yields, and what every output format renders. */
#ifndef BPROF_TABLE_H
#define BPROF_TABLE_H
#include "selection.h"

enum cell_type {
    CELL_TEXT,
    CELL_METHOD, /* may be NULL */
    CELL_COUNT,
    CELL_POSITION, /* a bci or a line; NO_POSITION if there is none */
    CELL_SHARE,    /* from 0 to 1 */
    CELL_UNMEASURED,
};
#define NO_POSITION UINT64_MAX

union cell {
    const char *text;
    const struct method *method;
    uint64_t number;
    double share;
};

/* Where a column goes in a table for people. TSV and JSON have all columns, in order. */
enum place { IN_ORDER, AT_END, DATA_ONLY };

struct column {
    const char *name;
    enum cell_type type;
    enum place place;
};

enum { MOST_COLUMNS = 16 };

struct table {
    const struct column *columns;
    size_t column_count;
    union cell *cells;
    size_t row_count, capacity;
    size_t cut; /* rows that table_order dropped */
};

/* Appends a row, given as the initialisers of its cells. */
#define TABLE_ADD(table, ...)                                                                      \
    table_add(table, (union cell[]){__VA_ARGS__}, LENGTH(((union cell[]){__VA_ARGS__})))
void table_add(struct table *table, const union cell *cells, size_t count);

static inline const union cell *table_row(const struct table *table, size_t row)
{
    return table->cells + row * table->column_count;
}

/* The index of a column. Ends the command if there is none of that name. */
size_t table_column(const struct table *table, const char *name);

/* Sorts by a column, counts and shares falling and all else rising, and keeps the first `top`
 * rows. Equal rows keep their order. */
void table_order(struct table *table, const char *column, size_t top);

/* A table with what goes above it. */
struct report {
    const char *view;
    const struct list *files; /* for the commands that the report suggests; NULL for none */
    const struct selection *selection;
    struct list notes;
    struct table table;
};

void render_table(FILE *out, const struct report *report);
/* Notes go to stderr, so that `file` holds nothing but the table. */
void render_tsv(FILE *file, const struct report *report);
void render_json(FILE *file, const struct report *report);

/* "12 bytecodes in 3 calls of 2 methods" */
const char *describe_total(const struct selection *selection);
#endif
