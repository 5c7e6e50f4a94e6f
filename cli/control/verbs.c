/* bprof attach, start, stop, reset, status and dump */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "../inject.h"
#include "../result.h"
#include "../text.h"
#include "client.h"

enum { NS_PER_S = 1000000000, SIGNALS_TO_QUIT = 3 };

static struct settings settings;
static struct target target;

/* False if there is nothing more to do. */
static bool begin(int argc, char **argv, unsigned takes, const char *usage)
{
    settings.takes = takes;
    if (!settings_parse(&settings, argc, argv, FORMAT("%s With no PID, lists the VMs.", usage)))
        return false;
    if (optind + 1 < argc)
        die("one PID is enough, but there is also '%s'", argv[optind + 1]);
    if (optind == argc) {
        list_vms();
        if (argc > 1)
            die("name a process, as in: bprof %s PID", argv[0]);
        return false;
    }
    target = target_find(argv[optind]);
    return true;
}

static const char *library(void)
{
    return settings.library ? settings.library : find_agent();
}

static int open_channel(void)
{
    int fd = client_open(&target, settings.takes & TAKES_LIBRARY ? library : NULL);
    if (fd < 0)
        die("process %d has no agent; to load it: bprof start %d", target.pid, target.pid);
    return fd;
}

static struct hprof_bytes exchange(int fd, enum wire_kind request, const char *options,
                                   const char *path)
{
    client_ask(fd, request, options, path);
    return client_follow(fd, &target, WIRE_DONE);
}

static const char *agent_options(void)
{
    const char *options = settings_for_agent(&settings);
    return *options ? options + 1 : options;
}

/* Our folder with a slash, if the path needs that to mean the same to the target. */
static const char *folder_for(const char *path)
{
    char *here = *path != '/' && target_shares(&target, "root") ? getcwd(NULL, 0) : NULL;
    const char *folder = here ? FORMAT("%s/", here) : "";
    free(here);
    return folder;
}

/* heap=dump puts a second file beside the profile, and only the VM can write that. */
static const char *path_for_agent(const char *path)
{
    bool is_shared = strcmp(path, "-") != 0 && target_shares(&target, "root");
    return is_shared ? FORMAT("%s%s", folder_for(path), path) : "";
}

int start_main(int argc, char **argv)
{
    if (!begin(argc, argv, TAKES_OPTIONS | TAKES_LIBRARY,
               "Usage: bprof start PID [--OPTION VALUE]...\n"
               "Starts measuring, and first loads the agent if need be."))
        return 0;
    const char *file = settings.given[OPTION_file];
    if (file && strchr(folder_for(file), ','))
        die("--file: the agent cannot take a path with a comma, such as %s", folder_for(file));
    if (file)
        settings.given[OPTION_file] =
            FORMAT("%s%s", text_replace(folder_for(file), '%', "%%"), file);
    exchange(open_channel(), WIRE_START, agent_options(), "");
    return 0;
}

int stop_main(int argc, char **argv)
{
    if (begin(argc, argv, 0,
              "Usage: bprof stop PID\n"
              "Restores the original classes. The profile stays, for bprof dump."))
        exchange(open_channel(), WIRE_STOP, "", "");
    return 0;
}

int reset_main(int argc, char **argv)
{
    if (begin(argc, argv, 0, "Usage: bprof reset PID\nForgets what was measured so far."))
        exchange(open_channel(), WIRE_RESET, "", "");
    return 0;
}

int status_main(int argc, char **argv)
{
    if (!begin(argc, argv, 0, "Usage: bprof status PID\nShows what the agent is doing."))
        return 0;
    int fd = client_open(&target, NULL);
    if (fd < 0)
        (void)puts("state     no agent");
    else
        exchange(fd, WIRE_STATUS, "", "");
    return 0;
}

