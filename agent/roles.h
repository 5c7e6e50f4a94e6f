/* What the options want of a method beside its counts. Nothing here calls the VM. */
#ifndef BPROF_ROLES_H
#define BPROF_ROLES_H
#include "crw.h"

/* For crw_options.role. */
unsigned roles_of(const struct crw_class *cls, const struct crw_method *method);

/* Whether stable=y hides this method with all that it calls, intrinsics aside. */
bool roles_is_unsteady(const char *owner, const char *name);

/* Whether a class that include= or exclude= leaves out may still have a method that switches
 * counting on. Such a method is counted, and no other of its class. */
bool roles_may_switch(struct arena *scratch, struct crw_text name);

/* Whether within= has named a method since this was last called with `forget`. */
bool roles_found_within(bool forget);
#endif
