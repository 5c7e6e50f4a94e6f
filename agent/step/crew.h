/* The threads that have stepped: those that live, and the sums of those that have ended. */
#ifndef BPROF_STEP_CREW_H
#define BPROF_STEP_CREW_H
#include "stepper.h"

/* The current thread's, or NULL. A virtual thread uses its carrier's. */
extern _Thread_local struct stepper *crew_own STATIC_TLS;

/* Makes the current thread's stepper, or does what its `attention` asks for. Returns NULL if this
 * step is not to be counted. */
struct stepper *crew_attend(JNIEnv *env, jthread thread);
void crew_on_thread_end(JNIEnv *env);
/* Stepping has stopped, or is about to start. */
void crew_outdate(void);

/* Threads of one name, or of one kind once there are too many names. */
struct crew_row {
    const char *name;
    uint64_t members, bytecodes;
    struct book book; /* its counts with thread=y, and its paths */
    struct crew_row *next;
};

/* Starts out as {0}. When memory is short, total.arena.failed is set. */
struct crew_sums {
    struct book total;
    struct crew_row *rows;
    uint32_t row_count;
};

/* Adds up all threads since the last reset. Each is read between two of its steps. */
void crew_add_up(JNIEnv *env, struct crew_sums *sums);
void crew_add_own(JNIEnv *env, struct crew_sums *sums);
void crew_release(struct crew_sums *sums);
void crew_reset(void);
#endif
