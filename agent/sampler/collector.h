/* Books ticks, polled stacks and whatever else the threads' meters show into the journal, so that
 * the weights add up. For one thread at a time. */
#ifndef BPROF_COLLECTOR_H
#define BPROF_COLLECTOR_H
#include "journal.h"
#include "ticks.h"

/* Opens new books, whose times count from `origin_ns`. With `wall`, waiting counts too. */
void collector_start(const struct ticks_settings *given, bool wall, uint64_t origin_ns);
/* Forgets all that was booked, and all tasks, which are paused. */
void collector_reset(JNIEnv *env);

/* Books the ticks, and closes the books of threads that have ended. */
void collector_drain(JNIEnv *env);

/* Asks JVMTI for the stacks that no tick brings: those of waiting threads, and without a walk all.
 */
void collector_poll(JNIEnv *env);

/* Books all that the tasks have used, once they are paused. */
void collector_close(JNIEnv *env);

/* What completes the journal for a dump. It is not booked, as later ticks will cover it. */
struct settlement {
    struct entry *entries;
    size_t count;
    uint64_t total;    /* of all that the meters show */
    uint64_t overhead; /* the part of it that bprof itself used */
};

/* Also names the rows of live threads. All of it lives in `arena`. */
struct settlement collector_settle(JNIEnv *env, struct arena *arena);
void collector_append(struct settlement *settlement, struct arena *arena, struct entry entry);

/* A Java thread's name for its row. */
const char *collector_name(JNIEnv *env, struct arena *arena, jthread object);
#endif
