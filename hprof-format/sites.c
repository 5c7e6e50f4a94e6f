#include "sites.h"

#include <stdlib.h>

#include "bytes.h"
#include "order.h"
#include "schema.h"

static int by_place(const void *left, const void *right)
{
    const struct profile_allocation *a = left, *b = right;
    int names = strcmp(a->class_name, b->class_name);
    if (names)
        return names;
    return a->method_index != b->method_index ? ORDER(a->method_index, b->method_index)
                                              : ORDER(a->bci, b->bci);
}

static int by_bytes(const void *left, const void *right)
{
    const struct profile_allocation *a = left, *b = right;
    if (a->live_bytes != b->live_bytes)
        return ORDER(b->live_bytes, a->live_bytes);
    return a->bytes != b->bytes ? ORDER(b->bytes, a->bytes) : by_place(a, b);
}

static void add_figures(struct profile_allocation *to, const struct profile_allocation *from)
{
    to->objects += from->objects;
    to->bytes += from->bytes;
    to->live_objects += from->live_objects;
    to->live_bytes += from->live_bytes;
}

struct hprof_sites hprof_list_sites(struct arena *arena, const struct profile *profile)
{
    uint32_t total = profile->allocation_count;
    struct hprof_sites s = {ARENA_NEW(arena, struct hprof_site, total),
                            ARENA_NEW(arena, const char *, total), 0, 0};
    if (!s.rows || !s.classes)
        return s;
    for (uint32_t i = 0; i < total; i++)
        s.rows[i].sums = profile->allocations[i];
    qsort(s.rows, total, sizeof *s.rows, by_place);
    for (const struct hprof_site *row = s.rows; row < s.rows + total; row++) {
        if (!s.count || strcmp(s.classes[s.class_count - 1], row->sums.class_name) != 0)
            s.classes[s.class_count++] = row->sums.class_name;
        if (s.count && !by_place(&s.rows[s.count - 1], row))
            add_figures(&s.rows[s.count - 1].sums, &row->sums);
        else
            s.rows[s.count++] = (struct hprof_site){row->sums, s.class_count - 1};
    }
    qsort(s.rows, s.count, sizeof *s.rows, by_bytes);
    return s;
}

/* The basic type of an array's elements, or 0 for an instance. */
static uint8_t element_type(const char *name)
{
    static const char arrays[][10] = {"boolean[]", "char[]",  "float[]", "double[]",
                                      "byte[]",    "short[]", "int[]",   "long[]"};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (strcmp(name, arrays[i]) == 0)
            return (uint8_t)(BASIC_BOOLEAN + i);
    return strstr(name, "[]") ? BASIC_OBJECT : 0;
}

/* A figure saturates. */
static void put_figure(struct sink *sink, uint64_t value, size_t size)
{
    uint8_t *at = sink_append(sink, size);
    if (at)
        store_be(at, size == 4 && value > UINT32_MAX ? UINT32_MAX : value, size);
}

void hprof_put_sites(struct sink *sink, const struct hprof_sites *sites, uint32_t first_class,
                     uint32_t first_trace)
{
    struct profile_allocation total = {0};
    for (uint32_t i = 0; i < sites->count; i++)
        add_figures(&total, &sites->rows[i].sums);
    put_figure(sink, 0, 2 + 4); /* no flags, and no cutoff */
    put_figure(sink, total.live_bytes, 4);
    put_figure(sink, total.live_objects, 4);
    put_figure(sink, total.bytes, 8);
    put_figure(sink, total.objects, 8);
    put_figure(sink, sites->count, 4);
    for (uint32_t i = 0; i < sites->count; i++) {
        const struct profile_allocation *site = &sites->rows[i].sums;
        const uint64_t words[] = {first_class + sites->rows[i].class_number,
                                  first_trace + i,
                                  site->live_bytes,
                                  site->live_objects,
                                  site->bytes,
                                  site->objects};
        put_figure(sink, element_type(site->class_name), 1);
        for (size_t n = 0; n < sizeof words / sizeof *words; n++)
            put_figure(sink, words[n], 4);
    }
}
