/* Goes through one set of counters, method by method. */
#ifndef BPROF_READOUT_H
#define BPROF_READOUT_H
#include "store.h"
#include "tally.h"

/* Adds them to the tally. `migrates` says that frames come and go in mid-method. */
void readout_add(JNIEnv *env, struct counters *counters, bool migrates, struct tally *tally);
/* Adds only the bytecodes that they stand for. */
void readout_weigh(JNIEnv *env, struct counters *counters, struct tally *tally);

/* Clears them, and returns them to the store. With `tally`, they hold nothing but what it lists. */
void readout_give_back(JNIEnv *env, struct counters *counters, const struct tally *tally);
#endif
