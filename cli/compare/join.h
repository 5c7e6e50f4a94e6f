/* Joins the rows that one view yields for two runs, knowing of the view only its columns. */
#ifndef BPROF_JOIN_H
#define BPROF_JOIN_H
#include "comparison.h"

struct figure {
    size_t column; /* of the view; its column_count stands for the number of rows */
    bool timed;
    bool probed; /* it is a count that a method without probes lacks */
};

/* Fills in a difference's table, `figures` and `changed`, and the sum of each side in `totals`. */
void join_rows(struct difference *difference, const struct comparison *comparison,
               struct figure figure);
#endif
