/* How a profile keeps its lists: their orders, their growth and their sums. */
#ifndef BPROF_ORDER_H
#define BPROF_ORDER_H
#include <string.h>

#include "profile.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int order_jumps(const struct jump_count *a, const struct jump_count *b)
{
    if (a->from != b->from)
        return ORDER(a->from, b->from);
    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->thrown, b->thrown);
}

static inline int order_constants(const void *left, const void *right)
{
    const struct profile_constant *a = left, *b = right;
    return ORDER(a->index, b->index);
}

static inline bool add_checked(uint64_t *sum, uint64_t value)
{
    return !__builtin_add_overflow(*sum, value, sum);
}

/* Returns row `index` of the array that `array` points to. If that is `*count`, a zeroed row is
 * appended. NULL when memory is short. */
static inline void *grow_to(struct arena *arena, void *array, uint32_t *count, uint32_t index,
                            size_t size)
{
    char *rows;
    memcpy((void *)&rows, array, sizeof rows);
    if (index == *count) {
        rows = arena_grow(arena, rows, *count, size);
        if (!rows)
            return NULL;
        memcpy(array, (void *)&rows, sizeof rows);
        ++*count;
    }
    return rows + index * size;
}
#endif
