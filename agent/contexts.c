#include "contexts.h"

#include <pthread.h>
#include <stdlib.h>

#include "classes.h"

/* Folded nodes are few but have many callers, so they are spaced out in the cache. */
enum { FULL_NODES = 1 << (CONTEXT_BITS - 1), FOLDED_STRIDE = 4, NODE_LIMIT = 1 << CONTEXT_BITS };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct context *nodes;
static _Atomic uint32_t *folded_callers; /* per callee: its node under CONTEXT_FOLDED */
static volatile uint64_t *cache;         /* only on 64-bit machines, where a store is whole */
static _Atomic uint32_t full_count = CONTEXT_FOLDED + 1;
static uint32_t folded_count = FULL_NODES;

/* Blocks this large come straight from the system, and take memory only where they are touched. */
bool contexts_start(const uint64_t **cache_out)
{
    nodes = calloc(NODE_LIMIT, sizeof *nodes);
    folded_callers = calloc((size_t)1 << CALLEE_BITS, sizeof *folded_callers);
    if (cache_out) {
        uint64_t *entries =
            calloc(CACHE_STRIDE * NODE_LIMIT + (1 << (32 - CACHE_SHIFT)), sizeof *entries);
        *cache_out = entries;
        cache = entries;
    }
    if (!nodes || !folded_callers || (cache_out && !cache))
        return false;
    nodes[CONTEXT_FOLDED].callee = UINT32_MAX;
    nodes[CONTEXT_ROOT].first_child = CONTEXT_FOLDED;
    return true;
}

struct context *contexts_at(uint32_t node)
{
    return &nodes[node];
}

uint32_t contexts_number(const struct context *context)
{
    return (uint32_t)(context - nodes);
}

static uint32_t find(uint32_t parent, uint32_t callee)
{
    if (parent == CONTEXT_FOLDED)
        return callee < 1 << CALLEE_BITS ? folded_callers[callee] : CONTEXT_ROOT;
    uint32_t node = nodes[parent].first_child;
    while (node && nodes[node].callee != callee)
        node = nodes[node].next_sibling;
    return node;
}

/* Returns CONTEXT_ROOT if there is no room. */
static uint32_t find_or_add(uint32_t parent, uint32_t callee, bool folded)
{
    uint32_t node = find(parent, callee);
    if (node || (!folded && full_count == FULL_NODES && !find(parent, callee)))
        return node;
    pthread_mutex_lock(&lock);
    node = find(parent, callee);
    if (!node && (folded ? folded_count < NODE_LIMIT : full_count < FULL_NODES)) {
        node = folded ? folded_count : full_count;
        nodes[node] = (struct context){parent, callee, 0, nodes[parent].first_child, 0};
        nodes[parent].first_child = node;
        if (parent == CONTEXT_FOLDED)
            folded_callers[callee] = node;
        if (folded)
            folded_count += FOLDED_STRIDE;
        else
            full_count++;
    }
    pthread_mutex_unlock(&lock);
    return node;
}

/* Keeps the caller and the callee, so arcs stay exact. A thread's first frame has no caller. */
static uint32_t fold(uint32_t parent, uint32_t callee)
{
    uint32_t caller = CONTEXT_FOLDED;
    if (parent > CONTEXT_FOLDED)
        caller = find_or_add(CONTEXT_FOLDED, nodes[parent].callee, true);
    uint32_t node = caller ? find_or_add(caller, callee, true) : CONTEXT_ROOT;
    return node ? node : CONTEXT_FOLDED;
}

uint32_t contexts_child(uint32_t parent, uint32_t callee)
{
    const struct method *method = classes_method(callee);
    uint32_t from = method && method->starts_thread ? CONTEXT_ROOT : parent;
    bool is_full = from < FULL_NODES && from != CONTEXT_FOLDED;
    uint32_t node = is_full ? find_or_add(from, callee, false) : CONTEXT_ROOT;
    return node ? node : fold(from, callee);
}

void contexts_cache(uint32_t outer, uint32_t parent, uint32_t callee, uint32_t child)
{
    if (cache)
        cache[CACHE_STRIDE * parent + (callee * CACHE_HASH >> CACHE_SHIFT)] =
            ((uint64_t)outer << CALLEE_BITS | (callee + 1)) << CONTEXT_BITS | child;
}
