/* Bump allocation: one arena per lifetime, released in one place. */
#ifndef BPROF_ARENA_H
#define BPROF_ARENA_H
#include <stdbool.h>
#include <stddef.h>

/* Starts out as {0}. `failed` sticks, so several allocations can share one check. */
struct arena {
    struct arena_chunk *chunks;
    char *at, *end;
    bool failed;
};

/* Returns `count` zeroed items, aligned for any scalar, or NULL when memory is short. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Copies `size` bytes and appends a NUL. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes room for item number `count` of an array that only this function has allocated, and
 * returns the array, which may have moved. Capacity is implied by `count`. NULL when memory is
 * short, and then the old array is still whole. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Frees all allocations but keeps a chunk for the next ones. */
void arena_reset(struct arena *arena);
/* Frees everything. The arena can be used again. */
void arena_release(struct arena *arena);
#endif
