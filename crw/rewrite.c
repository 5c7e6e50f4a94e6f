/* Rewrites a class method by method. Only Code attributes change, and the pool grows. */
#include "layout.h"

enum { POOL_COUNT_AT = 8 };

/* Takes a method's slots from `next`. Arrays need none but the method's id. */
static struct crw_slots take_slots(struct crw_slots *next, const struct crw_plan *plan)
{
    struct crw_slots first = *next;
    next->methods++;
    if (plan->options.style == CRW_OFF_HEAP) {
        next->counters += plan->probed.counters;
        next->throws += plan->probed.throws;
    }
    return first;
}

enum crw_status crw_plan_class(struct arena *arena, const struct crw_class *cls,
                               const struct crw_options *options, struct crw_rewrite *out)
{
    *out = (struct crw_rewrite){
        .cls = cls,
        .options = *options,
        .plans = ARENA_NEW(arena, struct crw_plan *, cls->method_count),
        .probed = ARENA_NEW(arena, struct crw_probed, cls->method_count),
    };
    for (uint32_t m = 0; m < cls->method_count && !arena->failed; m++) {
        const struct crw_method *method = &cls->methods[m];
        unsigned role = options->role && method->code ? options->role(cls, method) : 0;
        out->probed[m].status = (uint8_t)plan_method(arena, cls, m, options, role, &out->plans[m]);
        if (out->plans[m])
            take_slots(&out->needed, out->plans[m]);
    }
    return arena->failed ? CRW_NO_MEMORY : CRW_OK;
}

/* Writes what follows the constant pool. Returns whether any method changed. */
static bool write_members(struct arena *arena, struct crw_rewrite *rewrite, struct crw_slots next,
                          struct crw_pool *pool, struct writer *out)
{
    const struct crw_class *cls = rewrite->cls;
    const uint8_t *copied = cls->pool_end;
    bool changed = false;
    for (uint32_t m = 0; m < cls->method_count && !arena->failed; m++) {
        struct crw_plan *plan = rewrite->plans[m];
        if (!plan)
            continue;
        write_bytes(out, copied, (size_t)(cls->methods[m].code_start - copied));
        copied = cls->methods[m].code_start;

        size_t start = out->size;
        plan->probed.first = take_slots(&next, plan);
        plan->probed.status = (uint8_t)code_write(arena, plan, pool, out);
        rewrite->probed[m] = plan->probed;
        if (plan->probed.status == CRW_OK) {
            copied = cls->methods[m].code_end;
            changed = true;
        } else {
            out->size = start;
        }
    }
    write_bytes(out, copied, (size_t)(cls->bytes + cls->size - copied));
    return changed;
}

enum crw_status crw_emit_class(struct arena *arena, struct crw_rewrite *rewrite,
                               struct crw_slots first, struct writer *out)
{
    const struct crw_class *cls = rewrite->cls;
    struct crw_pool pool = {.bytes = {.arena = arena}, .count = cls->pool_count};
    struct writer members = {.arena = arena};
    size_t head = (size_t)(cls->pool_end - cls->bytes);
    writer_reserve(&members, 2 * (cls->size - head));
    bool changed = write_members(arena, rewrite, first, &pool, &members);

    *out = (struct writer){.arena = arena};
    writer_reserve(out, head + pool.bytes.size + members.size);
    write_bytes(out, cls->bytes, head);
    write_patch(out, POOL_COUNT_AT, pool.count, 2);
    write_bytes(out, pool.bytes.bytes, pool.bytes.size);
    write_bytes(out, members.bytes, members.size);
    if (arena->failed)
        return CRW_NO_MEMORY;
    return pool.full ? CRW_POOL_FULL : changed ? CRW_OK : CRW_NO_CODE;
}
