#include "publish.h"

#include <stdlib.h>

#include "../options.h"
#include "../skips.h"

#define NONE PROFILE_NONE
#define STALL_BOUND ((uint64_t)1 << 32)

/* What a class of the profile was made from, at the same index. */
struct origin {
    const struct crw_class *pool;
    bool *used; /* by constant */
};

struct publisher {
    struct catalog *catalog;
    struct profile *profile;
    struct arena arena;
    uint32_t *indexes; /* in the profile, by a method's number; NONE if it is not there */
    struct origin *origins;
};

static int by_target(const void *left, const void *right)
{
    const struct jump_count *a = left, *b = right;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : a->thrown - b->thrown;
}

static void list_jumps(struct arena *arena, uint32_t bci, const struct book_slot *slot,
                       struct counts *to)
{
    uint32_t first = to->jump_count;
    for (const struct book_jump *jump = slot->jumps; jump; jump = jump->next) {
        struct jump_count *jumps =
            jump->count ? arena_grow(arena, to->jumps, to->jump_count, sizeof *jumps) : NULL;
        if (!jumps)
            continue;
        to->jumps = jumps;
        jumps[to->jump_count++] = (struct jump_count){bci, jump->to, jump->thrown, jump->count};
    }
    if (to->jump_count > first + 1)
        qsort(to->jumps + first, to->jump_count - first, sizeof *to->jumps, by_target);
}

static void add_counts(struct publisher *p, const struct book_entry *entry, struct counts *to)
{
    const struct step_method *method = entry->method;
    uint32_t count = method->data.counts.insn_count;
    struct counts counts = {entry->calls, ARENA_NEW(&p->arena, uint64_t, count), NULL, count, 0};
    for (uint32_t bci = 0, i = 0; counts.insns && bci < method->length; bci++) {
        if (method->places[bci].kind == PLACE_OPERAND)
            continue;
        counts.insns[i] = entry->slots[i].count;
        list_jumps(&p->arena, bci, &entry->slots[i++], &counts);
    }
    if (counts.insns)
        profile_add_counts(&p->profile->arena, to, &counts);
}

static bool has_run(const struct book_entry *entry)
{
    uint64_t any = 0;
    for (uint32_t i = 0; entry && entry->slots && i < entry->method->data.counts.insn_count; i++)
        any |= entry->slots[i].count;
    return any;
}

static bool same_bytes(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size)
{
    return a_size == b_size && (!a_size || memcmp(a, b, a_size) == 0);
}

static void describe(struct publisher *p, const struct step_method *from, uint32_t index)
{
    struct profile_method *to = &p->profile->methods[index];
    struct origin *origin = &p->origins[to->class_index];
    to->flags = from->data.flags | PROFILE_STEPPED;
    to->max_locals = from->data.max_locals;
    to->code = from->data.code;
    to->code_size = from->data.code_size;
    catalog_set_lines(p->catalog, index, from->data.lines, from->data.line_count);
    p->profile->classes[to->class_index].source = from->owner->source;
    if (!origin->pool) {
        origin->pool = &from->owner->pool;
        origin->used = ARENA_NEW(&p->arena, bool, origin->pool->pool_count);
    }
    struct insn insn;
    for (uint32_t bci = 0; origin->used && origin->pool->pool_count && isa_decode(to, bci, &insn);
         bci += insn.length)
        if (insn_has_constant(&insn) && insn.index < origin->pool->pool_count)
            origin->used[insn.index] = true;
}

static uint32_t index_of(struct publisher *p, const struct step_method *method)
{
    if (!method)
        return catalog_label(p->catalog, PROFILE_FOLDED);
    uint32_t *index = &p->indexes[method->number];
    if (*index != NONE)
        return *index;
    const struct profile_method *data = &method->data;
    const char *owner = method->owner->name;
    return *index =
               catalog_uncounted(p->catalog, owner, data->name, data->descriptor, data->access);
}

/* Classes of one name share an entry as long as their constants and code are the same. */
static uint32_t place_method(struct publisher *p, const struct step_method *method)
{
    const struct crw_class *own = &method->owner->pool;
    uint32_t owner = catalog_class(p->catalog, method->owner->name, false);
    const struct crw_class *pool = owner == NONE ? NULL : p->origins[owner].pool;
    if (!pool || same_bytes(pool->bytes, pool->size, own->bytes, own->size)) {
        uint32_t index = index_of(p, method);
        const struct profile_method *known = index == NONE ? NULL : &p->profile->methods[index];
        if (!known || !known->code ||
            same_bytes(known->code, known->code_size, method->data.code, method->data.code_size))
            return index;
    }
    catalog_class(p->catalog, method->owner->name, true);
    p->indexes[method->number] = NONE;
    return index_of(p, method);
}

static void add_method(struct publisher *p, const struct book_entry *entry)
{
    const struct step_method *method = entry->method;
    uint32_t index = place_method(p, method);
    if (index == NONE)
        return;
    struct profile_method *to = &p->profile->methods[index];
    if (!to->code)
        describe(p, method, index);
    add_counts(p, entry, &to->counts);
    to->bound = method->stalled ? STALL_BOUND : to->bound;
    to->flags |= to->bound ? PROFILE_INEXACT : 0U;
}

