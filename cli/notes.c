/* What a total leaves out. */
#include <stdlib.h>
#include <string.h>

#include "selection.h"
#include "text.h"

struct reason {
    const char *text;
    uint64_t count;
};

static int by_count(const void *left, const void *right)
{
    const struct reason *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : strcmp(a->text, b->text);
}

/* A reason without the explanation that may follow it. */
static const char *gist(const char *reason)
{
    const char *aside = strstr(reason, " (");
    size_t size = strcspn(reason, ",");
    return FORMAT("%.*s", (int)(aside && aside < reason + size ? (size_t)(aside - reason) : size),
                  reason);
}

/* Filters play no part here: what was not counted cannot be shown to lie outside them. */
static const char *describe_skips(const struct profile *profile)
{
    enum { MOST_SHOWN = 3 };
    uint32_t count = profile->skip_count, distinct = 0;
    struct reason *reasons = NEW(struct reason, count);
    for (uint32_t i = 0; i < count; i++)
        reasons[i] = (struct reason){profile->skips[i].reason, 1};
    qsort(reasons, count, sizeof *reasons, by_count);
    for (uint32_t i = 0; i < count; i++) {
        if (distinct && !strcmp(reasons[distinct - 1].text, reasons[i].text))
            reasons[distinct - 1].count++;
        else
            reasons[distinct++] = reasons[i];
    }
    qsort(reasons, distinct, sizeof *reasons, by_count);

    const char *note = "Not counted (--view skipped):";
    for (uint32_t i = 0; i < distinct && i < MOST_SHOWN; i++)
        note = FORMAT("%s%s %s x %s", note, i ? ";" : "", grouped_number(DIGITS, reasons[i].count),
                      gist(reasons[i].text));
    return distinct > MOST_SHOWN ? FORMAT("%s; and more", note) : note;
}

/* The agent's options that keep code from being counted. A merged profile joins lists by "; ". */
static const char *describe_limits(const struct profile *profile)
{
    const char *limits = "";
    char *rest = FORMAT("%s", profile->options);
    for (const char *option; (option = strsep(&rest, ",;"));) {
        option += strspn(option, " ");
        bool limiting = !strcmp(option, "count=n") || !strncmp(option, "include=", 8) ||
                        !strncmp(option, "exclude=", 8);
        if (limiting && !strstr(limits, option))
            limits = FORMAT("%s %s", limits, option);
    }
    return *limits ? FORMAT("Counting was limited by%s", limits) : NULL;
}

struct list selection_notes(const struct selection *selection)
{
    const struct query *query = selection->query;
    const char *limits = describe_limits(selection->profile);
    uint64_t intrinsic = 0, inexact = 0;
    for (size_t i = 0; i < selection->method_count; i++) {
        intrinsic += (selection->methods[i].data->flags & PROFILE_INTRINSIC) != 0;
        inexact += (selection->methods[i].data->flags & PROFILE_INEXACT) != 0;
    }

    struct list notes = {0};
    if (limits)
        list_add(&notes, limits);
    if (selection->profile->skip_count)
        list_add(&notes, describe_skips(selection->profile));
    if (intrinsic)
        list_add(&notes,
                 FORMAT("[intrinsic] on %s: not counted when the VM ran its own code instead",
                        quantity(intrinsic, "method")));
    if (inexact)
        list_add(&notes, FORMAT("[inexact by N] on %s: each count may be off by up to N",
                                quantity(inexact, "method")));
    if (!selection->method_count && (query->focus.count || query->ignore.count))
        list_add(&notes, "No method that ran passes --focus and --ignore");
    return notes;
}
