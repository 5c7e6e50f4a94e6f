/* Two runs side by side: which methods are the same, and how the rows of any view differ. */
#ifndef BPROF_COMPARISON_H
#define BPROF_COMPARISON_H
#include "../report.h"

enum side { BEFORE, AFTER, SIDES };

/* The methods of both runs. Those that stand for the same code are one entry, which bears the later
 * run's name, or a name with `*` for a number that the VM made up. Its figures mean nothing. */
struct matching {
    struct method *methods; /* sorted by name; `index` is the place here */
    uint32_t count;
    const struct method **of[SIDES]; /* the entry of each method of that side's profile, by index */
};

struct comparison {
    const char *files[SIDES];
    struct selection selections[SIDES];
    struct matching matching;
    const char *metric;   /* --metric: bytecodes, calls, time, a column's name, or NULL */
    struct list warnings; /* on how the runs were made differently */
};

/* Ends the command if the profiles cannot be compared. */
struct comparison compare_runs(const char *const files[SIDES],
                               const struct profile *const profiles[SIDES],
                               const struct query *query, const char *metric);

/* The last columns of a difference, counted from its `figures`. */
enum { OLD_FIGURE, NEW_FIGURE, CHANGE, RELATIVE, STATUS, FIGURE_COUNT };

struct difference {
    /* Its table has the view's columns that say what a row is about, and then those above. Its
     * methods are entries of the matching. The caller frees `table.cells`. */
    struct report report;
    const struct view *view;
    size_t figures;
    const char *metric;     /* what was compared, for people: "bytecodes", "time" */
    const char *by_method;  /* the metric of the methods view that has the same totals, or NULL */
    bool timed;             /* the figures are nanoseconds */
    uint64_t totals[SIDES]; /* of all that the filters leave */
    size_t changed;         /* rows */
};

/* Whether the view has a figure for `metric`, which may be NULL for its usual one. */
bool view_has_metric(const struct view *view, const char *metric);

/* Whether both runs have measured that figure, and alike. */
bool can_compare(const struct comparison *comparison, const struct view *view, const char *metric);

/* Every row of either run. Ends the command unless view_has_metric. */
struct difference compare_view(const struct comparison *comparison, const struct view *view,
                               const char *metric);

/* Keeps the `top` largest changes, or goes by --sort. */
void difference_arrange(struct difference *difference, size_t top);
/* The same for people, who are not shown the rows that stayed the same. */
void difference_arrange_changed(struct difference *difference, size_t top);

/* "+1,234 (+1.00%)" */
const char *describe_rise(const struct difference *difference, uint64_t old, uint64_t new);
#endif
