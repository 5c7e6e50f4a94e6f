/* What the parts of a text dump share. Nothing here depends on the locale, which belongs to the
 * profiled program. */
#ifndef BPROF_HPROF_TEXT_H
#define BPROF_HPROF_TEXT_H
#include <inttypes.h>

#include "sink.h"

enum { FIRST_THREAD_ID = 200001 };

struct text {
    struct sink *sink;
    struct arena scratch; /* a failed allocation is reported at the end, from here */
    const struct profile *profile;
    double cutoff;
    const char *date;
};

void text_print(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* See profile_printable. */
const char *text_plain(struct text *text, const char *name);

static inline bool text_cuts(const struct text *text, uint64_t part, uint64_t total)
{
    return (double)part < text->cutoff * (double)total;
}

/* A section whose rows go from the largest part of a total to the smallest. */
struct ranking {
    uint64_t total, accumulated;
    uint32_t rank;
};
/* Starts a row with its rank, its share and the accumulated share. */
void text_rank(struct text *text, struct ranking *ranking, uint64_t part);

/* TRACE, CPU SAMPLES, CPU TIME, MONITOR TIME and SITES. */
void text_stacks(struct text *text);
/* Only the last two, with their traces. */
void text_extras(struct text *text);
/* What cpu=old has in place of the others. */
void text_old(struct text *text);
#endif
