#include "journal.h"

#include <stdlib.h>

#include "../budget.h"
#include "../catalog.h"
#include "../tally.h"
#include "stacks.h"

enum { FIRST_ROOM = 512, USUAL_ROOM = 1 << 16, NAMED_ROWS = 200 };
enum { FINEST_SPAN_BITS = 26 };

static struct arena arena;
static struct entry *entries;
static size_t entry_count, room;
static struct row *named, *families, *orphans;
static unsigned span_bits = FINEST_SPAN_BITS; /* entries within 2^span_bits ns may be joined */

static void hand_down(void)
{
    for (struct entry *entry = entries; entry < entries + entry_count && orphans; entry++)
        entry->row = entry->row->heir ? entry->row->heir : entry->row;
    for (struct row *next; orphans; orphans = next) {
        next = orphans->next;
        free(orphans);
    }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_place(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = COMPARE(a->time_ns >> span_bits, b->time_ns >> span_bits);
    order = order ? order : COMPARE((uintptr_t)a->row, (uintptr_t)b->row);
    return order ? order : COMPARE(a->node, b->node);
}

static void join(void)
{
    qsort(entries, entry_count, sizeof *entries, by_place);
    struct entry *last = entries;
    for (const struct entry *next = entries + 1; next < entries + entry_count; next++) {
        if (by_place(last, next) != 0 || last->count + next->count < last->count) {
            *++last = *next;
            continue;
        }
        last->time_ns = next->time_ns < last->time_ns ? next->time_ns : last->time_ns;
        last->weight += next->weight;
        last->count += next->count;
    }
    entry_count = (size_t)(last + 1 - entries);
}

static bool grow(void)
{
    size_t larger = room ? 2 * room : FIRST_ROOM;
    struct entry *moved = realloc(entries, larger * sizeof *moved);
    if (moved) {
        entries = moved;
        room = larger;
    }
    return moved != NULL;
}

static bool may_grow(void)
{
    return !room || 2 * room * sizeof *entries <= budget_share(BUDGET_SAMPLES) / SAMPLES_USERS;
}

static bool is_crowded(void)
{
    return entry_count > room / 4 * 3;
}

/* First times get coarser, up to a sixteenth of the run. Then the journal grows, and at last the
 * rarest stacks are folded. Each thread keeps an entry, whatever the cap. */
static void make_room(uint64_t now)
{
    hand_down();
    if ((room < USUAL_ROOM && may_grow() && grow()) || !room)
        return;
    for (join(); is_crowded() && now >> span_bits > 32; join())
        span_bits++;
    if (!is_crowded() || (may_grow() && grow()))
        return;
    budget_reached(BUDGET_SAMPLES);
    for (uint32_t rare = 1; is_crowded() && rare; rare *= 2) {
        for (struct entry *entry = entries; entry < entries + entry_count; entry++)
            if (entry->count <= rare)
                *entry = (struct entry){0, entry->weight, entry->row, entry->count, NODE_FOLDED};
        join();
    }
    if (is_crowded())
        grow();
}

void journal_reset(void)
{
    entry_count = room = 0;
    hand_down();
    free(entries);
    entries = NULL;
    span_bits = FINEST_SPAN_BITS;
    HASH_CLEAR(hh, named);
    HASH_CLEAR(hh, families);
    arena_release(&arena);
}

void journal_add(struct entry entry)
{
    if (entry_count == room)
        make_room(entry.time_ns);
    if (entry.row && entry_count < room)
        entries[entry_count++] = entry;
}

static struct row *find_row(struct row **table, const char *name, bool create)
{
    struct row *row;
    HASH_FIND(hh, *table, name, (unsigned)strlen(name), row);
    if (row || !create)
        return row;
    row = ARENA_NEW(&arena, struct row, 1);
    if (!row || !(row->name = arena_strdup(&arena, name)))
        return NULL;
    HASH_ADD_KEYPTR(hh, *table, row->name, (unsigned)strlen(name), row);
    return row;
}

static struct row *blurred_row(struct row **table, const char *name, bool create)
{
    char blurred[LONGEST_BLURRED];
    struct row *row = blur_thread_name(name, blurred)
                          ? find_row(table, blurred, create && HASH_COUNT(*table) < 2 * NAMED_ROWS)
                          : NULL;
    return row || !create ? row : find_row(table, OTHER_THREADS, true);
}

struct row *journal_retire(struct row *own, const char *name, enum profile_thread_kind kind,
                           bool is_java)
{
    bool keeps_name =
        HASH_COUNT(named) < NAMED_ROWS || kind != PROFILE_PROGRAM || strcmp(name, CARRIERS) == 0;
    struct row *row = find_row(&named, name, keeps_name && HASH_COUNT(named) < 4 * NAMED_ROWS);
    row = row ? row : blurred_row(&named, name, true);
    if (!row)
        return NULL;
    row->kind = row->members++ ? row->kind : kind;
    row->is_java |= is_java;
    if (own) {
        own->heir = row;
        own->next = orphans;
        orphans = own;
    }
    return row;
}

struct row *journal_family(const char *name, bool create)
{
    return families || create ? blurred_row(&families, name, create) : NULL;
}

struct row *journal_families(void)
{
    return families;
}

const struct entry *journal_entries(size_t *count)
{
    hand_down();
    *count = entry_count;
    return entries;
}
