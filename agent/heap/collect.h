/* Collections of garbage that the agent asks for. */
#ifndef BPROF_COLLECT_H
#define BPROF_COLLECT_H
#include "../agent.h"

/* Whether a dump may force a collection now. As the VM dies, this first stops the thread that hands
 * on dead objects, so that no finalizer or cleaner runs that would not have run without us. */
bool collect_prepare(JNIEnv *env);
#endif
