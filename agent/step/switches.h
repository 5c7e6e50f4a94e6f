/* Switches stepping on and off, for each thread by itself. With within= or include=, a thread that
 * has nothing to count dozes, and breakpoints at the entries of the chosen methods wake it. */
#ifndef BPROF_STEP_SWITCHES_H
#define BPROF_STEP_SWITCHES_H
#include "stepper.h"

void switches_start(JNIEnv *env, bool has_breakpoints);
void switches_stop(JNIEnv *env);
bool switches_running(void);

void JNICALL switches_on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread);
void switches_on_prepare(JNIEnv *env, jclass klass);
/* Breakpoints have been lost, so no thread may doze from now on. */
void switches_stay_awake(JNIEnv *env);

/* False unless measuring. */
bool switches_wake(jthread thread);
void switches_off(jthread thread);
bool switches_can_doze(void);
/* Also wakes the current thread when the frame at `depth` ends, unless that is negative. */
bool switches_doze(const struct stepper *stepper, jthread thread, jint depth);
/* Puts the next MethodEntry event in place of steps, or the other way round. */
void switches_await_entry(jthread thread, bool await);

/* A breakpoint lasts until all who have set it have cleared it. */
bool switches_set_breakpoint(struct location location);
void switches_clear_breakpoint(struct location location);
#endif
