/* Gets class files to the rewriter: those that are loaded, and those to come. */
#ifndef BPROF_HOOK_H
#define BPROF_HOOK_H
#include "agent.h"

/* Returns whether the VM can change loaded classes. If not, hook_stop must not be called. */
bool hook_request_capabilities(void);

/* `others_run` says that the program's threads may be loading classes meanwhile. */
void hook_start(JNIEnv *env, bool others_run);
/* Puts the original classes back. */
void hook_stop(JNIEnv *env);

/* Lists the loaded classes that never came through the hook. */
void hook_list_unseen(JNIEnv *env);

/* The number by which classes.h knows a loader. */
int64_t hook_loader_id(jobject loader);
#endif
