/* The control verbs with no PID. It only reads /proc, and disturbs no process. */
#include <dirent.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../text.h"
#include "counters.h"

enum { COMMAND_WIDTH = 120 };

static const char *command_of(const struct target *target)
{
    (void)counters_read(target);
    const char *command = counters_text("sun.rt.javaCommand");
    if (*command)
        return command;
    command = "";
    for (struct lines l = target_lines(target, "cmdline", '\0'); lines_next(&l);)
        if (strlen(command) < 4 * COMMAND_WIDTH)
            command = *command ? FORMAT("%s %s", command, l.text) : FORMAT("%s", base_name(l.text));
    return command;
}

static void print_vm(const struct target *target)
{
    const struct passwd *user = getpwuid(target->uid);
    bool is_hidden = geteuid() && geteuid() != target->uid;
    (void)printf("%7d  %-10s %-6s %s\n", target->pid,
                 user ? printable(user->pw_name) : plain_number(DIGITS, target->uid),
                 is_hidden           ? "?"
                 : target->has_agent ? "yes"
                                     : "no",
                 text_fit(printable(command_of(target)), COMMAND_WIDTH));
}

void list_vms(void)
{
    DIR *all = opendir("/proc");
    if (!all)
        die("/proc: %s", strerror(errno));
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(all));) {
        struct target target;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0)
            continue;
        if (target_open(&target, pid) && target.is_vm) {
            if (!count++)
                (void)printf("%7s  %-10s %-6s %s\n", "PID", "USER", "AGENT", "COMMAND");
            print_vm(&target);
        }
        (void)close(target.folder);
    }
    (void)closedir(all);
    if (!count)
        say("no Java VM is running");
}
