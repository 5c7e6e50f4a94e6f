/* Rewrites a StackMapTable (JVMS 4.7.4): frames move, gain our locals, and are joined by one for
 * each landing. */
#include "layout.h"
#include "types.h"

enum frame_type {
    FRAME_ONE_ITEM = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_FAR = 247,
    FRAME_SAME_FAR = 251, /* those just below chop locals, and those just above append */
    FRAME_FULL = 255,
};

struct table {
    const struct crw_plan *plan;
    struct crw_pool *pool;
    struct writer *out;
    struct types types;
    struct frame current; /* of the original table, at `step` */
    struct frame written; /* the latest in the new table */
    struct frame scratch; /* inferred, at `scratch_step` */
    uint32_t step, scratch_step;
    uint32_t count, offset, next_landing;
    uint32_t array_type;
    bool valid;
};

static void read_types(struct table *t, struct reader *r, struct stack *slots, uint32_t count)
{
    for (; count > 0 && t->valid; count--) {
        uint32_t type = read_u1(r);
        t->valid = type <= TYPE_UNCONSTRUCTED && !r->failed;
        if (type >= TYPE_OBJECT)
            type |= (uint32_t)read_u2(r) << TYPE_SHIFT;
        t->valid = t->valid && types_append(slots, type);
    }
}

static void chop(struct table *t, uint32_t count)
{
    struct stack *locals = &t->current.locals;
    for (; count > 0 && locals->depth > 0; count--)
        locals->depth -= locals->depth > 1 ? type_width(locals->slots[locals->depth - 2]) : 1;
    t->valid &= count == 0;
}

/* Reads a frame's type and offset_delta. */
static uint32_t read_delta(struct reader *r, uint32_t *type)
{
    *type = read_u1(r);
    r->failed |= *type >= FRAME_RESERVED && *type < FRAME_ONE_ITEM_FAR;
    return *type < FRAME_RESERVED ? *type % FRAME_ONE_ITEM : read_u2(r);
}

static void read_body(struct table *t, struct reader *r, uint32_t type)
{
    struct frame *frame = &t->current;
    frame->stack.depth = 0;
    if (type == FRAME_FULL) {
        frame->locals.depth = 0;
        read_types(t, r, &frame->locals, read_u2(r));
        read_types(t, r, &frame->stack, read_u2(r));
    } else if (type >= FRAME_SAME_FAR) {
        read_types(t, r, &frame->locals, type - FRAME_SAME_FAR);
    } else if (type > FRAME_ONE_ITEM_FAR) {
        chop(t, FRAME_SAME_FAR - type);
    } else if (type >= FRAME_ONE_ITEM) {
        read_types(t, r, &frame->stack, 1);
    }
}

static void write_type(struct table *t, uint32_t type)
{
    uint32_t tag = type & TYPE_TAG, operand = type >> TYPE_SHIFT;
    if (tag == TYPE_NAMED) {
        struct type_name *name = &t->types.names[operand];
        if (!name->constant)
            name->constant = crw_pool_class(t->pool, name->text);
        tag = TYPE_OBJECT;
        operand = name->constant;
    } else if (tag == TYPE_UNCONSTRUCTED) {
        operand = layout_place(t->plan, operand)->at;
    }
    write_u1(t->out, tag);
    if (tag >= TYPE_OBJECT)
        write_u2(t->out, operand);
}

/* Returns the number of types written. */
static uint32_t write_types(struct table *t, const struct stack *slots)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < slots->depth; i += type_width(slots->slots[i]), count++)
        write_type(t, slots->slots[i]);
    return count;
}

static uint32_t write_our_locals(struct table *t, uint32_t used)
{
    const struct probe_locals *ours = &t->plan->layout->locals;
    uint32_t count = 0;
    if (ours->end == t->plan->flow.method->max_locals)
        return 0;
    for (uint32_t slot = used; slot < ours->end; count++) {
        uint32_t type = slot >= ours->longs                         ? TYPE_LONG
                        : slot == ours->site || slot == ours->scope ? TYPE_INT
                        : slot == ours->array                       ? t->array_type
                                                                    : TYPE_TOP;
        write_type(t, type);
        slot += type_width(type);
    }
    return count;
}

static void write_full(struct table *t, const struct frame *frame, uint32_t delta)
{
    write_u1(t->out, FRAME_FULL);
    write_u2(t->out, delta);
    size_t at = t->out->size;
    write_u2(t->out, 0);
    uint32_t count = write_types(t, &frame->locals);
    write_patch(t->out, at, count + write_our_locals(t, frame->locals.depth), 2);
    at = t->out->size;
    write_u2(t->out, 0);
    write_patch(t->out, at, write_types(t, &frame->stack), 2);
    frame_copy(&t->written, frame);
}

