/* Turns a ledger of counter values into a profile. Nothing here calls the VM. */
#ifndef BPROF_ASSEMBLE_H
#define BPROF_ASSEMBLE_H
#include "catalog.h"
#include "tally.h"

/* Adds the threads and the methods that ran to an empty catalog. False when memory is short. */
bool assemble_counts(const struct ledger *ledger, struct catalog *catalog);

/* Whether HotSpot may run code of its own in the method's place. */
bool is_intrinsic(const struct crw_class *cls, const struct crw_method *method);

/* Samples also have the time that no tick gave to a path, which is nearly all that of a short
 * thread. Gives each thread's paths what they lack, where its samples show more than its ticks. */
void paths_complete_times(struct catalog *catalog);
#endif
