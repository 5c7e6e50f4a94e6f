/* What the summary's rows and its layout share. */
#ifndef BPROF_SUMMARY_H
#define BPROF_SUMMARY_H
#include "view.h"

enum { SECTION, NAME, METHOD, BYTECODES, SHARE, WEIGHT, WEIGHT_SHARE };
enum { FEWEST_SAMPLES = 20 };

/* Whether there are enough samples to rank methods by, or at least some and nothing better. */
bool summary_ranks_time(const struct selection *selection);
void summary_print(FILE *out, const struct report *report);
#endif
