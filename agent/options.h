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
    struct patterns include, exclude, trace, within;
    enum profile_cpu cpu;
    const char *event;
    uint64_t interval;   /* as given, or 0 */
    bool interval_in_ms; /* it was given with that unit */
    uint32_t depth;      /* or 0 for the whole stack */
    bool old, natives;
    const char *file;
    const char *net;   /* HOST:PORT, or NULL */
    uint64_t every_ms; /* or 0 */
    uint32_t keep;     /* or 0 for all */
    uint64_t memory;   /* in bytes */
    double cutoff;
    bool count;       /* by rewriting or, with `step`, by single-stepping */
    bool sites, live; /* allocations; and which of them are still live */
    bool step, stable, heap_dump, monitor, start;
    bool help, thread, text, doe, force, lineno, verbose;
};

/* They change only while no meter runs, and the text of earlier ones stays valid. */
extern struct options options;

/* Returns NULL, or a message that names what is wrong. All text lives in `arena`. */
const char *options_parse(struct arena *arena, const char *given, struct options *out);

void options_print_help(void);

/* Whether the class of this internal name is to be counted. */
bool options_select(const struct options *o, struct arena *scratch, struct crw_text name);

/* Whether a pattern of trace= or within= names this method. The class's name has dots. */
bool options_match_method(const struct patterns *patterns, const char *class_name,
                          const char *method);
#endif
