/* Walks random graphs, and compares what the counters imply with what happened. */
#include "../../crw/graph.h"
#include "crw_support.h"

enum { MOST_NODES = 30, MOST_ARCS = 70, GRAPHS = 100, WALKS = 20, LONGEST_WALK = 60 };

struct truth {
    uint64_t flows[MOST_ARCS], supply[MOST_NODES];
    uint64_t size;       /* of all arcs passed */
    uint64_t end_weight; /* of the places where walks began and ended */
};

/* Loops, parallel arcs and parts that nothing connects all occur. */
static struct graph random_graph(void)
{
    static const float costs[] = {COST_ALWAYS, 0, 1, 1, 2, 50, COST_AVOID, COST_FREE};
    struct graph g = {.arcs = ARENA_NEW(&arena, struct arc, MOST_ARCS)};
    g.node_count = 1 + random_below(MOST_NODES);
    g.arc_count = 1 + random_below(MOST_ARCS);
    for (struct arc *arc = g.arcs; arc < g.arcs + g.arc_count; arc++) {
        arc->from = random_below(g.node_count);
        arc->to = random_below(g.node_count);
        arc->size = random_below(9);
        arc->cost = costs[random_below(COUNT_OF(costs))];
    }
    ck_assert(graph_choose(&arena, &g));
    return g;
}

static void walk(const struct graph *g, uint64_t times, struct truth *truth)
{
    uint32_t start = random_below(g->node_count), node = start;
    for (uint32_t tries = random_below(LONGEST_WALK * g->arc_count); tries > 0; tries--) {
        uint32_t a = random_below(g->arc_count);
        if (g->arcs[a].from == node) {
            truth->flows[a] += times;
            truth->size += times * g->arcs[a].size;
            node = g->arcs[a].to;
        }
    }
    truth->supply[start] += times;
    truth->supply[node] -= times;
    truth->end_weight += times * (uint64_t)(g->potential[node] - g->potential[start]);
}

static void check_walks(const struct graph *g)
{
    struct truth truth = {0};
    for (int i = 0; i < WALKS; i++)
        walk(g, (uint64_t)1 << random_below(40), &truth);
    uint64_t counters[MOST_ARCS], flows[MOST_ARCS], size = truth.end_weight;
    for (uint32_t a = 0; a < g->arc_count; a++) {
        if (g->arcs[a].counter != NONE) {
            counters[g->arcs[a].counter] = truth.flows[a];
            size += truth.flows[a] * (uint64_t)graph_weight(g, &g->arcs[a]);
        }
    }
    ck_assert_uint_eq(size, truth.size);
    ck_assert_uint_eq(graph_solve(g, counters, truth.supply, flows), 0);
    ck_assert_mem_eq(flows, truth.flows, g->arc_count * sizeof *flows);
}

START_TEST(flows_and_weights_equal_the_truth)
{
    seed_random(_i);
    for (int i = 0; i < GRAPHS; i++) {
        struct graph g = random_graph();
        check_walks(&g);
    }
}
END_TEST

START_TEST(the_cheapest_arc_of_a_cycle_is_counted)
{
    struct arc arcs[] = {
        {0, 1, 0, COST_ALWAYS, 0}, {1, 2, 0, 9, 0},         {1, 3, 0, 1, 0},
        {2, 4, 0, COST_AVOID, 0},  {3, 4, 0, COST_FREE, 0}, {4, 0, 0, 0, 0},
    };
    const uint32_t counters[] = {0, NONE, 1, NONE, NONE, NONE};
    struct graph g = {.arcs = arcs, .arc_count = COUNT_OF(arcs), .node_count = 5};
    ck_assert(graph_choose(&arena, &g));
    ck_assert_uint_eq(g.counter_count, 2);
    for (int a = 0; a < COUNT_OF(arcs); a++)
        ck_assert_uint_eq(arcs[a].counter, counters[a]);
}
END_TEST

START_TEST(flow_that_vanishes_is_reported)
{
    struct arc arcs[] = {{0, 1, 0, COST_ALWAYS, 0}, {1, 2, 0, 1, 0}};
    struct graph g = {.arcs = arcs, .arc_count = COUNT_OF(arcs), .node_count = 3};
    uint64_t entered = 7, supply[] = {0, 0, 0 - (uint64_t)4}, flows[2];
    ck_assert(graph_choose(&arena, &g));
    ck_assert_uint_eq(graph_solve(&g, &entered, supply, flows), 3);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, flows_and_weights_equal_the_truth, 0, 10);
    tcase_add_test(tests, the_cheapest_arc_of_a_cycle_is_counted);
    tcase_add_test(tests, flow_that_vanishes_is_reported);
}

int main(void)
{
    return run_suite("crw graph", add_tests);
}
