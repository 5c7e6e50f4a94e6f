#include "graph.h"

#include <stdlib.h>

struct candidate {
    float cost;
    uint32_t arc;
};

static int dearest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return a->arc < b->arc ? -1 : 1;
}

static uint32_t find_set(uint32_t *sets, uint32_t node)
{
    while (sets[node] != node)
        node = sets[node] = sets[sets[node]];
    return node;
}

/* Takes the arc into the tree unless it would close a cycle. */
static void try_arc(uint32_t *sets, struct arc *arc)
{
    uint32_t from = find_set(sets, arc->from), to = find_set(sets, arc->to);
    if (from != to) {
        sets[to] = from;
        arc->counter = NONE;
    }
}

/* Kruskal's algorithm. */
static void span(struct graph *g, uint32_t *sets, struct candidate *candidates)
{
    uint32_t count = 0;
    for (uint32_t n = 0; n < g->node_count; n++)
        sets[n] = n;
    for (uint32_t i = 0; i < g->arc_count; i++) {
        struct arc *arc = &g->arcs[i];
        arc->counter = 0;
        if (arc->cost == COST_FREE)
            try_arc(sets, arc);
        else if (arc->cost != COST_ALWAYS)
            candidates[count++] = (struct candidate){arc->cost, i};
    }
    qsort(candidates, count, sizeof *candidates, dearest_first);
    for (uint32_t i = 0; i < count; i++)
        try_arc(sets, &g->arcs[candidates[i].arc]);
    for (uint32_t i = 0; i < g->arc_count; i++)
        if (g->arcs[i].counter != NONE)
            g->arcs[i].counter = g->counter_count++;
}

static uint32_t other_end(const struct arc *arc, uint32_t node)
{
    return arc->from ^ arc->to ^ node;
}

/* Orders the tree by plucking leaves. A node keeps the XOR of its arcs' numbers, which is the
 * number of its parent arc once only that is left. Code that never returns has a root of its own.
 */
static void order_tree(struct graph *g, uint32_t *degree)
{
    for (uint32_t i = 0; i < g->arc_count; i++) {
        const struct arc *arc = &g->arcs[i];
        if (arc->counter == NONE) {
            degree[arc->from]++;
            degree[arc->to]++;
            g->parent[arc->from] ^= i;
            g->parent[arc->to] ^= i;
        }
    }
    uint32_t place = g->node_count;
    for (uint32_t start = 1; start < g->node_count; start++) {
        for (uint32_t node = start; node != 0 && degree[node] == 1;) {
            uint32_t arc = g->parent[node];
            g->order[--place] = node;
            degree[node] = NONE;
            node = other_end(&g->arcs[arc], node);
            g->parent[node] ^= arc;
            degree[node]--;
        }
    }
    for (uint32_t node = 0; node < g->node_count; node++) {
        if (degree[node] != NONE) {
            g->order[--place] = node;
            g->parent[node] = NONE;
        }
    }
}

bool graph_choose(struct arena *arena, struct graph *g)
{
    uint32_t *sets = ARENA_NEW(arena, uint32_t, g->node_count);
    uint32_t *degree = ARENA_NEW(arena, uint32_t, g->node_count);
    struct candidate *candidates = ARENA_NEW(arena, struct candidate, g->arc_count);
    g->order = ARENA_NEW(arena, uint32_t, g->node_count);
    g->parent = ARENA_NEW(arena, uint32_t, g->node_count);
    g->potential = ARENA_NEW(arena, int32_t, g->node_count);
    if (arena->failed)
        return false;
    span(g, sets, candidates);
    order_tree(g, degree);
    for (uint32_t i = 0; i < g->node_count; i++) {
        uint32_t node = g->order[i];
        if (g->parent[node] != NONE) {
            const struct arc *arc = &g->arcs[g->parent[node]];
            int32_t size = (int32_t)arc->size;
            g->potential[node] =
                g->potential[other_end(arc, node)] + (arc->to == node ? size : -size);
        }
    }
    return true;
}

int32_t graph_weight(const struct graph *g, const struct arc *arc)
{
    return (int32_t)arc->size + g->potential[arc->from] - g->potential[arc->to];
}

uint64_t graph_solve(const struct graph *g, const uint64_t *counters, uint64_t *supply,
                     uint64_t *flows)
{
    for (uint32_t i = 0; i < g->arc_count; i++) {
        const struct arc *arc = &g->arcs[i];
        if (arc->counter != NONE) {
            flows[i] = counters[arc->counter];
            supply[arc->from] -= flows[i];
            supply[arc->to] += flows[i];
        }
    }
    uint64_t discrepancy = 0;
    for (uint32_t i = g->node_count; i-- > 0;) {
        uint32_t node = g->order[i];
        uint64_t rest = supply[node];
        if (g->parent[node] != NONE) {
            const struct arc *arc = &g->arcs[g->parent[node]];
            flows[g->parent[node]] = arc->from == node ? rest : 0 - rest;
            supply[other_end(arc, node)] += rest;
        } else if (node != 0) {
            discrepancy += rest > INT64_MAX ? 0 - rest : rest;
        }
    }
    return discrepancy;
}
