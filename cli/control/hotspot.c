/* All this runs in a child that has the target's root folder and its user, so that paths mean what
 * they mean to the target, and a link that it has planted leads nowhere that it could not go. */
#include "hotspot.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "../process.h"
#include "../text.h"
#include "wire.h"

enum { LISTENER_MS = 30000, UNSIGNALLED_MS = 3000, REPLY_MS = 60000, POLL_MS = 20 };
enum { ATTEMPTS = 10, RETRY_MS = 200, LONGEST_ARGUMENT = 1024, LONGEST_REPLY = 2000 };

struct job {
    const struct target *target;
    const char *library;
    bool may_signal;
};

static struct list litter;

static void clean_up(void)
{
    while (litter.count)
        (void)remove(litter.items[--litter.count]);
}

static void enter(const struct target *target)
{
    if (!target_shares(target, "root") || !target_shares(target, "ns/mnt")) {
        int root = openat(target->folder, "root", O_RDONLY | O_DIRECTORY);
        /* Without root's rights, a VM in a private mount namespace is out of reach. */
        if (root < 0 || fchdir(root) || chroot("."))
            die("cannot enter the file system of process %d: %s%s", target->pid, strerror(errno),
                geteuid() ? "; run bprof as root" : "");
    }
    if (!geteuid() && (target->uid || target->gid != getegid()) &&
        (setgroups(0, NULL) || setgid(target->gid) || setuid(target->uid)))
        die("cannot become user %u: %s", target->uid, strerror(errno));
}

static bool is_visible(const char *path, const struct stat *library)
{
    struct stat seen;
    return strlen(path) <= LONGEST_ARGUMENT && !stat(path, &seen) && !access(path, R_OK) &&
           seen.st_dev == library->st_dev && seen.st_ino == library->st_ino;
}

static const char *make_library_folder(const struct target *target)
{
    static const char *const parents[] = {"/tmp", "/var/tmp", "/dev/shm", "/run"};
    for (size_t i = 0; i < LENGTH(parents); i++) {
        struct statvfs mount;
        char *folder = FORMAT("%s/.bprof-XXXXXX", parents[i]);
        if (!statvfs(parents[i], &mount) && !(mount.f_flag & ST_NOEXEC) && mkdtemp(folder))
            return folder;
    }
    die("process %d cannot see the agent, and has no temporary folder that allows a library",
        target->pid);
}

/* The copy goes once it is loaded. */
static const char *copy_library(const struct target *target, int from)
{
    const char *folder = make_library_folder(target), *path = FORMAT("%s/libbprof.so", folder);
    list_add(&litter, folder);
    list_add(&litter, path);
    int to = open(path, O_WRONLY | O_CREAT | O_EXCL, 0500);
    ssize_t copied = to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT32_MAX);
    if (copied < 0 || close(to))
        die("cannot copy the agent to %s of process %d: %s", folder, target->pid, strerror(errno));
    return path;
}

/* With this file in place, SIGQUIT starts the VM's listener and prints nothing. A VM that could not
 * make its socket there gets no signal. */
static void wake_listener(const struct target *target)
{
    const char *trigger = FORMAT("/tmp/.attach_pid%d", target->inner_pid);
    (void)unlink(trigger);
    int fd = open(trigger, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fd < 0)
        die("cannot create %s for process %d: %s; start the VM with -agentlib:bprof=start=n",
            trigger, target->pid, strerror(errno));
    (void)close(fd);
    list_add(&litter, trigger);
    if (kill(target->pid, SIGQUIT))
        die("cannot signal process %d: %s", target->pid, strerror(errno));
}

static int connect_to_listener(struct job *job)
{
    const struct target *target = job->target;
    const char *path = FORMAT("/tmp/.java_pid%d", target->inner_pid);
    int fd = target_connect(target, path);
    if (fd < 0 && errno != ENOENT && errno != ECONNREFUSED && errno != EAGAIN)
        die("cannot reach process %d at %s: %s", target->pid, path,
            errno == EADDRINUSE ? "another process listens there" : strerror(errno));
    bool signals = fd < 0 && errno != EAGAIN && job->may_signal;
    job->may_signal = false;
    if (signals)
        wake_listener(target);
    int64_t end = now_ms() + (signals ? LISTENER_MS : UNSIGNALLED_MS);
    while (fd < 0 && now_ms() < end && !kill(target->pid, 0) && !poll(NULL, 0, POLL_MS))
        fd = target_connect(target, path);
    if (fd < 0 && signals)
        die("process %d did not open %s", target->pid, path);
    if (fd < 0)
        die("process %d has no %s, and would not survive the signal that asks for it (-Xrs?)",
            target->pid, path);
    return fd;
}

/* The reply is a status line, and then text until the VM hangs up. */
static const char *request_load(struct job *job)
{
    const char *const words[] = {"1", "load", job->library, "true", "start=n"};
    struct wire wire = {connect_to_listener(job), REPLY_MS};
    int error = 0;
    for (size_t i = 0; !error && i < LENGTH(words); i++)
        error = wire_write(wire, words[i], strlen(words[i]) + 1);
    char *reply = NEW(char, LONGEST_REPLY + 1);
    error = error ? error : wire_read(wire, reply, LONGEST_REPLY);
    if (!*reply)
        die("process %d did not answer the request to load the agent: %s", job->target->pid,
            strerror(error));
    (void)close(wire.fd);
    return reply;
}

/* What Agent_OnAttach returned, as text, or NULL if it never ran. JDK 8 gives the bare number. */
static const char *return_code(const char *reply)
{
    static const char label[] = "return code: ";
    if (strncmp(reply, "0\n", 2) != 0)
        return NULL;
    const char *code = reply + 2 + (strncmp(reply + 2, label, strlen(label)) ? 0 : strlen(label));
    return strspn(code, "-0123456789") ? code : NULL;
}

/* Only the first request can be too early: a VM listens a moment before it takes agents. */
static void load(struct job *job)
{
    const char *reply = request_load(job), *code;
    for (int n = 1; (code = return_code(reply)) && *code != '0' && n < ATTEMPTS; n++) {
        (void)poll(NULL, 0, RETRY_MS);
        reply = request_load(job);
    }
    if (code && *code == '0')
        return;
    const char *reason = reply + strcspn(reply, "\n");
    reason += strspn(reason, "\n");
    die("process %d did not load %s: %s", job->target->pid, job->library,
        code      ? "the agent cannot work in this VM"
        : *reason ? text_replace(reason, '\n', " ")
                  : "is it built for that VM's processor and C library, and is libffi there?");
}

static void work(void *context)
{
    struct job *job = context;
    struct stat status;
    sigset_t all;
    /* A Ctrl-C must not leave files behind, and every wait here has an end. */
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, NULL);
    (void)atexit(clean_up);
    int library = open(job->library, O_RDONLY);
    const char *path = library < 0 ? NULL : realpath(job->library, NEW(char, PATH_MAX));
    if (!path || fstat(library, &status))
        die("%s: %s", job->library, strerror(errno));
    enter(job->target);
    job->library = is_visible(path, &status) ? path : copy_library(job->target, library);
    load(job);
}

void hotspot_load(const struct target *target, const char *library, bool may_signal)
{
    if (!process_isolate(work, &(struct job){target, library, may_signal}))
        give_up();
}
