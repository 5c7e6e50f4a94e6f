/* The names by which allocations and monitors are filed. Equal names are one pointer, which stays
 * valid. Any thread may ask. Once memory= is used up, a new name becomes one for all the rest. */
#ifndef BPROF_LABELS_H
#define BPROF_LABELS_H
#include "../agent.h"

#define OTHER_CLASSES "(other classes)"

/* java.lang.String, int[][] */
const char *labels_class(jclass klass);

/* The current thread's. Once there are many, names lose their numbers. */
const char *labels_thread(JNIEnv *env);

/* A profile has a thread under its last name. These note that the thread with a label has that name
 * now, and return the name that was noted last, in `arena`, or else the label. */
void labels_rename(const char *label, const char *name);
const char *labels_renamed(struct arena *arena, const char *label);

/* A thread's name as it is, in `arena`. */
const char *labels_thread_name(JNIEnv *env, struct arena *arena, jthread thread);
#endif
