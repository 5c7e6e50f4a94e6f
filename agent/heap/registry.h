/* A hash table whose entries are paid for out of memory=, and freed together. It takes no lock. */
#ifndef BPROF_REGISTRY_H
#define BPROF_REGISTRY_H
#include "../hash.h"
#include "arena.h"

/* Starts out as {0}. */
struct registry {
    struct registry_entry *entries;
    struct arena arena;
    size_t booked;
    unsigned count;
};

/* Keys are compared as bytes, padding and all. */
void *registry_find(const struct registry *registry, const void *key, size_t key_size);

/* Adds an entry of `size` bytes that starts with a copy of the key, and is otherwise zero. NULL
 * when memory is short or, unless it is `essential`, when memory= is used up. */
void *registry_add(struct registry *registry, const void *key, size_t key_size, size_t size,
                   bool essential);

/* Finds the entry, or else adds it. */
void *registry_intern(struct registry *registry, const void *key, size_t key_size, size_t size,
                      bool essential);

/* Steps through the entries, oldest first. NULL comes before the first and after the last. */
void *registry_next(const struct registry *registry, const void *body);

void registry_clear(struct registry *registry);
#endif
