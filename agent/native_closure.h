/* Functions that stand in for a JNI method's own: each measures a call, and passes it on. */
#ifndef BPROF_NATIVE_CLOSURE_H
#define BPROF_NATIVE_CLOSURE_H
#include <stdatomic.h>
#include <stdint.h>

#include "arena.h"

/* The closures of one method. They are never freed: a thread may be inside any of them. */
struct closures {
    uint32_t native;        /* its number for the watches and the call tree */
    atomic_bool timed;      /* or else they only pass calls on */
    atomic_bool lost_calls; /* for want of memory or of a closure */
    struct closure *list;
};

/* The stand-in for `function`, or NULL if there is no memory or no executable memory for one.
 * `descriptor` is one that the VM has accepted. One caller at a time. */
void *closures_wrap(struct closures *closures, struct arena *arena, const char *descriptor,
                    void *function);
#endif
