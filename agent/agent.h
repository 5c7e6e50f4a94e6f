/* What every part of the agent shares. Set while the VM starts, and constant afterwards. */
#ifndef BPROF_AGENT_H
#define BPROF_AGENT_H
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

/* For a thread-local variable: an access then calls nothing, so it is fast and safe in a signal
 * handler. Android's linker refuses to load a library that asks for this. */
#ifdef __ANDROID__
#define STATIC_TLS
#else
#define STATIC_TLS __attribute__((tls_model("initial-exec")))
#endif

/* Bionic lacks these. Extended patterns serve only rewriting and natives=, which ART goes without.
 */
#ifdef __ANDROID__
#define FNM_EXTMATCH 0
#define program_invocation_name getprogname()
#endif

extern JavaVM *java_vm;
extern jvmtiEnv *jvmti;    /* the only one: on CVM, a second would silence the first */
extern bool attached_late; /* the agent was loaded into a running VM */

/* Writes "bprof: " and one line to stderr. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

uint64_t monotonic_ns(void);
extern uint64_t started_ns; /* the times in a profile count from here; a reset moves it */

/* Adds those of the capabilities that the VM offers, and returns whether that was all of them. */
bool vm_request(jvmtiCapabilities wanted);

/* Sets an event's callback and enables it for all threads. NULL disables it. The session has those
 * for threads, for ClassPrepare and for the VM's life; see struct meter. */
typedef void (*vm_callback)(void);
bool vm_listen(jvmtiEvent event, vm_callback callback);
/* Only sets the callback. */
void vm_set_callback(jvmtiEvent event, vm_callback callback);

/* The current thread's, or NULL. */
JNIEnv *vm_env(void);

/* Once, as soon as the VM runs. */
void vm_prepare_threads(JNIEnv *env);
bool vm_is_current_thread(JNIEnv *env, jthread thread);

/* Whether it is one of the JDK's helpers, such as the finalizer. */
bool vm_is_jdk_thread(JNIEnv *env, jthread thread);

/* Starts a daemon thread that the program cannot list and no meter hears of. There can be eight in
 * the life of a process. */
bool vm_start_thread(JNIEnv *env, const char *name, jvmtiStartFunction run);
bool vm_is_our_thread(JNIEnv *env, jthread thread);
/* The same for the current thread. It is safe in a signal handler. */
bool vm_on_our_thread(void);
/* Makes a thread that the VM does not know one of ours for a while. NULL if the VM refuses. */
JNIEnv *vm_attach(void);
void vm_detach(void);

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
