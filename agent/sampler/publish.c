#include "publish.h"

#include <stdlib.h>

#include "../timeline.h"
#include "stacks.h"
#include "symbols.h"

struct publisher {
    struct catalog *catalog;
    struct profile *profile;
    struct arena arena, per_method;
    const struct node *nodes;
    uint32_t node_count;
    struct profile_frame *places; /* per node; `parent` ends up as the index of its own frame */
    uint32_t counted_threads;
    uint64_t origin_ns;
};

/* A node, with what it is sorted by. */
struct member {
    const struct routine *routine;
    uint32_t node;
};

static int by_routine(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct member *)left)->routine;
    uintptr_t b = (uintptr_t)((const struct member *)right)->routine;
    return (a > b) - (a < b);
}

static void place_routine(struct publisher *p, const struct member *first, const struct member *end)
{
    uint32_t index = routine_publish(p->catalog, first->routine);
    if (index == PROFILE_NONE)
        return;
    arena_reset(&p->per_method);
    struct routine_map map = routine_map(p->catalog, &p->per_method, first->routine, index);
    for (; first < end; first++)
        p->places[first->node] = (struct profile_frame){
            0, index, routine_bci(&map, (uint32_t)p->nodes[first->node].offset)};
}

static void place_java(struct publisher *p)
{
    struct member *members = ARENA_NEW(&p->arena, struct member, p->node_count), *end = members;
    if (!members)
        return;
    for (uint32_t i = 0; i < p->node_count; i++)
        if (p->nodes[i].offset >= RAW_NO_OFFSET && p->places[i].parent)
            *end++ = (struct member){p->nodes[i].what, i};
    qsort(members, (size_t)(end - members), sizeof *members, by_routine);
    for (struct member *next = members; members < end; members = next) {
        while (next < end && next->routine == members->routine)
            next++;
        place_routine(p, members, next);
    }
}

static void place_symbols(struct publisher *p, int kind)
{
    size_t count = 0;
    for (uint32_t i = 0; i < p->node_count; i++)
        count += p->nodes[i].offset == kind && p->places[i].parent;
    struct symbol *symbols = count ? ARENA_NEW(&p->arena, struct symbol, count) : NULL,
                  *s = symbols;
    if (!symbols)
        return;
    for (uint32_t i = 0; i < p->node_count; i++)
        if (p->nodes[i].offset == kind && p->places[i].parent)
            *s++ = (struct symbol){.address = (uintptr_t)p->nodes[i].what, .owner = i};
    (kind == RAW_KERNEL ? symbols_name_kernel : symbols_name_native)(&p->arena, symbols, count);
    uint32_t index = PROFILE_NONE;
    for (s = symbols; s < symbols + count; s++) {
        if (s == symbols || s->name != s[-1].name || s->library != s[-1].library)
            index = catalog_symbol(p->catalog, s->library ? s->library : PROFILE_VM_CLASS,
                                   s->name ? s->name : "[no symbol]");
        p->places[s->owner] = (struct profile_frame){0, index, PROFILE_NONE};
    }
}

/* Nodes that differ only in a probe's offset or an address within a function become one frame. */
static void add_frames(struct publisher *p)
{
    struct profile_timing *timing = &p->profile->timing;
    size_t room = 2 * (size_t)p->node_count + 1;
    uint32_t *slots = ARENA_NEW(&p->arena, uint32_t, room); /* an index plus one, or 0 */
    timing->frames = ARENA_NEW(&p->profile->arena, struct profile_frame, p->node_count);
    for (uint32_t i = 0; i < p->node_count && slots && timing->frames; i++) {
        struct profile_frame frame = p->places[i];
        if (frame.method_index == PROFILE_NONE)
            continue;
        frame.parent = p->nodes[i].parent == PROFILE_NONE ? PROFILE_NONE
                                                          : p->places[p->nodes[i].parent].parent;
        unsigned hash;
        HASH_VALUE(&frame, sizeof frame, hash);
        size_t at = hash % room;
        while (slots[at] && memcmp(&timing->frames[slots[at] - 1], &frame, sizeof frame) != 0)
            at = (at + 1) % room;
        if (!slots[at]) {
            timing->frames[timing->frame_count++] = frame;
            slots[at] = timing->frame_count;
        }
        p->places[i].parent = slots[at] - 1;
    }
}

