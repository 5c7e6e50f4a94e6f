/* Gives each platform thread its counters, and folds them into a ledger when it ends. */
#ifndef BPROF_THREADS_H
#define BPROF_THREADS_H
#include "paths.h"
#include "store.h"
#include "tally.h"

struct thread {
    struct thread *prev, *next;
    jthread object;            /* a global reference; NULL while the thread is attaching itself */
    struct counters *counters; /* NULL if there were none left */
    struct walker walker;
    bool is_carrier;
    atomic_bool muted;
};

void JNICALL threads_on_start(jvmtiEnv *unused, JNIEnv *env, jthread object);
void JNICALL threads_on_end(jvmtiEnv *unused, JNIEnv *env, jthread object);

/* Takes on the running threads, and those to come. */
void threads_start(JNIEnv *env);

/* A thread that attaches itself by JNI runs its own constructor before any event announces it.
 * This gives it counters, or gives them back after the constructor has overwritten the field. */
void threads_adopt(JNIEnv *env);

/* The counters that the current thread is to use, or NULL. */
struct counters *threads_own_counters(void);

/* The current thread's record, or NULL. */
const struct thread *threads_current(void);
/* Makes no call into the VM. */
bool threads_muted(void);

/* The current thread's, if it is walking a calling-context tree and is not muted. This makes no
 * call, so it is safe in a signal handler. */
struct walker *threads_walker(void);

/* About how many bytecodes all threads have executed, read while they run. It never falls. */
uint64_t threads_estimate_bytecodes(JNIEnv *env);

/* Keeps what the current thread runs out of the counts, or ends that. Returns the former state. */
bool threads_mute(JNIEnv *env, bool muted);

/* Keeps threads from starting and ending, and returns the list of live ones. Only a dump may call
 * the VM while it holds this lock. Nobody else does, so nobody can be suspended with it. */
struct thread *threads_lock(const struct thread **self, const struct ledger **ended);
void threads_unlock(void);

/* Adds a thread's counters to the tally. `migrates` says that frames come and go in mid-method.
 * That is safe only off-heap and on carriers; otherwise threads race, and counts are inexact. */
void threads_read(JNIEnv *env, struct counters *counters, bool migrates, struct tally *tally);

/* The same for all that a thread has counted. */
void threads_read_all(JNIEnv *env, const struct thread *thread, struct tally *tally);

/* The name of its row in a ledger. */
const char *threads_name(JNIEnv *env, struct arena *arena, const struct thread *thread);
#endif
