/* Reads the counters and frames of all threads, each at one stop. */
#ifndef BPROF_SNAPSHOT_H
#define BPROF_SNAPSHOT_H
#include "agent.h"
#include "tally.h"

/* Measuring begins or goes on. Unless `has_history`, no counter has moved yet and no frame matters.
 */
void snapshot_begin(JNIEnv *env, bool has_history);
void snapshot_end(JNIEnv *env);
void snapshot_reset(JNIEnv *env);

/* Fills two empty ledgers: with all that was measured, and with the calling thread's part of it. A
 * virtual thread's part is that of all virtual threads. */
void snapshot_take(JNIEnv *env, struct ledger *all, struct ledger *own);
#endif
