/* Loads the agent into a running HotSpot, by its attach protocol. */
#ifndef BPROF_CLI_HOTSPOT_H
#define BPROF_CLI_HOTSPOT_H
#include "target.h"

/* The agent then waits for requests. Ends the command if it cannot, naming the step that failed. */
void hotspot_load(const struct target *target, const char *library, bool may_signal);
#endif
