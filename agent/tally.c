#include "tally.h"

#include <ctype.h>
#include <stdlib.h>

#include "options.h"

uint64_t *tally_scratch(struct tally *tally, const struct method *method)
{
    if (!tally->scratch || method_values(method) > tally->scratch_size) {
        tally->scratch_size = 2 * method_values(method);
        tally->scratch = ARENA_NEW(&tally->arena, uint64_t, tally->scratch_size);
    }
    return tally->scratch;
}

struct tally_entry *tally_entry(struct tally *tally, const struct method *method)
{
    struct tally_entry *entry = table_get(&tally->by_method, method_id(method));
    if (entry)
        return entry;
    entry = arena_alloc(&tally->arena, 1, sizeof *entry + method_values(method) * sizeof(uint64_t));
    if (!entry || !table_set(&tally->by_method, &tally->arena, method_id(method), entry))
        return NULL;
    entry->method = method;
    entry->next = tally->entries;
    tally->entries = entry;
    return entry;
}

static void add_values(struct tally_entry *entry, const uint64_t *values, uint64_t factor)
{
    for (uint32_t i = 0, count = method_values(entry->method); i < count; i++)
        entry->values[i] += factor * values[i];
}

void tally_weigh(struct tally *tally, const struct method *method, const uint64_t *values)
{
    for (uint32_t i = 0, count = method_values(method); i < count; i++)
        tally->bytecodes += values[i] * (uint64_t)method->weights[i];
}

void tally_add(struct tally *tally, const struct method *method, const uint64_t *values)
{
    struct tally_entry *entry = tally_entry(tally, method);
    if (entry)
        add_values(entry, values, 1);
    tally_weigh(tally, method, values);
}

static void add_stop(struct tally *tally, struct tally_entry *entry, const struct crw_stop *stop)
{
    for (struct crw_stop *s = entry->stops; s && s < entry->stops + entry->stop_count; s++) {
        if (s->kind == stop->kind && s->place == stop->place) {
            s->frames += stop->frames;
            return;
        }
    }
    struct crw_stop *stops =
        arena_grow(&tally->arena, entry->stops, entry->stop_count, sizeof *stops);
    if (stops) {
        stops[entry->stop_count++] = *stop;
        entry->stops = stops;
    }
}

void tally_add_stop(struct tally *tally, const struct method *method, const struct crw_stop *stop,
                    int32_t weight)
{
    struct tally_entry *entry = tally_entry(tally, method);
    if (entry)
        add_stop(tally, entry, stop);
    tally->bytecodes += stop->frames * (uint64_t)weight;
}

void tally_add_path(struct tally *tally, uint32_t node, uint64_t calls, uint64_t bytecodes,
                    uint64_t ns)
{
    struct tally_path *path = ARENA_NEW(&tally->arena, struct tally_path, 1);
    if (path) {
        *path = (struct tally_path){tally->paths, node, calls, bytecodes, ns};
        tally->paths = path;
        tally->path_count++;
    }
}

static void fold_paths(struct tally *to, const struct tally *from, uint64_t factor)
{
    to->arena.failed |= from->arena.failed;
    if (from->paths && !to->by_node)
        to->by_node = ARENA_NEW(&to->arena, struct table, 1);
    for (const struct tally_path *p = from->paths; p && !to->arena.failed; p = p->next) {
        struct tally_path *sum = table_get(to->by_node, p->node);
        if (sum) {
            sum->calls += factor * p->calls;
            sum->bytecodes += factor * p->bytecodes;
            sum->ns += factor * p->ns;
        } else {
            tally_add_path(to, p->node, factor * p->calls, factor * p->bytecodes, factor * p->ns);
            table_set(to->by_node, &to->arena, p->node, to->paths);
        }
    }
}

void tally_doubt(struct tally *tally, const struct method *method, uint64_t bound)
{
    struct tally_entry *entry = tally_entry(tally, method);
    if (entry)
        entry->bound += bound;
}

void tally_doubt_all(struct tally *tally)
{
    for (struct tally_entry *entry = tally->entries; entry; entry = entry->next)
        for (uint32_t i = 0; i < method_values(entry->method); i++)
            entry->bound += entry->values[i];
}

static void fold_methods(struct tally *to, const struct tally *from, uint64_t factor)
{
    to->bytecodes += factor * from->bytecodes;
    to->arena.failed |= from->arena.failed;
    for (const struct tally_entry *source = from->entries; source; source = source->next) {
        struct tally_entry *entry = tally_entry(to, source->method);
        if (!entry)
            return;
        add_values(entry, source->values, factor);
        entry->bound += source->bound;
        for (uint32_t i = 0; i < source->stop_count; i++) {
            struct crw_stop stop = source->stops[i];
            stop.frames *= factor;
            add_stop(to, entry, &stop);
        }
    }
}

