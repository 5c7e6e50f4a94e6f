#include "target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "../text.h"
#include "wire.h"

struct lines target_lines(const struct target *target, const char *name, int end)
{
    int fd = openat(target->folder, name, O_RDONLY | O_CLOEXEC);
    return (struct lines){.file = fd < 0 ? NULL : must(fdopen(fd, "r")), .end = end};
}

bool lines_next(struct lines *lines)
{
    if (!lines->file)
        return false;
    ssize_t size = getdelim(&lines->text, &lines->capacity, lines->end, lines->file);
    if (size > 0 && lines->text[size - 1] == lines->end)
        lines->text[size - 1] = '\0';
    if (size <= 0) {
        (void)fclose(lines->file);
        free(lines->text);
    }
    return size > 0;
}

/* The second of a line's ids is the effective one. */
static unsigned long second_number(const char *text)
{
    char *end;
    (void)strtoul(text, &end, 10);
    return strtoul(end, NULL, 10);
}

static bool read_status(struct target *target)
{
    char state = 'X';
    for (struct lines l = target_lines(target, "status", '\n'); lines_next(&l);) {
        char *value = l.text;
        const char *key = strsep(&value, "\t");
        if (!value)
            continue;
        if (!strcmp(key, "Name:"))
            (void)snprintf(target->name, sizeof target->name, "%s", value);
        else if (!strcmp(key, "State:"))
            state = *value;
        else if (!strcmp(key, "Tgid:"))
            target->leader = (pid_t)strtol(value, NULL, 10);
        else if (!strcmp(key, "Uid:"))
            target->uid = (uid_t)second_number(value);
        else if (!strcmp(key, "Gid:"))
            target->gid = (gid_t)second_number(value);
        else if (!strcmp(key, "NSpid:") && strchr(value, '\t'))
            target->inner_pid = (pid_t)strtol(strrchr(value, '\t'), NULL, 10);
        else if (!strcmp(key, "SigCgt:") && *value)
            target->catches_quit = strtoul(strchr(value, 0) - 1, NULL, 16) >> (SIGQUIT - 1) & 1;
    }
    target->is_frozen = state == 'T';
    return state != 'X' && state != 'Z';
}

/* Under an emulator the process has another name, but it maps the same files. A file may have been
 * replaced by an upgrade. */
static void read_mapping(struct target *target, char *line)
{
    char *deleted = strstr(line, " (deleted)");
    if (deleted)
        *deleted = '\0';
    const char *name = base_name(line), *counters = strstr(line, "/hsperfdata_");
    target->is_hotspot |= !strcmp(name, "libjvm.so");
    target->has_agent |= !strcmp(name, "libbprof.so");
    target->is_vm |= target->is_hotspot || target->has_agent || !strcmp(name, "java") ||
                     !strcmp(name, "cvm") || !strcmp(name, "libart.so");
    if (counters && !deleted && strtol(name, NULL, 10) == target->inner_pid)
        (void)snprintf(target->counters, sizeof target->counters, "root/tmp%s", counters);
}

bool target_refresh(struct target *target)
{
    *target = (struct target){target->pid, target->pid, .folder = target->folder};
    if (!read_status(target))
        return false;
    target->is_vm = !strcmp(target->name, "java") || !strcmp(target->name, "cvm");
    for (struct lines l = target_lines(target, "maps", '\n'); lines_next(&l);)
        read_mapping(target, l.text);
    return true;
}

bool target_open(struct target *target, pid_t pid)
{
    target->pid = pid;
    target->folder = open(FORMAT("/proc/%d", pid), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return target_refresh(target);
}

struct target target_find(const char *argument)
{
    char *end;
    long long pid = strtoll(argument, &end, 10);
    if (*end || pid <= 0 || pid > INT32_MAX)
        die("'%s' is not a process id; to list the VMs: bprof status", argument);
    struct target target;
    if (!target_open(&target, (pid_t)pid))
        die("there is no process %lld; to list the VMs: bprof status", pid);
    if (target.leader != target.pid)
        die("%d is a thread of process %d", target.pid, target.leader);
    if (geteuid() && geteuid() != target.uid)
        die("process %d belongs to user %u; run bprof as that user, or as root", target.pid,
            target.uid);
    return target;
}

/* The 22nd field is the start. The second is the name, which can hold anything. */
int64_t target_age_ms(const struct target *target)
{
    long long ticks = 0;
    for (struct lines l = target_lines(target, "stat", '\0'); lines_next(&l);) {
        const char *at = strrchr(l.text, ')');
        for (int field = 2; at && field < 22; field++)
            at = strchr(at + 1, ' ');
        ticks = at ? strtoll(at, NULL, 10) : 0;
    }
    struct sysinfo system = {0};
    (void)sysinfo(&system);
    return ((int64_t)system.uptime - ticks / sysconf(_SC_CLK_TCK)) * 1000;
}

bool target_shares(const struct target *target, const char *name)
{
    struct stat theirs, ours;
    if (fstatat(target->folder, name, &theirs, 0) || stat(FORMAT("/proc/self/%s", name), &ours))
        return true;
    return theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

/* In a user namespace our root is nobody, so only the target's own user will do. */
int target_connect(const struct target *target, const char *name)
{
    struct sockaddr_un address;
    socklen_t size = wire_local_address(&address, name);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    bool has_switched = !geteuid() && target->uid && !seteuid(target->uid);
    int error = connect(fd, (struct sockaddr *)&address, size) ? errno : 0;
    if (has_switched && seteuid(0))
        die("cannot become root again: %s", strerror(errno));
    struct ucred peer = {0};
    (void)getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (!error && peer.pid == target->pid)
        return fd;
    (void)close(fd);
    errno = error ? error : EADDRINUSE;
    return -1;
}
