#include "readiness.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "counters.h"

/* HotSpot starts these threads in this order, and names them since JDK 9 and late updates of 8. */
struct threads {
    bool are_named, has_dispatcher, has_service;
};

static struct threads find_threads(const struct target *target)
{
    struct threads found = {0};
    DIR *tasks = fdopendir(openat(target->folder, "task", O_RDONLY | O_DIRECTORY));
    for (struct dirent *task; tasks && (task = readdir(tasks));) {
        char name[NAME_MAX + sizeof "task//comm"];
        (void)snprintf(name, sizeof name, "task/%s/comm", task->d_name);
        for (struct lines l = target_lines(target, name, '\n'); lines_next(&l);) {
            found.are_named |= !strcmp(l.text, "VM Thread");
            found.has_dispatcher |= !strcmp(l.text, "Signal Dispatch");
            found.has_service |= !strcmp(l.text, "Service Thread");
        }
    }
    if (tasks)
        (void)closedir(tasks);
    return found;
}

static bool mentions(const struct target *target, const char *file, const char *flag)
{
    bool found = false;
    for (struct lines l = target_lines(target, file, '\0'); lines_next(&l);)
        found |= strstr(l.text, flag) != NULL;
    return found;
}

static bool was_given(const char *flag)
{
    return strstr(counters_text("java.rt.vmArgs"), flag) ||
           strstr(counters_text("java.rt.vmFlags"), flag);
}

/* An emulator catches every signal itself, so `catches_quit` alone proves nothing. */
enum readiness readiness_of(const struct target *target)
{
    static const char closed[] = "-XX:+DisableAttachMechanism";
    if (!target->is_vm)
        return VM_ABSENT;
    if (!target->is_hotspot)
        return strcmp(target->name, "java") ? VM_FOREIGN : VM_STARTING;
    struct threads threads = find_threads(target);
    bool has_counters = counters_read(target);
    if (has_counters ? !counters_number("sun.rt.vmInitDoneTime") : !threads.has_service)
        return VM_STARTING;
    if (has_counters ? *counters_text("sun.rt.jvmCapabilities") != '1'
                     : mentions(target, "cmdline", closed) || mentions(target, "environ", closed))
        return VM_CLOSED;
    bool dispatches = threads.are_named || !has_counters
                          ? threads.has_dispatcher
                          : !was_given("-Xrs") && !was_given("+ReduceSignalUsage");
    return dispatches && target->catches_quit ? VM_READY : VM_DEAF;
}
