/* A virtual thread that resumes gets back only its innermost frames. The others stay parked in the
 * heap until it returns to them, and there the walk cannot see them. */
#ifndef BPROF_PARKED_H
#define BPROF_PARKED_H
#include "ticks.h"

/* Returns the whole stack of a carrier's tick, which lasts until the next call. If the virtual
 * thread has moved on since, a label stands for the parked frames. */
struct raw_frame *parked_complete(JNIEnv *env, struct tick *tick, int *count);
#endif
