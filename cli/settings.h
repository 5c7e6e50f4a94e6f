/* The agent's options on a command line, and where the profile is to go. */
#ifndef BPROF_SETTINGS_H
#define BPROF_SETTINGS_H
#include "cli.h"
#include "hprof.h"

enum {
#define OPTION(name, values, fallback, meaning) OPTION_##name,
#include "options.def"
#undef OPTION
    OPTIONS,
};

/* What a verb takes beside --help. */
enum takes {
    TAKES_OPTIONS = 1,  /* the agent's */
    TAKES_OUTPUT = 2,   /* -o and --source; the command then writes the dump, not the agent */
    TAKES_DURATION = 4, /* -d */
    TAKES_LIBRARY = 8,  /* --agent */
    TAKES_COMMAND = 16, /* the first argument ends the options */
};

struct settings {
    unsigned takes;
    const char *given[OPTIONS];
    const char *output; /* -o, which unlike --file is no pattern */
    const char *duration, *library;
    struct list sources;
    struct hprof_style style;
};

/* Leaves `optind` at the first argument. False after --help, which starts with `usage`. */
bool settings_parse(struct settings *settings, int argc, char **argv, const char *usage);

/* An option's value, or its default. */
const char *setting(const struct settings *settings, int option);

/* What the agent is to get: empty, or with a comma before each option. */
const char *settings_for_agent(const struct settings *settings);
#endif
