/* heap=sites and heap=totals: puts together what was counted and what was reported. */
#include <stdlib.h>

#include "../contexts.h"
#include "../counting.h"
#include "../meter.h"
#include "../natives.h"
#include "../options.h"
#include "../skips.h"
#include "../threads.h"
#include "call_tree.h"
#include "labels.h"
#include "made.h"
#include "sizes.h"

#define NONE PROFILE_NONE
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct publisher {
    struct catalog *catalog;
    struct profile *profile;
    struct arena arena, per_method;
    const struct made *next, *end; /* sorted */
    struct triple_map paths;       /* by thread, parent and method */
    uint32_t *chain;               /* nodes that wait for their ancestors */
    uint32_t *methods;             /* by id: an index plus one, or 0 */
};

static bool knows_live;

static int by_key(const void *left, const void *right)
{
    const struct made_key *a = left, *b = right;
    if (a->method != b->method)
        return COMPARE(a->method, b->method);
    return a->site != b->site ? COMPARE(a->site, b->site) : memcmp(a, b, sizeof *a);
}

static uint32_t index_of(struct publisher *p, uint32_t id)
{
    if (!p->methods[id])
        p->methods[id] = 1 + catalog_method(p->catalog, classes_method(id));
    return p->methods[id] - 1;
}

static void index_paths(struct publisher *p)
{
    const struct profile_timing *timing = &p->profile->timing;
    p->chain = ARENA_NEW(&p->arena, uint32_t, timing->path_count + 1);
    for (uint32_t i = 0; i < timing->path_count; i++) {
        const struct profile_path *path = &timing->paths[i];
        triple_map_put(&p->paths, path->thread_index, path->parent, path->method_index, i);
    }
}

static uint32_t find_child(struct publisher *p, uint32_t thread, uint32_t parent, uint32_t node)
{
    uint32_t callee = contexts_at(node)->callee;
    uint32_t method = node == CONTEXT_FOLDED ? profile_find_label(p->profile, PROFILE_FOLDED)
                      : callee >= FIRST_NATIVE_CALLEE
                          ? natives_method(p->catalog, callee - FIRST_NATIVE_CALLEE)
                          : index_of(p, callee);
    return triple_map_put(&p->paths, thread, parent, method, NONE);
}

static uint32_t find_path(struct publisher *p, uint32_t thread, uint32_t node)
{
    uint32_t depth = 0, path = NONE;
    for (; node != CONTEXT_ROOT && depth <= p->profile->timing.path_count;
         node = contexts_at(node)->parent)
        p->chain[depth++] = node;
    do
        path = find_child(p, thread, path, p->chain[--depth]);
    while (depth && path != NONE);
    return path;
}

static uint32_t path_in_row(struct publisher *p, const char *thread, uint32_t node)
{
    return find_path(p, catalog_find_thread(p->catalog, thread), node);
}

/* Of a thread whose row cannot be told, any row with the path will do. */
static uint32_t path_of(struct publisher *p, const struct made_key *key)
{
    const uint32_t node = (uint32_t)key->node;
    if (!node || !p->chain)
        return NONE;
    uint32_t path = path_in_row(p, key->thread, node);
    if (path == NONE)
        path = path_in_row(p, labels_renamed(&p->per_method, key->thread), node);
    for (uint32_t thread = 0; path == NONE && thread < p->profile->thread_count; thread++)
        path = find_path(p, thread, node);
    return path;
}

/* Joins it to the last row, if that is of the same place and class. */
static void add_row(struct profile *profile, struct profile_allocation row)
{
    struct profile_allocation *last =
        profile->allocation_count ? &profile->allocations[profile->allocation_count - 1] : NULL;
    if (!knows_live)
        row.live_objects = row.live_bytes = 0;
    if (!last || last->method_index != row.method_index || last->bci != row.bci ||
        last->path_index != row.path_index || last->class_name != row.class_name) {
        last = arena_grow(&profile->arena, profile->allocations, profile->allocation_count,
                          sizeof row);
        if (!last)
            return;
        profile->allocations = last;
        last += profile->allocation_count++;
        *last = (struct profile_allocation){row.method_index, row.bci, row.path_index,
                                            .class_name = row.class_name};
    }
    last->objects += row.objects;
    last->bytes += row.bytes;
    /* An estimate may overshoot. */
    last->live_objects += row.live_objects < row.objects ? row.live_objects : row.objects;
    last->live_bytes += row.live_bytes < row.bytes ? row.live_bytes : row.bytes;
}

/* How often control fell from an instruction to the next. */
static uint64_t completions(const struct profile_method *method, const struct crw_allocation *a)
{
    const struct counts *counts = &method->counts;
    struct insn insn;
    if (!counts->insns || a->step + 1 >= counts->insn_count ||
        !insn_decode(method->code, method->code_size, a->bci, &insn))
        return 0;
    uint64_t count = counts->insns[a->step + 1];
    for (const struct jump_count *j = counts->jumps; j < counts->jumps + counts->jump_count; j++)
        if (j->to == a->bci + insn.length)
            count -= j->count < count ? j->count : count;
    return count;
}

