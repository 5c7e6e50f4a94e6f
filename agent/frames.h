/* Maps the frames of live threads to places in the original code. One map serves one dump. */
#ifndef BPROF_FRAMES_H
#define BPROF_FRAMES_H
#include "agent.h"
#include "tally.h"

/* Starts out as {0}, apart from `env`. */
struct frame_map {
    JNIEnv *env;
    struct arena arena;
    struct known_method *methods;
    jvmtiFrameInfo *stack;
    jint stack_room;
};

/* Where a thread's innermost frame stands, those of the runtime class aside. *method is set if it
 * has probes; otherwise it is not entered. */
enum crw_stop_kind frames_top(struct frame_map *map, jthread thread, const struct method **method);

/* Adds those frames of a thread that count, starting in `scope`, to the tally. One whose place is
 * unclear makes its method inexact, as does a loop that counts in locals unless `loop_is_new`:
 * entered since the dump began. */
void frames_add(struct frame_map *map, jthread thread, unsigned scope, bool loop_is_new,
                struct tally *tally);

void frames_release(struct frame_map *map);
#endif
