/* Runs all the meters that the options want, for the session. */
#ifndef BPROF_METERS_H
#define BPROF_METERS_H
#include "agent.h"
#include "profile.h"

void meters_load(void);
/* Has the meters that the options now want hear of threads, from here on. */
void meters_listen(void);
void meters_start(JNIEnv *env);
void meters_stop(JNIEnv *env);
void meters_reset(JNIEnv *env);
void meters_dying(void);
void meters_finish(void);

/* Adds what was measured to a profile. False when memory is short. */
bool meters_gather(JNIEnv *env, struct profile *profile, void (*describe)(struct profile *profile));
/* Only the instruction counts: of all threads, and of the calling one. */
bool meters_gather_counts(JNIEnv *env, struct profile *all, struct profile *own);
#endif
