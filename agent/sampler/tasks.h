/* The process's threads as the kernel sees them, Java or not. A thread that detaches and attaches
 * again is a new task. Records are used again but never freed, so a late signal does no harm. */
#ifndef BPROF_TASKS_H
#define BPROF_TASKS_H
#include <stdatomic.h>
#include <time.h>

#include "../agent.h"
#include "../hash.h"
#include "profile.h"

struct task {
    struct task *next;
    int tid;
    bool is_carrier;
    bool serves_vm;        /* so its waiting is not the program's */
    atomic_bool is_ours;   /* so all its time is bprof's own */
    _Atomic(jweak) object; /* NULL unless it is known to run Java */
    atomic_bool ended;     /* and then `name` and `last_meter` are final */
    char *name;            /* from malloc, or NULL */
    uint64_t last_meter;

    /* Its source of ticks. The handler alone writes `charged` and `due`. */
    atomic_bool armed;
    timer_t timer;
    int counter; /* of a perf event, or -1 */
    void *ring;
    uint64_t born, charged, due; /* readings of its meter */
    atomic_uint dropped;

    /* The collector's. */
    struct row *row;
    uint64_t booked; /* the reading up to which its samples go */
    uint64_t polled_ns, polled_cpu;
    uint32_t last_frame, waiting_frame;
    bool closing, retired, listed;
    bool current; /* the latest task of its tid */
    UT_hash_handle hh;
};

/* A Java thread has begun. True if the weak reference is taken over, which it is not while tasks
 * are paused, or if the thread is known. */
bool tasks_begin(int tid, jweak object, bool is_carrier, bool serves_vm);
/* Whether this is a Java thread that has begun and not ended. */
bool tasks_is_java(int tid);
void tasks_end(int tid, const char *name);
/* The thread works for bprof. */
void tasks_claim(int tid);

/* The rest is for one thread at a time. */

/* Tasks start out paused. Then none is armed, and `last_meter` is the meter of each. What they use
 * until they resume is charged to none, and all that came before must have been booked. */
void tasks_pause(void);
void tasks_resume(void);
/* A task's meter as of now, or of its end or the pause. */
uint64_t tasks_meter(const struct task *task);
/* Forgets all tasks, which are paused. Their rows and references must have been freed. */
void tasks_forget(void);

/* The head of the list. New tasks go in front, and only tasks_scan removes any. */
struct task *tasks_first(void);

/* Finds the threads that no event announces, ends the tasks whose threads are gone, and forgets
 * those that are retired. What ran before the first scan since a pause is charged to no task. */
void tasks_scan(void);

/* NULL if it has none. */
const char *tasks_copy_name(const struct task *task, struct arena *arena);

/* Whether the thread is running or ready to. With `rename`, it gets the name that the kernel has.
 */
bool tasks_read_status(struct task *task, bool rename);

/* What a thread that runs no Java is for. Completes a name that the kernel has cut short. */
enum profile_thread_kind tasks_classify(const char **name);
#endif
