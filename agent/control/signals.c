#include "signals.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { LONGEST_DUMP_MS = 60000 };

static void (*quit_action)(void), (*fatal_action)(void);
static struct sigaction vm_quit;
static pid_t owner;
static sem_t wake;
static atomic_int fatal; /* the signal, once one has come */
static atomic_bool quit, is_dumping;

static void end_by(int number)
{
    (void)signal(number, SIG_DFL);
    (void)kill(getpid(), number);
}

static void on_fatal_signal(int number)
{
    int saved = errno;
    struct sigaction current;
    /* If the program has taken the signal over, this call only comes down a chain of handlers. */
    if (!sigaction(number, NULL, &current) && current.sa_handler == on_fatal_signal) {
        if (getpid() != owner)
            end_by(number);
        else if (atomic_compare_exchange_strong(&fatal, &(int){0}, number))
            (void)sem_post(&wake);
    }
    errno = saved;
}

static void on_quit_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    quit = true;
    (void)sem_post(&wake);
    errno = saved;
    if (vm_quit.sa_flags & SA_SIGINFO)
        vm_quit.sa_sigaction(number, info, context);
    else if (vm_quit.sa_handler != SIG_DFL && vm_quit.sa_handler != SIG_IGN)
        vm_quit.sa_handler(number);
}

static void *dump(void *is_fatal)
{
    (is_fatal ? fatal_action : quit_action)();
    if (is_fatal)
        is_dumping = false;
    return NULL;
}

/* It leaves the dumps to other threads, so that even a VM that is stuck does end. Process 1 of a
 * container survives the signal, as it would without us. */
static void *watch(void *unused)
{
    for (;;) {
        (void)sem_wait(&wake);
        if (atomic_exchange(&quit, false))
            (void)spawn(dump, NULL);
        if (!fatal)
            continue;
        is_dumping = true;
        if (!spawn(dump, &fatal))
            for (uint64_t began = monotonic_ns(); is_dumping && linger(began, LONGEST_DUMP_MS);)
                continue;
        end_by(fatal);
        fatal = 0;
    }
    return unused;
}

static bool start_watching(void)
{
    if (!owner && !sem_init(&wake, 0, 0) && !spawn(watch, NULL))
        owner = getpid();
    return owner;
}

static void JNICALL on_data_dump_request(jvmtiEnv *unused)
{
    (void)unused;
    quit_action();
}

/* CVM holds DataDumpRequest back until some thread interprets a bytecode, which an idle program or
 * a compiled loop never does. */
static void take_up_quit(void)
{
    struct arena scratch = {0};
    bool is_cvm = !strcmp(vm_property(&scratch, "java.vm.name"), "CVM");
    arena_release(&scratch);
    const struct sigaction ours = {.sa_sigaction = on_quit_signal,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
    if (is_cvm && start_watching())
        (void)sigaction(SIGQUIT, &ours, &vm_quit);
    else
        vm_listen(JVMTI_EVENT_DATA_DUMP_REQUEST, (vm_callback)on_data_dump_request);
}

void signals_take_up(void (*on_quit)(void), void (*on_fatal)(void))
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    const struct sigaction ours = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESTART};
    quit_action = on_quit;
    fatal_action = on_fatal;
    take_up_quit();
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction current;
        if (!sigaction(numbers[i], NULL, &current) && current.sa_handler == SIG_DFL &&
            start_watching())
            (void)sigaction(numbers[i], &ours, NULL);
    }
}

void signals_follow(void)
{
    if (fatal)
        end_by(fatal);
}
