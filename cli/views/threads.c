#include "view.h"

enum { BYTECODES = 3, SHARE };

static const struct column columns[] = {
    {"thread", CELL_TEXT, AT_END},
    {"threads", CELL_COUNT, IN_ORDER},
    {"kind", CELL_TEXT, LATER},
    [BYTECODES] = {"bytecodes", CELL_COUNT, IN_ORDER},
    [SHARE] = {"share", CELL_SHARE, IN_ORDER},
    {"self_ns", CELL_WEIGHT, IN_ORDER},
    {"self_share", CELL_SHARE, IN_ORDER},
    {"samples", CELL_COUNT, IN_ORDER},
    {"lost", CELL_COUNT, IN_ORDER},
};

const char *const thread_kinds[] = {[PROFILE_PROGRAM] = "program",
                                    [PROFILE_JIT] = "jit",
                                    [PROFILE_GC] = "gc",
                                    [PROFILE_OTHER_VM] = "vm"};

const struct call_sums *thread_sums(const struct selection *selection)
{
    const struct call_tree *tree = &selection->times->tree;
    struct call_sums *sums = NEW(struct call_sums, selection->profile->thread_count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        if (node->depth && selection->kept[node->method_index]) {
            sums[node->thread_index].self += node->sums.self;
            sums[node->thread_index].self_bytecodes += node->sums.self_bytecodes;
        }
    }
    return sums;
}

static uint64_t bytecodes_of(const struct selection *selection, uint32_t index,
                             const struct call_sums *sums)
{
    const struct profile_thread *thread = &selection->profile->threads[index];
    if (!thread->bytecodes && (thread->kind != PROFILE_PROGRAM || !selection->counting))
        return NO_VALUE;
    if (!query_filters_methods(selection->query))
        return thread->bytecodes;
    if (!selection->profile->per_thread)
        return selection->times->has_paths[index] ? sums->self_bytecodes : NO_VALUE;
    uint64_t bytecodes = 0;
    for (uint32_t i = 0; i < thread->share_count; i++)
        if (selection->kept[thread->shares[i].method_index])
            bytecodes += profile_bytecodes(&thread->shares[i].counts);
    return bytecodes;
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct times *times = selection->times;
    if (query_filters_methods(selection->query) && !profile->per_thread && !profile->timing.cpu)
        die("--focus and --ignore need counts per thread in this view; "
            "profile again with: bprof run --thread y");
    const struct call_sums *sums = thread_sums(selection);
    uint64_t all = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct profile_thread *thread = &profile->threads[i];
        if (times->choice.threads && !times->choice.threads[i])
            continue;
        uint64_t bytecodes = bytecodes_of(selection, i, &sums[i]);
        all += bytecodes == NO_VALUE ? 0 : bytecodes;
        TABLE_ADD(table, TEXT(thread->name), MAYBE(!profile->origin, thread->members),
                  TEXT(thread_kinds[thread->kind]), NUMBER(bytecodes), SHARE(0, 0),
                  MAYBE(times->measured, sums[i].self),
                  MAYBE_SHARE(times->measured, sums[i].self, selection->weight),
                  MAYBE(took_samples(times), times->samples[i]),
                  MAYBE(took_samples(times), times->lost[i]));
    }
    for (size_t i = 0; i < table->row_count; i++) {
        union cell *row = table_row(table, i);
        uint64_t bytecodes = row[BYTECODES].number;
        row[SHARE] = (union cell)MAYBE_SHARE(bytecodes != NO_VALUE, bytecodes, all);
    }
}

const struct view threads_view = {"threads",
                                  "the bytecodes and time of each thread",
                                  COLUMNS(columns),
                                  {"self_ns", "bytecodes"},
                                  fill,
                                  VIEW_OWN_THREADS,
                                  NOTE_COUNTS | NOTE_TREE,
                                  NULL,
                                  NULL};
