#include "events.h"

#include <linux/perf_event.h>
#include <string.h>

#define READ_MISSES(cache)                                                                         \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 |                              \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* The intervals are prime, so that samples do not keep step with a loop. */
static const struct event events[] = {
    {"cycles", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_CPU_CYCLES, 10000019},
    {"instructions", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_INSTRUCTIONS, 10000019},
    {"branches", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 2000003},
    {"branch-misses", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_BRANCH_MISSES, 100003},
    {"cache-references", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_CACHE_REFERENCES, 100003},
    {"cache-misses", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_CACHE_MISSES, 50021},
    {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, false, READ_MISSES(L1D), 200003},
    {"L1-icache-load-misses", PERF_TYPE_HW_CACHE, false, READ_MISSES(L1I), 200003},
    {"LLC-load-misses", PERF_TYPE_HW_CACHE, false, READ_MISSES(LL), 50021},
    {"dTLB-load-misses", PERF_TYPE_HW_CACHE, false, READ_MISSES(DTLB), 50021},
    {"page-faults", PERF_TYPE_SOFTWARE, false, PERF_COUNT_SW_PAGE_FAULTS, 101},
    {"major-faults", PERF_TYPE_SOFTWARE, false, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1},
    {"context-switches", PERF_TYPE_SOFTWARE, true, PERF_COUNT_SW_CONTEXT_SWITCHES, 11},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, true, PERF_COUNT_SW_CPU_MIGRATIONS, 1},
};

enum { EVENT_COUNT = sizeof events / sizeof *events };

const struct event *events_find(const char *name)
{
    for (int i = 0; i < EVENT_COUNT; i++)
        if (strcmp(events[i].name, name) == 0)
            return &events[i];
    return NULL;
}

const char *events_list(struct arena *arena)
{
    const char *list = "";
    for (int i = 0; i < EVENT_COUNT && list; i++)
        list = arena_printf(arena, "%s, %s", list, events[i].name);
    return list ? list : "";
}
