#include "options.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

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
    (void)printf("bprof %s: counts every bytecode that a Java program executes\n\n"
                 "Usage: java -agentlib:bprof[=help|OPTION=VALUE,...] ...\n\n"
                 "%-21s %-15s %s\n",
                 PACKAGE_VERSION, "Option and value", "Default", "Meaning");
    for (int i = 0; i < OPTION_COUNT; i++)
        (void)printf("%s=%-*s %-15s %s\n", table[i].name, 20 - (int)strlen(table[i].name),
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
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    *out = strtod_l(value, &end, plain);
    freelocale(plain);
    return !*end && *out >= 0 && *out <= 1;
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
    switch (id) {
    case OPTION_count:
        return parse_flag(value, &o->count);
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

static const char *parse_option(struct arena *arena, char *value, struct options *out)
{
    const char *name = strsep(&value, "=");
    if (!strcmp(name, "help") && !value) {
        out->help = true;
        return NULL;
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (strcmp(name, table[id].name) != 0)
            continue;
        if (value && *value && parse_value(arena, id, value, out))
            return NULL;
        return arena_printf(arena, "bad value in '%s=%s': expected %s=%s", name, value ? value : "",
                            name, table[id].values);
    }
    return arena_printf(arena, "unknown option '%s'; -agentlib:bprof=help lists them", name);
}

const char *options_parse(struct arena *arena, const char *given, struct options *out)
{
    *out = (struct options){.given = arena_strdup(arena, given ? given : "")};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (*table[id].fallback)
            parse_value(arena, id, table[id].fallback, out);
    const char *fallback = out->file, *error = NULL;
    for (char *rest = given ? arena_strdup(arena, given) : NULL; rest && !error;) {
        char *option = strsep(&rest, ",");
        if (*option)
            error = parse_option(arena, option, out);
    }
    if (out->text && out->file == fallback)
        out->file = arena_printf(arena, "%s.txt", fallback);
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
