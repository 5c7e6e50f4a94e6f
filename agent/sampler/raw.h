/* A frame as it is found, before it has a name. */
#ifndef BPROF_RAW_H
#define BPROF_RAW_H
#include <jni.h>

/* The layout is that of AsyncGetCallTrace. `what` is a jmethodID and `offset` a place in the code
 * that runs, or negative if unknown, unless it is one of the kinds below. */
struct raw_frame {
    jint offset;
    const void *what;
};

enum {
    RAW_NO_OFFSET = -1,
    RAW_NATIVE = -100, /* an address in a library */
    RAW_KERNEL,        /* an address in the kernel */
    RAW_LABEL,         /* a string literal */
};

enum { MOST_FRAMES = 32768 }; /* of one stack */

static inline int raw_is_java(struct raw_frame frame)
{
    return frame.offset > RAW_LABEL;
}
#endif
