/* Counting flow with few counters (Knuth; Ball and Larus): arcs of a maximum spanning tree get
 * none, as flow into each node equals flow out. This knows nothing of any instruction set. */
#ifndef BPROF_GRAPH_H
#define BPROF_GRAPH_H
#include <stdint.h>

#include "arena.h"

#define NONE UINT32_MAX

/* Costs above and below any estimate of how often an arc runs. */
#define COST_FREE 0x1p127F  /* counting a neighbour is as good, or no probe can stand here */
#define COST_AVOID 0x1p126F /* a probe here would do harm */
#define COST_ALWAYS (-1.0F) /* counted whatever the tree */

struct arc {
    uint32_t from, to;
    uint32_t size;    /* instructions executed per passage */
    float cost;       /* of a probe here */
    uint32_t counter; /* or NONE in the tree; numbered in the order of the arcs */
};

struct graph {
    struct arc *arcs;
    uint32_t arc_count, node_count, counter_count;
    uint32_t *order;  /* the nodes, each after its parent in the tree */
    uint32_t *parent; /* per node, the arc to its parent, or NONE */
    /* Per node, the instructions on the tree's path from its root, signed by direction. Flow that
     * ends at a node adds this much to the total, and flow that starts there takes it away. */
    int32_t *potential;
};

/* Chooses the arcs to count and fills in the rest. Node 0 is the world outside, where flow need
 * not balance. False when memory is short. */
bool graph_choose(struct arena *arena, struct graph *graph);

/* The instructions that one passage over a counted arc stands for. */
int32_t graph_weight(const struct graph *graph, const struct arc *arc);

/* Finds the flow on every arc, modulo 2^64. `supply` is the flow that starts at each node less the
 * flow that ends there, and is used up. Returns how far the counters contradict each other. */
uint64_t graph_solve(const struct graph *graph, const uint64_t *counters, uint64_t *supply,
                     uint64_t *flows);
#endif
