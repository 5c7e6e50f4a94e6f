/* A perf event per thread, which signals the thread every so many events. */
#ifndef BPROF_PERF_H
#define BPROF_PERF_H
#include <signal.h>

#include "events.h"
#include "raw.h"
#include "tasks.h"

/* Finds out how the event can be had here. Returns the signal that it will send, which is SIGTRAP
 * or `spare_signal`, or says why not and returns 0. */
int perf_prepare(const struct event *event, uint64_t interval, bool can_trap, int spare_signal);
bool perf_sees_kernel(void);

bool perf_open(struct task *task);
void perf_close(struct task *task);

/* These are safe in a signal handler. */
uint64_t perf_read(const struct task *task);
/* NULL if the signal is not from one of our events. */
struct task *perf_sender(const siginfo_t *info);
/* Takes the kernel's part of the stack, innermost first, and asks for the next signal. */
enum { MOST_KERNEL_FRAMES = 128 };
int perf_take(struct task *task, struct raw_frame *frames);
#endif
