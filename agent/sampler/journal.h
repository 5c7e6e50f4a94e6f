/* The samples so far, and the threads that they belong to. For one thread at a time. */
#ifndef BPROF_JOURNAL_H
#define BPROF_JOURNAL_H
#include "../hash.h"
#include "profile.h"

/* A live thread has a row of its own, which is named at a dump. Ended ones share rows by name. */
struct row {
    const char *name;
    enum profile_thread_kind kind;
    bool is_java;
    uint64_t members;
    uint64_t unsampled;      /* weight of threads that ended before their first tick */
    struct row *heir, *next; /* once its thread has ended; a family's heir is its latest row */
    uint32_t index;          /* in the profile being made */
    UT_hash_handle hh;
};

struct entry {
    uint64_t time_ns, weight;
    struct row *row;
    uint32_t count, node;
};

/* Empties the journal, and frees all rows but those of live threads. */
void journal_reset(void);
void journal_add(struct entry entry);

/* Counts a thread that has ended into the row for its name, which is returned, or NULL. That row
 * inherits the samples of `own`, which is from malloc or NULL. */
struct row *journal_retire(struct row *own, const char *name, enum profile_thread_kind kind,
                           bool is_java);

/* The row in which ended threads of this name, whatever its numbers, leave what was not sampled. */
struct row *journal_family(const char *name, bool create);

/* The first of the families, which are chained through hh.next. */
struct row *journal_families(void);

/* No entry's row has an heir. */
const struct entry *journal_entries(size_t *count);
#endif
