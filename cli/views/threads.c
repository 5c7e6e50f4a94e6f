#include "view.h"

static const struct column columns[] = {
    {"thread", CELL_TEXT, AT_END},
    {"threads", CELL_COUNT, IN_ORDER},
    {"bytecodes", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
};

/* Which methods --focus and --ignore leave, by index, or NULL without those options. */
static const bool *find_selected(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    if (!selection->query->focus.count && !selection->query->ignore.count)
        return NULL;
    if (!profile->per_thread)
        die("--focus and --ignore need counts per thread in this view; "
            "profile again with: bprof run --thread y");
    bool *selected = NEW(bool, profile->method_count);
    for (size_t i = 0; i < selection->method_count; i++)
        selected[selection->methods[i].data - profile->methods] = true;
    return selected;
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const bool *selected = find_selected(selection);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct profile_thread *thread = &profile->threads[i];
        if (!query_keeps_thread(selection->query, thread))
            continue;
        uint64_t bytecodes = selected ? 0 : thread->bytecodes;
        for (uint32_t j = 0; selected && j < thread->share_count; j++)
            if (selected[thread->shares[j].method_index])
                bytecodes += profile_bytecodes(&thread->shares[j].counts);
        TABLE_ADD(table, TEXT(thread->name), NUMBER(thread->members), NUMBER(bytecodes),
                  SHARE(bytecodes, selection->bytecodes));
    }
}

const struct view threads_view = {
    "threads",           "the bytecodes of each thread", COLUMNS(columns), "bytecodes", fill,
    .flags = VIEW_TOTALS};
