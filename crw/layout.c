/* Lays out instructions and probes, and points jumps and handlers at their new targets. */
#include "layout.h"

enum { MAX_CODE = 65535, GOTO_LENGTH = 3, GOTO_W_LENGTH = 5 };

struct emitter {
    struct arena *arena;
    const struct crw_plan *plan;
    const struct flow *flow;
    struct layout *layout;
    struct probes probes;
    uint32_t *last_site; /* per block: the site recorded when it ends, or NONE */
    bool too_far;
};

static uint32_t here(const struct emitter *e)
{
    return (uint32_t)e->layout->code.size;
}

static uint32_t land(struct emitter *e, enum landing_kind kind, uint32_t step)
{
    struct layout *l = e->layout;
    struct landing *landings =
        arena_grow(e->arena, l->landings, l->landing_count, sizeof *landings);
    if (landings) {
        landings[l->landing_count++] = (struct landing){kind, here(e), step};
        l->landings = landings;
    }
    return here(e);
}

static bool leaves_kept_loop(const struct emitter *e, const struct edge *edge)
{
    return e->flow->blocks[edge->from].loop != e->flow->blocks[edge->to].loop &&
           plan_counts_locally(e->plan, edge->from);
}

static void emit_edge(struct emitter *e, uint32_t index)
{
    const struct edge *edge = &e->flow->edges[index];
    uint32_t depth = e->flow->blocks[edge->to].depth;
    if (leaves_kept_loop(e, edge))
        probe_flush(&e->probes, e->flow->blocks[edge->from].loop, depth);
    e->layout->calls[edge_arc(e->flow, index)] =
        probe_arc(&e->probes, edge_arc(e->flow, index), depth);
}

static bool needs_pad(const struct emitter *e, uint32_t index)
{
    const struct edge *edge = &e->flow->edges[index];
    return edge->kind == EDGE_JUMP && !has_one_way_in(e->flow, edge->to) &&
           (e->plan->graph.arcs[edge_arc(e->flow, index)].counter != NONE ||
            leaves_kept_loop(e, edge));
}

/* The gotos of one block's prefix. Each holds the distance to the one before until the label is
 * known. */
struct detours {
    uint32_t latest;
    bool open; /* control can fall to where the next code goes */
};

static uint32_t begin_pad(struct emitter *e, struct detours *detours, uint32_t step)
{
    if (detours->open) {
        uint32_t at = here(e);
        write_u1(&e->layout->code, OP_GOTO);
        write_u2(&e->layout->code, detours->latest ? at - detours->latest : 0);
        detours->latest = at;
    }
    detours->open = true;
    return land(e, LANDING_PAD, step);
}

static void close_detours(struct emitter *e, const struct detours *detours)
{
    struct writer *code = &e->layout->code;
    for (uint32_t at = detours->latest; at && !e->arena->failed && !e->too_far;) {
        uint32_t back = load_u2(code->bytes + at + 1);
        e->too_far |= here(e) - at > INT16_MAX;
        write_patch(code, at + 1, here(e) - at, 2);
        at = back ? at - back : 0;
    }
}

/* Finds the type by which a handler would catch a StackOverflowError. */
static bool catches_overflow(const struct flow *flow, uint32_t block, uint16_t *type)
{
    for (const struct guard *g = flow->guards; g < flow->guards + flow->guard_count; g++) {
        struct crw_text name = crw_class_name(flow->cls, g->block == block ? g->type : 0);
        if (g->block == block && (!g->type || crw_text_is(name, "java/lang/Throwable") ||
                                  crw_text_is(name, "java/lang/Error") ||
                                  crw_text_is(name, "java/lang/VirtualMachineError") ||
                                  crw_text_is(name, "java/lang/StackOverflowError"))) {
            *type = g->type;
            return true;
        }
    }
    return false;
}

/* If our count fails, the program's handler must still run, and still release its lock. It needs
 * a spare entry, as C1 refuses a handler that is also a jump target. */
