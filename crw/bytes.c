#include "bytes.h"

bool writer_reserve(struct writer *w, size_t more)
{
    enum { SMALLEST = 128 };
    if (more <= w->capacity - w->size)
        return true;
    size_t capacity = w->size + (more > w->size ? more : w->size) + SMALLEST;
    uint8_t *bytes = arena_alloc(w->arena, capacity, 1);
    if (!bytes)
        return false;
    if (w->size)
        memcpy(bytes, w->bytes, w->size);
    w->bytes = bytes;
    w->capacity = capacity;
    return true;
}
