/* --classpath: supplies what a VM that was stepped would not tell. CVM gives no code, and ART no
 * names of constants. */
#ifndef BPROF_CLASSPATH_H
#define BPROF_CLASSPATH_H
#include "../cli.h"
#include "profile.h"

#ifdef HOST_TOOLS
/* Takes folders, jars, APKs and DEX files, separated by colons. Ends the command if one cannot be
 * opened. */
void classpath_add(const char *paths);

/* Completes a dump that has just been read, and names each method that does not match. */
void classpath_complete(struct profile *profile);
#else
static inline void classpath_add(const char *paths)
{
    die("--classpath %s: this bprof reads no jars; copy the dump to a workstation", paths);
}

static inline void classpath_complete(struct profile *profile)
{
    (void)profile;
}
#endif
#endif
