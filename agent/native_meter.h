/* The calls and elapsed time of each JNI method. Each OS thread writes a table of its own, without
 * locks or 64-bit atomics. Nothing here calls the VM. */
#ifndef BPROF_NATIVE_METER_H
#define BPROF_NATIVE_METER_H
#include <stdbool.h>
#include <stdint.h>

enum { METER_CAPACITY = 1 << 16 };

struct meter;

/* Call it once, before the rest. False if the process has no thread key to spare. */
bool meter_prepare(void);

/* Counts a call and starts its clock. NULL when memory is short. */
struct meter *meter_enter(uint32_t native);
void meter_leave(struct meter *meter);

struct meter_reading {
    uint64_t calls, ns;
};

/* The sum over all threads, live or ended. A call that has not returned counts until now. */
struct meter_reading meter_read(uint32_t native);
#endif
