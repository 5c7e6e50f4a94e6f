/* Sets two runs side by side, and says in what they were made differently. */
#include <stdlib.h>
#include <string.h>

#include "../names.h"
#include "matching.h"

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool shapes_figures(const char *option)
{
    static const char *const of_output[] = {
        "file=",  "format=", "net=", "every=",   "keep=", "doe=",
        "force=", "cutoff=", "msa=", "verbose=", NULL};
    static const char *const defaults[] = {
#define OPTION(name, values, usual, meaning) #name "=" usual,
#include "options.def"
#undef OPTION
    };
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (!strcmp(option, defaults[i]))
            return false;
    return *option && !starts_with_any(option, of_output);
}

/* The agent's options that bear on what was measured, in a fixed order. */
static const char *telling_options(const struct profile *profile)
{
    struct list options = {0};
    char *rest = FORMAT("%s", profile->options);
    for (const char *option; (option = strsep(&rest, ",;"));)
        if (shapes_figures(option + strspn(option, " ")))
            list_add(&options, option + strspn(option, " "));
    if (!options.count)
        return "none";
    qsort((void *)options.items, options.count, sizeof *options.items, by_text);
    const char *text = options.items[0];
    for (size_t i = 1; i < options.count; i++)
        if (strcmp(options.items[i], options.items[i - 1]) != 0)
            text = FORMAT("%s,%s", text, options.items[i]);
    return text;
}

static void warn_if_unlike(struct list *warnings, const char *what, const char *old,
                           const char *new)
{
    if (strcmp(old, new) != 0)
        list_add(warnings, FORMAT("Warning: the %s differ. Old: %s. New: %s", what, old, new));
}

struct comparison compare_runs(const char *const files[SIDES],
                               const struct profile *const profiles[SIDES],
                               const struct query *query, const char *metric)
{
    const struct profile *old = profiles[BEFORE], *new = profiles[AFTER];
    if (old->isa != new->isa)
        die("cannot compare %s with %s: one has JVM instructions, and the other Dalvik's",
            files[BEFORE], files[AFTER]);
    struct comparison comparison = {{files[BEFORE], files[AFTER]},
                                    {select_methods(old, query), select_methods(new, query)},
                                    .metric = metric};
    comparison.matching = match_methods(comparison.selections);
    struct list *warnings = &comparison.warnings;
    warn_if_unlike(warnings, "JVMs", old->vm, new->vm);
    warn_if_unlike(warnings, "agent's options", telling_options(old), telling_options(new));
    warn_if_unlike(warnings, "commands", old->command, new->command);
    warn_if_unlike(warnings, "numbers of merged runs", FORMAT("%u", old->runs),
                   FORMAT("%u", new->runs));
    return comparison;
}
