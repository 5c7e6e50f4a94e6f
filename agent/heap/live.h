/* Follows each new object with a weak reference of JNI, which takes nothing from the Java heap and
 * keeps nothing alive. */
#ifndef BPROF_LIVE_H
#define BPROF_LIVE_H
#include "made.h"

struct batch;

/* Adds a reference to the caller's batch, which starts as NULL and is closed once it is full. False
 * if there is no room. Neither of these calls the VM. */
bool live_append(struct batch **open, jweak reference, struct made *made);
void live_close(struct batch **open);

/* For whoever has filled a batch: may drop the dead, or wait for another thread to do that. */
void live_tend(JNIEnv *env);

/* For a reference that could not be appended, or is NULL because the VM had no memory for it. */
void live_lose(JNIEnv *env, jweak reference);

/* The records of all batches so far are about to be freed; and afterwards, drops those batches. */
void live_disown(void);
void live_clean(JNIEnv *env);

/* Adds the reachable objects of the batches to their records. False if it cannot tell them. */
bool live_census(JNIEnv *env);
#endif
