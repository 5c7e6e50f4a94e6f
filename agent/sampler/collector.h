/* Books ticks, polled stacks and whatever else the threads' meters show into the journal, so that
 * the weights add up. For one thread at a time. */
#ifndef BPROF_COLLECTOR_H
#define BPROF_COLLECTOR_H
#include "ticks.h"

/* With `wall`, waiting counts too. */
void collector_start(const struct ticks_settings *given, bool wall);

/* Books the ticks, and closes the books of threads that have ended. */
void collector_drain(JNIEnv *env);

/* Asks JVMTI for the stacks that no tick brings: those of waiting threads, and without a walk all.
 */
void collector_poll(JNIEnv *env);

/* Brings the books of all threads up to date, and names their rows in `arena`. */
void collector_settle(JNIEnv *env, struct arena *arena);

/* The sum of what was booked from meters, and the part of it that bprof itself used. */
uint64_t collector_total(void);
uint64_t collector_overhead(void);

/* A Java thread's name for its row. */
const char *collector_name(JNIEnv *env, struct arena *arena, const struct task *task);
#endif
