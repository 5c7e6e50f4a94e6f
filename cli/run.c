/* bprof run */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hprof.h"
#include "inject.h"
#include "input.h"
#include "process.h"
#include "report.h"
#include "text.h"

enum {
#define OPTION(name, values, fallback, meaning) OPTION_##name,
#include "options.def"
#undef OPTION
    OPTIONS,
    FIRST_OPTION = 256, /* as getopt_long returns them */
};

static const struct agent_option {
    const char *name, *values, *fallback, *meaning;
} agent_options[] = {
#define OPTION(name, values, fallback, meaning) {#name, values, fallback, meaning},
#include "options.def"
#undef OPTION
};

struct settings {
    const char *given[OPTIONS];
    const char *output; /* -o, which unlike --file is no pattern */
    struct hprof_style style;
    char **command;
};

static void print_help(void)
{
    (void)puts("Usage: bprof run [-o FILE] [--OPTION VALUE]... -- COMMAND...\n"
               "Profiles every JVM that COMMAND starts, then prints a summary on stderr.\n");
    (void)printf("  %-22s %s\n", "-o FILE", "the dump, by its exact name");
    for (const struct agent_option *o = agent_options; o < agent_options + OPTIONS; o++)
        (void)printf("  %-22s %s%s\n", FORMAT("--%s %s", o->name, o->values), o->meaning,
                     *o->fallback ? FORMAT(" [%s]", o->fallback) : "");
}

static const char *setting(const struct settings *settings, int option)
{
    return settings->given[option] ? settings->given[option] : agent_options[option].fallback;
}

/* These concern the merged dump, so the JVMs never see them. */
static bool is_ours(int option)
{
    return option == OPTION_file || option == OPTION_format || option == OPTION_force ||
           option == OPTION_cutoff || option == OPTION_verbose;
}

/* A bad value is caught before a build tool spends minutes on its way to the first JVM. */
static void set_option(struct settings *settings, int option, const char *value)
{
    const struct agent_option *known = &agent_options[option];
    bool is_choice = !known->values[strspn(known->values, "abcdefghijklmnopqrstuvwxyz|")];
    if (!*value ||
        (is_choice &&
         (strchr(value, '|') || !strstr(FORMAT("|%s|", known->values), FORMAT("|%s|", value)))) ||
        (!is_ours(option) && strchr(value, ',')))
        die("--%s takes %s, not '%s'", known->name, known->values, value);
    if (settings->given[option] && strstr(known->values, ":..."))
        value = FORMAT("%s:%s", settings->given[option], value);
    settings->given[option] = value;
}

static struct hprof_style choose_style(const struct settings *settings)
{
    const char *text = setting(settings, OPTION_cutoff);
    char *end;
    double cutoff = strtod(text, &end);
    if (*end || !(cutoff >= 0 && cutoff <= 1))
        die("--cutoff takes %s, not '%s'", agent_options[OPTION_cutoff].values, text);
    bool old = !strcmp(setting(settings, OPTION_cpu), "old");
    if (old && settings->given[OPTION_format] && *settings->given[OPTION_format] == 'b')
        die("--cpu old is a layout of the text format; for a binary dump, use --cpu times");
    return (struct hprof_style){old || *setting(settings, OPTION_format) == 'a', cutoff,
                                *setting(settings, OPTION_force) == 'y', old};
}

