#include "budget.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "options.h"

static struct part {
    unsigned sixteenths;
    atomic_bool reached;
    const char *complaint;
    atomic_size_t taken;
} parts[BUDGET_PARTS] = {
    [BUDGET_CLASSES] = {8, .complaint = "(later classes)"},
    [BUDGET_PATHS] = {4, .complaint = "(later call paths)"},
    [BUDGET_SAMPLES] = {2, .complaint = "(detail of samples)"},
    [BUDGET_DETAIL] = {2, .complaint = "(detail of threads and events)"},
    [BUDGET_OBJECTS] = {16, .complaint = "(exact numbers of live objects)"},
};

/* A limit further up binds too, and a container may see its own group as the root. */
static uint64_t lowest_limit(const char *root, char *group, const char *name, uint64_t lowest)
{
    for (char *cut = group + strcspn(group, "\n"); cut; cut = strrchr(group, '/')) {
        char path[PATH_MAX], text[32];
        *cut = '\0';
        (void)snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        FILE *file = fopen(path, "re");
        uint64_t limit = file && fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
        lowest = limit && limit < lowest ? limit : lowest;
        if (file)
            (void)fclose(file);
    }
    return lowest;
}

uint64_t budget_machine(void)
{
    static const char version_1[] = ":memory:", version_2[] = "0::";
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX / 2]; groups && fgets(line, sizeof line, groups);) {
        char *found = strstr(line, version_1);
        if (found)
            bytes = lowest_limit("/sys/fs/cgroup/memory", found + strlen(version_1),
                                 "memory.limit_in_bytes", bytes);
        else if (!strncmp(line, version_2, strlen(version_2)))
            bytes = lowest_limit("/sys/fs/cgroup", line + strlen(version_2), "memory.max", bytes);
    }
    if (groups)
        (void)fclose(groups);
    return bytes;
}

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
