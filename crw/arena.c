#include "arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With 0, every request is a block of the heap, whose ends a sanitizer can guard. */
#ifndef ARENA_CHUNK_BYTES
#define ARENA_CHUNK_BYTES (60 * 1024)
#endif

enum { ALIGNMENT = 8, CHUNK_BYTES = ARENA_CHUNK_BYTES, FIRST_CAPACITY = 4 };

struct arena_chunk {
    struct arena_chunk *next;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

/* A large request gets a chunk of its own, so that the current one is not abandoned. */
static void *alloc_in_new_chunk(struct arena *arena, size_t bytes)
{
    bool alone = bytes > CHUNK_BYTES / 4;
    size_t size = alone ? bytes : CHUNK_BYTES;
    struct arena_chunk *chunk =
        alone ? calloc(1, sizeof *chunk + size) : malloc(sizeof *chunk + size);
    if (!chunk) {
        arena->failed = true;
        return NULL;
    }
    chunk->size = size;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (alone)
        return chunk->bytes;
    arena->at = chunk->bytes + bytes;
    arena->end = chunk->bytes + size;
    return memset(chunk->bytes, 0, bytes);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    if (CHUNK_BYTES > 0)
        bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->at || bytes > (size_t)(arena->end - arena->at))
        return alloc_in_new_chunk(arena, bytes);
    arena->at += bytes;
    return memset(arena->at - bytes, 0, bytes);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size + 1, 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char usual[256];
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, args) + 1;
    va_end(args);

    char *text = arena_alloc(arena, size, 1);
    if (text && size <= sizeof usual)
        return memcpy(text, usual, size);
    if (text) {
        va_start(args, format);
        (void)vsnprintf(text, size, format, args);
        va_end(args);
    }
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    if (items && !full)
        return items;
    void *larger = arena_alloc(arena, full ? 2 * count : FIRST_CAPACITY, size);
    return larger && items ? memcpy(larger, items, count * size) : larger;
}

void arena_reset(struct arena *arena)
{
    struct arena_chunk *kept = NULL;
    for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (!kept && chunk->size == CHUNK_BYTES)
            kept = chunk;
        else
            free(chunk);
    }
    *arena = (struct arena){0};
    if (kept) {
        kept->next = NULL;
        *arena = (struct arena){kept, kept->bytes, kept->bytes + kept->size, false};
    }
}

void arena_release(struct arena *arena)
{
    arena_reset(arena);
    free(arena->chunks);
    *arena = (struct arena){0};
}