static void add_class(struct publisher *p, const struct step_class *owner, const struct book *total)
{
    for (const struct step_method *method = owner->methods; method; method = method->next) {
        const struct book_entry *entry = book_find(total, method);
        if (!method->trouble && has_run(entry))
            add_method(p, entry);
        if (!method->trouble || !method->selected)
            continue;
        const char *name = owner->hidden ? owner->name
                                         : arena_printf(&p->arena, "%s.%s%s", owner->name,
                                                        method->data.name, method->data.descriptor);
        if (name)
            skips_append(p->profile, name, method->trouble);
        if (owner->hidden)
            return;
    }
}

static void list_constants(struct arena *arena, const struct origin *origin,
                           struct profile_class *to)
{
    for (uint32_t i = 0; origin->used && i < origin->pool->pool_count; i++) {
        struct profile_constant *constants =
            origin->used[i]
                ? arena_grow(arena, to->constants, to->constant_count, sizeof *constants)
                : NULL;
        if (!constants)
            continue;
        to->constants = constants;
        constants[to->constant_count++] =
            (struct profile_constant){i, crw_readable_constant(arena, origin->pool, i)};
    }
}

static void add_shares(struct publisher *p, const struct book *book, struct profile_thread *to)
{
    uint32_t method_count = p->profile->method_count, count = 0;
    struct counts *by_index = calloc((size_t)method_count + 1, sizeof *by_index);
    p->arena.failed |= !by_index;
    for (const struct book_entry *entry = book->entries; by_index && entry; entry = entry->next) {
        uint32_t index = p->indexes[entry->method->number];
        if (index == NONE || !p->profile->methods[index].code || !has_run(entry))
            continue;
        count += !by_index[index].insn_count;
        add_counts(p, entry, &by_index[index]);
    }
    to->shares = ARENA_NEW(&p->profile->arena, struct profile_share, count);
    for (uint32_t i = 0; by_index && to->shares && i < method_count; i++)
        if (by_index[i].insn_count)
            to->shares[to->share_count++] = (struct profile_share){i, by_index[i]};
    free(by_index);
}

/* After a reset, a path is kept only if it or one below it has run since. */
static void add_paths(struct publisher *p, const struct book *book, uint32_t thread)
{
    struct profile_timing *t = &p->profile->timing;
    uint32_t *places = ARENA_NEW(&p->arena, uint32_t, (size_t)book->path_count + 1);
    if (!places)
        return;
    places[0] = NONE;
    for (const struct book_path *path = book->root.next; path; path = path->next)
        for (const struct book_path *up = path; path->bytecodes && !places[up->number];
             up = up->parent)
            places[up->number] = NONE;
    for (const struct book_path *path = book->root.next; path; path = path->next) {
        if (!places[path->number])
            continue;
        uint32_t method = index_of(p, path->method);
        struct profile_path *paths =
            arena_grow(&p->profile->arena, t->paths, t->path_count, sizeof *paths);
        if (!paths)
            return;
        t->paths = paths;
        paths[t->path_count] = (struct profile_path){
            places[path->parent->number], thread, method, path->calls, path->bytecodes, 0};
        places[path->number] = t->path_count++;
    }
}

static void add_row(struct publisher *p, const struct crew_row *row)
{
    uint32_t index = catalog_new_thread(p->catalog, row->name);
    p->arena.failed |= row->book.arena.failed;
    if (index == NONE)
        return;
    p->profile->threads[index].members = row->members;
    p->profile->threads[index].bytecodes = row->bytecodes;
    if (options.thread)
        add_shares(p, &row->book, &p->profile->threads[index]);
    add_paths(p, &row->book, index);
}

void publish_steps(struct catalog *catalog, const struct crew_sums *sums)
{
    struct publisher p = {catalog, catalog_profile(catalog),
                          .arena.failed = sums->total.arena.failed};
    uint32_t count;
    const struct step_class *classes = methods_lock(&count);
    p.profile->per_thread = options.thread;
    p.indexes = ARENA_NEW(&p.arena, uint32_t, count);
    p.origins = ARENA_NEW(&p.arena, struct origin, (size_t)p.profile->class_count + count);
    if (!p.arena.failed) {
        memset(p.indexes, 0xFF, count * sizeof *p.indexes);
        for (const struct step_class *owner = classes; owner; owner = owner->next)
            add_class(&p, owner, &sums->total);
        for (uint32_t i = 0; i < p.profile->class_count; i++)
            list_constants(&p.profile->arena, &p.origins[i], &p.profile->classes[i]);
        for (const struct crew_row *row = sums->rows; row; row = row->next)
            add_row(&p, row);
    }
    methods_unlock();
    p.profile->arena.failed |= p.arena.failed;
    arena_release(&p.arena);
}

/* The sampler cannot tell whether a thread that steps is within, but its stack shows that. */
void publish_drop_outside(struct profile *profile)
{
    struct profile_timing *t = &profile->timing;
    bool *inside = ARENA_NEW(&profile->arena, bool, t->frame_count);
    uint32_t kept = 0;
    for (uint32_t i = 0; inside && i < t->frame_count; i++) {
        const struct profile_method *method = &profile->methods[t->frames[i].method_index];
        inside[i] = (t->frames[i].parent != NONE && inside[t->frames[i].parent]) ||
                    options_match_method(&options.within,
                                         profile->classes[method->class_index].name, method->name);
    }
    for (uint32_t i = 0; inside && i < t->sample_count; i++)
        if (inside[t->samples[i].frame_index])
            t->samples[kept++] = t->samples[i];
    t->sample_count = kept;
}
