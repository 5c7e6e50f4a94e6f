/* Typed rows: what a view yields, and what every output format renders. */
#ifndef BPROF_TABLE_H
#define BPROF_TABLE_H
#include <math.h>

#include "selection.h"

enum cell_type {
    CELL_TEXT,
    CELL_METHOD, /* may be NULL */
    CELL_COUNT,
    CELL_WEIGHT,   /* sampled nanoseconds, or events; its name ends in _ns */
    CELL_NANOS,    /* read from a clock; so does its name */
    CELL_MOMENT,   /* nanoseconds since the start; and so does its name */
    CELL_POSITION, /* a bci, a line or an id */
    CELL_SHARE,    /* from 0 to 1; negative if it was not measured */
    /* Only a comparison of runs has these. They sort by size, whatever their sign. */
    CELL_CHANGE,
    CELL_NANOS_CHANGE, /* its name ends in _ns */
    CELL_RELATIVE,     /* in `share`: 0.01 is a rise of 1%; NAN if there is none */
};
#define NO_CHANGE INT64_MIN /* a change that is not known */
#define NO_VALUE UINT64_MAX /* a number that was not measured, or a position that is not known */

union cell {
    const char *text;
    const struct method *method;
    uint64_t number;
    int64_t change;
    double share;
};

/* Where a column goes in a table for people. TSV and JSON have all columns, in order. */
enum place { IN_ORDER, LATER, AT_END, DATA_ONLY };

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
    const size_t *order; /* of the rows in `cells`, or NULL */
    size_t cut;          /* rows that table_order dropped */
};

/* Appends a row, given as the initialisers of its cells. */
#define TABLE_ADD(table, ...)                                                                      \
    table_add(table, (union cell[]){__VA_ARGS__}, LENGTH(((union cell[]){__VA_ARGS__})))
void table_add(struct table *table, const union cell *cells, size_t count);

static inline union cell *table_row(const struct table *table, size_t row)
{
    return table->cells + (table->order ? table->order[row] : row) * table->column_count;
}

static inline bool cell_is_empty(union cell cell, enum cell_type type)
{
    if (type == CELL_TEXT)
        return false;
    if (type == CELL_METHOD)
        return !cell.method;
    if (type >= CELL_CHANGE)
        return type == CELL_RELATIVE ? isnan(cell.share) : cell.change == NO_CHANGE;
    return type == CELL_SHARE ? cell.share < 0 : cell.number == NO_VALUE;
}

/* What people see of self_ns, and its name when it holds events: self, and self_events. */
const char *column_title(const struct column *column);
const char *column_for_events(const struct column *column);

/* The index of a column, by any of its names. Ends the command if there is none of that name. */
size_t table_column(const struct table *table, const char *name);

/* Columns to sort by: figures fall, and names and positions rise. `second` settles ties, and may
 * be NULL. Rows that are still equal keep their order. */
struct order {
    const char *first, *second;
};
/* Returns the numbers of the first `*top` rows, and lowers `*top` if there are fewer. */
size_t *table_rank(const struct table *table, struct order order, size_t *top);
/* Keeps these rows, in this order. The table takes over `rows`. */
void table_keep(struct table *table, size_t *rows, size_t count);
/* Both in one. */
void table_order(struct table *table, struct order order, size_t top);

/* A table with what goes above it. */
struct report {
    const char *view;
    const struct list *files; /* for the commands that the report suggests; NULL for none */
    const struct selection *selection;
    struct list notes;
    struct table table;
    /* For a comparison of runs, whose `selection` is the later one. Otherwise zero. */
    const char *total;      /* in place of describe_total */
    const char *json_about; /* the members between "view" and "notes" */
    uint32_t method_count;  /* above the index of each method in the table */
};

void render_table(FILE *out, const struct report *report);
/* Notes go to stderr, so that `file` holds nothing but the table. */
void render_tsv(FILE *file, const struct report *report);
void render_json(FILE *file, const struct report *report);

const char *json_quote(const char *text);

/* Gives the text for the last column of a row, or NULL for the usual one, and may first print
 * lines of its own. What it allocates lasts only for that row. */
typedef const char *row_label(FILE *out, const struct table *table, size_t row);
void render_rows(FILE *out, const struct report *report, row_label *label);
/* The blanks before a method in a tree. Beyond some depth, a number stands in for more of them. */
const char *indent(uint64_t depth);

/* "1.23 s" or "1,234" */
const char *describe_weight(const struct profile *profile, uint64_t weight);
/* "1.23 s of CPU time" or "1,234 page-faults" */
const char *describe_event(const struct profile *profile, uint64_t weight);
/* "+1,234", "-1.23 s" or "+1.00%", for a cell of a comparison that is not empty. */
const char *describe_change(union cell cell, enum cell_type type);
/* "12 bytecodes in 3 calls of 2 methods" */
const char *describe_total(const struct selection *selection);
#endif
