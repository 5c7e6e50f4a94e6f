#include "budget.h"

#include <stdatomic.h>

#include "options.h"

static struct part {
    unsigned sixteenths;
    const char *complaint;
    atomic_size_t taken;
    atomic_bool reached;
} parts[BUDGET_PARTS] = {
    [BUDGET_CLASSES] = {8, .complaint = "(later classes)"},
    [BUDGET_PATHS] = {4, .complaint = "(later call paths)"},
    [BUDGET_SAMPLES] = {2, .complaint = "(detail of samples)"},
    [BUDGET_DETAIL] = {2, .complaint = "(detail of threads and events)"},
    [BUDGET_OBJECTS] = {16, .complaint = "(exact numbers of live objects)"},
};

size_t budget_share(enum budget_part part)
{
    uint64_t share = options.memory / (options.live ? 32 : 16) * parts[part].sixteenths;
    return share < SIZE_MAX / 2 ? (size_t)share : SIZE_MAX / 2;
}

bool budget_take(enum budget_part part, size_t size)
{
    if (atomic_fetch_add(&parts[part].taken, size) + size <= budget_share(part))
        return true;
    budget_return(part, size);
    budget_reached(part);
    return false;
}

void budget_return(enum budget_part part, size_t size)
{
    parts[part].taken -= size;
}

void budget_reached(enum budget_part part)
{
    parts[part].reached = true;
}

const char *budget_complaint(enum budget_part part)
{
    return parts[part].reached ? parts[part].complaint : NULL;
}

/* Classes stay as they are, and so do their probes. */
void budget_reset(void)
{
    for (enum budget_part part = BUDGET_CLASSES + 1; part < BUDGET_PARTS; part++)
        parts[part].reached = false;
}
