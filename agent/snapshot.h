/* Reads every thread's counters and frames at one moment of that thread. */
#ifndef BPROF_SNAPSHOT_H
#define BPROF_SNAPSHOT_H
#include "agent.h"
#include "tally.h"

/* Adds all threads, live and ended, to an empty ledger. The program is paused meanwhile. */
void snapshot_take(JNIEnv *env, struct ledger *ledger);
#endif
