/* Takes a profile of the running VM and writes it where the options say. */
#ifndef BPROF_DUMP_H
#define BPROF_DUMP_H
#include "agent.h"

/* Notes the time, and checks that a dump could be written. If not, says why and returns false. */
bool dump_prepare(void);

void dump_write(JNIEnv *env);
#endif
