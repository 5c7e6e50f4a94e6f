#ifndef BPROF_HTML_H
#define BPROF_HTML_H
#include "../compare/comparison.h"

/* Writes a page with a differential flame graph and tables. */
void html_write_diff(FILE *out, const struct comparison *comparison);
#endif
