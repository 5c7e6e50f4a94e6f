/* What every part of the agent shares. Set while the VM starts, and constant afterwards. */
#ifndef BPROF_AGENT_H
#define BPROF_AGENT_H
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

extern jvmtiEnv *jvmti;

/* Writes "bprof: " and one line to stderr. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

uint64_t monotonic_ns(void);
extern uint64_t started_ns; /* the times in a profile count from here */

/* A capability by its position, for those that older headers lack. */
jvmtiCapabilities vm_capability(unsigned bit);

/* Frees what JVMTI allocated. */
void vm_free(void *memory);

/* Copies JVMTI's text into `arena` as standard UTF-8, and frees it. NULL becomes empty. */
const char *vm_text(struct arena *arena, char *text);
const char *vm_property(struct arena *arena, const char *name);

/* Clears a pending exception, and says whether there was one. */
bool vm_failed(JNIEnv *env);

/* Owns up to local references that JVMTI has just made, or -Xcheck:jni would print a warning. */
void vm_expect_references(JNIEnv *env, jint count);

/* A local reference to the loaded class of this name, or NULL. FindClass would run a class loader,
 * and initialise the class. */
jclass vm_loaded_class(JNIEnv *env, const char *name);

/* The name in a class's signature, as in java/lang/Object, or NULL for an array or a primitive. */
char *vm_class_name(struct arena *arena, jclass klass);
#endif
