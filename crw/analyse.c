/* One walk over the reachable code. The verifier guarantees that every path to a block agrees on
 * what we need, so each block is visited once. */
#include "flow.h"
#include "stack.h"

/* What is known of a value: a kind, plus a number for some. Only THIS and NEW outlive their
 * block, and only while they are unconstructed. */
enum {
    VALUE_NUMBER = 0xFFFF,
    VALUE_THIS = 1 << 16,
    VALUE_STRING = 2 << 16,
    VALUE_INT = 3 << 16,          /* and the constant, which is not negative */
    VALUE_OPEN_ARRAY = 4 << 16,   /* new, takes any value; and its length */
    VALUE_STRING_ARRAY = 5 << 16, /* new; and its length */
    VALUE_NEW = 6 << 16,          /* and the step that made it */
};

enum { TRACKED_SLOTS = 64 };

struct state {
    const uint32_t *slots; /* the stack, if it holds a NEW; or NULL */
    uint64_t this_slots;   /* a bit per stack slot that holds the unconstructed `this` */
    uint16_t depth;
    uint8_t monitors;
    bool unconstructed;
};

struct walk {
    struct arena *arena;
    struct flow *flow;
    struct state *entry; /* per block */
    uint32_t *pending, pending_count;
    struct stack stack;
    bool keeps_this; /* local 0 holds `this` throughout */
    enum crw_status status;
};

static uint32_t kind_of(uint32_t value)
{
    return value & ~(uint32_t)VALUE_NUMBER;
}

static uint32_t operand(const struct walk *w, uint32_t from_top)
{
    return w->stack.slots[w->stack.depth - from_top];
}

static uint32_t new_object_at(const struct state *state, uint32_t slot)
{
    bool is_new = state->slots && slot < state->depth && kind_of(state->slots[slot]) == VALUE_NEW;
    return is_new ? state->slots[slot] : 0;
}

static void reach(struct walk *w, uint32_t b, struct state state)
{
    struct block *block = &w->flow->blocks[b];
    for (uint32_t n = 0; block->reached && w->entry[b].slots && n < w->entry[b].depth; n++)
        w->flow->confuses_objects |= new_object_at(&w->entry[b], n) != new_object_at(&state, n);
    if (!block->reached) {
        block->reached = true;
        block->depth = state.depth;
        w->entry[b] = state;
        w->pending[w->pending_count++] = b;
    } else if (w->entry[b].unconstructed != state.unconstructed) {
        w->status = CRW_ODD_CONSTRUCTOR;
    } else if (w->entry[b].monitors != state.monitors) {
        w->flow->unpaired = true;
    }
}

static void reach_handler(struct walk *w, const struct guard *guard, const struct step *thrower)
{
    reach(w, guard->block, (struct state){NULL, 0, 1, thrower->monitors, thrower->unconstructed});
}

/* Resolving a field that the class itself declares cannot fail. In a static method, neither can
 * the class's initialisation. */
static bool field_is_safe(const struct walk *w, const struct insn *insn,
                          const struct effect *effect)
{
    bool is_static = insn->opcode == OP_GETSTATIC || insn->opcode == OP_PUTSTATIC;
    if (is_static ? !(w->flow->method->access & ACC_STATIC)
                  : operand(w, effect->pops) != VALUE_THIS)
        return false;
    const struct crw_field *field = flow_own_field(w->flow, insn);
    if (!field || is_static != !!(field->access & ACC_STATIC))
        return false;
    return effect->pushes || !(field->access & ACC_FINAL) ||
           crw_text_is(w->flow->method->name, is_static ? "<clinit>" : "<init>");
}

/* Array initialisers would otherwise make up most of some methods' sites. */
static bool store_is_safe(const struct walk *w, const struct effect *effect)
{
    uint32_t array = operand(w, effect->pops), index = operand(w, effect->pops - 1);
    bool fits = kind_of(array) == VALUE_OPEN_ARRAY ||
                (kind_of(array) == VALUE_STRING_ARRAY && operand(w, 1) == VALUE_STRING);
    return fits && kind_of(index) == VALUE_INT && (index & VALUE_NUMBER) < (array & VALUE_NUMBER);
}

