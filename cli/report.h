/* From a view's name to its notes and rows, and from those to text. */
#ifndef BPROF_REPORT_H
#define BPROF_REPORT_H
#include "views/view.h"

enum { TABLE_ROWS = 20 }; /* that people see unless they ask for more */

/* In the order of --help, and ended by NULL. */
extern const struct view *const all_views[];

/* Ends the command if there is none of that name. */
const struct view *find_view(const char *name);

struct report_format {
    const char *name;
    void (*render)(FILE *out, const struct report *report);
    bool for_people;
};
/* Ends the command if there is none of that name. */
const struct report_format *find_format(const char *name);

/* What a reader must know before trusting the view's figures. */
struct list view_notes(const struct view *view, const struct selection *selection);

/* Whether the view can follow --thread, which for instruction counts takes thread=y. */
bool view_has_data(const struct view *view, const struct selection *selection);

/* The view's notes and all its rows, in the order in which it yields them. The caller frees
 * `table.cells`. Ends the command unless view_has_data. */
struct report report_build(const struct view *view, const struct selection *selection);

/* Sorts rows as --sort asks or as is usual for the view, and keeps the first `top`. */
void report_arrange(struct report *report, const struct view *view, size_t top);

/* Prints the summary of a whole profile. `files` is as in struct report. */
void report_summary(FILE *out, const struct profile *profile, const struct list *files);
#endif
