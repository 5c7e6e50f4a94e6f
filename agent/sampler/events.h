/* The perf events that event= can name. */
#ifndef BPROF_EVENTS_H
#define BPROF_EVENTS_H
#include <stdint.h>

#include "arena.h"

struct event {
    const char *name;
    uint32_t type;
    bool in_kernel; /* it never happens in user code */
    uint64_t config;
    uint64_t interval; /* the default */
};

/* NULL if there is none of this name. */
const struct event *events_find(const char *name);

/* All names, each after a comma. */
const char *events_list(struct arena *arena);
#endif
