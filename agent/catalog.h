/* Lets the parts that measure time name methods and threads in a profile that is being made. */
#ifndef BPROF_CATALOG_H
#define BPROF_CATALOG_H
#include "tally.h"

struct catalog;

/* NULL when memory is short. catalog_close completes the classes and frees the catalog. It returns
 * false if memory was short at any time. */
struct catalog *catalog_open(struct profile *profile);
bool catalog_close(struct catalog *catalog);

struct profile *catalog_profile(struct catalog *catalog);

/* These return an index into the profile, adding an entry if there is none, which may move the
 * profile's arrays. When memory is short they return PROFILE_NONE, and the dump fails. */

/* A method that has probes. */
uint32_t catalog_method(struct catalog *catalog, const struct method *method);
/* A method without probes, by its names in UTF-8, the class's with dots. */
uint32_t catalog_uncounted(struct catalog *catalog, const char *class_name, const char *name,
                           const char *descriptor, uint32_t access);
/* The class that catalog_uncounted would take for this name. With `fresh`, a new version. */
uint32_t catalog_class(struct catalog *catalog, const char *name, bool fresh);
/* A C function or a stub. */
uint32_t catalog_symbol(struct catalog *catalog, const char *library, const char *name);
/* A label in brackets, such as [lost]. */
uint32_t catalog_label(struct catalog *catalog, const char *label);
/* The row that holds the thread of this name, which may be a row for many. */
uint32_t catalog_thread(struct catalog *catalog, const char *name);
/* The same, but PROFILE_NONE in place of a new row. */
uint32_t catalog_find_thread(struct catalog *catalog, const char *name);
/* A row of its own, with one member. */
uint32_t catalog_new_thread(struct catalog *catalog, const char *name);

/* The plan of a method that has probes, in `arena`. It lasts until the catalog's next call. */
struct crw_plan *catalog_plan(struct catalog *catalog, struct arena *arena,
                              const struct method *method);

/* Gives a method a copy of these lines, in any order, unless lineno=n. */
void catalog_set_lines(struct catalog *catalog, uint32_t method_index,
                       const struct profile_line *lines, size_t count);
#endif
