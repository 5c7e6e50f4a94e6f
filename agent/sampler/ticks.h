/* Signals that a thread gets as it uses CPU time or causes events, and the stacks they record. */
#ifndef BPROF_TICKS_H
#define BPROF_TICKS_H
#include "events.h"
#include "raw.h"
#include "tasks.h"

struct ticks_settings {
    const struct event *event; /* NULL for CPU time */
    uint64_t interval;
    bool walks;         /* walk_stack works */
    jmethodID *runtime; /* the methods that probes call, if ticks in them are to be left out */
    jint runtime_count;
    bool tree;   /* ticks also go to the calling-context tree */
    bool scoped; /* within= */
};

struct tick {
    struct task *task;
    uint64_t time_ns, weight;
    uint64_t overhead;                 /* of the handler, in the same unit */
    const void *const volatile *mount; /* see walk_mount */
    const void *mounted;
    bool in_agent; /* its time is bprof's own */

    int count;
    struct raw_frame frames[]; /* innermost first */
};

void ticks_load(void);
/* While ticks are stopped. False if the event cannot be had, which has been said. Without a free
 * signal there are no ticks. */
bool ticks_configure(const struct ticks_settings *wanted);
void ticks_start(void);

/* Whether the program has just taken our signal over. Tasks must then be armed anew, for another.
 */
bool ticks_signal_is_taken(void);

/* Calls to these two must not overlap. */
void ticks_arm(struct task *task);
void ticks_disarm(struct task *task);

/* From its return until ticks_start, no tick is recorded and no further task armed. A walk in a VM
 * that has exited can block for ever, or read a thread that is gone. */
void ticks_stop(void);

/* These give 0 for a thread that is gone. The meter is CPU time, or the event's count. */
uint64_t ticks_clock_ns(clockid_t clock);
uint64_t ticks_cpu_ns(int tid);
uint64_t ticks_meter(const struct task *task);

/* Has the next tick of every method end a wait, as the first did. */
void ticks_forget(void);

/* Returns early if ticks should be drained, or after ticks_wake. */
void ticks_wait(uint64_t ns);
void ticks_wake(void);
void ticks_drain(void (*take)(JNIEnv *env, struct tick *tick), JNIEnv *env);
#endif
