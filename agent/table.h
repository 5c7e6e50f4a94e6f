/* A sparse array of pointers, indexed by method id. Entries never move, so one thread may read
 * while another adds. */
#ifndef BPROF_TABLE_H
#define BPROF_TABLE_H
#include <stdatomic.h>
#include <stdint.h>

#include "arena.h"

enum { TABLE_PAGE = 1024, TABLE_PAGES = 2048, TABLE_CAPACITY = TABLE_PAGE * TABLE_PAGES };

typedef void *_Atomic table_entry;

/* Starts out as {0}. */
struct table {
    table_entry *_Atomic pages[TABLE_PAGES];
};

/* A load for probes, which cannot afford ARM's barriers. It will do for a thread's own variables,
 * and for a pointer or an index: processors order whatever is read through that after it. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

static inline void *table_get(const struct table *table, uint32_t id)
{
    table_entry *page = PEEK(table->pages[id / TABLE_PAGE]);
    return page ? PEEK(page[id % TABLE_PAGE]) : NULL;
}

/* One writer at a time. False when memory is short. */
static inline bool table_set(struct table *table, struct arena *arena, uint32_t id, void *value)
{
    table_entry *page = table->pages[id / TABLE_PAGE];
    if (!page)
        table->pages[id / TABLE_PAGE] = page = ARENA_NEW(arena, table_entry, TABLE_PAGE);
    if (page)
        atomic_store_explicit(&page[id % TABLE_PAGE], value, memory_order_release);
    return page != NULL;
}
#endif
