/* The kernel ids of Java threads that started before sampling did. HotSpot tells them. On other VMs
 * they are noted as threads start, whether or not anything is measured. */
#ifndef BPROF_ROSTER_H
#define BPROF_ROSTER_H
#include "../agent.h"

void roster_load(void);

/* For the current thread. */
int roster_own_tid(void);
void roster_add(JNIEnv *env, jthread thread);
void roster_remove(JNIEnv *env);

/* 0 if it is unknown. */
int roster_find(JNIEnv *env, jthread thread);
#endif
