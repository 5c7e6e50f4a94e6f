/* From an offset in rewritten code back to a place in the original. */
#include "layout.h"

static bool lay_out(struct arena *arena, struct crw_plan *plan)
{
    struct crw_pool unused = {.bytes = {.arena = arena}, .count = 1};
    return plan->layout || layout_method(arena, plan, &unused) == CRW_OK;
}

/* The step whose code, with all that we put in front of it, holds `offset`. */
static uint32_t step_around(const struct crw_plan *plan, uint32_t offset)
{
    uint32_t step = 0;
    for (uint32_t end = plan->flow.step_count + 1; end - step > 1;) {
        uint32_t middle = (step + end) / 2;
        *(plan->layout->places[middle].start <= offset ? &step : &end) = middle;
    }
    return step;
}

static struct crw_stop stop_at(const struct crw_plan *plan, uint32_t step)
{
    uint32_t block = plan->flow.steps[step].block;
    if (plan_counts_locally(plan, block))
        return (struct crw_stop){CRW_STOP_IN_LOOP, node_before(plan->flow.blocks[block].loop), 1};
    return (struct crw_stop){CRW_STOP_AT, step, 1};
}

static struct crw_stop stop_before_count(const struct crw_plan *plan, uint32_t offset)
{
    for (uint32_t a = 1; a < plan->graph.arc_count; a++)
        if (plan->layout->calls[a] == offset)
            return (struct crw_stop){CRW_STOP_BETWEEN, plan->graph.arcs[a].from, 1};
    return (struct crw_stop){CRW_STOP_IN_PROBE, 0, 1};
}

/* A thread may spend most of its time in such a probe, which changes no counter. */
static bool is_reporting(const struct crw_plan *plan, uint32_t step, uint32_t offset)
{
    const struct crw_allocation *allocation = plan_allocation_after(plan, step);
    return allocation && allocation->reported && offset > plan->layout->places[step].at;
}

/* An interpreter, and CVM's JIT, stop a thread where a jump has just taken it. */
static struct crw_stop stop_on_arrival(const struct crw_plan *plan, uint32_t step, uint32_t offset)
{
    const struct flow *flow = &plan->flow;
    uint32_t b = flow->steps[step].block;
    bool is_local = plan_counts_locally(plan, b);
    if (step == flow->blocks[b].first && offset == plan->layout->places[step].label &&
        !has_one_way_in(flow, b))
        return is_local ? stop_at(plan, step)
                        : (struct crw_stop){CRW_STOP_BETWEEN, node_before(b), 1};
    for (uint32_t in = flow->blocks[b].first_in; in != NONE && is_local;
         in = flow->edges[in].next_in)
        if (plan->layout->pads[in] == offset &&
            flow->blocks[flow->edges[in].from].loop == flow->blocks[b].loop)
            return stop_at(plan, step);
    return stop_before_count(plan, offset);
}

/* No handler covers a call of super(), so nothing marks it. It ends its block. */
static uint32_t unmarked_call(const struct crw_plan *plan, uint32_t step, uint32_t offset)
{
    const struct flow *flow = &plan->flow;
    if (!plan->options.marks_sites || step == flow->step_count ||
        (flow->steps[step].may_throw && offset == plan->layout->places[step].at))
        return NONE;
    uint32_t last = flow->blocks[flow->steps[step].block].last;
    return flow->steps[last].constructs ? last : NONE;
}

bool crw_locate(struct arena *arena, struct crw_plan *plan, uint32_t offset, enum crw_hint hint,
                struct crw_stop *out)
{
    if (!lay_out(arena, plan))
        return false;
    const struct place *places = plan->layout->places;
    uint32_t step = step_around(plan, offset);
    uint32_t call = hint == CRW_HINT_CONSTRUCTING ? unmarked_call(plan, step, offset) : NONE;
    bool uncounted = hint == CRW_HINT_UNCOUNTED || hint == CRW_HINT_CONSTRUCTING;
    if (call != NONE)
        *out = stop_at(plan, call);
    else if (offset == 0 || (offset < plan->layout->entry_counted && uncounted))
        *out = (struct crw_stop){CRW_STOP_NOT_ENTERED, 0, 1};
    else if (hint == CRW_HINT_LOCKING && step > 0 && offset == places[step - 1].at + 1 &&
             plan->flow.steps[step - 1].insn.opcode == OP_MONITORENTER)
        *out = stop_at(plan, step - 1);
    else if (step < plan->flow.step_count &&
             (offset == places[step].at || is_reporting(plan, step, offset)))
        *out = stop_at(plan, step);
    else if (plan->options.style == CRW_ARRAYS && step < plan->flow.step_count)
        *out = stop_on_arrival(plan, step, offset);
    else if (uncounted)
        *out = stop_before_count(plan, offset);
    else
        *out = (struct crw_stop){CRW_STOP_IN_PROBE, 0, 1};
    return true;
}

uint32_t crw_original_bci(struct arena *arena, struct crw_plan *plan, uint32_t offset)
{
    uint32_t step = lay_out(arena, plan) ? step_around(plan, offset) : NONE;
    return step < plan->flow.step_count ? plan->flow.steps[step].insn.bci : NONE;
}
