/* The orders in which a profile keeps its lists. */
#ifndef BPROF_ORDER_H
#define BPROF_ORDER_H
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
#endif