int dump_main(int argc, char **argv)
{
    if (!begin(argc, argv, TAKES_OUTPUT,
               "Usage: bprof dump PID [-o FILE|-]\n"
               "Saves the profile so far. Without -o it goes to the agent's file= or net=, and\n"
               "without those to bprof-PID.hprof here."))
        return 0;
    const char *path = result_path(&settings, target.pid);
    if (settings.output)
        result_check(&settings, path);
    struct result result = {.bytes =
                                exchange(open_channel(), settings.output ? WIRE_FETCH : WIRE_DUMP,
                                         "", path_for_agent(path))};
    if (!result.bytes.bytes)
        return 0;
    result_save(&result, &settings, path);
    if (result.path)
        result_present(&result, &settings);
    return result.is_as_asked ? 0 : EXIT_TROUBLE;
}

static struct timeval time_to_measure(const char *text)
{
    uint64_t ns;
    if (!parse_duration(text, &ns) || ns < 1000 || ns / NS_PER_S > INT32_MAX)
        die("-d takes a time such as 500ms, 30s or 5m, not '%s'", text);
    return (struct timeval){(time_t)(ns / NS_PER_S), (suseconds_t)(ns % NS_PER_S / 1000)};
}

static volatile sig_atomic_t channel, signals;

/* One Ctrl-C can arrive twice, by way of sudo or a script, so it takes three to give up. */
static void end_wait(int number)
{
    int saved = errno;
    (void)shutdown(channel, SHUT_WR);
    if (number != SIGALRM && ++signals >= SIGNALS_TO_QUIT) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
    errno = saved;
}

static void end_wait_on_signals(int fd)
{
    static const int numbers[] = {SIGALRM, SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = end_wait, .sa_flags = SA_RESTART};
    sigset_t alarm;
    channel = fd;
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        struct sigaction before;
        (void)sigaction(numbers[i], &action, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN)
            (void)signal(SIGHUP, SIG_IGN);
    }
    (void)sigemptyset(&alarm);
    (void)sigaddset(&alarm, SIGALRM);
    (void)sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

/* The VM may have ended by now, so a dump that cannot be saved as asked goes somewhere else. */
static int save_attached(struct result *result, const char *path)
{
    result_save(result, &settings, path);
    if (!result->path) {
        const char *refuge = FORMAT("%s/bprof-%d.hprof", make_dump_folder(), target.pid);
        if (!hprof_save_bytes(result->bytes, refuge, false))
            say("the dump is kept in %s", refuge);
        return EXIT_TROUBLE;
    }
    result_present(result, &settings);
    return result->is_as_asked ? 0 : EXIT_TROUBLE;
}

int attach_main(int argc, char **argv)
{
    if (!begin(
            argc, argv, TAKES_OPTIONS | TAKES_OUTPUT | TAKES_DURATION | TAKES_LIBRARY,
            "Usage: bprof attach PID [-d 30s] [-o FILE|-] [--OPTION VALUE]...\n"
            "Measures a running VM for a while or until Ctrl-C, saves the profile, and restores\n"
            "the original classes."))
        return 0;
    if (settings.given[OPTION_every] || settings.given[OPTION_keep] || settings.given[OPTION_net])
        die("bprof attach saves one dump here; for --every, --keep and --net, use bprof start");
    const char *duration = settings.duration ? settings.duration : "30s",
               *path = result_path(&settings, target.pid);
    const struct itimerval timer = {.it_value = time_to_measure(duration)};
    result_check(&settings, path);

    int fd = open_channel();
    client_ask(fd, WIRE_ATTACH, agent_options(), path_for_agent(path));
    end_wait_on_signals(fd);
    client_follow(fd, &target, WIRE_STARTED);
    (void)setitimer(ITIMER_REAL, &timer, NULL);
    if (strcmp(path, "-") != 0 && *setting(&settings, OPTION_verbose) == 'y')
        say("measuring process %d for %s; Ctrl-C ends it sooner", target.pid, duration);
    struct result result = {.bytes = client_follow(fd, &target, WIRE_DONE)};
    return save_attached(&result, path);
}
