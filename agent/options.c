#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "budget.h"
#include "sampler/events.h"

enum { MOST_INTERVAL_MS = 3600000, SHORTEST_PERIOD_MS = 100, MACHINE_SHARE = 16 };
#define MIB (UINT64_C(1) << 20)
#define LEAST_MEMORY MIB
#define LEAST_DEFAULT_MEMORY (4 * MIB)
#define MOST_DEFAULT_MEMORY (1024 * MIB)

struct options options;

enum option_id {
#define OPTION(name, values, fallback, meaning) OPTION_##name,
#include "options.def"
#undef OPTION
    OPTION_COUNT
};

static const struct {
    const char *name, *values, *fallback, *meaning;
} table[OPTION_COUNT] = {
#define OPTION(name, values, fallback, meaning) {#name, values, fallback, meaning},
#include "options.def"
#undef OPTION
};

void options_print_help(void)
{
    (void)printf("bprof %s: measures a Java program's time, and counts its bytecodes\n\n"
                 "Usage: java -agentlib:bprof[=help|OPTION=VALUE,...] ...\n\n"
                 "%-31s %-15s %s\n",
                 PACKAGE_VERSION, "Option and value", "Default", "Meaning");
    for (int i = 0; i < OPTION_COUNT; i++)
        (void)printf("%s=%-*s %-15s %s\n", table[i].name, 30 - (int)strlen(table[i].name),
                     table[i].values, table[i].fallback, table[i].meaning);
    (void)printf("\nRead the dump with: bprof report\n");
}

static bool parse_choice(const char *value, const char *yes, const char *no, bool *out)
{
    *out = strcmp(value, yes) == 0;
    return *out || strcmp(value, no) == 0;
}

static bool parse_flag(const char *value, bool *out)
{
    return parse_choice(value, "y", "n", out);
}

static bool parse_share(const char *value, double *out)
{
    char *end;
    locale_t neutral = newlocale(LC_ALL_MASK, "C", NULL);
    if (!neutral)
        return false;
    *out = strtod_l(value, &end, neutral);
    freelocale(neutral);
    return !*end && *out >= 0 && *out <= 1;
}

struct unit {
    const char *name;
    uint64_t factor;
};

/* A positive number with one of the units, whose list ends with {0}. */
static bool parse_number(const char *value, const struct unit *units, uint64_t most, uint64_t *out)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    while (units->name && strcasecmp(end, units->name) != 0)
        units++;
    *out = number * units->factor;
    return isdigit((unsigned char)*value) && !errno && units->name && number >= 1 &&
           number <= most / units->factor;
}

static const struct unit plain[] = {{"", 1}, {0}};
static const struct unit ticks[] = {{"", 1}, {"ms", 1}, {0}};
static const struct unit times[] = {{"ms", 1},    {"", 1000},     {"s", 1000},
                                    {"m", 60000}, {"h", 3600000}, {0}};
static const struct unit sizes[] = {{"", 1}, {"k", 1024}, {"m", MIB}, {"g", 1024 * MIB}, {0}};

static bool parse_count(const char *value, uint32_t *out)
{
    uint64_t count;
    bool valid = parse_number(value, plain, INT32_MAX, &count);
    *out = (uint32_t)count;
    return valid;
}

/* As in hprof, repeating the option adds to it. */
static bool parse_heap(const char *value, struct options *o)
{
    bool all = strcmp(value, "all") == 0, keep = strcmp(value, "off") != 0;
    bool live = all || strcmp(value, "sites") == 0, dump = all || strcmp(value, "dump") == 0;
    bool totals = live || strcmp(value, "totals") == 0;
    o->sites = totals || (keep && o->sites);
    o->live = live || (keep && o->live);
    o->heap_dump = dump || (keep && o->heap_dump);
    return totals || dump || !keep;
}

static bool parse_cpu(const char *value, struct options *o)
{
    bool samples = strcmp(value, "samples") == 0 || strcmp(value, "y") == 0; /* hprof's synonym */
    o->old = strcmp(value, "old") == 0;
    o->cpu = o->old || strcmp(value, "times") == 0 ? PROFILE_CPU_TIMES
             : samples                             ? PROFILE_CPU_SAMPLES
                                                   : PROFILE_CPU_OFF;
    return o->cpu != PROFILE_CPU_OFF || strcmp(value, "off") == 0;
}

