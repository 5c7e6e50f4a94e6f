#include "plan.h"

/* A probe on a jump to a shared target needs a landing pad, and a goto around that. */
#define PAD_COST 1.15F
/* Deep in an expression, a probe needs more stack than the entry probe has tried. */
#define DEPTH_COST 0.02F

/* HotSpot compiles a method only if each place that can throw holds just the locks that its
 * handlers expect, and none if the exception may leave the method. A probe can throw. */
bool plan_keeps_pairing(const struct flow *flow, uint32_t block)
{
    if (!flow->has_monitors || flow->unpaired)
        return true;
    uint32_t step = flow->blocks[block].first;
    for (uint32_t g = 0; g < flow->guard_count; g++) {
        const struct guard *guard = &flow->guards[g];
        if (!guard_covers(guard, step))
            continue;
        if (flow->steps[flow->blocks[guard->block].first].monitors != flow->steps[step].monitors)
            return false;
        if (!guard->type)
            return true;
    }
    return flow->steps[step].monitors == 0;
}

/* A probe that overflows the stack in a handler that guards itself would be retried for ever. */
static bool guards_itself(const struct flow *flow, uint32_t block)
{
    uint32_t step = flow->blocks[block].first;
    for (uint32_t g = 0; g < flow->guard_count; g++) {
        const struct guard *guard = &flow->guards[g];
        if (guard_covers(guard, step) && guard->block <= block &&
            guard_covers(guard, flow->blocks[guard->block].first))
            return true;
    }
    return false;
}

static float cost_before(const struct flow *flow, uint32_t block, float frequency)
{
    if (!plan_keeps_pairing(flow, block))
        return COST_AVOID;
    if (guards_itself(flow, block))
        return COST_AVOID / 2;
    return frequency * (1 + DEPTH_COST * (float)flow->blocks[block].depth);
}

static struct arc arc_of_edge(struct crw_plan *plan, const struct edge *edge)
{
    const struct flow *flow = &plan->flow;
    const struct block *from = &flow->blocks[edge->from];
    struct arc arc = {node_after(edge->from), node_before(edge->to), 0, COST_FREE, NONE};
    bool one_way_out = (from->out_count == 1 && !flow->steps[from->last].constructs) ||
                       is_jsr(block_end(flow, edge->from)->opcode);
    if (!from->reached) {
        arc.to = plan->graph.node_count++;
    } else if (edge->kind == EDGE_RESUME) {
        arc.from = 0;
        arc.cost = COST_ALWAYS;
    } else if (!one_way_out && !has_one_way_in(flow, edge->to)) {
        float pad = edge->kind == EDGE_JUMP ? PAD_COST : 1;
        arc.cost = cost_before(flow, edge->to, edge->frequency * pad);
    }
    return arc;
}

/* No handler may cover a super() call, so what it throws is an exit like a return. What other
 * instructions throw is counted by handlers, and needs no arc. */
static bool exits(const struct flow *flow, uint32_t b)
{
    uint8_t end = block_end(flow, b)->opcode;
    return flow->blocks[b].reached &&
           (is_return(end) || end == OP_RET || flow->steps[flow->blocks[b].last].constructs);
}

/* Calls are always counted: that one counter says whether a method ran, and a frame that got past
 * its probe has the stack for the others. */
static bool build_graph(struct arena *arena, struct crw_plan *plan)
{
    const struct flow *flow = &plan->flow;
    struct graph *g = &plan->graph;
    g->node_count = node_before(flow->block_count);
    g->arcs = ARENA_NEW(arena, struct arc, 1 + 2 * flow->block_count + flow->edge_count);
    if (!g->arcs)
        return false;
    g->arcs[g->arc_count++] = (struct arc){0, node_before(0), 0, COST_ALWAYS, NONE};
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const struct block *block = &flow->blocks[b];
        g->arcs[g->arc_count++] =
            (struct arc){node_before(b), node_after(b), block->last - block->first + 1,
                         cost_before(flow, b, block->frequency), NONE};
    }
    for (uint32_t e = 0; e < flow->edge_count; e++)
        g->arcs[g->arc_count++] = arc_of_edge(plan, &flow->edges[e]);
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (exits(flow, b))
            g->arcs[g->arc_count++] = (struct arc){node_after(b), 0, 0, COST_FREE, NONE};
    return graph_choose(arena, g);
}

static void widen_catcher(struct catcher *catcher, uint32_t first, uint32_t end)
{
    if (first == end)
        return;
    if (catcher->site_count) {
        uint32_t old_end = catcher->first_site + catcher->site_count;
        first = first < catcher->first_site ? first : catcher->first_site;
        end = end > old_end ? end : old_end;
    }
    *catcher = (struct catcher){first, end - first, 0};
}

/* An asynchronous exception can bring any site's number to any handler, so spare slots at the end
 * keep the count within the method's own. */
