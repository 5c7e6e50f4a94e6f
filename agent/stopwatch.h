/* The calls and elapsed time of each JNI method. Each OS thread writes a table of its own, without
 * locks or 64-bit atomics. Nothing here calls the VM. */
#ifndef BPROF_STOPWATCH_H
#define BPROF_STOPWATCH_H
#include <stdbool.h>
#include <stdint.h>

enum { MOST_NATIVES_TIMED = 1 << 16 };

struct stopwatch;

/* Call it once, before the rest. False if the process has no thread key to spare. */
bool stopwatch_prepare(void);

/* Counts a call and starts its clock. NULL when memory is short. */
struct stopwatch *stopwatch_enter(uint32_t native);
void stopwatch_leave(struct stopwatch *watch);

struct stopwatch_reading {
    uint64_t calls, ns;
};

/* The sum over all threads, live or ended. A call that has not returned counts until now. */
struct stopwatch_reading stopwatch_read(uint32_t native);
#endif
