/* Writes the heap of a VM that has no dumper of its own. */
#ifndef BPROF_HEAP_WRITER_H
#define BPROF_HEAP_WRITER_H
#include "../agent.h"

/* Returns 0 or an errno value. */
int heap_write(JNIEnv *env, int fd);
#endif
