#include "probes.h"

enum { CALL_LENGTH = 3, ADD_STACK = 3, EXIT_STACK = 4, ARRAY_STACK = 6, MONITOR_SLOTS = 2 };

static bool off_heap(const struct probes *p)
{
    return p->plan->options.style == CRW_OFF_HEAP;
}

/* Whether the method calls the runtime class as it ends. */
static bool reports_exit(const struct crw_plan *plan)
{
    return plan->options.tree || plan->probed.role & (CRW_IS_TRACED | CRW_REVEALS | CRW_HIDES);
}

struct probes probes_begin(const struct crw_plan *plan, struct writer *code, struct crw_pool *pool)
{
    const struct crw_method *method = plan->flow.method;
    struct probes p = {.plan = plan, .code = code, .pool = pool, .max_stack = method->max_stack};
    uint32_t next = method->max_locals;
    p.locals.array = off_heap(&p) ? NONE : next++;
    p.locals.site = plan->site_count > 1 ? next++ : NONE;
    p.locals.scope = plan->probed.role & (CRW_REVEALS | CRW_HIDES) ? next++ : NONE;
    p.locals.longs = next;
    p.locals.frame = plan->options.tree ? (next += 2) - 2 : NONE;
    p.locals.start = plan->probed.role & CRW_IS_TRACED ? (next += 2) - 2 : NONE;
    p.locals.kept = next;
    p.locals.end = next + 2 * plan->kept_count;
    if (plan->options.tree)
        p.runtime =
            crw_pool_member(pool, CONSTANT_METHOD, CRW_RUNTIME, CRW_CHARGE, CRW_CHARGE_TYPE);
    else if (off_heap(&p))
        p.runtime = crw_pool_member(pool, CONSTANT_METHOD, CRW_RUNTIME, CRW_ADD, CRW_ADD_TYPE);
    return p;
}

static void need_stack(struct probes *p, uint32_t depth)
{
    p->max_stack = depth > p->max_stack ? depth : p->max_stack;
}

static void op(struct probes *p, uint32_t opcode)
{
    write_u1(p->code, opcode);
}

static void op_with_local(struct probes *p, uint32_t opcode, uint32_t local)
{
    if (local < 4 && opcode != OP_IINC) {
        bool loads = opcode < OP_ISTORE;
        op(p,
           (loads ? OP_ILOAD_0 + 4 * (opcode - OP_ILOAD) : OP_ISTORE_0 + 4 * (opcode - OP_ISTORE)) +
               local);
        return;
    }
    if (local > UINT8_MAX)
        op(p, OP_WIDE);
    op(p, opcode);
    write_be(p->code, local, local > UINT8_MAX ? 2 : 1);
}

static void push(struct probes *p, uint32_t value)
{
    crw_push_int(p->code, p->pool, (int32_t)value);
}

static void call(struct probes *p, const char *name, const char *type)
{
    op(p, OP_INVOKESTATIC);
    write_u2(p->code, crw_pool_member(p->pool, CONSTANT_METHOD, CRW_RUNTIME, name, type));
}

/* An addition to one of the method's values. */
struct addition {
    uint32_t value;
    uint32_t offset; /* for a throw, a local to add to that number; or NONE */
    uint32_t amount; /* a local, or NONE for 1 */
};

static void push_index(struct probes *p, uint32_t index, uint32_t offset, uint32_t opcode)
{
    push(p, index);
    if (offset != NONE) {
        op_with_local(p, OP_ILOAD, offset);
        op(p, opcode);
    }
}

static void push_amount(struct probes *p, uint32_t amount)
{
    if (amount == NONE)
        op(p, OP_LCONST_1);
    else
        op_with_local(p, OP_LLOAD, amount);
}

static void add_in_array(struct probes *p, struct addition a, uint32_t depth)
{
    op_with_local(p, OP_ALOAD, p->locals.array);
    push_index(p, a.value, a.offset, OP_IADD);
    write_u2(p->code, OP_DUP2 << 8 | OP_LALOAD);
    push_amount(p, a.amount);
    write_u2(p->code, OP_LADD << 8 | OP_LASTORE);
    need_stack(p, depth + ARRAY_STACK);
}

static void add(struct probes *p, struct addition a, uint32_t depth)
{
    const struct crw_probed *probed = &p->plan->probed;
    if (!off_heap(p))
        add_in_array(p, a, depth);
    if (!off_heap(p) && p->locals.frame == NONE)
        return;
    if (off_heap(p))
        push_index(p, (uint32_t)crw_slot(probed, a.value), a.offset, OP_ISUB);
    else
        push_index(p, a.value, a.offset, OP_IADD);
    push_amount(p, a.amount);
    if (p->locals.frame != NONE)
        op_with_local(p, OP_LLOAD, p->locals.frame);
    op(p, OP_INVOKESTATIC);
    write_u2(p->code, p->runtime);
    need_stack(p, depth + ADD_STACK + (p->locals.frame != NONE ? 2 : 0));
}

