/* Where threads keep their counters: off-heap on HotSpot, and in long[] arrays on any other VM. */
#ifndef BPROF_STORE_H
#define BPROF_STORE_H
#include "agent.h"
#include "classes.h"

/* One thread's counters; each store has its own kind. */
struct counters;

struct store {
    enum crw_style style;
    const char *thread_field; /* see crw_options */

    /* Fresh counters, all zero. NULL when there are none to be had. */
    struct counters *(*open)(void);
    /* Makes `thread` count there. NULL selects the strays. */
    void (*bind)(JNIEnv *env, jthread thread, struct counters *counters);
    /* False only if no method of the class was called with these counters. */
    bool (*touched)(const struct counters *counters, const struct version *version);
    /* Copies a method's values, and returns false if they are all zero. Unless `thorough`, a method
     * that these counters never saw called may be taken for that. */
    bool (*read)(JNIEnv *env, struct counters *counters, const struct method *method, bool thorough,
                 uint64_t *values);
    /* Forgets the values of a method, which must be done for all that have any before `close`. */
    void (*clear)(JNIEnv *env, struct counters *counters, const struct method *method);
    void (*close)(struct counters *counters);
    /* Closes counters whatever they hold, cells included. NULL if the store cannot. */
    void (*discard)(struct counters *counters);
    /* For cpu=times, the cells of all nodes. NULL if the store keeps none. */
    struct cell *(*cells)(struct counters *counters);

    uint64_t *path_cache;    /* with cells: see contexts.h */
    struct counters *muted;  /* shared and never read: for our own work */
    struct counters *strays; /* shared by threads that have none of their own, or NULL */
};

extern const struct store *store;

/* Each defines the runtime class and sets `store`. The first declines where it cannot work. */
bool off_heap_start(JNIEnv *env);
bool arrays_start(JNIEnv *env);

#endif
