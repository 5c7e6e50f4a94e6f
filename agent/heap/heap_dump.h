/* heap=dump: the application's heap as a standard HPROF file. */
#ifndef BPROF_HEAP_DUMP_H
#define BPROF_HEAP_DUMP_H
#include "../agent.h"

/* Writes it beside the profile that has just been saved at `profile_path`, if the options ask for
 * that: x.hprof gets x.heap.hprof. If the path is NULL or no plain file, it goes to the current
 * folder. Says where it went, or why it did not. */
void heap_dump_beside(JNIEnv *env, const char *profile_path);
#endif
