/* The counts of single virtual threads, for the API. A virtual thread counts on whichever carrier
 * it has, so each one that has asked is followed from one to the next. */
#ifndef BPROF_SOLO_H
#define BPROF_SOLO_H
#include "threads.h"

/* Adds what the current virtual thread has counted since its first call of this. It needs the
 * session's turn, as does solo_forget_all. */
void solo_read(JNIEnv *env, struct ledger *own);
void solo_forget_all(JNIEnv *env);

/* Tells one time that the current thread is followed from another. 0 if it is not. */
uint32_t solo_serial(JNIEnv *env);

/* A virtual thread has taken up the carrier, with the sign -1, or leaves it, with 1. */
void solo_switch(JNIEnv *env, jthread object, const struct thread *carrier, int sign);
#endif