static void pass(struct probes *p, const struct arc *arc, uint32_t depth)
{
    push(p, p->plan->probed.first.counters + arc->counter);
    push(p, (uint32_t)graph_weight(&p->plan->graph, arc));
    op_with_local(p, OP_LLOAD, p->locals.frame);
    call(p, CRW_PASS, CRW_PASS_TYPE);
    need_stack(p, depth + 4);
}

/* How much more of the thread's stack any later probe takes than one at the entry would. */
static uint32_t deepest_probe(const struct crw_plan *plan)
{
    const struct flow *flow = &plan->flow;
    uint32_t deepest = plan->site_count > 0, monitors = 0;
    for (const struct arc *arc = plan->graph.arcs; arc < plan->graph.arcs + plan->graph.arc_count;
         arc++)
        if (arc->counter != NONE && arc->to && flow->blocks[(arc->to - 1) / 2].depth > deepest)
            deepest = flow->blocks[(arc->to - 1) / 2].depth;
    for (uint32_t i = 0; flow->has_monitors && i < flow->step_count; i++)
        if (flow->steps[i].monitors > monitors)
            monitors = flow->steps[i].monitors;
    return deepest + MONITOR_SLOTS * monitors + (reports_exit(plan) ? EXIT_STACK + 2 : 0);
}

void probe_scope(struct probes *p)
{
    if (p->locals.scope != NONE) {
        push(p, p->plan->probed.role);
        call(p, CRW_SCOPE, CRW_SCOPE_TYPE);
        op_with_local(p, OP_ISTORE, p->locals.scope);
    }
}

void probe_unscope(struct probes *p)
{
    if (p->locals.scope != NONE) {
        op_with_local(p, OP_ILOAD, p->locals.scope);
        call(p, CRW_UNSCOPE, CRW_UNSCOPE_TYPE);
        need_stack(p, p->plan->flow.method->max_stack + 2U);
    }
}

/* In the array style, everything that calls comes before the count. */
static void count_call(struct probes *p, uint32_t depth)
{
    const struct addition one_call = {0, NONE, NONE};
    const struct crw_slots *first = &p->plan->probed.first;
    probe_scope(p);
    if (p->locals.start != NONE) {
        call(p, CRW_CLOCK, CRW_CLOCK_TYPE);
        op_with_local(p, OP_LSTORE, p->locals.start);
    }
    if (!off_heap(p)) {
        push(p, first->methods);
        call(p, CRW_COUNTERS, CRW_COUNTERS_TYPE);
        op_with_local(p, OP_ASTORE, p->locals.array);
    }
    if (p->locals.frame != NONE) {
        push(p, first->methods);
        push(p, first->counters);
        call(p, CRW_ENTER, CRW_ENTER_TYPE);
        op_with_local(p, OP_LSTORE, p->locals.frame);
        need_stack(p, depth + 2);
    }
    if (!off_heap(p))
        add_in_array(p, one_call, depth);
    else if (p->locals.frame == NONE)
        add(p, one_call, depth);
}

/* Off-heap, the entry probe stands on padding that makes it the deepest call of the frame. So a
 * stack overflow strikes here, before anything is counted, and not in a later probe. The lowest
 * slot of the padding then becomes the first site. */
uint32_t probe_entry(struct probes *p)
{
    const struct crw_plan *plan = p->plan;
    if (plan->options.thread_field && plan->flow.is_constructor)
        call(p, CRW_ADOPT, CRW_ADOPT_TYPE);
    bool calls_later = off_heap(p) || reports_exit(plan);
    uint32_t padding = calls_later ? deepest_probe(plan) : p->locals.site != NONE;
    if (padding)
        op(p, OP_ICONST_0);
    for (uint32_t n = 0; n < padding / 2; n++)
        op(p, OP_LCONST_0);
    count_call(p, padding + (padding > 1));
    uint32_t counted = (uint32_t)p->code->size;

    for (uint32_t n = 0; n < padding / 2; n++)
        op(p, OP_POP2);
    if (p->locals.site != NONE)
        op_with_local(p, OP_ISTORE, p->locals.site);
    else if (padding)
        op(p, OP_POP);
    for (uint32_t k = 0; k < plan->kept_count; k++) {
        op(p, OP_LCONST_0);
        op_with_local(p, OP_LSTORE, p->locals.kept + 2 * k);
    }
    return counted;
}

uint32_t probe_arc(struct probes *p, uint32_t arc, uint32_t depth)
{
    uint32_t counter = p->plan->graph.arcs[arc].counter;
    if (counter == NONE)
        return 0;
    for (uint32_t k = 0; k < p->plan->kept_count; k++) {
        if (p->plan->kept[k].counter == counter) {
            op_with_local(p, OP_LLOAD, p->locals.kept + 2 * k);
            op(p, OP_LCONST_1);
            op(p, OP_LADD);
            op_with_local(p, OP_LSTORE, p->locals.kept + 2 * k);
            need_stack(p, depth + 4);
            return 0;
        }
    }
    uint32_t start = (uint32_t)p->code->size;
    if (off_heap(p) && p->locals.frame != NONE)
        pass(p, &p->plan->graph.arcs[arc], depth);
    else
        add(p, (struct addition){counter, NONE, NONE}, depth);
    return off_heap(p) ? (uint32_t)p->code->size - CALL_LENGTH : start;
}

