#include "settings.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_OPTION = 256 }; /* as getopt_long returns them */

static const struct agent_option {
    const char *name, *values, *fallback, *meaning;
} agent_options[] = {
#define OPTION(name, values, fallback, meaning) {#name, values, fallback, meaning},
#include "options.def"
#undef OPTION
};

static const struct own_option {
    unsigned taken_with;
    int letter;
    const char *name, *synopsis, *meaning;
} own_options[] = {
    {TAKES_DURATION, 'd', "duration", "-d N[ms|s|m|h]", "how long to measure [30s]"},
#ifdef HOST_TOOLS
    {TAKES_OUTPUT, 'o', "output", "-o FILE", "the dump, or an export such as x.html"},
    {TAKES_OUTPUT, 's', "source", "--source DIR|JAR", "source files for that export"},
#else
    {TAKES_OUTPUT, 'o', "output", "-o FILE", "the dump, by its exact name"},
#endif
    {TAKES_LIBRARY, 'a', "agent", "--agent FILE", "the libbprof.so to load, if not bprof's own"},
};

static void print_help(const char *usage, unsigned takes)
{
    (void)printf("%s\n%s", usage, takes ? "\n" : "");
    for (const struct own_option *o = own_options; o < own_options + LENGTH(own_options); o++)
        if (takes & o->taken_with)
            (void)printf("  %-22s %s\n", o->synopsis, o->meaning);
    for (int i = 0; takes & TAKES_OPTIONS && i < OPTIONS; i++) {
        const struct agent_option *o = &agent_options[i];
        (void)printf("  %-22s %s%s\n", FORMAT("--%s %s", o->name, o->values), o->meaning,
                     *o->fallback ? FORMAT(" [%s]", o->fallback) : "");
    }
}

const char *setting(const struct settings *settings, int option)
{
    return settings->given[option] ? settings->given[option] : agent_options[option].fallback;
}

/* These concern the dump that the command writes, so the JVMs never see them. */
static bool is_ours(const struct settings *settings, int option)
{
    return settings->takes & TAKES_OUTPUT &&
           (option == OPTION_file || option == OPTION_format || option == OPTION_force ||
            option == OPTION_cutoff || option == OPTION_verbose);
}

/* A bad value is caught before a build tool spends minutes on its way to the first JVM. */
static void set_option(struct settings *settings, int option, const char *value)
{
    const struct agent_option *known = &agent_options[option];
    bool is_choice = !known->values[strspn(known->values, "abcdefghijklmnopqrstuvwxyz|")];
    if (!*value ||
        (is_choice &&
         (strchr(value, '|') || !strstr(FORMAT("|%s|", known->values), FORMAT("|%s|", value)))) ||
        (!is_ours(settings, option) && strchr(value, ',')))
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
    bool was_asked =
        settings->output || settings->given[OPTION_file] || settings->given[OPTION_force];
    return (struct hprof_style){old || *setting(settings, OPTION_format) == 'a', cutoff,
                                was_asked && *setting(settings, OPTION_force) == 'y', old};
}

static const struct option *long_options(unsigned takes)
{
    struct option *options = NEW(struct option, LENGTH(own_options) + OPTIONS + 2), *at = options;
    *at++ = (struct option){"help", no_argument, NULL, 'h'};
    for (const struct own_option *o = own_options; o < own_options + LENGTH(own_options); o++)
        if (takes & o->taken_with)
            *at++ = (struct option){o->name, required_argument, NULL, o->letter};
    for (int i = 0; takes & TAKES_OPTIONS && i < OPTIONS; i++)
        *at++ = (struct option){agent_options[i].name, required_argument, NULL, FIRST_OPTION + i};
    return options;
}

bool settings_parse(struct settings *settings, int argc, char **argv, const char *usage)
{
    unsigned takes = settings->takes;
    const struct option *options = long_options(takes);
    const char *letters =
        FORMAT("%s:h%s%s", takes & TAKES_COMMAND ? "+" : "", takes & TAKES_OUTPUT ? "o:" : "",
               takes & TAKES_DURATION ? "d:" : "");
    for (int option; (option = next_option(argc, argv, letters, options)) != -1;) {
        if (option == 'h') {
            print_help(usage, takes);
            return false;
        }
        if (option == 'o')
            settings->output = optarg;
        else if (option == 'd')
            settings->duration = optarg;
        else if (option == 'a')
            settings->library = optarg;
        else if (option == 's')
            list_add(&settings->sources, optarg);
        else
            set_option(settings, option - FIRST_OPTION, optarg);
    }
    if (settings->output && settings->given[OPTION_file])
        die("-o and --file both name the dump; give one of them");
    settings->style = choose_style(settings);
    return true;
}

/* For a dump that the command writes, the JVMs make a binary one: cpu=old is cpu=times to them. */
const char *settings_for_agent(const struct settings *settings)
{
    bool converts = settings->style.old && settings->takes & TAKES_OUTPUT;
    const char *options = "";
    for (int i = 0; i < OPTIONS; i++)
        if (settings->given[i] && !is_ours(settings, i))
            options = FORMAT("%s,%s=%s", options, agent_options[i].name,
                             i == OPTION_cpu && converts ? "times" : settings->given[i]);
    return options;
}
