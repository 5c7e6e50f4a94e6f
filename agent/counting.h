/* Counting by probes: `probes_meter`, and what the session has to ask of it beforehand. */
#ifndef BPROF_COUNTING_H
#define BPROF_COUNTING_H
#include "agent.h"
#include "options.h"

/* Why this VM cannot count as these options ask, or NULL. It may define the runtime class. */
const char *counting_obstacle(JNIEnv *env, const struct options *o);

/* With start=n, a VM that cannot change loaded classes needs the probes put in as they load. */
void counting_prepare(JNIEnv *env);

/* While meters add to a profile: a method's values, or NULL if it has none there. */
const uint64_t *counting_values(uint32_t method_id);
#endif
