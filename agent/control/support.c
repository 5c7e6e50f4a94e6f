#include "support.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>

/* A request makes the thread one of the VM's for a while, and then it runs Java. */
enum { STACK_SIZE = 1024 * 1024, MOMENT_MS = 5 };

const char *or_no_memory(const char *message)
{
    return message ? message : "out of memory";
}

int spawn(void *(*run)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(&thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error) {
        pthread_setname_np(thread, "bprof control");
        pthread_detach(thread);
    }
    return error;
}

bool linger(uint64_t began, unsigned ms)
{
    (void)poll(NULL, 0, MOMENT_MS);
    return monotonic_ns() - began < ms * UINT64_C(1000000);
}
