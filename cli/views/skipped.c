#include <string.h>

#include "view.h"

static const struct column columns[] = {
    {"name", CELL_TEXT, AT_END},
    {"reason", CELL_TEXT, IN_ORDER},
};

/* A name is a class, or a method with its descriptor. */
static bool is_selected(const struct query *query, const char *name)
{
    const char *descriptor = strchr(name, '(');
    const char *dot = descriptor ? memrchr(name, '.', (size_t)(descriptor - name)) : NULL;
    if (!dot)
        return query_keeps(query, name, "", "");
    return query_keeps(query, FORMAT("%.*s", (int)(dot - name), name),
                       FORMAT("%.*s", (int)(descriptor - dot - 1), dot + 1), descriptor);
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    for (uint32_t i = 0; i < profile->skip_count; i++)
        if (is_selected(selection->query, profile->skips[i].name))
            TABLE_ADD(table, TEXT(profile->skips[i].name), TEXT(profile->skips[i].reason));
}

const struct view skipped_view = {"skipped",
                                  "what was not counted, and why",
                                  COLUMNS(columns),
                                  {"name", NULL},
                                  fill,
                                  VIEW_OWN_THREADS,
                                  .notes = NOTE_COUNTS};
