/* cpu=samples: where each thread's time goes. docs/sampling.md explains the method. With cpu=off,
 * these functions do nothing. */
#ifndef BPROF_SAMPLER_H
#define BPROF_SAMPLER_H
#include "../agent.h"
#include "../catalog.h"

/* While the agent loads. */
void sampler_load(void);
/* At VMInit, before and after counting starts. */
void sampler_prepare(JNIEnv *env, jthread current);
void sampler_start(JNIEnv *env, jthread current);

/* Whether this is the thread that collects samples, which is to be left out of everything. */
bool sampler_owns(JNIEnv *env, jthread thread);
void sampler_on_thread_start(JNIEnv *env, jthread thread);
void sampler_on_thread_end(JNIEnv *env);
void JNICALL sampler_on_class_load(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass);
void JNICALL sampler_on_class_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass);
/* Before the last dump. */
void sampler_on_death(void);
/* Ends the signals. It comes after the last dump, which still reads the perf events. */
void sampler_finish(void);

/* A dump holds the samples as they are, adds them to its profile, and lets go of them. */
void sampler_hold(JNIEnv *env);
void sampler_add_to(struct catalog *catalog);
void sampler_release(void);
#endif
