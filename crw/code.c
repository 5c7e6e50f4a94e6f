/* Writes a Code attribute, passing each table of code offsets through the layout. */
#include "layout.h"

enum { FIRST_WITH_FRAMES = 50, HANDLER_SIZE = 8, LINE_SIZE = 4 };

enum annotation_target {
    TARGET_LOCAL = 0x40,
    TARGET_RESOURCE,
    TARGET_CATCH,
    TARGET_INSTANCEOF,
    TARGET_CAST = 0x47,
    TARGET_LAST = 0x4B,
};

struct tables {
    const struct crw_plan *plan;
    struct writer *out;
    uint32_t handler_shift;
};

static void copy(struct reader *r, struct writer *out, size_t size)
{
    const uint8_t *bytes = read_bytes(r, size);
    if (bytes)
        write_bytes(out, bytes, size);
}

static uint32_t copy_count(struct reader *r, struct writer *out)
{
    uint32_t count = read_u2(r);
    write_u2(out, count);
    return count;
}

/* Where entries share an offset, HotSpot gives the first to that very offset and the last to those
 * after it. Such entries therefore have to stay on the instruction itself. */
static void move_lines(const struct tables *t, struct reader *r)
{
    uint32_t count = copy_count(r, t->out);
    const uint8_t *entries = read_bytes(r, (size_t)LINE_SIZE * count);
    bool ascending = true;
    for (size_t i = 1; entries && i < count; i++)
        ascending &= load_u2(entries + LINE_SIZE * (i - 1)) < load_u2(entries + LINE_SIZE * i);
    for (size_t i = 0; entries && i < count; i++) {
        uint32_t bci = load_u2(entries + LINE_SIZE * i);
        const struct place *place = layout_place(t->plan, bci);
        r->failed |= bci >= t->plan->flow.method->code_size;
        write_u2(t->out, !ascending ? place->at : bci ? place->label : 0);
        write_bytes(t->out, entries + LINE_SIZE * i + 2, 2);
    }
}

static void move_range(const struct tables *t, struct reader *r)
{
    uint32_t bci = read_u2(r), length = read_u2(r);
    uint32_t start = bci ? layout_place(t->plan, bci)->label : 0;
    write_u2(t->out, start);
    write_u2(t->out, length ? layout_place(t->plan, bci + length)->start - start : 0);
}

/* Entries of a range and `rest` more bytes. */
static void move_ranges(const struct tables *t, struct reader *r, size_t rest)
{
    for (uint32_t n = copy_count(r, t->out); n > 0 && !r->failed; n--) {
        move_range(t, r);
        copy(r, t->out, rest);
    }
}

/* JVMS 4.7.20 */
static void move_type_annotation(const struct tables *t, struct reader *r)
{
    uint8_t target = read_u1(r);
    write_u1(t->out, target);
    if (target == TARGET_LOCAL || target == TARGET_RESOURCE)
        move_ranges(t, r, 2);
    else if (target == TARGET_CATCH)
        write_u2(t->out, read_u2(r) + t->handler_shift);
    else if (target >= TARGET_INSTANCEOF && target <= TARGET_LAST)
        write_u2(t->out, layout_place(t->plan, read_u2(r))->at);
    else
        r->failed = true;

    const uint8_t *rest = r->at;
    read_bytes(r, target >= TARGET_CAST);
    read_bytes(r, (size_t)2 * read_u1(r)); /* type_path */
    crw_skip_annotation(r);
    write_bytes(t->out, rest, (size_t)(r->at - rest));
}

static size_t begin_attribute(struct writer *out, uint16_t name)
{
    write_u2(out, name);
    write_u4(out, 0);
    return out->size;
}

static void end_attribute(struct writer *out, size_t body)
{
    write_patch(out, body - 4, out->size - body, 4);
}

/* An attribute that we do not know is dropped: no VM reads it, and its offsets would be stale.
 * So is a damaged type annotation. Returns whether the attribute was written. */
