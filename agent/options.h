/* The agent's options, in hprof's syntax. */
#ifndef BPROF_OPTIONS_H
#define BPROF_OPTIONS_H
#include <stdbool.h>

#include "arena.h"
#include "classfile.h"
#include "profile.h"

struct patterns {
    const char **items;
    size_t count;
};

struct options {
    const char *given;
    struct patterns include, exclude, trace;
    enum profile_cpu cpu;
    const char *event;
    uint64_t interval;   /* as given, or 0 */
    bool interval_in_ms; /* it was given with that unit */
    uint32_t depth;      /* or 0 for the whole stack */
    bool old, natives;
    const char *file;
    double cutoff;
    bool help, count, thread, text, doe, force, lineno, verbose;
};

extern struct options options;

/* Returns NULL, or a message that names what is wrong. All text lives in `arena`. */
const char *options_parse(struct arena *arena, const char *given, struct options *out);

void options_print_help(void);

/* Whether the class of this internal name is to be counted. */
bool options_select(const struct options *o, struct arena *scratch, struct crw_text name);
#endif
