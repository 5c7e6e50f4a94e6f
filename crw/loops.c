/* Picks loops whose counters can live in locals, so that the loop holds no store of ours and the
 * JIT can still unroll and vectorise it. A dump cannot read locals: it has to wait until a thread
 * leaves such a loop. So only innermost loops qualify that call nothing and step towards a bound.
 */
#include "plan.h"

enum { MAX_KEPT_PER_LOOP = 3, MAX_LOOP_STEPS = 400 };

/* A loop that writes fields gains little, and others may be watching it or waiting for it. */
static bool is_quiet(const struct flow *flow, const struct insn *insn)
{
    switch (insn->opcode) {
    case OP_GETFIELD:
    case OP_GETSTATIC: {
        const struct crw_field *field = flow_own_field(flow, insn);
        return !field || !(field->access & ACC_VOLATILE);
    }
    case OP_PUTFIELD:
    case OP_PUTSTATIC:
    case OP_NEW:
    case OP_MONITORENTER:
    case OP_MONITOREXIT:
        return false;
    default:
        return !(opcodes[insn->opcode].flags & OPCODE_CALLS);
    }
}

static bool steps_local(const struct flow *flow, uint32_t header, uint16_t local)
{
    for (const struct step *s = flow->steps; s < flow->steps + flow->step_count; s++)
        if (s->insn.opcode == OP_IINC && s->insn.index == local &&
            flow->blocks[s->block].loop == header)
            return true;
    return false;
}

/* Whether the block ends by comparing the order of a local that the loop steps. */
static bool tests_bound(const struct flow *flow, uint32_t b)
{
    const struct block *block = &flow->blocks[b];
    uint8_t end = block_end(flow, b)->opcode;
    if (!(end >= OP_IFLT && end <= OP_IFLE) && !(end >= OP_IF_ICMPLT && end <= OP_IF_ICMPLE))
        return false;
    for (uint32_t i = block->first; i < block->last; i++) {
        const struct insn *insn = &flow->steps[i].insn;
        if (opcodes[insn->opcode].flags & OPCODE_LOADS && opcodes[insn->opcode].pushes == 'I' &&
            steps_local(flow, block->loop, insn->index))
            return true;
    }
    return false;
}

struct survey {
    struct kept kept[MAX_KEPT_PER_LOOP];
    uint32_t kept_count, steps;
    bool bounded;
};

static bool note_counter(struct survey *survey, const struct arc *arc, uint32_t header)
{
    if (arc->counter == NONE)
        return true;
    if (survey->kept_count == MAX_KEPT_PER_LOOP)
        return false;
    survey->kept[survey->kept_count++] = (struct kept){arc->counter, header};
    return true;
}

/* False if the block disqualifies its loop. */
static bool survey_block(const struct crw_plan *plan, uint32_t b, struct survey *survey)
{
    const struct flow *flow = &plan->flow;
    const struct block *block = &flow->blocks[b];
    uint32_t header = block->loop;
    survey->steps += block->last - block->first + 1;
    if (block->is_handler || survey->steps > MAX_LOOP_STEPS)
        return false;
    for (uint32_t i = block->first; i <= block->last; i++)
        if (!is_quiet(flow, &flow->steps[i].insn))
            return false;
    for (uint32_t e = block->first_in; b != header && e != NONE; e = flow->edges[e].next_in)
        if (flow->blocks[flow->edges[e].from].loop != header)
            return false;
    for (uint32_t e = block->first_out; e < block->first_out + block->out_count; e++) {
        uint32_t to = flow->edges[e].to;
        if (flow->blocks[to].loop == header) {
            if (!note_counter(survey, &plan->graph.arcs[edge_arc(flow, e)], header))
                return false;
        } else if (plan_keeps_pairing(flow, to)) {
            survey->bounded = survey->bounded || tests_bound(flow, b);
        } else {
            return false;
        }
    }
    return note_counter(survey, &plan->graph.arcs[block_arc(b)], header);
}

static bool survey_loop(const struct crw_plan *plan, uint32_t header, struct survey *survey)
{
    const struct flow *flow = &plan->flow;
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (flow->blocks[b].outer == header ||
            (flow->blocks[b].loop == header && !survey_block(plan, b, survey)))
            return false;
    return survey->bounded;
}

/* In tangled code our locals are not seen to be zero outside their loops, which has crashed C2. */
void plan_loops(struct crw_plan *plan)
{
    const struct flow *flow = &plan->flow;
    for (uint32_t b = 0; b < flow->block_count && !flow->has_subroutines && !flow->tangled; b++) {
        struct survey survey = {0};
        if (flow->blocks[b].loop != b || !survey_loop(plan, b, &survey) ||
            plan->kept_count + survey.kept_count > MAX_KEPT)
            continue;
        for (uint32_t k = 0; k < survey.kept_count; k++)
            plan->kept[plan->kept_count++] = survey.kept[k];
    }
}

bool plan_counts_locally(const struct crw_plan *plan, uint32_t block)
{
    for (uint32_t k = 0; k < plan->kept_count; k++)
        if (plan->kept[k].header == plan->flow.blocks[block].loop)
            return true;
    return false;
}

bool crw_keeps_counts(const struct crw_plan *plan)
{
    return plan->kept_count > 0;
}
