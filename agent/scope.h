/* within= and stable=y: methods that switch their thread's counting on or off until they end. A
 * scope is a set of THREAD_OUTSIDE and THREAD_HIDDEN. */
#ifndef BPROF_SCOPE_H
#define BPROF_SCOPE_H
#include "agent.h"

/* The scope of a thread that has no frames. `object` is NULL for one that has no group yet. */
unsigned scope_at_rest(JNIEnv *env, jthread object);

/* The scope beneath a frame of this role (enum crw_role). */
unsigned scope_beneath(unsigned scope, unsigned role);

/* Puts every thread at rest, as the frames that are running have probes of other options. */
void scope_begin_anew(JNIEnv *env);

/* While this is on, a virtual thread takes its scope and its call path from carrier to carrier. */
void scope_follow_virtual_threads(bool on);

JNIEXPORT jint JNICALL Java_java_lang_Bprof_scope(JNIEnv *env, jclass runtime, jint role);
JNIEXPORT void JNICALL Java_java_lang_Bprof_unscope(JNIEnv *env, jclass runtime, jint former);
#endif
