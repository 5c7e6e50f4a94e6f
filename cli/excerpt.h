/* The lines of a source file that show a method. */
#ifndef BPROF_EXCERPT_H
#define BPROF_EXCERPT_H
#include "source.h"

struct excerpt {
    const char *trouble; /* why there is none, or NULL */
    const struct source_file *file;
    uint32_t *numbers; /* rising, with gaps where code lies far apart; the last has code */
    size_t count;
    size_t left_out; /* lines with code that lie past the end of the file */
};

/* Every line that has code, and the lines near them. It calls count_lines. */
struct excerpt method_excerpt(struct sources *sources, const struct method *method);

/* A line of source as printable text. */
const char *expand_tabs(const char *line);
#endif
