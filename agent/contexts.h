/* The shape of the calling-context tree. All threads share it, so a node's number means the same
 * on every carrier of a virtual thread. What threads count per node is in paths.h. */
#ifndef BPROF_CONTEXTS_H
#define BPROF_CONTEXTS_H
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "crw.h"
#include "table.h"

enum {
    CONTEXT_BITS = CRW_NODE_BITS,
    CONTEXT_ROOT = 0,
    CONTEXT_FOLDED = 1, /* a child of the root, under which paths go on once the tree is full */
    /* A callee is a method id, or this plus the number of a JNI method. */
    FIRST_NATIVE_CALLEE = TABLE_CAPACITY,
    CALLEE_BITS = 22,
};

struct context {
    uint32_t parent, callee;
    _Atomic uint32_t first_child; /* 0 for none */
    uint32_t next_sibling;
};

/* Compiled probes look in a cache first. The entry for a parent and a callee is one of CACHE_WAYS
 * from CACHE_WAYS * parent + (callee * CACHE_HASH >> CACHE_SHIFT) on, so that it stays near those
 * of related paths, and its place tells the parent. From the top down it holds callee + 1, the
 * first of the thread's two nodes (see enum crw_move), whose second is the parent, and the child.
 */
enum { CACHE_WAY_BITS = 2, CACHE_WAYS = 1 << CACHE_WAY_BITS, CACHE_SHIFT = 22 };
#define CACHE_HASH 0x9E3779B1U

/* Reserves the tree, unless that has been done: threads stand in it, so it outlasts every profile.
 * `cache` is zeroed memory for CACHE_ENTRIES, or NULL. False when memory is short. */
enum { CACHE_ENTRIES = (CACHE_WAYS << CONTEXT_BITS) + (1 << (32 - CACHE_SHIFT)) };
bool contexts_start(uint64_t *cache);
bool contexts_started(void);

/* Folds all new paths from now on, for want of memory. */
void contexts_close(void);
bool contexts_lack_memory(void);

/* The node for a call from `parent`, made if need be. Always the same for the same arguments. */
uint32_t contexts_child(uint32_t parent, uint32_t callee);
void contexts_cache(uint32_t outer, uint32_t parent, uint32_t callee, uint32_t child);

struct context *contexts_at(uint32_t node);

/* The callee that a constructor's super() or this() was last seen to call, plus one, or 0. */
_Atomic uint32_t *contexts_super(uint32_t constructor);

/* Numbers the nodes that there are now without large gaps, for tables. */
uint32_t contexts_rank(uint32_t node);
uint32_t contexts_rank_limit(void);
#endif
