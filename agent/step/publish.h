/* Turns the sums of steps into a profile. Nothing here calls the VM. */
#ifndef BPROF_STEP_PUBLISH_H
#define BPROF_STEP_PUBLISH_H
#include "../catalog.h"
#include "crew.h"

void publish_steps(struct catalog *catalog, const struct crew_sums *sums);
/* Drops the samples that are outside within=. */
void publish_drop_outside(struct profile *profile);
#endif
