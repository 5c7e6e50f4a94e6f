/* Virtual threads, through the parts of JVMTI 21 that older headers lack. On a VM without them,
 * none is ever in use. */
#ifndef BPROF_VIRTUAL_H
#define BPROF_VIRTUAL_H
#include "agent.h"

/* Asks for the capability, while the agent loads. */
void virtual_enable(void);
/* Finds their classes, once the VM runs. */
void virtual_start(JNIEnv *env);

/* Has the VM call these as a virtual thread takes up and leaves a carrier, if it offers that.
 * NULL ends it. */
void virtual_watch(jvmtiEventThreadStart on_mount, jvmtiEventThreadStart on_unmount);

bool virtual_in_use(void);
bool virtual_is_carrier(JNIEnv *env, jthread thread);

/* The JVMTI local storage of the current platform thread, even under a virtual one. That of a
 * virtual thread must be odd or NULL. */
void *virtual_carrier_storage(void);

/* Suspends or resumes all but the current one. Needs can_suspend. */
bool virtual_suspend_all(JNIEnv *env, bool suspend);

/* Finds them all by a heap walk, as local references in memory of JVMTI's. */
jint virtual_list(JNIEnv *env, jthread **threads);
#endif
