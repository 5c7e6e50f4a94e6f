/* Numbers the objects of a heap dump from 1, in the order in which they are met. Tags could do that
 * too, but CVM searches them in lists, and the class loaders' tags are in use. */
#ifndef BPROF_OBJECTS_H
#define BPROF_OBJECTS_H
#include "../agent.h"

/* Starts out as {env}. */
struct objects {
    JNIEnv *env;
    jobject *by_id;  /* global references; on CVM, weak ones */
    uint32_t *slots; /* ids by hash code; twice `room` */
    uint32_t count, room;
    bool failed; /* memory was short */
};

/* 0 if the object is NULL, or has no number. */
uint32_t objects_find(struct objects *objects, jobject object);
uint32_t objects_add(struct objects *objects, jobject object);
void objects_release(struct objects *objects);

/* The objects that stacks, JNI and the VM hold, as local references. Class loaders are left out. */
jint objects_roots(JNIEnv *env, jobject **roots);
#endif
