/* All sampled stacks, as one tree of frames. Methods are named as they arrive, while their classes
 * are still loaded. For one thread at a time. */
#ifndef BPROF_STACKS_H
#define BPROF_STACKS_H
#include "../routine.h"
#include "raw.h"

/* As a raw frame, except that a Java frame's `what` is its routine. */
struct node {
    const void *what;
    int32_t offset;
    uint32_t parent;
};

/* Returns the innermost node of a stack, which may be overwritten, without the frames of probes.
 * When the tree is full, [folded] stands for the frames that find no room. */
uint32_t stacks_add(JNIEnv *env, struct raw_frame *frames, int count);

/* A thread's stack as JVMTI has it, which lasts until the next call. Returns its depth. */
int stacks_read(jthread thread, struct raw_frame **frames);

enum stacks_label { NODE_FOLDED, NODE_LOST, NODE_UNSAMPLED, NODE_START_UP, FIXED_NODES };
/* Makes the nodes above, unless they are there. False when memory is short. */
bool stacks_start(void);
/* Frees all nodes and routines. */
void stacks_reset(JNIEnv *env);

/* The journal, the nodes and the routines have equal parts of BUDGET_SAMPLES. */
enum { SAMPLES_USERS = 3 };

const struct node *stacks_nodes(uint32_t *count);

/* Whether a frame has lacked its method id since the last call. */
bool stacks_missed_ids(void);
#endif