/* Repeating the option adds patterns. */
static bool parse_patterns(struct arena *arena, const char *value, struct patterns *out)
{
    for (char *rest = crw_readable_class(arena, crw_text(value)); rest;) {
        const char *pattern = strsep(&rest, ":");
        out->items = arena_grow(arena, out->items, out->count, sizeof *out->items);
        if (!*pattern || !out->items)
            return false;
        out->items[out->count++] = pattern;
    }
    return !arena->failed;
}

static bool parse_value(struct arena *arena, enum option_id id, const char *value,
                        struct options *o)
{
    bool ignored;
    switch (id) {
    case OPTION_count:
        o->count = o->step = strcmp(value, "step") == 0;
        return o->step || parse_flag(value, &o->count);
    case OPTION_within:
        return parse_patterns(arena, value, &o->within);
    case OPTION_stable:
        return parse_flag(value, &o->stable);
    case OPTION_heap:
        return parse_heap(value, o);
    case OPTION_monitor:
        return parse_flag(value, &o->monitor);
    case OPTION_start:
        return parse_flag(value, &o->start);
    case OPTION_net:
        o->net = value;
        return strchr(value, ':') != NULL;
    case OPTION_every:
        return parse_number(value, times, INT32_MAX, &o->every_ms);
    case OPTION_keep:
        return parse_count(value, &o->keep);
    case OPTION_memory:
        return parse_number(value, sizes, INT64_MAX, &o->memory);
    case OPTION_gc_okay:
    case OPTION_msa:
        return parse_flag(value, &ignored);
    case OPTION_cpu:
        return parse_cpu(value, o);
    case OPTION_event:
        o->event = value;
        return true;
    case OPTION_interval:
        o->interval_in_ms = strstr(value, "ms") != NULL;
        return parse_number(value, ticks, INT64_MAX, &o->interval);
    case OPTION_depth: /* hprof's 0 keeps no frame, but a sample needs one to be anywhere */
        return parse_count(strcmp(value, "0") ? value : "1", &o->depth);
    case OPTION_trace:
        return parse_patterns(arena, value, &o->trace);
    case OPTION_natives:
        return parse_flag(value, &o->natives);
    case OPTION_include:
        return parse_patterns(arena, value, &o->include);
    case OPTION_exclude:
        return parse_patterns(arena, value, &o->exclude);
    case OPTION_thread:
        return parse_flag(value, &o->thread);
    case OPTION_file:
        o->file = value;
        return true;
    case OPTION_format:
        return parse_choice(value, "a", "b", &o->text);
    case OPTION_doe:
        return parse_flag(value, &o->doe);
    case OPTION_force:
        return parse_flag(value, &o->force);
    case OPTION_lineno:
        return parse_flag(value, &o->lineno);
    case OPTION_cutoff:
        return parse_share(value, &o->cutoff);
    case OPTION_verbose:
        return parse_flag(value, &o->verbose);
    case OPTION_COUNT:
        break;
    }
    return false;
}

static const char *parse_option(struct arena *arena, char *value, struct options *out,
                                bool given[OPTION_COUNT])
{
    const char *name = strsep(&value, "=");
    if (!strcmp(name, "help") && !value) {
        out->help = true;
        return NULL;
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (strcmp(name, table[id].name) != 0)
            continue;
        given[id] = true;
        if (value && *value && parse_value(arena, id, value, out))
            return NULL;
        return arena_printf(arena, "bad value in '%s=%s': expected %s=%s", name, value ? value : "",
                            name, table[id].values);
    }
    return arena_printf(arena, "unknown option '%s'; -agentlib:bprof=help lists them", name);
}

