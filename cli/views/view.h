/* A view turns a selection into typed rows, and knows nothing of output formats. */
#ifndef BPROF_VIEW_H
#define BPROF_VIEW_H
#include "../table.h"
#include "../text.h"
#include "isa.h"

enum view_flag {
    VIEW_LISTING = 1,  /* TSV and JSON keep the rows' own order unless --sort or --top is given */
    VIEW_SECTIONS = 2, /* `fill` orders the rows and applies --top to each section */
    VIEW_OWN_THREADS = 4,     /* --thread needs no counts per thread */
    VIEW_COUNTS = 8,          /* it has nothing to show without instruction counts */
    VIEW_STACKS = 16,         /* or without samples or paths */
    VIEW_PRINT_ARRANGES = 32, /* `print` takes all rows, and applies --sort and --top */
};

struct view {
    const char *name, *purpose;
    const struct column *columns;
    size_t column_count;
    struct order order;
    void (*fill)(struct table *table, const struct selection *selection);
    unsigned flags;
    unsigned notes;                                        /* enum note_topic */
    void (*print)(FILE *out, const struct report *report); /* in place of render_table, or NULL */
    void (*arrange)(struct table *table, struct order order, size_t top); /* or of table_order */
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

static inline struct order view_order(const struct view *view, const struct query *query)
{
    return query->sort ? (struct order){query->sort, NULL} : view->order;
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
#define LINE(value) NUMBER((value) ? (value) : NO_VALUE)
#define SHARE(part, whole)                                                                         \
    {                                                                                              \
        .share = share_of(part, whole)                                                             \
    }
#define MAYBE(known, value) NUMBER((known) ? (value) : NO_VALUE)
#define MAYBE_SHARE(known, part, whole)                                                            \
    {                                                                                              \
        .share = (known) ? share_of(part, whole) : -1                                              \
    }

/* The name of the byte at an instruction's bci, which for a widened instruction is `wide`. */
static inline const char *opcode_name(const struct profile_walk *walk)
{
    return isa_opcode_name(isa_of(walk->method), walk->insn.listed);
}

/* How often the instruction at `from` jumped to `to`, exceptions aside. */
uint64_t jumps_between(const struct counts *counts, uint32_t from, uint32_t to);

/* What one method executed on one source line. */
struct line_count {
    uint32_t line; /* 0 for code that has none */
    bool has_code;
    uint64_t count; /* of its most frequent instruction */
    uint64_t bytecodes;
};

/* Returns a method's lines in rising order, always starting with line 0. They last until the next
 * call. Without instruction counts, their figures are 0. */
const struct line_count *count_lines(const struct method *method, size_t *count);

/* The call tree of the methods that the filters leave. */
struct call_tree selected_tree(const struct selection *selection);
/* The self figures of those methods, by thread. */
const struct call_sums *thread_sums(const struct selection *selection);
extern const char *const thread_kinds[]; /* by enum profile_thread_kind */
#endif
