/* What happened when: the program's marks, collections, class loading and the pace of bytecodes. */
#ifndef BPROF_TIMELINE_H
#define BPROF_TIMELINE_H
#include "agent.h"

/* Notes a mark at this moment, if measuring. Any thread may call it; `name` is UTF-8. */
void timeline_mark(const char *name);

/* Ends the current period if it is long enough. The sampler's thread calls this as it wakes. */
void timeline_beat(JNIEnv *env);

/* A reading of monotonic_ns as a time in the profile that is being made. */
static inline uint64_t timeline_place(uint64_t ns)
{
    return ns > started_ns ? ns - started_ns : 0;
}
#endif
