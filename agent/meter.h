/* A meter is one way of measuring. The session runs them all alike, one call at a time, on a thread
 * whose work is not measured. Any function may be NULL. */
#ifndef BPROF_METER_H
#define BPROF_METER_H
#include "agent.h"
#include "catalog.h"

struct meter {
    /* Once, as the agent loads, whatever the options: they may be others at a later start. */
    void (*load)(void);
    /* Whether the options ask for it. If not, it gets none of the calls below. */
    bool (*wanted)(void);
    /* Measuring goes on from `start` until `stop`, and again, with the same options, from the next
     * `start`. False if it cannot, after saying why; the other meters go on. */
    bool (*start)(JNIEnv *env);
    void (*stop)(JNIEnv *env);
    /* Forgets what it has measured, stopped or not. Options change only after a stop and a reset.
     */
    void (*reset)(JNIEnv *env);

    /* Taking a profile, stopped or not: all meters `hold`, all `add_to`, and all `release`. */
    void (*hold)(JNIEnv *env);
    void (*add_to)(JNIEnv *env, struct catalog *catalog);
    void (*complete)(struct catalog *catalog); /* once all have added */
    void (*release)(void);
    /* For a meter that counts instructions: like `add_to`, but only the calling thread's counts,
     * and into another catalog. */
    void (*add_own)(JNIEnv *env, struct catalog *catalog);
    /* As the VM dies: before and after the last profile is taken. */
    void (*dying)(void);
    void (*finish)(void);

    /* These come from the program's threads, at any time once the VM has started, even before
     * `start` and after `stop`. None comes for a thread of ours. */
    void (*thread_start)(JNIEnv *env, jthread thread);
    void (*thread_end)(JNIEnv *env, jthread thread);
    void (*class_prepare)(JNIEnv *env, jclass klass);
};

#define METER(name) extern const struct meter name##_meter;
#include "meters.def"
#undef METER
#endif
