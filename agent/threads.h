/* Gives each platform thread its counters, and folds them into a ledger when it ends. */
#ifndef BPROF_THREADS_H
#define BPROF_THREADS_H
#include "paths.h"
#include "store.h"
#include "tally.h"

/* Why a thread does not count just now. The first two follow a virtual thread; see scope.h. */
enum thread_state {
    THREAD_OUTSIDE = 1, /* within= names none of its frames */
    THREAD_HIDDEN = 2,  /* by stable=y */
    THREAD_SCOPE = THREAD_OUTSIDE | THREAD_HIDDEN,
    THREAD_MUTED = 4, /* it is doing our work */
};

struct thread {
    struct thread *prev, *next;
    jthread object;            /* a global reference; NULL while the thread is attaching itself */
    struct counters *counters; /* NULL if there were none left */
    struct counters *scratch;  /* never read: for code that is outside or hidden; or NULL */
    /* Live counters are never written to. What the thread has counted is this, which may be NULL,
     * plus its counters and frames while measuring goes on. */
    struct tally *offset;
    struct walker walker;
    const char *_Atomic label; /* under which its allocations are filed; or NULL */
    bool is_carrier, was_measured;
    atomic_uint state;              /* enum thread_state */
    unsigned at_rest, before_mount; /* its scope beneath no frame, and beneath a virtual thread */
};

/* Takes on the running threads, and those to come. */
void threads_start(JNIEnv *env);
void threads_on_start(JNIEnv *env, jthread object);
void threads_on_end(JNIEnv *env, jthread object);

/* A thread that attaches itself by JNI runs its own constructor before any event announces it.
 * This gives it counters, or gives them back after the constructor has overwritten the field. */
void threads_adopt(JNIEnv *env);

/* The counters that the current thread is to use, or NULL. */
struct counters *threads_own_counters(void);
/* The same without a call of the VM or of malloc: NULL if the thread has yet to find its record. */
struct counters *threads_bound(void);

/* The record of the current thread, or of its carrier, or NULL. */
struct thread *threads_current(void);

/* Whether the current thread is not to be measured now, and whether only stable=y says so. These
 * make no call, so they are safe in a signal handler. */
bool threads_muted(void);
bool threads_hidden(void);
/* The current thread's, if it is walking a calling-context tree and is not muted. As safe. */
struct walker *threads_walker(void);

/* Whether within= leaves this platform thread out just now. */
bool threads_is_outside(JNIEnv *env, jthread object);

/* About how many bytecodes all threads have executed, read while they run. It never falls. */
uint64_t threads_estimate_bytecodes(JNIEnv *env);

/* Keeps what the current thread runs out of the counts, or ends that. Returns the former state. */
bool threads_mute(JNIEnv *env, bool muted);
void threads_set_scope(JNIEnv *env, struct thread *thread, unsigned scope);

/* What the lock guards. */
struct census {
    struct thread *live;
    struct ledger ended;
    bool measuring;
};

/* Keeps threads from starting and ending. Only the holder of the session's turn, or a thread of
 * ours, may call the VM while it has this lock. So nobody can be suspended with it. */
struct census *threads_lock(void);
void threads_unlock(void);

/* Adds all that a thread has counted to the tally. */
void threads_read_all(JNIEnv *env, const struct thread *thread, struct tally *tally);

/* Only off-heap can a frame that migrates leave its counters behind. Elsewhere carriers race. */
static inline bool threads_carriers_race(void)
{
    return store->style == CRW_ARRAYS;
}

/* The name of its row in a ledger. */
const char *threads_name(JNIEnv *env, struct arena *arena, const struct thread *thread);
#endif
