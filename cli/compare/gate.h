/* --fail-above: whether a total rose by too much, and where. */
#ifndef BPROF_GATE_H
#define BPROF_GATE_H
#include "comparison.h"

/* Takes `2%` or `2`. Ends the command if it is neither. */
double parse_limit(const char *text);

/* The lines that tell of a rise by more than `percent`, and none if there is no such rise. It reads
 * all rows, so it comes before they are arranged. Ends the command if there is nothing to judge. */
struct list judge(const struct comparison *comparison, const struct difference *difference,
                  double percent);
#endif
