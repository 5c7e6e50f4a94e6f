/* A view turns a selection into typed rows, and knows nothing of output formats. */
#ifndef BPROF_VIEW_H
#define BPROF_VIEW_H
#include "../table.h"
#include "../text.h"

enum view_flag {
    VIEW_LISTING = 1,  /* TSV and JSON keep the rows' own order unless --sort or --top is given */
    VIEW_SECTIONS = 2, /* `fill` orders the rows and applies --top to each section */
    VIEW_TOTALS = 4,   /* `fill` applies --thread, which then needs no counts per thread */
};

struct view {
    const char *name, *purpose;
    const struct column *columns;
    size_t column_count;
    const char *order; /* the column that it is sorted by */
    void (*fill)(struct table *table, const struct selection *selection);
    unsigned flags;
    void (*print)(FILE *out, const struct report *report); /* in place of render_table, or NULL */
};
#define COLUMNS(list) list, LENGTH(list)

#define VIEW(name) extern const struct view name##_view;
#include "views.def"
#undef VIEW

/* All rows, in the order in which the view yields them. */
static inline struct table view_rows(const struct view *view, const struct selection *selection)
{
    struct table table = {view->columns, .column_count = view->column_count};
    view->fill(&table, selection);
    return table;
}

/* Cells, for TABLE_ADD. */
#define TEXT(value)                                                                                \
    {                                                                                              \
        .text = (value)                                                                            \
    }
#define METHOD(value)                                                                              \
    {                                                                                              \
        .method = (value)                                                                          \
    }
#define NUMBER(value)                                                                              \
    {                                                                                              \
        .number = (value)                                                                          \
    }
#define LINE(value) NUMBER((value) ? (value) : NO_POSITION)
#define SHARE(part, whole)                                                                         \
    {                                                                                              \
        .share = share_of(part, whole)                                                             \
    }
#define UNMEASURED NUMBER(0)

/* The name of the byte at an instruction's bci, which for a widened instruction is `wide`. */
static inline const char *opcode_name(const struct profile_walk *walk)
{
    return opcodes[walk->method->code[walk->insn.bci]].name;
}

/* How often the instruction at `from` jumped to `to`, exceptions aside. */
uint64_t jumps_between(const struct counts *counts, uint32_t from, uint32_t to);

/* What one method executed on one source line. */
struct line_count {
    uint32_t line;  /* 0 for code that has none */
    uint64_t count; /* of its most frequent instruction */
    uint64_t bytecodes;
};

/* Returns a method's lines in rising order. They last until the next call. */
const struct line_count *count_lines(const struct method *method, size_t *count);
#endif
