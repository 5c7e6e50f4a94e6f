/* Files that hprof wrote: the agent of JDK 5 to 8, and CVM's jvmtihprof. */
#ifndef BPROF_LEGACY_H
#define BPROF_LEGACY_H
#include "profile.h"

/* Reads the CPU and allocation data of such a file, text or binary, into `*out`, whose arena the
 * caller releases. Returns NULL, or what reads well after a file name and a colon. */
const char *legacy_load(const char *path, struct profile *out);
#endif
