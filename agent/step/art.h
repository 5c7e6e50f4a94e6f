/* What is particular to Android's runtime. */
#ifndef BPROF_STEP_ART_H
#define BPROF_STEP_ART_H
#include "../agent.h"

/* Whether this is ART, whose code is DEX and cannot be rewritten. It can be asked at any time. */
bool art_detect(void);

/* ART ends the process in System.exit without an event. Breakpoints just before that take its
 * place, also after an attach. False if they cannot be set. */
bool art_watch_exit(JNIEnv *env);
/* To be called at each breakpoint, and at a thread's first step to each instruction. */
void art_check_exit(JNIEnv *env, jmethodID id, jlocation bci);
#endif
