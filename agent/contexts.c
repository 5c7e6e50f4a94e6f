#include "contexts.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "budget.h"
#include "classes.h"

/* Folded nodes are few but have many callers, so they are spaced out in the cache. */
enum { FULL_NODES = 1 << (CONTEXT_BITS - 1), FOLDED_STRIDE = 4, NODE_LIMIT = 1 << CONTEXT_BITS };

/* A node, and one thread's figures for it in a ledger. Off-heap there are also its entries in the
 * cache, and a cell. */
enum { NODE_BYTES = 64, OFF_HEAP_NODE_BYTES = 128 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct context *_Atomic nodes;
static _Atomic uint32_t *folded_callers; /* per callee: its node under CONTEXT_FOLDED */
static _Atomic uint32_t *supers;         /* per callee */
static volatile uint64_t *cache;         /* only on 64-bit machines, where a store is whole */
static _Atomic uint32_t full_count = CONTEXT_FOLDED + 1, folded_count = FULL_NODES;
static atomic_bool closed, lacks_memory;

/* Only the pages that are touched take memory. */
bool contexts_start(uint64_t *given_cache)
{
    const size_t size = NODE_LIMIT * sizeof *nodes + 2 * (sizeof *supers << CALLEE_BITS);
    if (nodes)
        return true;
    struct context *all = mmap(NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED)
        return false;
    madvise(all, size, MADV_NOHUGEPAGE);
    all[CONTEXT_FOLDED].callee = UINT32_MAX;
    all[CONTEXT_ROOT].first_child = CONTEXT_FOLDED;
    folded_callers = (void *)(all + NODE_LIMIT);
    supers = folded_callers + (1 << CALLEE_BITS);
    cache = given_cache;
    nodes = all;
    return true;
}

bool contexts_started(void)
{
    return PEEK(nodes) != NULL;
}

void contexts_close(void)
{
    lacks_memory = closed = true;
}

bool contexts_lack_memory(void)
{
    return lacks_memory;
}

struct context *contexts_at(uint32_t node)
{
    return &PEEK(nodes)[node];
}

_Atomic uint32_t *contexts_super(uint32_t constructor)
{
    return &supers[constructor % (1 << CALLEE_BITS)];
}

uint32_t contexts_rank(uint32_t node)
{
    return node < FULL_NODES ? 2 * node : 2 * (node - FULL_NODES) / FOLDED_STRIDE + 1;
}

uint32_t contexts_rank_limit(void)
{
    uint32_t full = 2 * full_count, folded = contexts_rank(folded_count);
    return full > folded ? full : folded;
}

static uint32_t find(uint32_t parent, uint32_t callee)
{
    if (parent == CONTEXT_FOLDED)
        return callee < 1 << CALLEE_BITS ? PEEK(folded_callers[callee]) : CONTEXT_ROOT;
    const struct context *all = PEEK(nodes);
    uint32_t node = PEEK(all[parent].first_child);
    while (node && all[node].callee != callee)
        node = all[node].next_sibling;
    return node;
}

/* Folded nodes keep the arcs exact, and grow with the program's size rather than with its run, so
 * the cap does not hold them back. */
static bool take_room(bool folded)
{
    if (folded)
        return folded_count < NODE_LIMIT;
    if (full_count == FULL_NODES)
        closed = true;
    else if (!closed && !budget_take(BUDGET_PATHS, cache ? OFF_HEAP_NODE_BYTES : NODE_BYTES))
        contexts_close();
    return !closed;
}

/* CVM suspends a thread by a signal, wherever it is, and the dump that does so adds nodes too. A VM
 * that has the cache is HotSpot, which lets native code run on. */
static void take_lock(sigset_t *former)
{
    sigset_t all;
    sigfillset(&all);
    if (!cache)
        pthread_sigmask(SIG_BLOCK, &all, former);
    pthread_mutex_lock(&lock);
}

static void drop_lock(const sigset_t *former)
{
    pthread_mutex_unlock(&lock);
    if (!cache)
        pthread_sigmask(SIG_SETMASK, former, NULL);
}

/* Returns CONTEXT_ROOT if there is no room. Once the tree is sealed, no node is on its way. */
static uint32_t find_or_add(uint32_t parent, uint32_t callee, bool folded)
{
    static atomic_bool sealed;
    uint32_t node = find(parent, callee);
    if (node)
        return node;
    if (!folded && sealed)
        return find(parent, callee);
    sigset_t signals;
    take_lock(&signals);
    node = find(parent, callee);
    if (!node && take_room(folded)) {
        node = folded ? folded_count : full_count;
        nodes[node] = (struct context){parent, callee, 0, nodes[parent].first_child};
        nodes[parent].first_child = node;
        if (parent == CONTEXT_FOLDED)
            folded_callers[callee] = node;
        if (folded)
            folded_count += FOLDED_STRIDE;
        else
            full_count++;
    }
    sealed = closed;
    drop_lock(&signals);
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

/* Takes the first free way, or else the last. A race only costs another miss. */
void contexts_cache(uint32_t outer, uint32_t parent, uint32_t callee, uint32_t child)
{
    if (!cache)
        return;
    volatile uint64_t *ways = &cache[CACHE_WAYS * parent + (callee * CACHE_HASH >> CACHE_SHIFT)];
    uint64_t entry = ((uint64_t)(callee + 1) << CONTEXT_BITS | outer) << CONTEXT_BITS | child;
    int way = 0;
    while (way < CACHE_WAYS - 1 && ways[way] && ways[way] != entry)
        way++;
    ways[way] = entry;
}
