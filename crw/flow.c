/* Decodes a method and builds its flow graph. */
#include "flow.h"

/* Counts first, so that the steps take no more memory than they need. */
static enum crw_status decode(struct arena *arena, struct flow *flow)
{
    const struct crw_method *m = flow->method;
    struct insn insn;
    for (uint32_t bci = 0; bci < m->code_size; bci += insn.length, flow->step_count++)
        if (!insn_decode(m->code, m->code_size, bci, &insn))
            return CRW_MALFORMED;
    flow->steps = ARENA_NEW(arena, struct step, flow->step_count);
    flow->step_at = ARENA_NEW(arena, uint16_t, m->code_size);
    if (arena->failed)
        return CRW_NO_MEMORY;
    for (uint32_t i = 0, bci = 0; i < flow->step_count; i++) {
        insn_decode(m->code, m->code_size, bci, &flow->steps[i].insn);
        for (uint32_t end = bci + flow->steps[i].insn.length; bci < end; bci++)
            flow->step_at[bci] = (uint16_t)i;
    }
    return CRW_OK;
}

/* The step that starts at `bci`, or NONE. The end of the code counts as one. */
static uint32_t step_starting_at(const struct flow *flow, uint32_t bci)
{
    if (bci >= flow->method->code_size)
        return bci == flow->method->code_size ? flow->step_count : NONE;
    return flow->steps[flow->step_at[bci]].insn.bci == bci ? flow->step_at[bci] : NONE;
}

static bool mark_leader(struct flow *flow, uint32_t bci)
{
    uint32_t step = step_starting_at(flow, bci);
    if (step >= flow->step_count)
        return false;
    flow->block_count += !flow->steps[step].leader;
    flow->steps[step].leader = true;
    return true;
}

static uint32_t case_count(const struct insn *insn)
{
    return opcodes[insn->opcode].operand == OPERAND_SWITCH ? (uint32_t)insn->value : 0;
}

/* Any invokespecial in a constructor may turn out to be its super() call, which ends a block. */
static bool mark_leaders(struct flow *flow, uint32_t *cases)
{
    bool valid = mark_leader(flow, 0);
    for (uint32_t i = 0; i < flow->step_count; i++) {
        const struct insn *insn = &flow->steps[i].insn;
        if (opcodes[insn->opcode].flags & (OPCODE_BRANCHES | OPCODE_ENDS) ||
            (flow->is_constructor && insn->opcode == OP_INVOKESPECIAL))
            mark_leader(flow, insn->bci + insn->length);
        if (insn_has_target(insn))
            valid &= mark_leader(flow, insn->target);
        for (uint32_t n = 0; n < case_count(insn); n++, (*cases)++)
            valid &= mark_leader(flow, insn_switch_case(flow->method->code, insn, n).target);
        flow->has_subroutines |= is_jsr(insn->opcode);
        flow->has_monitors |= insn->opcode == OP_MONITORENTER;
    }
    for (size_t g = 0; g < flow->guard_count; g++)
        valid &= mark_leader(flow, load_u2(flow->method->handlers + 8 * g + 4));
    return valid;
}

static void make_blocks(struct flow *flow)
{
    for (uint32_t i = 0, b = NONE; i < flow->step_count; i++) {
        if (flow->steps[i].leader)
            flow->blocks[++b] =
                (struct block){.first = i, .first_in = NONE, .loop = NONE, .outer = NONE};
        flow->blocks[b].last = i;
        flow->steps[i].block = b;
    }
}

static uint32_t block_at(const struct flow *flow, uint32_t bci)
{
    return flow->steps[flow->step_at[bci]].block;
}

static void add_edge(struct flow *flow, uint32_t from, uint32_t to, enum edge_kind kind)
{
    struct block *target = &flow->blocks[to];
    if (target->first_in != NONE) {
        const struct edge *latest = &flow->edges[target->first_in];
        if (latest->from == from && latest->kind == kind)
            return;
    }
    flow->edges[flow->edge_count] = (struct edge){from, to, target->first_in, kind, 0};
    target->first_in = flow->edge_count++;
    target->in_count++;
    flow->blocks[from].out_count++;
}

/* A block's edge to its jump target or default comes first, and the edge to the next block last. */
static void make_edges(struct flow *flow)
{
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const struct insn *insn = block_end(flow, b);
        flow->blocks[b].first_out = flow->edge_count;
        if (insn_has_target(insn))
            add_edge(flow, b, block_at(flow, insn->target), EDGE_JUMP);
        for (uint32_t n = 0; n < case_count(insn); n++) {
            uint32_t target = insn_switch_case(flow->method->code, insn, n).target;
            add_edge(flow, b, block_at(flow, target), EDGE_JUMP);
        }
        if (b + 1 < flow->block_count && is_jsr(insn->opcode))
            add_edge(flow, b, b + 1, EDGE_RESUME);
        else if (b + 1 < flow->block_count && !(opcodes[insn->opcode].flags & OPCODE_ENDS))
            add_edge(flow, b, b + 1, EDGE_FALL);
    }
}

static bool make_guards(struct flow *flow)
{
    for (size_t g = 0; g < flow->guard_count; g++) {
        const uint8_t *entry = flow->method->handlers + 8 * g;
        struct guard *guard = &flow->guards[g];
        *guard = (struct guard){step_starting_at(flow, load_u2(entry)),
                                step_starting_at(flow, load_u2(entry + 2)),
                                block_at(flow, load_u2(entry + 4)), load_u2(entry + 6)};
        if (guard->first >= guard->end || guard->end == NONE)
            return false;
        flow->blocks[guard->block].is_handler = true;
    }
    return true;
}

enum crw_status flow_build(struct arena *arena, const struct crw_class *cls,
                           const struct crw_method *method, struct flow *flow)
{
    *flow = (struct flow){.cls = cls, .method = method, .guard_count = method->handler_count};
    flow->is_constructor =
        crw_text_is(method->name, "<init>") && !crw_text_is(cls->name, "java/lang/Object");
    enum crw_status status = decode(arena, flow);
    if (status != CRW_OK)
        return status;
    uint32_t cases = 0;
    if (!mark_leaders(flow, &cases))
        return CRW_MALFORMED;
    flow->blocks = ARENA_NEW(arena, struct block, flow->block_count);
    flow->edges = ARENA_NEW(arena, struct edge, 2 * flow->block_count + cases);
    flow->guards = ARENA_NEW(arena, struct guard, flow->guard_count);
    if (arena->failed)
        return CRW_NO_MEMORY;
    make_blocks(flow);
    make_edges(flow);
    return make_guards(flow) ? CRW_OK : CRW_MALFORMED;
}

const struct crw_field *flow_own_field(const struct flow *flow, const struct insn *insn)
{
    const struct crw_class *cls = flow->cls;
    struct crw_member member = crw_member(cls, insn->index);
    for (uint32_t i = 0; member.owner == cls->this_class && i < cls->field_count; i++)
        if (cls->fields[i].name == member.name && cls->fields[i].descriptor == member.descriptor)
            return &cls->fields[i];
    return NULL;
}