/* False after --help. */
static bool parse(struct settings *settings, int argc, char **argv)
{
    struct option options[OPTIONS + 3] = {{"help", no_argument, NULL, 'h'},
                                          {"output", required_argument, NULL, 'o'}};
    for (int i = 0; i < OPTIONS; i++)
        options[2 + i] =
            (struct option){agent_options[i].name, required_argument, NULL, FIRST_OPTION + i};
    for (int option; (option = next_option(argc, argv, "+:ho:", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return false;
        }
        if (option == 'o')
            settings->output = optarg;
        else
            set_option(settings, option - FIRST_OPTION, optarg);
    }
    if (settings->output && settings->given[OPTION_file])
        die("-o and --file both name the dump; give one of them");
    if (optind == argc)
        die("name a command, as in: bprof run -- java -jar app.jar");
    settings->command = argv + optind;
    settings->style = choose_style(settings);
    return true;
}

/* The JVMs write binary dumps, so cpu=old is cpu=times to them. */
static const char *options_for_agent(const struct settings *settings)
{
    const char *options = "";
    for (int i = 0; i < OPTIONS; i++)
        if (settings->given[i] && !is_ours(i))
            options = FORMAT("%s,%s=%s", options, agent_options[i].name,
                             i == OPTION_cpu && settings->style.old ? "times" : settings->given[i]);
    return options;
}

static const char *output_path(const struct settings *settings, pid_t pid)
{
    if (settings->output)
        return settings->output;
    const char *pattern = setting(settings, OPTION_file);
    if (settings->style.text && !settings->given[OPTION_file])
        pattern = FORMAT("%s.txt", pattern);
    return must(hprof_expand(&memory, pattern, pid, 1));
}

/* Returns where the profile went, or NULL. */
static const char *save(const struct profile *profile, const char *path,
                        const struct hprof_style *style)
{
    const char *name = path;
    int error;
    for (unsigned n = 1; (error = hprof_save(profile, name, style)) == EEXIST; n++)
        name = must(hprof_numbered(&memory, path, n));
    if (error)
        say("cannot write %s: %s", name, strerror(error));
    return error ? NULL : name;
}

static void explain_no_dump(const struct settings *settings, const struct outcome *outcome)
{
    if (*setting(settings, OPTION_doe) == 'n')
        say("no profile, because of --doe n");
    else if (outcome->survivors)
        say("no profile yet: no JVM has ended");
    else if (outcome->signal)
        say("no profile: the command ended by signal %d (%s) before a JVM wrote one",
            outcome->signal, strsignal(outcome->signal));
    else
        say("no profile: the command started no JVM, or none that came to a proper end");
}

/* Further commands are suggested only if they could read the dump. */
static void present(const struct settings *settings, const struct profile *profile,
                    const char *path)
{
    struct stat status;
    bool readable = !settings->style.text && !stat(path, &status) && S_ISREG(status.st_mode);
    (void)fputc('\n', stderr);
    report_summary(stderr, profile, readable ? &(struct list){&path, 1} : NULL);
    if (*setting(settings, OPTION_verbose) == 'y')
        say("wrote %s", path);
}

/* Merges and saves the JVMs' dumps and reports on them. Nothing is deleted before it is safe. */
static void collect(const struct settings *settings, const struct outcome *outcome,
                    const char *folder)
{
    struct list dumps = list_folder(folder, "[0-9]*");
    const struct profile *loaded = dumps.count ? load_dumps(&dumps) : NULL;
    struct profile profile = loaded ? *loaded : (struct profile){0};
    const char *options = options_for_agent(settings), *path = NULL;
    profile.options = *options ? options + 1 : options; /* without the temporary file's name */
    if (loaded)
        path = save(&profile, output_path(settings, outcome->pid), &settings->style);
    /* The agent stops a JVM that cannot write to the folder, so survivors need it to stay. */
    if (!outcome->survivors && (path || !dumps.count))
        remove_dump_folder(folder);
    process_unblock();

    if (path)
        present(settings, &profile, path);
    if (!dumps.count)
        explain_no_dump(settings, outcome);
    else if (!path)
        say("the JVMs' own dumps are kept in %s", folder);
    if (outcome->survivors)
        say("the command left processes running; to include their JVMs once they end: "
            "bprof report %s",
            shell_word(folder));
}

int run_main(int argc, char **argv)
{
    struct settings settings = {0};
    if (!parse(&settings, argc, argv))
        return 0;
    const char *path = output_path(&settings, getpid());
    int error = hprof_writable(path, &settings.style);
    if (error)
        die("cannot write %s: %s", path, strerror(error));

    const char *folder = make_dump_folder();
    struct list words = inject_agent(settings.command, folder, options_for_agent(&settings));
    struct outcome outcome = process_run(&words);
    trouble_status = outcome.status;
    if (outcome.pid)
        collect(&settings, &outcome, folder);
    else
        remove_dump_folder(folder);
    process_follow(&outcome);
    return outcome.status;
}
