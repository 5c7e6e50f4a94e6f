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

/* Zero, and CVM's JIT, stop a thread where a jump has just taken it. */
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

/* The nearest target of a backward jump after `offset`, if no site comes first. */
static uint32_t loop_after(const struct crw_plan *plan, uint32_t offset)
{
    const struct flow *flow = &plan->flow;
    const struct layout *l = plan->layout;
    uint32_t nearest = NONE;
    for (uint32_t e = 0; e < flow->edge_count; e++) {
        const struct edge *edge = &flow->edges[e];
        uint32_t target = l->pads[e] ? l->pads[e] : l->places[flow->blocks[edge->to].first].label;
        if (edge->kind == EDGE_JUMP && edge->to <= edge->from && target > offset &&
            target < nearest)
            nearest = target;
    }
    for (uint32_t i = step_around(plan, offset); i < flow->step_count && l->places[i].at < nearest;
         i++)
        if (flow->steps[i].may_throw && l->places[i].at > offset)
            return NONE;
    return nearest;
}

/* CVM's compiled code pauses at the head of a loop, but is then said to be at the mark before that:
 * a label, or either end of a call or site. Its interpreter pauses at backward jumps and returns,
 * and both do at sites. Returns where a thread really is, or NONE if it may be at either. */
static uint32_t past_mark(const struct crw_plan *plan, uint32_t offset)
{
    uint32_t loop = loop_after(plan, offset), i = step_around(plan, offset);
    if (loop == NONE || i == plan->flow.step_count)
        return offset;
    const struct step *step = &plan->flow.steps[i];
    if (offset != plan->layout->places[i].at)
        return offset == 0 || plan->layout->code.bytes[offset] == OP_INVOKESTATIC ? NONE : loop;
    if (step->may_throw)
        return NONE;
    bool pauses = is_return(step->insn.opcode) || step->insn.opcode == OP_RET ||
                  (insn_has_target(&step->insn) && step->insn.target <= step->insn.bci);
    bool is_mark = i == plan->flow.blocks[step->block].first || step[-1].may_throw;
    return !pauses ? loop : is_mark ? NONE : offset;
}

bool crw_locate(struct arena *arena, struct crw_plan *plan, uint32_t offset, enum crw_hint hint,
                struct crw_stop *out)
{
    if (!lay_out(arena, plan))
        return false;
    if (hint == CRW_HINT_INNERMOST && plan->options.marks_sites)
        offset = past_mark(plan, offset);
    if (offset == NONE) {
        *out = (struct crw_stop){CRW_STOP_IN_PROBE, 0, 1};
        return true;
    }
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