static bool may_throw(const struct walk *w, const struct step *step, const struct effect *effect)
{
    const struct insn *insn = &step->insn;
    if (!(opcodes[insn->opcode].flags & OPCODE_THROWS))
        return is_return(insn->opcode) && step->monitors;
    if (insn->opcode <= OP_LDC2_W) {
        uint8_t tag = crw_constant_tag(w->flow->cls, insn->index);
        return tag > CONSTANT_DOUBLE && tag != CONSTANT_STRING;
    }
    if (insn->opcode >= OP_IASTORE && insn->opcode <= OP_SASTORE)
        return !store_is_safe(w, effect);
    if (insn->opcode == OP_IDIV || insn->opcode == OP_IREM)
        return kind_of(operand(w, 1)) != VALUE_INT || operand(w, 1) == VALUE_INT;
    if (insn->opcode >= OP_GETSTATIC && insn->opcode <= OP_PUTFIELD)
        return !field_is_safe(w, insn, effect);
    return insn->opcode != OP_MONITOREXIT || !step->monitors;
}

static uint32_t new_array(const struct walk *w, const struct insn *insn)
{
    uint32_t length = operand(w, 1);
    if (kind_of(length) != VALUE_INT)
        return 0;
    struct crw_text element = crw_class_name(w->flow->cls, insn->index);
    if (insn->opcode == OP_NEWARRAY || crw_text_is(element, "java/lang/Object"))
        return VALUE_OPEN_ARRAY | (length & VALUE_NUMBER);
    return crw_text_is(element, "java/lang/String") ? VALUE_STRING_ARRAY | (length & VALUE_NUMBER)
                                                    : 0;
}

static bool loads_local_0(const struct insn *insn)
{
    return insn->opcode == OP_ALOAD_0 || (insn->opcode == OP_ALOAD && insn->index == 0);
}

static uint32_t result_of(const struct walk *w, const struct step *step)
{
    const struct insn *insn = &step->insn;
    if (loads_local_0(insn))
        return w->keeps_this || step->unconstructed ? VALUE_THIS : 0;
    if (insn->opcode >= OP_ICONST_0 && insn->opcode <= OP_ICONST_5)
        return VALUE_INT | (uint32_t)(insn->opcode - OP_ICONST_0);
    switch (insn->opcode) {
    case OP_BIPUSH:
    case OP_SIPUSH:
        return insn->value >= 0 ? VALUE_INT | (uint32_t)insn->value : 0;
    case OP_LDC:
    case OP_LDC_W:
        return crw_constant_tag(w->flow->cls, insn->index) == CONSTANT_STRING ? VALUE_STRING : 0;
    case OP_NEW:
        return VALUE_NEW | (uint32_t)(step - w->flow->steps);
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
        return new_array(w, insn);
    default:
        return 0;
    }
}

/* Our handler for the first part of a constructor expects `this` in local 0 and nowhere else. */
static void follow_construction(struct walk *w, struct step *step, const struct effect *effect)
{
    const struct insn *insn = &step->insn;
    if (opcodes[insn->opcode].flags & OPCODE_STORES &&
        (insn->index == 0 || operand(w, 1) == VALUE_THIS))
        w->status = CRW_ODD_CONSTRUCTOR;
    step->constructs = insn->opcode == OP_INVOKESPECIAL && operand(w, effect->pops) == VALUE_THIS;
}

static void follow_new_object(struct walk *w, struct step *step, const struct effect *effect)
{
    uint32_t object = operand(w, effect->pops);
    if (kind_of(object) != VALUE_NEW)
        return;
    if (w->stack.depth > effect->pops && operand(w, effect->pops + 1) == object && !effect->pushes)
        step->completes = (uint16_t)((object & VALUE_NUMBER) + 1);
    for (uint32_t n = 0; n < w->stack.depth; n++)
        w->stack.slots[n] = w->stack.slots[n] == object ? 0 : w->stack.slots[n];
}

static void reach_handlers(struct walk *w, uint32_t i)
{
    const struct flow *flow = w->flow;
    for (uint32_t g = 0; g < flow->guard_count; g++) {
        if (!guard_covers(&flow->guards[g], i))
            continue;
        if (flow->steps[i].constructs)
            w->status = CRW_ODD_CONSTRUCTOR;
        reach_handler(w, &flow->guards[g], &flow->steps[i]);
        if (!flow->guards[g].type)
            break;
    }
}

static void visit_step(struct walk *w, uint32_t i, struct state *state)
{
    struct step *step = &w->flow->steps[i];
    struct effect effect = stack_effect(w->flow->cls, &step->insn);
    if (!stack_allows(&w->stack, &effect)) {
        w->status = CRW_MALFORMED;
        return;
    }
    step->monitors = state->monitors;
    step->unconstructed = state->unconstructed;
    if (state->unconstructed)
        follow_construction(w, step, &effect);
    if (may_throw(w, step, &effect)) {
        reach_handlers(w, i);
        step->may_throw = !step->constructs;
    }
    if (step->insn.opcode == OP_INVOKESPECIAL)
        follow_new_object(w, step, &effect);
    stack_apply(&w->stack, &step->insn, &effect, result_of(w, step));
    state->unconstructed &= !step->constructs;
    if (step->insn.opcode == OP_MONITORENTER)
        state->monitors++;
    else if (step->insn.opcode == OP_MONITOREXIT && state->monitors)
        state->monitors--;
}

