/* From counters back to counts. Flow that an exception or a live frame cuts short ends at the far
 * node of its block, and the instructions that it never reached are then taken off again. */
#include <stdlib.h>

#include "plan.h"

/* Where flow ends or starts other than by an arc. */
struct cut {
    uint32_t step;    /* the last instruction that began */
    uint32_t handler; /* the block where the flow goes on, or NONE */
    uint32_t value;   /* that counts it */
};

/* Steps through a method's throws. Start with {0}. */
struct cut_cursor {
    uint32_t catcher, site; /* catcher 0 leaves the method, and b + 1 is the handler at block b */
};

static bool next_cut(const struct crw_plan *plan, struct cut_cursor *cursor, struct cut *cut)
{
    const struct catcher all = {0, plan->site_count, 0};
    for (; cursor->catcher <= plan->flow.block_count; cursor->catcher++, cursor->site = 0) {
        const struct catcher *c = cursor->catcher ? &plan->catchers[cursor->catcher - 1] : &all;
        if (cursor->site < c->site_count) {
            *cut = (struct cut){plan->site_steps[c->first_site + cursor->site], cursor->catcher - 1,
                                plan->probed.counters + c->first_throw + cursor->site};
            cursor->site++;
            return true;
        }
    }
    return false;
}

static int32_t weight_of_ending(const struct crw_plan *plan, uint32_t step)
{
    uint32_t block = plan->flow.steps[step].block;
    return plan->graph.potential[node_after(block)] -
           (int32_t)(plan->flow.blocks[block].last - step);
}

void crw_plan_weights(const struct crw_plan *plan, int32_t *weights)
{
    const struct graph *g = &plan->graph;
    memset(weights, 0, (plan->probed.counters + plan->probed.throws) * sizeof *weights);
    for (const struct arc *arc = g->arcs; arc < g->arcs + g->arc_count; arc++)
        if (arc->counter != NONE)
            weights[arc->counter] = graph_weight(g, arc);
    struct cut cut;
    for (struct cut_cursor cursor = {0}; next_cut(plan, &cursor, &cut);)
        weights[cut.value] = weight_of_ending(plan, cut.step) -
                             (cut.handler == NONE ? 0 : g->potential[node_before(cut.handler)]);
}

int32_t crw_stop_weight(const struct crw_plan *plan, const struct crw_stop *stop)
{
    if (stop->kind == CRW_STOP_IN_LOOP || stop->kind == CRW_STOP_BETWEEN)
        return plan->graph.potential[stop->place];
    return stop->kind == CRW_STOP_AT ? weight_of_ending(plan, stop->place) : 0;
}

struct solver {
    const struct crw_plan *plan;
    uint64_t *supply; /* per node */
    uint64_t *flows;  /* per arc */
    uint64_t *ended;  /* per step: the flow that got no further */
    struct jump_count *jumps;
    uint32_t jump_count;
    uint64_t shortfall; /* the most by which a count fell below zero */
};

static void end_flow(struct solver *s, uint32_t step, uint64_t count)
{
    s->ended[step] += count;
    s->supply[node_after(s->plan->flow.steps[step].block)] -= count;
}

static uint64_t not_negative(struct solver *s, uint64_t count)
{
    if (count <= INT64_MAX)
        return count;
    s->shortfall = 0 - count > s->shortfall ? 0 - count : s->shortfall;
    return 0;
}

static void add_jump(struct solver *s, uint32_t from_step, uint32_t to_block, bool thrown,
                     uint64_t count)
{
    const struct flow *flow = &s->plan->flow;
    if (not_negative(s, count))
        s->jumps[s->jump_count++] =
            (struct jump_count){flow->steps[from_step].insn.bci,
                                flow->steps[flow->blocks[to_block].first].insn.bci, thrown, count};
}

static void apply_cuts(struct solver *s, const uint64_t *values, const struct crw_stop *stops,
                       uint32_t stop_count)
{
    struct cut cut;
    for (struct cut_cursor cursor = {0}; next_cut(s->plan, &cursor, &cut);) {
        end_flow(s, cut.step, values[cut.value]);
        if (cut.handler != NONE) {
            s->supply[node_before(cut.handler)] += values[cut.value];
            add_jump(s, cut.step, cut.handler, true, values[cut.value]);
        }
    }
    for (const struct crw_stop *stop = stops; stop < stops + stop_count; stop++) {
        if (stop->kind == CRW_STOP_AT)
            end_flow(s, stop->place, stop->frames);
        else if (stop->kind == CRW_STOP_IN_LOOP || stop->kind == CRW_STOP_BETWEEN)
            s->supply[stop->place] -= stop->frames;
    }
}

static uint32_t first_ret(const struct flow *flow, uint32_t otherwise)
{
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (flow->blocks[b].reached && block_end(flow, b)->opcode == OP_RET)
            return flow->blocks[b].last;
    return otherwise;
}

static int by_position(const void *left, const void *right)
{
    const struct jump_count *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return a->thrown - b->thrown;
}

static void collect_jumps(struct solver *s)
{
    const struct flow *flow = &s->plan->flow;
    for (uint32_t e = 0; e < flow->edge_count; e++) {
        const struct edge *edge = &flow->edges[e];
        uint32_t from = flow->blocks[edge->from].last;
        if (edge->kind != EDGE_FALL)
            add_jump(s, edge->kind == EDGE_RESUME ? first_ret(flow, from) : from, edge->to, false,
                     s->flows[edge_arc(flow, e)]);
    }
    qsort(s->jumps, s->jump_count, sizeof *s->jumps, by_position);
}

bool crw_solve(struct arena *arena, struct arena *scratch, const struct crw_plan *plan,
               const uint64_t *values, const struct crw_stop *stops, uint32_t stop_count,
               struct counts *out, uint64_t *error)
{
    const struct flow *flow = &plan->flow;
    struct solver s = {
        .plan = plan,
        .supply = ARENA_NEW(scratch, uint64_t, plan->graph.node_count),
        .flows = ARENA_NEW(scratch, uint64_t, plan->graph.arc_count),
        .ended = ARENA_NEW(scratch, uint64_t, flow->step_count),
        .jumps = ARENA_NEW(scratch, struct jump_count, flow->edge_count + plan->probed.throws),
    };
    *out = (struct counts){.calls = values[0], .insn_count = flow->step_count};
    out->insns = ARENA_NEW(arena, uint64_t, flow->step_count);
    if (scratch->failed || !out->insns)
        return false;
    apply_cuts(&s, values, stops, stop_count);
    *error += graph_solve(&plan->graph, values, s.supply, s.flows);

    for (uint32_t a = 0; a < plan->graph.arc_count; a++)
        not_negative(&s, s.flows[a]);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        uint64_t count = s.flows[block_arc(b)];
        for (uint32_t i = flow->blocks[b].first; i <= flow->blocks[b].last; count -= s.ended[i++])
            out->insns[i] = not_negative(&s, count);
    }
    collect_jumps(&s);
    *error += s.shortfall;
    out->jump_count = s.jump_count;
    out->jumps = arena_copy(arena, s.jumps, s.jump_count * sizeof *s.jumps);
    return out->jumps != NULL;
}
