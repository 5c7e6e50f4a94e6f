/* Walks a HotSpot thread's Java stack from a signal handler, wherever the thread stands. */
#ifndef BPROF_WALK_H
#define BPROF_WALK_H
#include <ucontext.h>

#include "../agent.h"
#include "raw.h"

/* False if this VM has no such walk. Then the other functions must not be called. */
bool walk_start(JNIEnv *env);

/* The walk finds only methods that already have an id. */
void walk_prepare_class(jclass klass);
void walk_prepare_all(JNIEnv *env);

/* Fills in up to `room` frames, innermost first, and returns their number, or -1. */
int walk_stack(JNIEnv *env, const ucontext_t *context, struct raw_frame *frames, int room);

/* A word that changes when a carrier takes on another virtual thread, or NULL. */
const void *const volatile *walk_mount(JNIEnv *env);

/* Whether this VM tells a thread's kernel id. walk_identify gives that, or 0 once the thread has
 * ended. Both may be called without walk_start. */
bool walk_identifies(void);
int walk_identify(JNIEnv *env, jthread thread);
#endif