static uint32_t find_thread(struct publisher *p, const struct row *row)
{
    if (row->is_java && p->counted_threads)
        return catalog_thread(p->catalog, row->name);
    for (uint32_t i = 0; i < p->profile->thread_count; i++)
        if (p->profile->threads[i].kind == row->kind &&
            strcmp(p->profile->threads[i].name, row->name) == 0)
            return i;
    return catalog_new_thread(p->catalog, row->name);
}

/* The counts have given their threads rows already, and members. */
static uint32_t thread_of(struct publisher *p, struct row *row)
{
    if (row->index != PROFILE_NONE)
        return row->index;
    uint32_t known = p->profile->thread_count;
    row->index = find_thread(p, row);
    if (row->index != PROFILE_NONE && row->index >= p->counted_threads) {
        struct profile_thread *thread = &p->profile->threads[row->index];
        thread->members = row->members + (row->index < known ? thread->members : 0);
        thread->kind = row->kind;
    }
    return row->index;
}

/* Marks the nodes in use, by a parent other than 0. */
static void prepare(struct publisher *p, const struct entry *entries, size_t count)
{
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        entry->row->index = PROFILE_NONE;
        for (uint32_t n = entry->node; n != PROFILE_NONE && !p->places[n].parent;
             n = p->nodes[n].parent)
            p->places[n].parent = 1;
    }
}

static void add_samples(struct publisher *p, const struct entry *entries, size_t count)
{
    struct profile_timing *timing = &p->profile->timing;
    for (const struct entry *entry = entries; entry < entries + count; entry++)
        timing->samples[timing->sample_count++] = (struct profile_sample){
            timeline_place(p->origin_ns + entry->time_ns), entry->weight, entry->count,
            thread_of(p, entry->row), p->places[entry->node].parent};
}

static int by_time(const void *left, const void *right)
{
    const struct profile_sample *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void publish_samples(struct catalog *catalog, const struct entry *extra, size_t extra_count,
                     uint64_t origin_ns)
{
    struct publisher p = {
        .catalog = catalog, .profile = catalog_profile(catalog), .origin_ns = origin_ns};
    struct profile_timing *timing = &p.profile->timing;
    size_t count;
    const struct entry *entries = journal_entries(&count);
    p.counted_threads = p.profile->thread_count;
    p.nodes = stacks_nodes(&p.node_count);
    p.places = ARENA_NEW(&p.arena, struct profile_frame, p.node_count);
    timing->samples = ARENA_NEW(&p.profile->arena, struct profile_sample, count + extra_count);
    if (p.places && timing->samples) {
        prepare(&p, entries, count);
        prepare(&p, extra, extra_count);
        for (uint32_t i = 0; i < p.node_count; i++) {
            bool is_label = p.nodes[i].offset == RAW_LABEL && p.places[i].parent;
            p.places[i].method_index =
                is_label ? catalog_label(catalog, p.nodes[i].what) : PROFILE_NONE;
            p.places[i].bci = PROFILE_NONE;
        }
        place_java(&p);
        place_symbols(&p, RAW_NATIVE);
        place_symbols(&p, RAW_KERNEL);
        add_frames(&p);
        add_samples(&p, entries, count);
        add_samples(&p, extra, extra_count);
        qsort(timing->samples, timing->sample_count, sizeof *timing->samples, by_time);
    }
    p.profile->arena.failed |= p.arena.failed;
    arena_release(&p.per_method);
    arena_release(&p.arena);
}