static const char *find_conflict(struct arena *arena, const struct options *o,
                                 const bool given[OPTION_COUNT])
{
    bool is_time = strcmp(o->event, "cpu") == 0 || strcmp(o->event, "wall") == 0;
    if (!is_time && !events_find(o->event))
        return arena_printf(arena, "bad value in 'event=%s': expected cpu, wall%s", o->event,
                            events_list(arena));
    for (enum option_id id = OPTION_event; id <= OPTION_depth; id++)
        if (given[id] && o->cpu == PROFILE_CPU_OFF && !(id == OPTION_depth && o->monitor))
            return arena_printf(arena, "%s= is about samples, and cpu=off takes none",
                                table[id].name);
    if (o->cpu == PROFILE_CPU_TIMES && strcmp(o->event, "cpu") != 0)
        return arena_printf(arena, "event=%s needs cpu=samples: the call tree holds CPU time",
                            o->event);
    if (!is_time && o->interval_in_ms)
        return arena_printf(arena, "with event=%s, interval= is a number of events, without ms",
                            o->event);
    if (is_time && o->interval > MOST_INTERVAL_MS)
        return arena_printf(arena, "interval= is in milliseconds, and at most %d",
                            MOST_INTERVAL_MS);
    if (o->old && given[OPTION_format] && !o->text)
        return "cpu=old is a text layout, and cannot go with format=b; use cpu=times";
    if (o->sites && o->step)
        return "heap= needs probes to measure allocations, and count=step has none";
    if (o->trace.count && o->step)
        return "trace= needs probes to time calls, and count=step has none; use cpu=times";
    if (o->keep && !o->every_ms)
        return "keep= is about periodic dumps, and needs every=";
    if (o->every_ms && o->every_ms < SHORTEST_PERIOD_MS)
        return arena_printf(arena, "every= is at least %dms", SHORTEST_PERIOD_MS);
    if (o->memory && o->memory < LEAST_MEMORY)
        return "memory= is at least 1m";
    return NULL;
}

static uint64_t default_memory(void)
{
    uint64_t share = budget_machine() / MACHINE_SHARE;
    return share < LEAST_DEFAULT_MEMORY  ? LEAST_DEFAULT_MEMORY
           : share > MOST_DEFAULT_MEMORY ? MOST_DEFAULT_MEMORY
                                         : share;
}

/* The defaults that depend on other options. Paths and traces ride on the counting probes. */
static void imply(struct arena *arena, struct options *o, const bool given[OPTION_COUNT])
{
    if (!given[OPTION_natives])
        o->natives = o->cpu == PROFILE_CPU_TIMES;
    if (o->sites && o->depth > 1 && !given[OPTION_cpu] && !given[OPTION_event])
        o->cpu = PROFILE_CPU_TIMES; /* only the call tree knows the callers of an allocation */
    o->count |= o->cpu == PROFILE_CPU_TIMES || o->trace.count || o->within.count || o->sites;
    o->memory = o->memory ? o->memory : default_memory() * (o->live ? 2 : 1);
    o->text |= o->old;
    if (o->text && !given[OPTION_file])
        o->file = arena_printf(arena, "%s.txt", o->file);
}

const char *options_parse(struct arena *arena, const char *given, struct options *out)
{
    *out = (struct options){.given = arena_strdup(arena, given ? given : "")};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (*table[id].fallback)
            parse_value(arena, id, table[id].fallback, out);
    const char *error = NULL;
    bool seen[OPTION_COUNT] = {false};
    for (char *rest = given ? arena_strdup(arena, given) : NULL; rest && !error;) {
        char *option = strsep(&rest, ",");
        if (*option)
            error = parse_option(arena, option, out, seen);
    }
    error = error ? error : find_conflict(arena, out, seen);
    imply(arena, out, seen);
    return arena->failed ? "out of memory" : error;
}

static bool matches(const struct patterns *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], name, FNM_NOESCAPE) == 0)
            return true;
    return false;
}

bool options_select(const struct options *o, struct arena *scratch, struct crw_text name)
{
    if (!o->include.count && !o->exclude.count)
        return true;
    const char *dotted = crw_readable_class(scratch, name);
    return dotted && (!o->include.count || matches(&o->include, dotted)) &&
           !matches(&o->exclude, dotted);
}

bool options_match_method(const struct patterns *patterns, const char *class_name,
                          const char *method)
{
    struct arena scratch = {0};
    const char *name = patterns->count ? arena_printf(&scratch, "%s.%s", class_name, method) : NULL;
    bool matched = name && matches(patterns, name);
    arena_release(&scratch);
    return matched;
}
