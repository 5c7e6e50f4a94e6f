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
    JNIEnv *_Atomic env;   /* if its Java stack can be walked from a signal */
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

/* A Java thread has begun. Takes over the weak reference. */
void tasks_begin(int tid, JNIEnv *env, jweak object, bool is_carrier, bool serves_vm);
/* The current Java thread, or NULL. */
struct task *tasks_current(void);
void tasks_end(struct task *task, const char *name);
void tasks_disarm_all(void);

/* The rest is for one thread at a time. */

/* The head of the list. New tasks go in front, and only tasks_scan removes any. */
struct task *tasks_first(void);

/* Finds the threads that no event announces, ends the tasks whose threads are gone, and forgets
 * those that are retired. What ran before the first scan is not charged to any task. */
void tasks_scan(int ignored_tid);

/* NULL if it has none. */
const char *tasks_copy_name(const struct task *task, struct arena *arena);

/* Whether the thread is running or ready to. With `rename`, it gets the name that the kernel has.
 */
bool tasks_read_status(struct task *task, bool rename);

/* What a thread that runs no Java is for. Completes a name that the kernel has cut short. */
enum profile_thread_kind tasks_classify(const char **name);
#endif