static bool number_sites(struct arena *arena, struct crw_plan *plan)
{
    const struct flow *flow = &plan->flow;
    uint32_t *sites_before = ARENA_NEW(arena, uint32_t, flow->step_count + 1);
    plan->site_steps = ARENA_NEW(arena, uint32_t, flow->step_count);
    plan->catchers = ARENA_NEW(arena, struct catcher, flow->block_count);
    if (arena->failed)
        return false;
    for (uint32_t i = 0; i < flow->step_count; i++) {
        if (flow->steps[i].may_throw)
            plan->site_steps[plan->site_count++] = i;
        sites_before[i + 1] = plan->site_count;
    }
    for (const struct guard *g = flow->guards; g < flow->guards + flow->guard_count; g++)
        if (flow->blocks[g->block].reached)
            widen_catcher(&plan->catchers[g->block], sites_before[g->first], sites_before[g->end]);

    uint32_t next = plan->site_count, end = next;
    for (struct catcher *c = plan->catchers; c < plan->catchers + flow->block_count; c++) {
        if (c->site_count) {
            c->first_throw = next;
            next += c->site_count;
            if (c->first_throw - c->first_site + plan->site_count > end)
                end = c->first_throw - c->first_site + plan->site_count;
        }
    }
    plan->probed.throws = end;
    return true;
}

/* With code in it, an empty finalizer would make the class's objects finalizable. The frames of
 * code that mounts virtual threads are hidden from JVMTI, so their open flow cannot be known. */
static enum crw_status must_leave_alone(const struct crw_class *cls, const struct crw_method *m)
{
    if (!m->code)
        return CRW_NO_CODE;
    if (m->code_size == 1 && crw_text_is(m->name, "finalize") && crw_text_is(m->descriptor, "()V"))
        return CRW_EMPTY_FINALIZER;
    if (crw_text_is(cls->name, "jdk/internal/vm/Continuation") ||
        crw_has_annotation(cls, m, "Ljdk/internal/vm/annotation/JvmtiMountTransition;") ||
        crw_has_annotation(cls, m, "Ljdk/internal/vm/annotation/JvmtiHideEvents;"))
        return CRW_SWITCHES_THREADS;
    return CRW_OK;
}

bool plan_throws_unseen(const struct flow *flow, const struct step *step)
{
    return step->constructs &&
           !crw_text_is(crw_class_name(flow->cls, crw_member(flow->cls, step->insn.index).owner),
                        "java/lang/Object");
}

static bool can_throw_unseen(const struct flow *flow)
{
    for (const struct step *step = flow->steps; step < flow->steps + flow->step_count; step++)
        if (plan_throws_unseen(flow, step))
            return true;
    return false;
}

enum crw_status plan_method(struct arena *arena, const struct crw_class *cls, uint32_t method,
                            const struct crw_options *options, unsigned role, struct crw_plan **out)
{
    enum crw_status status =
        role & CRW_IS_LEFT_OUT ? CRW_NO_CODE : must_leave_alone(cls, &cls->methods[method]);
    if (status != CRW_OK)
        return status;
    struct crw_plan *plan = ARENA_NEW(arena, struct crw_plan, 1);
    if (!plan)
        return CRW_NO_MEMORY;
    plan->options = *options;

    status = flow_build(arena, cls, &cls->methods[method], &plan->flow);
    if (status == CRW_OK)
        status = flow_analyse(arena, &plan->flow);
    if (status == CRW_OK)
        status = flow_estimate(arena, &plan->flow);
    if (status != CRW_OK)
        return status;
    if (role & CRW_REVEALS && can_throw_unseen(&plan->flow))
        role ^= CRW_REVEALS | CRW_CANNOT_REVEAL;
    plan->probed.role = (uint8_t)role;
    if (!build_graph(arena, plan) || !number_sites(arena, plan))
        return CRW_NO_MEMORY;
    for (uint32_t i = 0; i < plan->graph.arc_count; i++)
        if (plan->graph.arcs[i].counter != NONE && plan->graph.arcs[i].cost == COST_AVOID)
            return CRW_ODD_LOCKING;
    plan->probed.counters = plan->graph.counter_count;
    if (!plan_allocations(arena, plan))
        return CRW_NO_MEMORY;
    if (plan->probed.counters + plan->probed.throws > CRW_MAX_VALUES)
        return CRW_TOO_LARGE;
    plan_loops(plan);
    plan_spare_allocating_loops(plan);
    *out = plan;
    return CRW_OK;
}

struct crw_plan *crw_replan(struct arena *arena, const struct crw_class *cls, uint32_t method,
                            const struct crw_options *options, const struct crw_probed *probed)
{
    struct crw_plan *plan;
    if (plan_method(arena, cls, method, options, probed->role, &plan) != CRW_OK)
        return NULL;
    plan->probed = *probed;
    if (probed->compact)
        plan->kept_count = 0;
    return plan;
}
