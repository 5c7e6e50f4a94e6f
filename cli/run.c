/* bprof run */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inject.h"
#include "input.h"
#include "process.h"
#include "result.h"
#include "text.h"

#define HEAPS "[0-9]*.heap.*"

static void explain_no_dump(const struct settings *settings, const struct outcome *outcome)
{
    if (settings->given[OPTION_net])
        say("no profile here, because of --net %s", settings->given[OPTION_net]);
    else if (*setting(settings, OPTION_doe) == 'n')
        say("no profile, because of --doe n");
    else if (outcome->survivors)
        say("no profile yet: no JVM has ended");
    else if (outcome->signal)
        say("no profile: the command ended by signal %d (%s) before a JVM wrote one",
            outcome->signal, strsignal(outcome->signal));
    else if (*setting(settings, OPTION_start) == 'n')
        say("no profile: with --start n, nothing started the measuring");
    else
        say("no profile: the command started no JVM, or none that came to a proper end");
}

static int copy_file(const char *from, const char *to, bool replace)
{
    struct hprof_output output;
    int error = hprof_output_open(&output, to, replace), source = open(from, O_RDONLY);
    if (!error && (source < 0 || fchmod(output.fd, 0600)))
        error = errno;
    for (ssize_t copied = 1; !error && copied;)
        error = (copied = sendfile(output.fd, source, NULL, INT32_MAX)) < 0 ? errno : 0;
    if (source >= 0)
        (void)close(source);
    return hprof_output_close(&output, error);
}

/* Puts what heap=dump wrote beside the profile. Returns whether all are there. */
static bool move_heaps(const struct settings *settings, const char *folder, const char *path)
{
    struct list heaps = list_folder(folder, HEAPS);
    int error = 0;
    for (unsigned i = 0, n = 0; !error && i < heaps.count; n++) {
        const char *name =
            must(hprof_heap_name(&memory, n ? must(hprof_numbered(&memory, path, n)) : path));
        if (!settings->style.replace && !access(name, F_OK))
            continue;
        if (rename(heaps.items[i], name))
            error = copy_file(heaps.items[i], name, true);
        i++;
        if (error)
            say("cannot write %s: %s; the heap is kept in %s", name, strerror(error), folder);
        else if (*setting(settings, OPTION_verbose) == 'y')
            say("wrote the heap to %s", name);
    }
    return !error;
}

static struct list list_dumps(const char *folder)
{
    struct list files = list_folder(folder, "[0-9]*"), dumps = {0};
    for (size_t i = 0; i < files.count; i++)
        if (fnmatch(HEAPS, base_name(files.items[i]), 0))
            list_add(&dumps, files.items[i]);
    return dumps;
}

/* Merges and saves the JVMs' dumps and reports on them. Nothing is deleted before it is safe. */
static void collect(const struct settings *settings, const struct outcome *outcome,
                    const char *folder)
{
    struct list dumps = list_dumps(folder);
    const struct profile *loaded = dumps.count ? load_dumps(&dumps) : NULL;
    struct profile profile = loaded ? *loaded : (struct profile){0};
    struct result result = {.profile = &profile};
    const char *options = settings_for_agent(settings);
    profile.options = *options ? options + 1 : options; /* without the temporary file's name */
    if (loaded)
        result_save(&result, settings, result_path(settings, outcome->pid));
    bool is_safe = result.path ? move_heaps(settings, folder, result.path) : !dumps.count;
    /* The agent stops a JVM that cannot write to the folder, so survivors need it to stay. */
    if (!outcome->survivors && is_safe)
        remove_dump_folder(folder);
    process_unblock();

    if (result.path)
        result_present(&result, settings);
    if (!dumps.count)
        explain_no_dump(settings, outcome);
    else if (!result.path)
        say("the JVMs' own dumps are kept in %s", folder);
    if (outcome->survivors)
        say("the command left processes running; to include their JVMs once they end: "
            "bprof report %s",
            shell_word(folder));
}

int run_main(int argc, char **argv)
{
    struct settings settings = {.takes = TAKES_OPTIONS | TAKES_OUTPUT | TAKES_COMMAND};
    if (!settings_parse(&settings, argc, argv,
                        "Usage: bprof run [-o FILE] [--OPTION VALUE]... -- COMMAND...\n"
                        "Profiles every JVM that COMMAND starts, then prints a summary on stderr."))
        return 0;
    if (optind == argc)
        die("name a command, as in: bprof run -- java -jar app.jar");
    if (settings.given[OPTION_keep])
        die("bprof run leaves one dump, so --keep does not apply; give keep= to the agent");
    const char *path = result_path(&settings, getpid());
    if (!strcmp(path, "-"))
        die("stdout is the command's; give -o a file");
    result_check(&settings, path);

    const char *folder = make_dump_folder();
    struct list words = inject_agent(argv + optind, folder, settings_for_agent(&settings));
    struct outcome outcome = process_run(&words);
    trouble_status = outcome.status;
    if (outcome.pid)
        collect(&settings, &outcome, folder);
    else
        remove_dump_folder(folder);
    process_follow(&outcome);
    return outcome.status;
}
