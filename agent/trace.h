/* trace=METHODS: the real start and duration of each call of chosen methods. */
#ifndef BPROF_TRACE_H
#define BPROF_TRACE_H
#include "agent.h"
#include "catalog.h"

/* Whether the options choose this method. Calls no VM function. */
bool trace_selects(const struct crw_class *cls, const struct crw_method *method);

/* A traced method keeps the clock in a local, and hands it back as it returns or throws, with its
 * method id. Defining the runtime class calls both, the second with id -1. */
JNIEXPORT jlong JNICALL Java_java_lang_Bprof_clock(JNIEnv *env, jclass runtime);
JNIEXPORT void JNICALL Java_java_lang_Bprof_traced(JNIEnv *env, jclass runtime, jint id,
                                                   jlong start, jboolean thrown);

#endif