static void emit_catch(struct emitter *e, uint32_t b, struct detours *detours)
{
    struct handler_place *place = &e->layout->handlers[b];
    uint32_t step = e->flow->blocks[b].first;
    if (catches_overflow(e->flow, b, &place->spare_type))
        place->spare = begin_pad(e, detours, step);
    place->catch_at = begin_pad(e, detours, step);
    probe_throw(&e->probes, &e->plan->catchers[b]);
    probe_move(&e->probes, CRW_MOVE_RESUME);
    place->catch_end = here(e);
}

static void emit_prefix(struct emitter *e, uint32_t b)
{
    const struct flow *flow = e->flow;
    const struct block *block = &flow->blocks[b];
    struct detours detours = {0, b == 0};
    for (uint32_t in = block->first_in; in != NONE; in = flow->edges[in].next_in) {
        if (flow->edges[in].kind != EDGE_JUMP) {
            emit_edge(e, in);
            detours.open = true;
        }
    }
    for (uint32_t in = block->first_in; in != NONE; in = flow->edges[in].next_in) {
        if (needs_pad(e, in)) {
            e->layout->pads[in] = begin_pad(e, &detours, block->first);
            emit_edge(e, in);
        }
    }
    if (e->plan->catchers[b].site_count)
        emit_catch(e, b, &detours);
    close_detours(e, &detours);
    e->layout->places[block->first].label = here(e);
    if (has_one_way_in(flow, b) && flow->edges[block->first_in].kind == EDGE_JUMP)
        emit_edge(e, block->first_in);
    e->layout->calls[block_arc(b)] = probe_arc(&e->probes, block_arc(b), block->depth);
}

static uint8_t opposite(uint8_t opcode)
{
    return (uint8_t)(opcode >= OP_IFNULL ? opcode ^ 1 : ((opcode + 1) ^ 1) - 1);
}

/* Jump offsets are left for patch_jumps. */
static void emit_instruction(struct emitter *e, uint32_t i)
{
    const struct insn *insn = &e->flow->steps[i].insn;
    const uint8_t *bytes = e->flow->method->code + insn->bci;
    struct writer *code = &e->layout->code;
    if (opcodes[insn->opcode].operand == OPERAND_SWITCH) {
        uint32_t head = 4 - insn->bci % 4;
        write_u1(code, insn->opcode);
        write_be(code, 0, -here(e) % 4);
        write_bytes(code, bytes + head, insn->length - head);
    } else if (e->layout->places[i].wide) {
        bool conditional = opcodes[insn->opcode].flags & OPCODE_BRANCHES;
        if (conditional) {
            write_u1(code, opposite(insn->opcode));
            write_u2(code, GOTO_LENGTH + GOTO_W_LENGTH);
        }
        write_u1(code, insn->opcode == OP_JSR ? OP_JSR_W : OP_GOTO_W);
        write_u4(code, 0);
        if (conditional)
            land(e, LANDING_SKIP, i);
    } else {
        write_bytes(code, bytes, insn->length);
        probe_adopt(&e->probes, insn);
        probe_allocation(&e->probes, i);
    }
}

/* The site that is recorded as a block begins, if all ways in agree. */
static uint32_t site_on_entry(const struct emitter *e, uint32_t b)
{
    const struct block *block = &e->flow->blocks[b];
    uint32_t site = b == 0 ? 0 : NONE;
    for (uint32_t in = block->first_in; in != NONE; in = e->flow->edges[in].next_in) {
        const struct edge *edge = &e->flow->edges[in];
        if (edge->from >= b || edge->kind == EDGE_RESUME ||
            (in != block->first_in && e->last_site[edge->from] != site))
            return NONE;
        site = e->last_site[edge->from];
    }
    return block->is_handler ? NONE : site;
}

