#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };
enum { GRACE_SECONDS = 1, GRACE_SECONDS_AFTER_SIGNAL = 5 };

static sigset_t watched, original_mask;

/* Returns the child, or 0 with errno set. A pipe that closes on exec carries a failure back. */
static pid_t start(const struct list *words, sighandler_t on_child)
{
    int ends[2], error = 0;
    if (pipe2(ends, O_CLOEXEC))
        return 0;
    pid_t pid = fork();
    if (pid == 0) {
        (void)signal(SIGCHLD, on_child);
        (void)sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvp(words->items[0], (char *const *)words->items);
        error = errno;
        _exit(write(ends[1], &error, sizeof error) < 0 ? CANNOT_RUN : NOT_FOUND);
    }
    if (pid < 0)
        error = errno;
    (void)close(ends[1]);
    if (pid > 0 && read(ends[0], &error, sizeof error) > 0)
        (void)waitpid(pid, NULL, 0);
    (void)close(ends[0]);
    errno = error;
    return error ? 0 : pid;
}

/* Collects children that have ended, and returns whether any are left. */
static bool reap(struct outcome *outcome)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == outcome->pid && outcome->status < 0) {
            outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            outcome->status = outcome->signal ? SIGNALLED + outcome->signal : WEXITSTATUS(status);
        }
    }
    return pid == 0;
}

/* Returns whether a signal came. The terminal sends its keys to the command as well as to us. */
static bool wait_for_command(struct outcome *outcome)
{
    bool signalled = false;
    while (reap(outcome) && outcome->status < 0) {
        siginfo_t info;
        int number = sigwaitinfo(&watched, &info);
        if (number <= 0 || number == SIGCHLD)
            continue;
        signalled = true;
        if (info.si_code != SI_KERNEL || (number != SIGINT && number != SIGQUIT))
            (void)kill(outcome->pid, number);
    }
    return signalled;
}

int64_t now_ms(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A script often ends a moment before the JVM that it has just told to stop. */
static bool wait_for_survivors(struct outcome *outcome, int seconds)
{
    sigset_t children;
    (void)sigemptyset(&children);
    (void)sigaddset(&children, SIGCHLD);
    for (int64_t end = now_ms() + seconds * 1000; reap(outcome);) {
        int64_t left = end - now_ms();
        if (left <= 0)
            return true;
        struct timespec timeout = {(time_t)(left / 1000), (long)(left % 1000) * 1000000};
        (void)sigtimedwait(&children, NULL, &timeout);
    }
    return false;
}

struct outcome process_run(const struct list *words)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    (void)sigemptyset(&watched);
    for (size_t i = 0; i < LENGTH(signals); i++)
        (void)sigaddset(&watched, signals[i]);
    (void)sigprocmask(SIG_BLOCK, &watched, &original_mask);
    /* Orphans become our children, which is how we learn that they outlive the command. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1UL, 0UL, 0UL, 0UL);

    struct outcome outcome = {start(words, signal(SIGCHLD, SIG_DFL)), .status = -1};
    if (!outcome.pid) {
        outcome.status = errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
        say("cannot run %s: %s", words->items[0], strerror(errno));
        return outcome;
    }
    /* Neither a closed stderr nor a file size limit may replace the command's exit status. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    bool signalled = wait_for_command(&outcome);
    outcome.survivors =
        wait_for_survivors(&outcome, signalled ? GRACE_SECONDS_AFTER_SIGNAL : GRACE_SECONDS);
    return outcome;
}

/* Signals that came meanwhile were meant for the command, which has ended. */
void process_unblock(void)
{
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0)
        continue;
    (void)sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

void process_follow(const struct outcome *outcome)
{
    if (!outcome->signal)
        return;
    /* A core of ours would overwrite the command's. */
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(outcome->signal, SIG_DFL);
    (void)raise(outcome->signal);
}

bool process_isolate(void (*work)(void *), void *context)
{
    (void)fflush(NULL);
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t pid = fork();
    if (pid == 0) {
        trouble_status = EXIT_TROUBLE;
        work(context);
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    if (pid < 0)
        say("cannot start a process: %s", strerror(errno));
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
