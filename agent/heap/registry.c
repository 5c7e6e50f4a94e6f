#include "registry.h"

#include <stddef.h>
#include <stdint.h>

#include "../budget.h"

struct registry_entry {
    UT_hash_handle hh;
    uint64_t body[];
};

/* By words, since every allocation pays for it. */
static unsigned hash_of(const char *key, size_t size)
{
    uint32_t hash = (uint32_t)size, word;
    for (; size >= sizeof word; size -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ hash >> 15 ^ word) * 0x9E3779B1U;
    }
    while (size--)
        hash = (hash ^ (uint8_t)key[size]) * 0x9E3779B1U;
    return hash ^ hash >> 16;
}

void *registry_find(const struct registry *r, const void *key, size_t key_size)
{
    struct registry_entry *entry;
    unsigned hash = hash_of(key, key_size);
    HASH_FIND_BYHASHVALUE(hh, r->entries, key, (unsigned)key_size, hash, entry);
    return entry ? entry->body : NULL;
}

void *registry_add(struct registry *r, const void *key, size_t key_size, size_t size,
                   bool essential)
{
    size += sizeof(struct registry_entry);
    if (budget_take(BUDGET_DETAIL, size))
        r->booked += size;
    else if (!essential)
        return NULL;
    struct registry_entry *entry = arena_alloc(&r->arena, 1, size);
    if (!entry)
        return NULL;
    unsigned hash = hash_of(key, key_size);
    memcpy(entry->body, key, key_size);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, r->entries, entry->body, (unsigned)key_size, hash, entry);
    r->count += entry->hh.tbl != NULL;
    return entry->hh.tbl ? entry->body : NULL;
}

void *registry_intern(struct registry *r, const void *key, size_t key_size, size_t size,
                      bool essential)
{
    void *entry = registry_find(r, key, key_size);
    return entry ? entry : registry_add(r, key, key_size, size, essential);
}

void *registry_next(const struct registry *r, const void *body)
{
    const struct registry_entry *entry =
        body ? (const void *)((const char *)body - offsetof(struct registry_entry, body)) : NULL;
    struct registry_entry *next = entry ? entry->hh.next : r->entries;
    return next ? next->body : NULL;
}

void registry_clear(struct registry *r)
{
    HASH_CLEAR(hh, r->entries);
    arena_release(&r->arena);
    budget_return(BUDGET_DETAIL, r->booked);
    *r = (struct registry){0};
}
