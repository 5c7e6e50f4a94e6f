#include "durations.h"

#include <string.h>

#include "budget.h"

/* A bucket holds the durations that agree in their first eight bits: it is at most 1/128 wide. */
static uint64_t bucket_of(uint64_t ns)
{
    enum { KEPT_BITS = 8 };
    int dropped = 64 - KEPT_BITS - __builtin_clzll(ns | 1);
    return dropped > 0 ? ns >> dropped << dropped : ns;
}

/* Durations cluster, so a sorted array of the buckets in use stays short and rarely grows. */
static uint32_t place_of(const struct profile_trace *trace, uint64_t from_ns)
{
    uint32_t low = 0, high = trace->bucket_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (trace->buckets[middle].from_ns < from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool count(struct arena *arena, struct profile_trace *trace, struct profile_bucket bucket)
{
    uint32_t low = place_of(trace, bucket.from_ns);
    if (low < trace->bucket_count && trace->buckets[low].from_ns == bucket.from_ns) {
        trace->buckets[low].calls += bucket.calls;
        return true;
    }
    struct profile_bucket *buckets =
        arena_grow(arena, trace->buckets, trace->bucket_count, sizeof *buckets);
    if (!buckets)
        return false;
    memmove(&buckets[low + 1], &buckets[low], (trace->bucket_count++ - low) * sizeof *buckets);
    buckets[low] = bucket;
    trace->buckets = buckets;
    return true;
}

bool durations_merge(struct arena *arena, struct profile_trace *into,
                     const struct profile_trace *from)
{
    for (uint32_t i = 0; i < from->bucket_count; i++)
        if (!count(arena, into, from->buckets[i]))
            return false;
    if (from->calls && (!into->calls || from->min_ns < into->min_ns))
        into->min_ns = from->min_ns;
    if (from->max_ns > into->max_ns)
        into->max_ns = from->max_ns;
    into->calls += from->calls;
    into->total_ns += from->total_ns;
    return true;
}

/* An array that doubles in an arena takes about three times its size. */
static uint64_t affordable_bucket(const struct profile_trace *trace, uint64_t ns, size_t *booked)
{
    const size_t size = 3 * sizeof *trace->buckets;
    uint64_t own = bucket_of(ns);
    uint32_t at = place_of(trace, own), count = trace->bucket_count;
    if (!count || (at < count && trace->buckets[at].from_ns == own))
        return own;
    if (budget_take(BUDGET_DETAIL, size)) {
        *booked += size;
        return own;
    }
    bool lower = at == count ||
                 (at && own - trace->buckets[at - 1].from_ns < trace->buckets[at].from_ns - own);
    return trace->buckets[at - lower].from_ns;
}

bool durations_add(struct arena *arena, struct profile_trace *trace, uint64_t ns, size_t *booked)
{
    struct profile_bucket bucket = {affordable_bucket(trace, ns, booked), 1};
    const struct profile_trace one = {0, 1, 1, ns, ns, ns, &bucket};
    return durations_merge(arena, trace, &one);
}