static void emit_block(struct emitter *e, uint32_t b, uint32_t *next_site)
{
    const struct block *block = &e->flow->blocks[b];
    uint32_t known = site_on_entry(e, b);
    for (uint32_t i = block->first; i <= block->last; i++) {
        struct place *place = &e->layout->places[i];
        place->start = place->label = here(e);
        if (i == block->first)
            emit_prefix(e, b);
        if (is_return(e->flow->steps[i].insn.opcode) && block->reached &&
            !e->flow->steps[i].may_throw)
            probe_exit(&e->probes, false);
        if (e->flow->steps[i].may_throw) {
            probe_site(&e->probes, *next_site, known);
            known = (*next_site)++;
        }
        if (e->flow->steps[i].constructs)
            probe_move(&e->probes, CRW_MOVE_SUPER);
        /* A scope that is open while super() throws would never be closed. */
        bool is_unguarded = plan_throws_unseen(e->flow, &e->flow->steps[i]);
        if (is_unguarded)
            probe_unscope(&e->probes);
        place->at = here(e);
        emit_instruction(e, i);
        if (is_unguarded)
            probe_scope(&e->probes);
        if (e->flow->steps[i].constructs)
            probe_move(&e->probes, CRW_MOVE_RESUME);
    }
    e->last_site[b] = known;
}

/* One frame cannot describe `this` both before and after super(), so each part has a handler. */
static void emit_rethrows(struct emitter *e)
{
    const struct catcher all = {0, e->plan->site_count, 0};
    uint32_t *rethrow = e->layout->rethrow;
    rethrow[false] = rethrow[true] = 0;
    for (uint32_t s = 0; s < all.site_count; s++) {
        uint32_t step = e->plan->site_steps[s];
        if (!rethrow[e->flow->steps[step].unconstructed]) {
            rethrow[e->flow->steps[step].unconstructed] = land(e, LANDING_RETHROW, step);
            probe_throw(&e->probes, &all);
            probe_exit(&e->probes, true);
            write_u1(&e->layout->code, OP_ATHROW);
        }
    }
}

/* Where the jump from block `b` to original offset `bci` now goes. */
static uint32_t new_target(const struct emitter *e, uint32_t b, uint32_t bci)
{
    const struct flow *flow = e->flow;
    uint32_t step = flow->step_at[bci];
    for (uint32_t in = flow->blocks[flow->steps[step].block].first_in; in != NONE;
         in = flow->edges[in].next_in)
        if (flow->edges[in].from == b && e->layout->pads[in])
            return e->layout->pads[in];
    return e->layout->places[step].label;
}

static void patch_switch(struct emitter *e, uint32_t b, uint32_t at)
{
    const struct insn *insn = block_end(e->flow, b);
    uint32_t operands = (at + 4) & ~3U, stride = insn->opcode == OP_TABLESWITCH ? 4 : 8;
    write_patch(&e->layout->code, operands, new_target(e, b, insn->target) - at, 4);
    for (uint32_t n = 0; n < (uint32_t)insn->value; n++) {
        uint32_t target = insn_switch_case(e->flow->method->code, insn, n).target;
        write_patch(&e->layout->code, operands + 12 + stride * n, new_target(e, b, target) - at, 4);
    }
}

/* False if a jump turned out too long, and has been marked for widening. */
static bool patch_jumps(struct emitter *e)
{
    bool fits = true;
    for (uint32_t b = 0; b < e->flow->block_count; b++) {
        const struct insn *insn = block_end(e->flow, b);
        const struct opcode *op = &opcodes[insn->opcode];
        struct place *place = &e->layout->places[e->flow->blocks[b].last];
        if (op->operand == OPERAND_SWITCH) {
            patch_switch(e, b, place->at);
        } else if (insn_has_target(insn)) {
            bool wide = place->wide || op->operand == OPERAND_JUMP4;
            uint32_t at =
                place->at + (place->wide && op->flags & OPCODE_BRANCHES ? GOTO_LENGTH : 0);
            uint32_t distance = new_target(e, b, insn->target) - at;
            write_patch(&e->layout->code, at + 1, distance, wide ? 4 : 2);
            if (!wide && distance + 0x8000 > 0xFFFF) {
                place->wide = true;
                fits = false;
            }
        }
    }
    return fits;
}

