/* natives=y: counts and times JNI methods, through libffi closures. */
#ifndef BPROF_NATIVES_H
#define BPROF_NATIVES_H
#include "agent.h"
#include "catalog.h"

/* While the agent loads: asks for the capability and the event, if the options want them. */
void natives_load(void);
void JNICALL natives_on_bind(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method,
                             void *address, void **new_address);
/* Once counting has begun. */
void natives_start(JNIEnv *env);

/* The profile's index for a number that was given to paths_enter_native. */
uint32_t natives_method(struct catalog *catalog, uint32_t native);
void natives_add_to(struct catalog *catalog);
#endif
