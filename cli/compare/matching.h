/* Which methods of two runs stand for the same code, whatever numbers their names bear. */
#ifndef BPROF_MATCHING_H
#define BPROF_MATCHING_H
#include "comparison.h"

/* A class or package with `*` for each part that a VM or a library made up while it ran. Returns
 * `name` itself if it has none. */
const char *generic_name(const char *name);

struct matching match_methods(const struct selection selections[SIDES]);
#endif
