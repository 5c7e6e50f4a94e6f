/* Single calls of traced methods: all of them while there is room, and then each method's slowest.
 */
#ifndef BPROF_TRACE_LOG_H
#define BPROF_TRACE_LOG_H
#include "agent.h"
#include "catalog.h"

/* A ticket for trace_log_offer, or 0 if the call is too fast to be kept. It takes no lock, and
 * must not overlap trace_log_reset, which voids all tickets. */
unsigned trace_log_ticket(uint32_t id, uint64_t duration);
void trace_log_reset(void);

/* Offers a call that the current thread has just ended. Times are those of monotonic_ns. */
void trace_log_offer(JNIEnv *env, unsigned ticket, uint32_t id, uint64_t start, uint64_t end,
                     bool thrown);

/* Adds the calls that were kept, in the order of their starts. */
void trace_log_add_to(struct catalog *catalog);
#endif
