/* Lets the parts that measure time name methods and threads in a profile that is being made. */
#ifndef BPROF_CATALOG_H
#define BPROF_CATALOG_H
#include "classes.h"

struct catalog;

struct profile *catalog_profile(struct catalog *catalog);

/* These return an index into the profile, adding an entry if there is none, which may move the
 * profile's arrays. When memory is short they return PROFILE_NONE, and the dump fails. */

/* A method that has probes. */
uint32_t catalog_method(struct catalog *catalog, const struct method *method);
/* A method without probes, by its names in UTF-8, the class's with dots. */
uint32_t catalog_uncounted(struct catalog *catalog, const char *class_name, const char *name,
                           const char *descriptor, uint32_t access);
/* A label in brackets, such as [lost]. */
uint32_t catalog_label(struct catalog *catalog, const char *label);
/* The row that holds the thread of this name, which may be a row for many. */
uint32_t catalog_thread(struct catalog *catalog, const char *name);
#endif
