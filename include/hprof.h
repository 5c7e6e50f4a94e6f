/* Dumps: a profile as binary HPROF or as hprof's text. docs/dump-format.md has the layout. */
#ifndef BPROF_HPROF_H
#define BPROF_HPROF_H
#include <stdbool.h>

#include "profile.h"

struct hprof_style {
    bool text;     /* format=a */
    double cutoff; /* text leaves out rows below this share of the total */
    bool replace;  /* whether a file already at the path may be replaced */
};

/* Writes under a temporary name beside `path` and renames, so `path` is whole or untouched.
 * Returns 0 or an errno value, EEXIST if the file exists and may not be replaced. */
int hprof_save(const struct profile *profile, const char *path, const struct hprof_style *style);
#endif
