/* Counter values that have been read and added up: per method in a tally, per thread in a ledger.
 */
#ifndef BPROF_TALLY_H
#define BPROF_TALLY_H
#include "classes.h"
#include "table.h"

struct tally_entry {
    struct tally_entry *next;
    const struct method *method;
    struct crw_stop *stops; /* its live frames */
    uint32_t stop_count;
    uint64_t bound; /* on the error of its counts */
    uint64_t values[];
};

/* Figures for a node of the calling-context tree; see struct cell. */
struct tally_path {
    struct tally_path *next;
    uint32_t node;
    uint64_t calls, bytecodes, ns;
};

/* Starts out as {0}. When memory is short, arena.failed is set. Figures wrap around, so a tally
 * can hold what is to be taken off. */
struct tally {
    struct arena arena;
    struct table by_method;
    struct tally_entry *entries;
    struct table *by_node;    /* only once others have been added to it */
    struct tally_path *paths; /* until then, a node may come several times */
    size_t path_count;
    uint64_t bytecodes;
    uint64_t *scratch;
    uint32_t scratch_size;
};

/* Room for the method's values, until the next call. NULL when memory is short. */
uint64_t *tally_scratch(struct tally *tally, const struct method *method);
/* Finds the method's entry, or makes an empty one. NULL when memory is short. */
struct tally_entry *tally_entry(struct tally *tally, const struct method *method);
void tally_add(struct tally *tally, const struct method *method, const uint64_t *values);
/* Adds only to `bytecodes`. */
void tally_weigh(struct tally *tally, const struct method *method, const uint64_t *values);
void tally_add_stop(struct tally *tally, const struct method *method, const struct crw_stop *stop,
                    int32_t weight);
void tally_add_path(struct tally *tally, uint32_t node, uint64_t calls, uint64_t bytecodes,
                    uint64_t ns);
void tally_doubt(struct tally *tally, const struct method *method, uint64_t bound);
/* Makes every method inexact by as much as it has counted. */
void tally_doubt_all(struct tally *tally);
/* Adds a tally, or with the sign -1 takes it off. Bounds grow either way. */
void tally_fold(struct tally *to, const struct tally *from, int sign);
/* Whether an entry, or each entry, comes to nothing. */
bool tally_entry_is_idle(const struct tally_entry *entry);
bool tally_is_idle(const struct tally *tally);
/* Empties the tally, which can then be used again. */
void tally_release(struct tally *tally);
/* The same for one from calloc, or NULL, which is then freed. */
void tally_free(struct tally *tally);

/* A virtual thread can enter a method on one carrier and leave it on another, so only the sum of
 * all carriers balances. */
#define CARRIERS "(virtual threads and their carriers)"

/* pool-1-thread-27 becomes pool-*-thread-*. False if the name is too long. */
enum { LONGEST_BLURRED = 256 };
bool blur_thread_name(const char *name, char out[LONGEST_BLURRED]);
#define OTHER_THREADS "(other threads)"

/* Threads of one name, or of one kind once there are too many names. */
struct ledger_row {
    const char *name;
    uint64_t members, bytecodes;
    struct tally *tally; /* its methods with thread=y, and its paths with cpu=times */
};

/* Starts out as {0}. */
struct ledger {
    struct tally total;
    struct ledger_row *rows;
    uint32_t row_count;
};

/* Adds what a thread did. From `row_limit` rows on, names lose their numbers, and from twice as
 * many, new names share one row. */
void ledger_add(struct ledger *ledger, const char *name, const struct tally *tally,
                uint32_t row_limit);
bool ledger_is_detailed(void); /* whether rows have tallies */
void ledger_merge(struct ledger *to, const struct ledger *from);
void ledger_release(struct ledger *ledger);
#endif
