/* Brings threads to a stop at places where their counters and frames agree. */
#ifndef BPROF_STILLNESS_H
#define BPROF_STILLNESS_H
#include "frames.h"
#include "threads.h"

/* A platform thread, or a virtual one, which has no record. */
struct subject {
    jthread object;
    struct thread *record;
    const struct method *loop_method; /* where it was last found in a loop */
    uint64_t loop_mark;
    unsigned escapes; /* how often in a row it could not be kept suspended */
    bool suspended, settled, loop_is_new, visited;
};

/* For one who holds can_suspend. A thread that may hold a lock of ours or of the VM's escapes. */
void stillness_suspend(struct subject *subject);
void stillness_resume(struct subject *subject);

/* Gets one platform thread, or all virtual threads and their carriers, which are read as one. They
 * stand still meanwhile if they are marked as suspended. */
typedef void group_visitor(void *context, struct frame_map *frames, const struct subject *group,
                           size_t count);

/* Visits every thread of the list, whose lock the caller holds, and lets each go on as soon as
 * that is safe. False when memory was short. */
bool stillness_visit(JNIEnv *env, struct thread *threads, group_visitor *visit, void *context);
#endif
