/* The objects that probes report one by one, added up by instruction, class and call path. */
#ifndef BPROF_MADE_H
#define BPROF_MADE_H
#include "../agent.h"

struct made {
    struct made_key {
        const char *class_name; /* NULL where the instruction tells it */
        const char *thread;     /* with a node */
        uint32_t method, site;  /* as CRW_MADE takes them */
        uintptr_t node;         /* of the calling-context tree, or 0 */
    } key;
    uint64_t objects, bytes;
    uint64_t live_objects, live_bytes; /* at the latest census */
    uint32_t size;                     /* of each, if they are all alike; or 0 */
};

void made_measure(bool on);
void made_reset(JNIEnv *env);

/* Finds out which objects are live. False if it cannot. */
bool made_take_census(JNIEnv *env);

/* Copies of all records, in `arena` and in no order. A key may occur more than once. */
struct made *made_copy(struct arena *arena, size_t *count);
#endif
