/* net=: sends dumps in order, on a thread of its own. One that does not arrive goes to a file. */
#ifndef BPROF_COURIER_H
#define BPROF_COURIER_H
#include "../dump.h"

/* NULL, or what is wrong with net=. */
const char *courier_check(struct arena *arena, const char *net);

/* Queues a copy of a dump that has a profile. Returns NULL, or why it could not. */
const char *courier_post(struct arena *arena, const struct dump *dump);
bool courier_is_busy(void);

/* Waits until the queue is empty, as long as the link is alive, and saves what is left. Returns
 * NULL if the last dump arrived, or else what became of it. */
const char *courier_drain(struct arena *arena);
#endif
