#include "client.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "../process.h"
#include "../text.h"
#include "hotspot.h"
#include "readiness.h"

enum { START_MS = 30000, DOUBT_MS = 1000, POLL_MS = 50, LONGEST_GREETING = 1000 };

/* Abstract sockets belong to a network namespace. The command needs none of its own. */
static void join_network(const struct target *target)
{
    if (target_shares(target, "ns/net"))
        return;
    int fd = openat(target->folder, "ns/net", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || setns(fd, CLONE_NEWNET))
        die("cannot enter the network namespace of process %d: %s%s", target->pid, strerror(errno),
            geteuid() ? "; run bprof as root" : "");
    (void)close(fd);
}

/* Anybody can make a socket of such a name, so each is tried until the target answers. */
static int find_channel(const struct target *target)
{
    char prefix[sizeof WIRE_SOCKET + 24];
    (void)snprintf(prefix, sizeof prefix, " @" WIRE_SOCKET, (long)target->inner_pid);
    int fd = -1;
    for (struct lines l = target_lines(target, "net/unix", '\n'); lines_next(&l);) {
        const char *name = strstr(l.text, prefix);
        if (name && fd < 0) {
            join_network(target);
            fd = target_connect(target, name + 1);
        }
    }
    return fd;
}

static int greet(int fd, const struct target *target)
{
    struct wire_message greeting;
    int error = wire_receive((struct wire){fd, START_MS}, &memory, LONGEST_GREETING, &greeting);
    if (error == ECONNRESET)
        die("process %d has ended", target->pid);
    if (error)
        die("the agent in process %d does not answer: %s", target->pid, strerror(error));
    if (greeting.kind != WIRE_DONE)
        die("process %d: %s", target->pid, greeting.bytes);
    if (strcmp(greeting.bytes, WIRE_GREETING) != 0)
        die("the agent in process %d is of another version of bprof", target->pid);
    return fd;
}

/* A process that has only just begun may yet turn into a VM, or load its agent. */
static int patience_ms(const struct target *target, enum readiness readiness)
{
    if (target->has_agent)
        return START_MS;
    if (readiness == VM_STARTING && target_age_ms(target) < START_MS)
        return START_MS;
    return readiness == VM_READY || readiness == VM_CLOSED ? 0 : DOUBT_MS;
}

static void refuse_unless_loadable(const struct target *target, enum readiness readiness,
                                   bool wants_to_load)
{
    static const char advice[] = "start it with -agentlib:bprof=start=n";
    if (target->has_agent)
        die("process %d has loaded the agent, but has no control channel", target->pid);
    if (readiness == VM_ABSENT)
        die("process %d (%s) is not a Java VM; to list the VMs: bprof status", target->pid,
            target->name);
    if (readiness == VM_STARTING)
        die("process %d shows no sign of a VM that has finished starting", target->pid);
    if (wants_to_load && readiness == VM_FOREIGN)
        die("the VM in process %d cannot load an agent while it runs; %s", target->pid, advice);
    if (wants_to_load && readiness == VM_CLOSED)
        die("process %d runs with -XX:+DisableAttachMechanism; %s", target->pid, advice);
}

int client_open(struct target *target, const char *(*library)(void))
{
    for (int64_t began = now_ms();;) {
        if (target->is_frozen)
            die("process %d is suspended; to resume it: kill -CONT %d", target->pid, target->pid);
        int fd = find_channel(target);
        if (fd >= 0)
            return greet(fd, target);
        enum readiness readiness = readiness_of(target);
        if (now_ms() - began < patience_ms(target, readiness)) {
            (void)poll(NULL, 0, POLL_MS);
        } else {
            refuse_unless_loadable(target, readiness, library);
            if (!library)
                return -1;
            hotspot_load(target, library(), readiness == VM_READY);
            library = NULL;
            began = now_ms();
        }
        if (!target_refresh(target))
            die("process %d has ended", target->pid);
    }
}

void client_ask(int fd, enum wire_kind request, const char *options, const char *path)
{
    const char *payload = FORMAT("%s%c%s", options, '\0', path);
    /* The agent's reply, or the lack of one, tells of a failure. */
    (void)wire_send((struct wire){fd, -1}, request, payload, strlen(options) + 1 + strlen(path));
}

struct hprof_bytes client_follow(int fd, const struct target *target, enum wire_kind until)
{
    struct hprof_bytes dump = {0};
    for (struct wire_message reply = {0}; reply.kind != until;) {
        int error = wire_receive((struct wire){fd, -1}, &memory, INT32_MAX, &reply);
        if (error && dump.bytes)
            break;
        if (error)
            die("process %d %s", target->pid,
                error == ECONNRESET ? "ended before it had answered"
                                    : FORMAT("gave no proper answer: %s", strerror(error)));
        if (reply.kind == WIRE_FAILED)
            die("process %d: %s", target->pid, reply.bytes);
        if (reply.kind == WIRE_LINE)
            (void)puts(printable(reply.bytes));
        if (reply.kind == WIRE_NOTE)
            say("%s", reply.bytes);
        if (reply.kind == WIRE_PROFILE)
            dump = (struct hprof_bytes){(uint8_t *)reply.bytes, reply.size};
    }
    return dump;
}
