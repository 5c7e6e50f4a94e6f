/* Gets classes to the rewriter: as they load, and those that were there before us. */
#ifndef BPROF_HOOK_H
#define BPROF_HOOK_H
#include "agent.h"

void JNICALL hook_class_file(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size, unsigned char **new_bytes);

/* Turns the hook on, and passes the loaded classes through it if the VM can. */
void hook_start(JNIEnv *env, bool can_retransform);

/* Lists the loaded classes that never reached the hook as not measured. */
void hook_list_unseen(JNIEnv *env);

/* The id under which a loader's classes were rewritten. */
int64_t hook_loader_id(jobject loader);
#endif
