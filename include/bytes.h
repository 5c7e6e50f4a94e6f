/* Big-endian reading and writing, as class files and HPROF both need. The first error sticks, so
 * callers check once per structure. */
#ifndef BPROF_BYTES_H
#define BPROF_BYTES_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "arena.h"

static inline uint16_t load_u2(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_u4(const uint8_t *at)
{
    return (uint32_t)load_u2(at) << 16 | load_u2(at + 2);
}

static inline uint64_t load_u8(const uint8_t *at)
{
    return (uint64_t)load_u4(at) << 32 | load_u4(at + 4);
}

/* Stores the low `size` bytes of `value`. */
static inline void store_be(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

/* After a failure every read yields zero, so counted loops end by themselves. */
struct reader {
    const uint8_t *at, *end;
    bool failed;
};

/* Returns the next `size` bytes, or NULL if there are fewer. */
static inline const uint8_t *read_bytes(struct reader *r, size_t size)
{
    if (r->failed || size > (size_t)(r->end - r->at)) {
        r->failed = true;
        return NULL;
    }
    r->at += size;
    return r->at - size;
}

static inline uint8_t read_u1(struct reader *r)
{
    const uint8_t *at = read_bytes(r, 1);
    return at ? *at : 0;
}

static inline uint16_t read_u2(struct reader *r)
{
    const uint8_t *at = read_bytes(r, 2);
    return at ? load_u2(at) : 0;
}

static inline uint32_t read_u4(struct reader *r)
{
    const uint8_t *at = read_bytes(r, 4);
    return at ? load_u4(at) : 0;
}

static inline uint64_t read_u8(struct reader *r)
{
    const uint8_t *at = read_bytes(r, 8);
    return at ? load_u8(at) : 0;
}

/* Grows in `arena`. When memory is short, writes are dropped and arena->failed is set. */
struct writer {
    struct arena *arena;
    uint8_t *bytes;
    size_t size, capacity;
};

/* Makes room for `more` bytes. */
bool writer_reserve(struct writer *w, size_t more);

static inline void write_bytes(struct writer *w, const void *bytes, size_t size)
{
    if (size && (size <= w->capacity - w->size || writer_reserve(w, size))) {
        memcpy(w->bytes + w->size, bytes, size);
        w->size += size;
    }
}

static inline void write_be(struct writer *w, uint64_t value, size_t size)
{
    if (size <= w->capacity - w->size || writer_reserve(w, size)) {
        store_be(w->bytes + w->size, value, size);
        w->size += size;
    }
}

static inline void write_u1(struct writer *w, uint32_t value)
{
    write_be(w, value, 1);
}

static inline void write_u2(struct writer *w, uint32_t value)
{
    write_be(w, value, 2);
}

static inline void write_u4(struct writer *w, uint32_t value)
{
    write_be(w, value, 4);
}

/* Overwrites `size` bytes that were written at offset `at`. */
static inline void write_patch(struct writer *w, size_t at, uint64_t value, size_t size)
{
    if (at + size <= w->size)
        store_be(w->bytes + at, value, size);
}
#endif
