/* Small things that the parts of live control share. */
#ifndef BPROF_CONTROL_SUPPORT_H
#define BPROF_CONTROL_SUPPORT_H
#include "../agent.h"

/* Like arena_printf, but never NULL, which would mean that nothing is wrong. */
#define complaint(arena, ...) or_no_memory(arena_printf(arena, __VA_ARGS__))
const char *or_no_memory(const char *message);

/* Starts a thread that the VM does not know, that takes none of the program's signals, and that
 * nobody joins. Returns 0 or an errno value. */
int spawn(void *(*run)(void *), void *argument);

/* For waiting in a loop: sleeps a moment, and says whether less than `ms` have passed since
 * `began`, which is from monotonic_ns. */
bool linger(uint64_t began, unsigned ms);
#endif