static bool move_attribute(const struct tables *t, struct crw_attribute *a, enum crw_status *status)
{
    size_t start = t->out->size, body = begin_attribute(t->out, a->name_index);
    bool checked_by_vm = true;
    if (crw_text_is(a->name, "LineNumberTable")) {
        move_lines(t, &a->body);
    } else if (crw_text_is(a->name, "LocalVariableTable") ||
               crw_text_is(a->name, "LocalVariableTypeTable")) {
        move_ranges(t, &a->body, 6);
    } else {
        checked_by_vm = false;
        a->body.failed |= !crw_text_is(a->name, "RuntimeVisibleTypeAnnotations") &&
                          !crw_text_is(a->name, "RuntimeInvisibleTypeAnnotations");
        for (uint32_t n = copy_count(&a->body, t->out); n > 0 && !a->body.failed; n--)
            move_type_annotation(t, &a->body);
    }
    if (a->body.failed || a->body.at != a->body.end) {
        if (checked_by_vm)
            *status = CRW_MALFORMED;
        t->out->size = start;
        return false;
    }
    end_attribute(t->out, body);
    return true;
}

/* A method that lacks the frames it needs is not being verified by type checking: the VM may hand
 * back its own classes that way. Then ours would be of no use. */
static bool wants_frames(const struct crw_plan *plan, bool had_frames)
{
    const struct flow *flow = &plan->flow;
    if (flow->cls->major < FIRST_WITH_FRAMES || had_frames)
        return flow->cls->major >= FIRST_WITH_FRAMES;
    for (uint32_t e = 0; e < flow->edge_count; e++)
        if (flow->edges[e].kind != EDGE_FALL)
            return false;
    return !flow->guard_count && plan->layout->landing_count;
}

static enum crw_status write_attributes(struct arena *arena, const struct tables *t,
                                        struct crw_pool *pool)
{
    const struct flow *flow = &t->plan->flow;
    struct reader r = {flow->method->code_attributes, flow->method->code_end, false};
    struct crw_attribute frames = {0};
    enum crw_status status = CRW_OK;
    size_t count_at = t->out->size;
    uint32_t written = 0;
    for (uint32_t n = copy_count(&r, t->out); n > 0; n--) {
        struct crw_attribute attribute = crw_read_attribute(flow->cls, &r);
        if (crw_text_is(attribute.name, "StackMapTable"))
            frames = attribute;
        else
            written += move_attribute(t, &attribute, &status);
    }
    if (status == CRW_OK && wants_frames(t->plan, frames.name_index)) {
        if (!frames.name_index)
            frames.name_index = crw_pool_utf8(pool, crw_text("StackMapTable"));
        size_t body = begin_attribute(t->out, frames.name_index);
        status = frames_write(arena, t->plan, frames.body, pool, t->out);
        end_attribute(t->out, body);
        written++;
    }
    write_patch(t->out, count_at, written, 2);
    return status;
}

enum crw_status code_write(struct arena *arena, struct crw_plan *plan, struct crw_pool *pool,
                           struct writer *out)
{
    enum crw_status status = layout_method(arena, plan, pool);
    if (status == CRW_TOO_LARGE && plan->kept_count) {
        plan->kept_count = 0;
        plan->probed.compact = true;
        status = layout_method(arena, plan, pool);
    }
    if (status != CRW_OK)
        return status;
    const struct layout *l = plan->layout;
    plan->probed.code_size = (uint16_t)l->code.size;
    plan->probed.max_locals = (uint16_t)l->locals.end;

    write_u4(out, 0);
    size_t body = out->size;
    write_u2(out, l->max_stack);
    write_u2(out, l->locals.end);
    write_u4(out, (uint32_t)l->code.size);
    write_bytes(out, l->code.bytes, l->code.size);
    write_u2(out, 0);
    size_t handlers = out->size;
    const struct tables tables = {plan, out, layout_write_handlers(plan, out)};
    size_t handler_count = (out->size - handlers) / HANDLER_SIZE;
    if (handler_count > UINT16_MAX)
        return CRW_TOO_LARGE;
    write_patch(out, handlers - 2, handler_count, 2);
    status = write_attributes(arena, &tables, pool);
    end_attribute(out, body);
    return status;
}
