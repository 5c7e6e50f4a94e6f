/* Turns a ledger of counter values into a profile. Nothing here calls the VM. */
#ifndef BPROF_ASSEMBLE_H
#define BPROF_ASSEMBLE_H
#include "tally.h"

/* Fills in the classes, methods and threads. False when memory is short. The profile borrows from
 * the ledger. */
bool assemble_profile(const struct ledger *ledger, struct profile *profile);

/* Whether HotSpot may run code of its own in the method's place. */
bool is_intrinsic(const struct crw_class *cls, const struct crw_method *method);
#endif
