/* Another process, as /proc shows it. */
#ifndef BPROF_TARGET_H
#define BPROF_TARGET_H
#include <sys/types.h>

#include "../cli.h"

struct target {
    pid_t pid, inner_pid; /* the second as it sees itself, in a container */
    pid_t leader;         /* not `pid` if that is a thread's */
    uid_t uid;
    gid_t gid;
    int folder; /* /proc/PID, which stays this process's even if its id is used again */
    bool is_frozen, catches_quit;
    bool is_vm, is_hotspot, has_agent;
    char name[32];
    char counters[128]; /* HotSpot's hsperfdata file, from `folder`, or empty */
};

/* False if there is no such process, or no longer. The caller closes `folder`. */
bool target_open(struct target *target, pid_t pid);
bool target_refresh(struct target *target);
/* Opens the process that a PID argument names, if this user may control it, or ends the command. */
struct target target_find(const char *argument);

/* The lines of a file under /proc/PID, without their ends. A missing file has none.
 *     for (struct lines l = target_lines(target, "maps", '\n'); lines_next(&l);) */
struct lines {
    FILE *file;
    int end;
    char *text;
    size_t capacity;
};
struct lines target_lines(const struct target *target, const char *name, int end);
bool lines_next(struct lines *lines);

int64_t target_age_ms(const struct target *target);

/* Whether `name` under /proc/PID is the same as this process's: "root", "ns/net". */
bool target_shares(const struct target *target, const char *name);

/* Connects to a Unix socket as the target's user, and makes sure that it is the target that
 * listens. Returns the descriptor, or -1 with errno set. */
int target_connect(const struct target *target, const char *name);

/* Prints the VMs that this user can see. */
void list_vms(void);
#endif
