/* What the rest of the agent needs of count=step, beside its meter. */
#ifndef BPROF_STEP_STEPS_H
#define BPROF_STEP_STEPS_H
#include "../agent.h"
#include "../options.h"

/* On ART count=y means count=step, and natives cannot be wrapped. */
void steps_adjust(struct options *o);
/* Why a VM that is running cannot start with these options, or NULL. */
const char *steps_obstacle(const struct options *o);
/* Keeps what the current thread runs out of the counts, or ends that. */
void steps_mute(bool on);
/* The bytecodes of all threads, read while they run. It never falls. */
uint64_t steps_estimate_bytecodes(void);
#endif