static void emit_method(struct emitter *e, struct crw_pool *pool)
{
    struct layout *l = e->layout;
    uint32_t next_site = 0;
    l->code.size = 0;
    l->landings = NULL;
    l->landing_count = 0;
    e->probes = probes_begin(e->plan, &l->code, pool);
    l->entry_counted = probe_entry(&e->probes);
    for (uint32_t b = 0; b < e->flow->block_count; b++)
        emit_block(e, b, &next_site);
    l->places[e->flow->step_count] = (struct place){here(e), here(e), here(e), false};
    emit_rethrows(e);
    l->locals = e->probes.locals;
    l->max_stack = e->probes.max_stack;
}

enum crw_status layout_method(struct arena *arena, struct crw_plan *plan, struct crw_pool *pool)
{
    const struct flow *flow = &plan->flow;
    struct layout *l = ARENA_NEW(arena, struct layout, 1);
    struct emitter e = {.arena = arena, .plan = plan, .flow = flow, .layout = l};
    if (!l)
        return CRW_NO_MEMORY;
    l->code.arena = arena;
    l->places = ARENA_NEW(arena, struct place, flow->step_count + 1);
    l->handlers = ARENA_NEW(arena, struct handler_place, flow->block_count);
    l->pads = ARENA_NEW(arena, uint32_t, flow->edge_count);
    l->calls = ARENA_NEW(arena, uint32_t, plan->graph.arc_count);
    e.last_site = ARENA_NEW(arena, uint32_t, flow->block_count);
    writer_reserve(&l->code, 2 * (size_t)flow->method->code_size);
    for (const struct crw_pool before = *pool; !arena->failed; *pool = before) {
        emit_method(&e, pool);
        if (e.too_far || here(&e) > MAX_CODE || l->locals.end > UINT16_MAX ||
            l->max_stack > UINT16_MAX) {
            *pool = before;
            return CRW_TOO_LARGE;
        }
        if (!arena->failed && patch_jumps(&e)) {
            plan->layout = l;
            return CRW_OK;
        }
    }
    return CRW_NO_MEMORY;
}

static void write_handler(struct writer *out, uint32_t start, uint32_t end, uint32_t handler,
                          uint32_t type)
{
    write_u4(out, start << 16 | end);
    write_u4(out, handler << 16 | type);
}

/* Covers the sites with as few entries as can be, each within one part of the method. */
static void write_catch_alls(const struct crw_plan *plan, struct writer *out)
{
    const struct flow *flow = &plan->flow;
    const struct layout *l = plan->layout;
    for (uint32_t s = 0; s < plan->site_count;) {
        uint32_t first = plan->site_steps[s], last = first;
        bool unconstructed = flow->steps[first].unconstructed;
        for (uint32_t i = first; s < plan->site_count; i++) {
            const struct step *step = &flow->steps[i];
            if (!flow->blocks[step->block].reached || step->constructs ||
                step->unconstructed != unconstructed || (i > first && plan->options.marks_sites))
                break;
            if (step->may_throw)
                last = plan->site_steps[s++];
        }
        write_handler(out, l->places[first].at, l->places[last + 1].start,
                      l->rethrow[unconstructed], 0);
    }
}

uint32_t layout_write_handlers(const struct crw_plan *plan, struct writer *out)
{
    const struct flow *flow = &plan->flow;
    const struct layout *l = plan->layout;
    uint32_t spares = 0;
    for (const struct handler_place *h = l->handlers; h < l->handlers + flow->block_count; h++) {
        if (h->spare) {
            write_handler(out, h->catch_at, h->catch_end, h->spare, h->spare_type);
            spares++;
        }
    }
    for (const struct guard *g = flow->guards; g < flow->guards + flow->guard_count; g++) {
        uint32_t catch_at = l->handlers[g->block].catch_at;
        write_handler(out, l->places[g->first].start, l->places[g->end].start,
                      catch_at ? catch_at : l->places[flow->blocks[g->block].first].label, g->type);
    }
    write_catch_alls(plan, out);
    return spares;
}
