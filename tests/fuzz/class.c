/* A class file: parsed, rewritten in both styles, and its methods planned again and solved. Its
 * minor version, which the parser ignores, chooses the other options. */
#include <assert.h>
#include <stdlib.h>

#include "crw.h"
#include "fuzz.h"
#include "profile.h"

enum { MINOR_AT = 4, MOST_OFFSETS = 300, MOST_STOPS = 4, LARGE = 32768 };
enum { TREE = 1, MARKS = 2, THREAD = 4, REPORTS = 8, COUNTS = 16, ROLE_SHIFT = 5, VARIANTS = 256 };

static unsigned role;

static unsigned role_of(const struct crw_class *cls, const struct crw_method *method)
{
    return crw_has_annotation(cls, method, "Ljava/lang/Deprecated;") ? CRW_IS_LEFT_OUT : role;
}

/* Only what the agent could ask for. */
static struct crw_options choose(const struct crw_class *cls, enum crw_style style, unsigned bits,
                                 struct arena *arena)
{
    struct crw_options options = {style, .tree = bits & TREE, .marks_sites = bits & MARKS,
                                  .role = role_of, .heap = {CRW_UNMEASURED, 16, 3, 2}};
    if (bits & THREAD && cls->field_count)
        options.thread_field = crw_readable(arena, crw_utf8(cls, cls->fields[0].name));
    if (bits & COUNTS && style == CRW_OFF_HEAP && !options.tree)
        options.heap.allocations = CRW_COUNTED;
    else if (bits & (REPORTS | COUNTS))
        options.heap.allocations = CRW_REPORTED;
    role = bits >> ROLE_SHIFT & (CRW_IS_TRACED | CRW_REVEALS | CRW_HIDES);
    return options;
}

/* One odd method must not make the whole dump unreadable. */
static void check_fits_a_dump(const struct crw_method *original, struct counts counts)
{
    struct profile_class owner = {0};
    struct profile_method method = {
        .code = original->code, .code_size = original->code_size, .counts = counts};
    struct profile profile = {
        .classes = &owner, .class_count = 1, .methods = &method, .method_count = 1};
    assert(!profile_check(&profile));
}

static uint32_t locate(struct arena *arena, struct crw_plan *plan, uint32_t size,
                       struct crw_stop *stops)
{
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < size; offset += 1 + size / MOST_OFFSETS, count++) {
        enum crw_hint hint = (offset + size) % (CRW_HINT_CONSTRUCTING + 1);
        bool found = crw_locate(arena, plan, offset, hint, &stops[count % MOST_STOPS]);
        assert(found);
        crw_stop_weight(plan, &stops[count % MOST_STOPS]);
        crw_original_bci(arena, plan, offset);
    }
    return count < MOST_STOPS ? count : MOST_STOPS;
}

static void solve(struct arena *arena, const struct crw_rewrite *rewrite, uint32_t index)
{
    const struct crw_method *method = &rewrite->cls->methods[index];
    const struct crw_probed *probed = &rewrite->probed[index];
    struct crw_plan *plan = crw_replan(arena, rewrite->cls, index, &rewrite->options, probed);
    uint32_t count = probed->counters + probed->throws;
    assert(plan && count <= CRW_MAX_VALUES);
    int32_t *weights = ARENA_NEW(arena, int32_t, count), *again = ARENA_NEW(arena, int32_t, count);
    crw_plan_weights(rewrite->plans[index], weights);
    crw_plan_weights(plan, again);
    assert(!memcmp(weights, again, count * sizeof *weights));

    uint64_t *values = ARENA_NEW(arena, uint64_t, count), error = 0;
    struct counts counts;
    bool solved = crw_solve(arena, arena, plan, values, NULL, 0, &counts, &error);
    assert(solved && !error && !counts.jump_count && !profile_bytecodes(&counts));

    struct crw_stop stops[MOST_STOPS];
    uint32_t stop_count = locate(arena, plan, probed->code_size, stops);
    for (uint32_t i = 0; i < count; i++)
        values[i] = method->code[i % method->code_size];
    solved = crw_solve(arena, arena, plan, values, stops, stop_count, &counts, &error);
    assert(solved);
    check_fits_a_dump(method, counts);
}

static void check_decodes(const struct crw_method *method)
{
    struct insn insn;
    for (uint32_t bci = 0; bci < method->code_size; bci += insn.length)
        if (!insn_decode(method->code, method->code_size, bci, &insn))
            abort();
}

static void rewrite_class(const struct crw_class *cls, enum crw_style style, unsigned bits)
{
    struct arena arena = {0};
    struct crw_options options = choose(cls, style, bits, &arena);
    struct crw_rewrite rewrite;
    struct writer out;
    if (crw_plan_class(&arena, cls, &options, &rewrite) == CRW_OK &&
        crw_emit_class(&arena, &rewrite, (struct crw_slots){bits, 3 * bits, bits}, &out) ==
            CRW_OK) {
        struct crw_class result;
        enum crw_status status = crw_class_parse(&arena, out.bytes, out.size, &result);
        assert(status == CRW_OK && result.method_count == cls->method_count);
        for (uint32_t m = 0; m < cls->method_count; m++) {
            bool changed = rewrite.probed[m].status == CRW_OK;
            assert(result.methods[m].code_size ==
                   (changed ? rewrite.probed[m].code_size : cls->methods[m].code_size));
            if (changed) {
                check_decodes(&result.methods[m]);
                solve(&arena, &rewrite, m);
            }
        }
    }
    assert(!arena.failed);
    arena_release(&arena);
}

void fuzz_class(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct crw_class cls;
    if (crw_class_parse(&arena, bytes, size, &cls) == CRW_OK) {
        for (uint32_t i = 0; i <= cls.pool_count; i++)
            crw_readable_constant(&arena, &cls, i);
        for (uint32_t i = 0; i < cls.field_count; i++)
            crw_readable_type(&arena, crw_utf8(&cls, cls.fields[i].descriptor));
        unsigned bits = load_u2(bytes + MINOR_AT);
        for (unsigned step = 0; step < (is_thorough && size < LARGE ? VARIANTS : 1); step += 37) {
            rewrite_class(&cls, CRW_OFF_HEAP, bits + step);
            rewrite_class(&cls, CRW_ARRAYS, bits + step);
        }
    }
    arena_release(&arena);
}
