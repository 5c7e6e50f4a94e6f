/* Whether a process can be asked to load an agent. SIGQUIT kills one that is not ready for it, and
 * makes one that takes no requests print its threads. */
#ifndef BPROF_READINESS_H
#define BPROF_READINESS_H
#include "target.h"

enum readiness {
    VM_ABSENT,
    VM_FOREIGN, /* not HotSpot */
    VM_STARTING,
    VM_CLOSED, /* -XX:+DisableAttachMechanism */
    VM_DEAF,   /* it runs, but must get no signal; with -Xrs it listens from the start */
    VM_READY,
};
enum readiness readiness_of(const struct target *target);
#endif