static const uint32_t *keep_new_objects(const struct walk *w)
{
    for (uint32_t n = 0; n < w->stack.depth; n++)
        if (kind_of(w->stack.slots[n]) == VALUE_NEW)
            return arena_copy(w->arena, w->stack.slots, w->stack.depth * sizeof *w->stack.slots);
    return NULL;
}

static void visit_block(struct walk *w, uint32_t b)
{
    const struct block *block = &w->flow->blocks[b];
    struct state state = w->entry[b];
    w->stack.depth = state.depth;
    for (uint32_t n = 0; n < state.depth; n++)
        w->stack.slots[n] =
            n < TRACKED_SLOTS && state.this_slots >> n & 1 ? VALUE_THIS : new_object_at(&state, n);
    for (uint32_t i = block->first; i <= block->last && w->status == CRW_OK; i++)
        visit_step(w, i, &state);

    state.depth = (uint16_t)w->stack.depth;
    state.slots = keep_new_objects(w);
    state.this_slots = 0;
    for (uint32_t n = 0; state.unconstructed && n < state.depth; n++) {
        if (w->stack.slots[n] == VALUE_THIS && n >= TRACKED_SLOTS)
            w->status = CRW_ODD_CONSTRUCTOR;
        else if (w->stack.slots[n] == VALUE_THIS)
            state.this_slots |= (uint64_t)1 << n;
    }
    uint8_t end = block_end(w->flow, b)->opcode;
    if (b + 1 == w->flow->block_count && !(opcodes[end].flags & OPCODE_ENDS))
        w->status = CRW_MALFORMED;
    for (uint32_t e = 0; e < block->out_count && w->status == CRW_OK; e++) {
        const struct edge *edge = &w->flow->edges[block->first_out + e];
        struct state next = state;
        if (edge->kind == EDGE_RESUME)
            next.depth--;
        reach(w, edge->to, next);
    }
}

/* A handler whose range has nothing that throws can still get an asynchronous exception. */
static void reach_idle_handlers(struct walk *w)
{
    const struct flow *flow = w->flow;
    for (uint32_t g = 0; g < flow->guard_count; g++) {
        const struct guard *guard = &flow->guards[g];
        for (uint32_t i = guard->first; i < guard->end && !flow->blocks[guard->block].reached;
             i++) {
            if (flow->blocks[flow->steps[i].block].reached) {
                reach_handler(w, guard, &flow->steps[i]);
                return;
            }
        }
    }
}

/* Our locals follow the method's own, which must therefore stay below max_locals. */
static bool check_locals(struct walk *w)
{
    const struct flow *flow = w->flow;
    w->keeps_this = !(flow->method->access & ACC_STATIC);
    for (uint32_t i = 0; i < flow->step_count; i++) {
        const struct insn *insn = &flow->steps[i].insn;
        const struct opcode *op = &opcodes[insn->opcode];
        uint32_t slots = op->flags & OPCODE_STORES  ? op->pops
                         : op->flags & OPCODE_LOADS ? type_slots(op->pushes)
                                                    : insn->opcode == OP_IINC;
        if (slots && insn->index + slots > flow->method->max_locals)
            return false;
        w->keeps_this &= !(op->flags & OPCODE_STORES && insn->index == 0);
    }
    return true;
}

enum crw_status flow_analyse(struct arena *arena, struct flow *flow)
{
    uint32_t capacity = flow->method->max_stack;
    struct walk w = {
        .arena = arena,
        .flow = flow,
        .entry = ARENA_NEW(arena, struct state, flow->block_count),
        .pending = ARENA_NEW(arena, uint32_t, flow->block_count),
        .stack = {ARENA_NEW(arena, uint32_t, capacity + 1), 0, capacity},
    };
    if (arena->failed)
        return CRW_NO_MEMORY;
    if (!check_locals(&w))
        return CRW_MALFORMED;
    reach(&w, 0, (struct state){.unconstructed = flow->is_constructor});
    while (w.pending_count && w.status == CRW_OK) {
        visit_block(&w, w.pending[--w.pending_count]);
        if (!w.pending_count)
            reach_idle_handlers(&w);
    }
    return arena->failed ? CRW_NO_MEMORY : w.status;
}