static void write_frame(struct table *t, const struct frame *frame, uint32_t offset)
{
    const struct stack *locals = &frame->locals, *stack = &frame->stack;
    uint32_t delta = offset - t->offset - (t->count > 0);
    /* The implicit first frame lacks our locals. */
    bool same = (t->count > 0 || t->plan->layout->locals.end == locals->capacity) &&
                locals->depth == t->written.locals.depth &&
                !memcmp(locals->slots, t->written.locals.slots, locals->depth * sizeof(uint32_t));
    if (!same || (stack->depth && stack->depth > type_width(stack->slots[0]))) {
        write_full(t, frame, delta);
    } else {
        if (delta >= FRAME_ONE_ITEM) {
            write_u1(t->out, stack->depth ? FRAME_ONE_ITEM_FAR : FRAME_SAME_FAR);
            write_u2(t->out, delta);
        } else {
            write_u1(t->out, delta + (stack->depth ? FRAME_ONE_ITEM : 0));
        }
        write_types(t, stack);
    }
    t->offset = offset;
    t->count++;
}

/* The state after a widened conditional jump follows from the frame before it. */
static void write_skip(struct table *t, const struct landing *landing)
{
    if (t->scratch_step <= t->step) {
        frame_copy(&t->scratch, &t->current);
        t->scratch_step = t->step;
    }
    while (t->scratch_step <= landing->step && t->valid)
        t->valid = frame_step(&t->types, &t->scratch, &t->plan->flow.steps[t->scratch_step++].insn);
    write_frame(t, &t->scratch, landing->offset);
}

static void write_rethrow(struct table *t, const struct landing *landing)
{
    uint32_t exception = type_named(&t->types, crw_text("java/lang/Throwable"));
    struct frame frame = {t->scratch.locals, {&exception, 1, 1}};
    frame.locals.depth = 0;
    if (t->plan->flow.steps[landing->step].unconstructed)
        t->valid &= types_append(&frame.locals, TYPE_UNCONSTRUCTED_THIS);
    write_frame(t, &frame, landing->offset);
}

/* Writes the frames of the landings before `offset`, other than the pads of `next_step`, whose
 * frame is yet to be read. A skip to `offset` itself can use the frame that is there. */
static void write_landings(struct table *t, uint32_t offset, uint32_t next_step)
{
    const struct layout *l = t->plan->layout;
    for (; t->next_landing < l->landing_count && t->valid; t->next_landing++) {
        const struct landing *landing = &l->landings[t->next_landing];
        if (landing->offset > offset ||
            (landing->kind == LANDING_PAD && landing->step == next_step))
            return;
        if (landing->kind == LANDING_SKIP && landing->offset < offset)
            write_skip(t, landing);
        else if (landing->kind == LANDING_RETHROW)
            write_rethrow(t, landing);
        else if (landing->kind == LANDING_PAD && landing->step == t->step)
            write_frame(t, &t->current, landing->offset);
    }
}

static void move_frames(struct table *t, struct reader *r)
{
    const struct flow *flow = &t->plan->flow;
    uint32_t bci = NONE;
    for (uint32_t n = r->at ? read_u2(r) : 0, type; n > 0 && t->valid; n--) {
        bci += read_delta(r, &type) + 1;
        if (r->failed || bci >= flow->method->code_size ||
            flow->steps[flow->step_at[bci]].insn.bci != bci) {
            t->valid = false;
            return;
        }
        uint32_t label = layout_place(t->plan, bci)->label;
        write_landings(t, label, flow->step_at[bci]);
        t->step = flow->step_at[bci];
        read_body(t, r, type);
        write_landings(t, label, NONE);
        write_frame(t, &t->current, label);
    }
    write_landings(t, NONE, NONE);
}

enum crw_status frames_write(struct arena *arena, const struct crw_plan *plan,
                             struct reader original, struct crw_pool *pool, struct writer *out)
{
    struct table t = {
        .plan = plan, .pool = pool, .out = out, .types = {arena, &plan->flow, NULL, 0}};
    t.array_type = type_named(&t.types, crw_text("[J"));
    if (!frame_create(&t.types, &t.current) || !frame_create(&t.types, &t.written) ||
        !frame_create(&t.types, &t.scratch))
        return CRW_NO_MEMORY;
    t.valid = frame_enter(&t.types, &t.current);
    frame_copy(&t.written, &t.current);

    size_t count_at = out->size;
    write_u2(out, 0);
    move_frames(&t, &original);
    write_patch(out, count_at, t.count, 2);
    return t.valid && !original.failed && original.at == original.end ? CRW_OK : CRW_MALFORMED;
}
