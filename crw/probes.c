#include "probes.h"

enum { CALL_LENGTH = 3, ADD_STACK = 3, ARRAY_STACK = 6, MONITOR_SLOTS = 2 };

static bool off_heap(const struct probes *p)
{
    return p->plan->options.style == CRW_OFF_HEAP;
}

struct probes probes_begin(const struct crw_plan *plan, struct writer *code, struct crw_pool *pool)
{
    const struct crw_method *method = plan->flow.method;
    struct probes p = {.plan = plan, .code = code, .pool = pool, .max_stack = method->max_stack};
    uint32_t next = method->max_locals;
    p.locals.array = off_heap(&p) ? NONE : next++;
    p.locals.site = plan->site_count > 1 ? next++ : NONE;
    p.locals.kept = next;
    p.locals.end = next + 2 * plan->kept_count;
    p.runtime =
        crw_pool_member(pool, CONSTANT_METHOD, CRW_RUNTIME, off_heap(&p) ? CRW_ADD : CRW_COUNTERS,
                        off_heap(&p) ? CRW_ADD_TYPE : CRW_COUNTERS_TYPE);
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

static void call(struct probes *p, uint16_t method)
{
    op(p, OP_INVOKESTATIC);
    write_u2(p->code, method);
}

/* Adds to value number `value` of the method, plus the number in local `offset` unless that is
 * NONE. The amount is the long in local `amount`, or 1 for NONE. */
static void add(struct probes *p, uint32_t value, uint32_t offset, uint32_t amount, uint32_t depth)
{
    const struct crw_probed *probed = &p->plan->probed;
    if (!off_heap(p))
        op_with_local(p, OP_ALOAD, p->locals.array);
    else if (value < probed->counters)
        value += probed->first.counters;
    else
        value += probed->first.throws - probed->counters;
    push(p, value);
    if (offset != NONE) {
        op_with_local(p, OP_ILOAD, offset);
        op(p, OP_IADD);
    }
    if (!off_heap(p))
        write_u2(p->code, OP_DUP2 << 8 | OP_LALOAD);
    if (amount == NONE)
        op(p, OP_LCONST_1);
    else
        op_with_local(p, OP_LLOAD, amount);
    if (off_heap(p))
        call(p, p->runtime);
    else
        write_u2(p->code, OP_LADD << 8 | OP_LASTORE);
    need_stack(p, depth + (off_heap(p) ? ADD_STACK : ARRAY_STACK));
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
    return deepest + MONITOR_SLOTS * monitors;
}

static void call_adopt(struct probes *p)
{
    call(p, crw_pool_member(p->pool, CONSTANT_METHOD, CRW_RUNTIME, CRW_ADOPT, CRW_ADOPT_TYPE));
}

/* Off-heap, the entry probe stands on padding that makes it the deepest call of the frame. So a
 * stack overflow strikes here, before anything is counted, and not in a later probe. The lowest
 * slot of the padding then becomes the first site. */
uint32_t probe_entry(struct probes *p)
{
    const struct crw_plan *plan = p->plan;
    if (plan->options.thread_field && plan->flow.is_constructor)
        call_adopt(p);
    if (!off_heap(p)) {
        push(p, plan->probed.first.methods);
        call(p, p->runtime);
        op_with_local(p, OP_ASTORE, p->locals.array);
    }
    uint32_t padding = off_heap(p) ? deepest_probe(plan) : p->locals.site != NONE;
    if (padding)
        op(p, OP_ICONST_0);
    for (uint32_t n = 0; n < padding / 2; n++)
        op(p, OP_LCONST_0);
    add(p, 0, NONE, NONE, padding + (padding > 1));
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
    add(p, counter, NONE, NONE, depth);
    return off_heap(p) ? (uint32_t)p->code->size - CALL_LENGTH : 0;
}

void probe_flush(struct probes *p, uint32_t header, uint32_t depth)
{
    for (uint32_t k = 0; k < p->plan->kept_count; k++) {
        if (p->plan->kept[k].header == header) {
            add(p, p->plan->kept[k].counter, NONE, p->locals.kept + 2 * k, depth);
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
    add(p, plan->probed.counters + catcher->first_throw - catcher->first_site, p->locals.site, NONE,
        1);
}

void probe_adopt(struct probes *p, const struct insn *insn)
{
    const struct crw_class *cls = p->plan->flow.cls;
    const char *field = p->plan->options.thread_field;
    if (field && insn->opcode == OP_PUTFIELD &&
        crw_text_is(crw_utf8(cls, crw_member(cls, insn->index).name), field))
        call_adopt(p);
}