static bool is_pending(const struct publisher *p, uint32_t id, uint32_t site_limit)
{
    return p->next < p->end && p->next->key.method == id && p->next->key.site < site_limit;
}

/* The objects of a `new` that were not reported are under construction, or their constructor threw.
 * Counts are older than records, so there may seem to be fewer than none. */
static void add_site(struct publisher *p, const struct method *method, const uint64_t *values,
                     const struct crw_allocation *a)
{
    uint32_t index = index_of(p, method_id(method)), site = a->bci * CRW_MADE_KINDS + a->kind;
    uint64_t rest = completions(&p->profile->methods[index], a), size = a->size;
    if (!rest && !is_pending(p, method_id(method), site + 1))
        return;
    const char *name = a->type ? crw_readable_type(&p->profile->arena, crw_text(a->type)) : NULL;
    for (; is_pending(p, method_id(method), site + 1); p->next++) {
        const struct made *m = p->next;
        if (m->key.site != site || !m->objects)
            continue;
        add_row(p->profile,
                (struct profile_allocation){index, a->bci, path_of(p, &m->key),
                                            a->type ? name : m->key.class_name, m->objects,
                                            m->bytes, m->live_objects, m->live_bytes});
        rest -= m->objects < rest ? m->objects : rest;
        size = m->size;
    }
    if (!rest || !name || (a->reported && a->kind != CRW_MADE_INSTANCE))
        return;
    if (a->kind == CRW_MADE_INSTANCE && !size && !(size = sizes_of(a->type, method->version)))
        skips_append(p->profile, name, "allocations have no known size, and count as 0 bytes");
    uint64_t bytes = a->value == NONE || !values
                         ? rest * size
                         : values[a->value] << method->version->options.heap.alignment_shift;
    add_row(p->profile, (struct profile_allocation){index, a->bci, NONE, name, rest, bytes, 0, 0});
}

static void add_method(struct publisher *p, uint32_t id)
{
    const struct method *method = classes_method(id);
    const uint64_t *values = counting_values(id);
    if ((values || is_pending(p, id, UINT32_MAX)) && index_of(p, id) != NONE) {
        arena_reset(&p->per_method);
        const struct crw_plan *plan = catalog_plan(p->catalog, &p->per_method, method);
        uint32_t count = 0;
        const struct crw_allocation *sites = plan ? crw_allocations(plan, &count) : NULL;
        p->arena.failed |= !plan;
        for (uint32_t i = 0; i < count; i++)
            add_site(p, method, values, &sites[i]);
    }
    while (is_pending(p, id, UINT32_MAX))
        p->next++;
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    struct publisher p = {catalog, catalog_profile(catalog), .paths = {.arena = &p.arena}};
    if (sizes_missed())
        sizes_learn_all(env);
    size_t count;
    struct made *records = made_copy(&p.arena, &count);
    uint32_t method_count = classes_method_count();
    p.methods = ARENA_NEW(&p.arena, uint32_t, method_count);
    index_paths(&p);
    if (!p.arena.failed) {
        qsort(records, count, sizeof *records, by_key);
        p.next = records;
        p.end = records + count;
    }
    for (uint32_t id = 0; id < method_count && !p.arena.failed; id++)
        add_method(&p, id);
    p.profile->extras |= PROFILE_ALLOCATIONS | (knows_live ? PROFILE_LIVE : 0U);
    skips_append(p.profile, "(objects of the VM, of native code and of method handles)",
                 "allocations are not seen");
    if (options.live && !knows_live)
        skips_append(p.profile, "(live objects)", "allocations could not be followed");
    p.profile->arena.failed |= p.arena.failed;
    arena_release(&p.per_method);
    arena_release(&p.arena);
}

static bool wanted(void)
{
    return options.sites;
}

static bool start(JNIEnv *env)
{
    sizes_learn_all(env);
    made_measure(true);
    return true;
}

static void finish(void)
{
    made_measure(false);
}

static void stop(JNIEnv *env)
{
    (void)env;
    finish();
}

static void note_name(JNIEnv *env, const struct thread *thread)
{
    struct arena scratch = {0};
    if (thread && thread->label)
        labels_rename(thread->label, threads_name(env, &scratch, thread));
    arena_release(&scratch);
}

static void thread_end(JNIEnv *env, jthread thread)
{
    (void)thread;
    note_name(env, threads_current());
}

static void hold(JNIEnv *env)
{
    for (const struct thread *thread = threads_lock()->live; thread; thread = thread->next)
        note_name(env, thread);
    threads_unlock();
    knows_live = options.live && made_take_census(env);
}

const struct meter sites_meter = {.wanted = wanted,
                                  .start = start,
                                  .stop = stop,
                                  .reset = made_reset,
                                  .hold = hold,
                                  .add_to = add_to,
                                  .finish = finish,
                                  .thread_end = thread_end,
                                  .class_prepare = sizes_learn};