void tally_fold(struct tally *to, const struct tally *from, int sign)
{
    fold_methods(to, from, (uint64_t)sign);
    fold_paths(to, from, (uint64_t)sign);
}

bool tally_entry_is_idle(const struct tally_entry *entry)
{
    for (uint32_t i = 0; i < entry->stop_count; i++)
        if (entry->stops[i].frames)
            return false;
    return !entry->bound && !any_nonzero(entry->values, method_values(entry->method));
}

bool tally_is_idle(const struct tally *tally)
{
    for (const struct tally_entry *entry = tally->entries; entry; entry = entry->next)
        if (!tally_entry_is_idle(entry))
            return false;
    return true;
}

void tally_release(struct tally *tally)
{
    arena_release(&tally->arena);
    memset(tally, 0, sizeof *tally);
}

void tally_free(struct tally *tally)
{
    if (tally)
        arena_release(&tally->arena);
    free(tally);
}

bool ledger_is_detailed(void)
{
    return options.thread || options.cpu == PROFILE_CPU_TIMES;
}

static struct ledger_row *find_row(const struct ledger *ledger, const char *name)
{
    for (uint32_t i = 0; i < ledger->row_count; i++)
        if (strcmp(ledger->rows[i].name, name) == 0)
            return &ledger->rows[i];
    return NULL;
}

static struct ledger_row *add_row(struct ledger *ledger, const char *name)
{
    struct arena *arena = &ledger->total.arena;
    struct ledger_row *rows = arena_grow(arena, ledger->rows, ledger->row_count, sizeof *rows);
    struct ledger_row row = {.name = arena_strdup(arena, name)};
    bool detailed = ledger_is_detailed();
    if (detailed)
        row.tally = ARENA_NEW(arena, struct tally, 1);
    if (!rows || !row.name || (detailed && !row.tally))
        return NULL;
    ledger->rows = rows;
    rows[ledger->row_count] = row;
    return &rows[ledger->row_count++];
}

bool blur_thread_name(const char *name, char out[LONGEST_BLURRED])
{
    size_t size = 0;
    for (; *name && size < LONGEST_BLURRED - 1; name++)
        if (!isdigit((unsigned char)*name))
            out[size++] = *name;
        else if (!isdigit((unsigned char)name[1]))
            out[size++] = '*';
    out[size] = 0;
    return !*name;
}

static struct ledger_row *choose_row(struct ledger *ledger, const char *name, uint32_t row_limit)
{
    char kind[LONGEST_BLURRED];
    struct ledger_row *row = find_row(ledger, name);
    if (!row && ledger->row_count >= row_limit && strcmp(name, CARRIERS) != 0) {
        bool named = blur_thread_name(name, kind);
        row = named ? find_row(ledger, kind) : NULL;
        name = named && ledger->row_count / 2 < row_limit ? kind : OTHER_THREADS;
        row = row ? row : find_row(ledger, name);
    }
    return row ? row : add_row(ledger, name);
}

static void add_detail(struct ledger_row *row, const struct tally *from)
{
    if (!row->tally)
        return;
    if (options.thread)
        fold_methods(row->tally, from, 1);
    fold_paths(row->tally, from, 1);
}

void ledger_add(struct ledger *ledger, const char *name, const struct tally *tally,
                uint32_t row_limit)
{
    struct ledger_row *row = choose_row(ledger, name, row_limit);
    fold_methods(&ledger->total, tally, 1);
    if (!row)
        return;
    row->members++;
    row->bytecodes += tally->bytecodes;
    add_detail(row, tally);
}

void ledger_merge(struct ledger *to, const struct ledger *from)
{
    fold_methods(&to->total, &from->total, 1);
    for (uint32_t i = 0; i < from->row_count; i++) {
        const struct ledger_row *source = &from->rows[i];
        struct ledger_row *row = choose_row(to, source->name, UINT32_MAX);
        if (!row)
            return;
        row->members += source->members;
        row->bytecodes += source->bytecodes;
        add_detail(row, source->tally);
    }
}

void ledger_release(struct ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->row_count; i++)
        if (ledger->rows[i].tally)
            tally_release(ledger->rows[i].tally);
    tally_release(&ledger->total);
    ledger->rows = NULL;
    ledger->row_count = 0;
}