void probe_flush(struct probes *p, uint32_t header, uint32_t depth)
{
    for (uint32_t k = 0; k < p->plan->kept_count; k++) {
        if (p->plan->kept[k].header == header) {
            add(p, (struct addition){p->plan->kept[k].counter, NONE, p->locals.kept + 2 * k},
                depth);
            op(p, OP_LCONST_0);
            op_with_local(p, OP_LSTORE, p->locals.kept + 2 * k);
        }
    }
}

void probe_site(struct probes *p, uint32_t site, uint32_t known)
{
    uint32_t local = p->locals.site;
    if (local == NONE || site == known)
        return;
    if (known != NONE && site > known && site - known <= INT8_MAX) {
        op_with_local(p, OP_IINC, local);
        write_be(p->code, site - known, local > UINT8_MAX ? 2 : 1);
    } else {
        push(p, site);
        op_with_local(p, OP_ISTORE, local);
        need_stack(p, p->plan->flow.method->max_stack + 1U);
    }
}

void probe_throw(struct probes *p, const struct catcher *catcher)
{
    const struct crw_plan *plan = p->plan;
    const uint32_t *steps = plan->site_steps + catcher->first_site;
    for (uint32_t k = 0; k < plan->kept_count; k++) {
        uint32_t header = plan->kept[k].header, n = 0;
        while (n < catcher->site_count &&
               plan->flow.blocks[plan->flow.steps[steps[n]].block].loop != header)
            n++;
        if (n < catcher->site_count && (k == 0 || plan->kept[k - 1].header != header))
            probe_flush(p, header, 1);
    }
    uint32_t first = plan->probed.counters + catcher->first_throw - catcher->first_site;
    add(p, (struct addition){first, p->locals.site, NONE}, 1);
}

void probe_move(struct probes *p, enum crw_move move)
{
    if (p->locals.frame != NONE) {
        op_with_local(p, OP_LLOAD, p->locals.frame);
        if (off_heap(p) && move == CRW_MOVE_RETURN) {
            call(p, CRW_LEAVE, CRW_LEAVE_TYPE);
        } else {
            push(p, move);
            call(p, CRW_MOVE, CRW_MOVE_TYPE);
        }
        need_stack(p, p->plan->flow.method->max_stack + 1U + EXIT_STACK);
    }
}

void probe_exit(struct probes *p, bool thrown)
{
    if (p->locals.start != NONE) {
        push(p, p->plan->probed.first.methods);
        op_with_local(p, OP_LLOAD, p->locals.start);
        push(p, thrown);
        call(p, CRW_TRACED, CRW_TRACED_TYPE);
        need_stack(p, p->plan->flow.method->max_stack + 1U + EXIT_STACK);
    }
    probe_move(p, thrown ? CRW_MOVE_THROW : CRW_MOVE_RETURN);
    probe_unscope(p);
}

static void add_array_size(struct probes *p, const struct crw_allocation *a)
{
    struct array_formula formula = plan_array_formula(&p->plan->options.heap, a->type);
    if (opcodes[p->plan->flow.steps[a->step].insn.opcode].flags & OPCODE_CALLS) {
        op(p, OP_CHECKCAST);
        write_u2(p->code, crw_pool_class(p->pool, crw_text(a->type)));
    }
    op(p, OP_ARRAYLENGTH);
    push(p, p->plan->probed.first.counters + a->value);
    op(p, OP_SWAP);
    push(p, formula.add);
    op(p, OP_IADD);
    if (formula.shift) {
        push(p, formula.shift);
        op(p, OP_IUSHR);
    }
    op(p, OP_I2L);
    call(p, CRW_ADD, CRW_ADD_TYPE);
}

void probe_allocation(struct probes *p, uint32_t step)
{
    const struct crw_allocation *a = plan_allocation_after(p->plan, step);
    if (!a)
        return;
    op(p, OP_DUP);
    if (a->reported) {
        push(p, p->plan->probed.first.methods);
        push(p, a->bci * CRW_MADE_KINDS + a->kind);
        call(p, CRW_MADE, CRW_MADE_TYPE);
    } else {
        add_array_size(p, a);
    }
    need_stack(p, p->plan->flow.method->max_stack + (uint32_t)ADD_STACK);
}

void probe_adopt(struct probes *p, const struct insn *insn)
{
    const struct crw_class *cls = p->plan->flow.cls;
    const char *field = p->plan->options.thread_field;
    if (field && insn->opcode == OP_PUTFIELD &&
        crw_text_is(crw_utf8(cls, crw_member(cls, insn->index).name), field))
        call(p, CRW_ADOPT, CRW_ADOPT_TYPE);
}
