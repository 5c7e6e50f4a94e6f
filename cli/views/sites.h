/* What the views of allocations and of monitors share. */
#ifndef BPROF_SITES_VIEW_H
#define BPROF_SITES_VIEW_H
#include "view.h"

enum { SITE_OBJECTS, SITE_BYTES, SITE_LIVE_OBJECTS, SITE_LIVE_BYTES, SITE_FIGURES };

/* A row of allocations or of monitors, with the frames that called its method, innermost first. */
struct site {
    const struct method *method;
    uint32_t bci;
    const char *class_name, *callers;
    uint64_t figures[SITE_FIGURES];
};

/* Adds up the sites that differ only in their figures, and returns how many are left. */
size_t join_sites(struct site *sites, size_t count);

/* A method's allocations in the chosen threads, without callers. Returns their number. */
size_t method_allocations(const struct selection *selection, const struct method *method,
                          struct site **sites);

/* Makes the text of a site's callers. callers_add returns false once there are enough. */
enum { MOST_CALLERS = 64 };
struct callers {
    struct caller {
        const char *owner, *name;
        uint32_t line;
    } items[MOST_CALLERS + 1];
    size_t count;
};
void callers_begin(struct callers *callers);
bool callers_add(struct callers *callers, const struct method *method, uint32_t bci);
const char *callers_end(const struct callers *callers);

/* Prints a table whose first column is a method, and whose last has its callers. */
void print_sites(FILE *out, const struct report *report);

/* What a reader must know before trusting each view. */
void note_allocations(struct list *notes, const struct selection *selection);
void note_monitors(struct list *notes, const struct selection *selection);
#endif
