#include "assemble.h"

#include "options.h"

struct assembly {
    const struct ledger *ledger;
    struct catalog *catalog;
    struct profile *profile;
    struct arena per_method;
};

static bool solve(struct assembly *a, const struct crw_plan *plan, const struct tally_entry *entry,
                  struct counts *out, uint64_t *error)
{
    return crw_solve(&a->profile->arena, &a->per_method, plan, entry->values, entry->stops,
                     entry->stop_count, out, error);
}

static bool add_shares(struct assembly *a, const struct crw_plan *plan, uint32_t id, uint32_t index,
                       uint64_t *error)
{
    struct profile *p = a->profile;
    for (uint32_t t = 0; t < p->thread_count && p->per_thread; t++) {
        const struct tally_entry *entry = table_get(&a->ledger->rows[t].tally->by_method, id);
        struct profile_thread *thread = &p->threads[t];
        if (!entry || tally_entry_is_idle(entry))
            continue;
        thread->shares =
            arena_grow(&p->arena, thread->shares, thread->share_count, sizeof *thread->shares);
        if (!thread->shares)
            return false;
        struct profile_share *share = &thread->shares[thread->share_count++];
        share->method_index = index;
        if (!solve(a, plan, entry, &share->counts, error))
            return false;
    }
    return true;
}

static bool add_method(struct assembly *a, const struct tally_entry *entry)
{
    const struct method *method = entry->method;
    uint32_t index = catalog_method(a->catalog, method);
    if (index == PROFILE_NONE)
        return false;
    struct profile_method *to = &a->profile->methods[index];
    to->bound = entry->bound;
    arena_reset(&a->per_method);
    const struct crw_plan *plan = catalog_plan(a->catalog, &a->per_method, method);
    if (!plan || !solve(a, plan, entry, &to->counts, &to->bound) ||
        !add_shares(a, plan, method_id(method), index, &to->bound))
        return false;
    to->flags |= to->bound ? PROFILE_INEXACT : 0U;
    return !a->per_method.failed;
}

static bool add_threads(struct assembly *a)
{
    for (uint32_t t = 0; t < a->ledger->row_count; t++) {
        const struct ledger_row *row = &a->ledger->rows[t];
        if ((row->tally && row->tally->arena.failed) ||
            catalog_new_thread(a->catalog, row->name) == PROFILE_NONE)
            return false;
        a->profile->threads[t].members = row->members;
        a->profile->threads[t].bytecodes = row->bytecodes > INT64_MAX ? 0 : row->bytecodes;
    }
    return !a->ledger->total.arena.failed;
}

bool assemble_counts(const struct ledger *ledger, struct catalog *catalog)
{
    struct assembly a = {.ledger = ledger, .catalog = catalog, .profile = catalog_profile(catalog)};
    a.profile->per_thread = options.thread;
    bool whole = add_threads(&a);
    for (uint32_t id = 0, count = classes_method_count(); id < count && whole; id++) {
        const struct tally_entry *entry = table_get(&ledger->total.by_method, id);
        whole = !entry || tally_entry_is_idle(entry) || add_method(&a, entry);
    }
    arena_release(&a.per_method);
    return whole;
}
