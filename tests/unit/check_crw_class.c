/* Parsing and rewriting a small class: whole, cut short, damaged, and short of memory. Whether the
 * result verifies and counts exactly is for the tests on real VMs. A loop's index is the style. */
#include "crw_support.h"
#include "opcodes.h"

enum { MAJOR_AT = 7, CORRUPTIONS = 20000, FULL_POOL = 65535, LONGEST_CODE = 65535 };

struct part {
    const char *bytes;
    uint32_t size;
};
#define PART(text)                                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

/* `handlers` and the tables begin with their count. */
static const struct sample {
    const char *name, *descriptor;
    uint16_t access;
    struct part code, handlers, frames;
} samples[] = {
    /* super(); */
    {"<init>", "()V", 0, PART("\x2a\xb7\0\6\xb1"), PART("\0\0"), {0}},
    /* try { for (int i = 0; i < a.length; i++) a[i] = i; } catch (Throwable t) {} */
    {"fill", "([I)V", ACC_STATIC,
     PART("\x03\x3c\x1b\x2a\xbe\xa2\0\15\x2a\x1b\x1b\x4f\x84\1\1\xa7\xff\xf3\xb1\x57\xb1"),
     PART("\0\1\0\0\0\22\0\23\0\0"), PART("\0\3\xfc\0\2\1\xfa\0\17\x40\7\0\2")},
    /* switch (n) { case 0: n++; } */
    {"choose", "(I)V", ACC_STATIC,
     PART("\x1a\xaa\0\0\0\0\0\26\0\0\0\0\0\0\0\0\0\0\0\23\x84\0\1\xb1"), PART("\0\0"),
     PART("\0\2\24\2")},
};

static void write_attribute(struct writer *out, struct crw_pool *pool, const char *name,
                            const void *body, size_t size)
{
    write_u2(out, crw_pool_utf8(pool, crw_text(name)));
    write_u4(out, (uint32_t)size);
    write_bytes(out, body, size);
}

static void write_method(struct writer *out, struct crw_pool *pool, const struct sample *m)
{
    struct writer code = {.arena = &arena};
    write_u4(&code, 3 << 16 | 2); /* stack and locals */
    write_u4(&code, m->code.size);
    write_bytes(&code, m->code.bytes, m->code.size);
    write_bytes(&code, m->handlers.bytes, m->handlers.size);
    write_u2(&code, m->frames.size ? 2 : 1);
    write_attribute(&code, pool, "LineNumberTable", "\0\1\0\0\0\7", 6);
    if (m->frames.size)
        write_attribute(&code, pool, "StackMapTable", m->frames.bytes, m->frames.size);
    write_u2(out, m->access);
    write_u2(out, crw_pool_utf8(pool, crw_text(m->name)));
    write_u2(out, crw_pool_utf8(pool, crw_text(m->descriptor)));
    write_u2(out, 1);
    write_attribute(out, pool, "Code", code.bytes, code.size);
}

/* Holds the samples and then `extra`, if any. Its pool is padded to `pool_count`. */
static struct writer sample_class(const struct sample *extra, uint32_t pool_count)
{
    struct crw_pool pool = {.bytes = {.arena = &arena}, .count = 1};
    struct writer rest = {.arena = &arena}, file = rest, unused = rest;
    ck_assert_uint_eq(crw_pool_member(&pool, CONSTANT_METHOD, "java/lang/Object", "<init>", "()V"),
                      6);
    write_u2(&rest, ACC_SUPER);
    write_u2(&rest, crw_pool_class(&pool, crw_text("a/Sample")));
    write_u2(&rest, crw_pool_class(&pool, crw_text("java/lang/Object")));
    write_u4(&rest, 0); /* no interfaces, no fields */
    write_u2(&rest, COUNT_OF(samples) + (extra ? 1U : 0U));
    for (int m = 0; m < COUNT_OF(samples); m++)
        write_method(&rest, &pool, &samples[m]);
    if (extra)
        write_method(&rest, &pool, extra);
    write_u2(&rest, 0);
    while (pool.count < pool_count)
        crw_push_int(&unused, &pool, INT32_MAX);
    write_be(&file, (uint64_t)CLASS_MAGIC << 32 | 52, 8);
    write_u2(&file, pool.count);
    write_bytes(&file, pool.bytes.bytes, pool.bytes.size);
    write_bytes(&file, rest.bytes, rest.size);
    return file;
}

struct result {
    struct crw_class cls;
    struct crw_rewrite rewrite;
    struct writer out;
};

static enum crw_status rewrite(struct arena *in, struct writer file, int style, struct result *r)
{
    const struct crw_options options = {.style = (enum crw_style)style};
    enum crw_status status = crw_class_parse(in, file.bytes, file.size, &r->cls);
    if (status == CRW_OK)
        status = crw_plan_class(in, &r->cls, &options, &r->rewrite);
    if (status == CRW_OK)
        status = crw_emit_class(in, &r->rewrite, (struct crw_slots){7, 32766, 1 << 22}, &r->out);
    return status;
}

/* The output must parse, and its rewritten methods decode to their ends. */
static bool is_well_formed(struct arena *in, const struct result *r)
{
    struct crw_class cls;
    bool whole = crw_class_parse(in, r->out.bytes, r->out.size, &cls) == CRW_OK &&
                 cls.method_count == r->cls.method_count && cls.field_count == r->cls.field_count;
    for (uint32_t m = 0; whole && m < cls.method_count; m++) {
        struct insn insn;
        uint32_t bci = 0;
        while (insn_decode(cls.methods[m].code, cls.methods[m].code_size, bci, &insn))
            bci += insn.length;
        whole = r->rewrite.probed[m].status != CRW_OK || bci == r->rewrite.probed[m].code_size;
    }
    return whole;
}

START_TEST(equal_input_gives_equal_output)
{
    struct result first, second;
    ck_assert_int_eq(rewrite(&arena, sample_class(NULL, 0), _i, &first), CRW_OK);
    ck_assert_int_eq(rewrite(&arena, sample_class(NULL, 0), _i, &second), CRW_OK);
    ck_assert(is_well_formed(&arena, &first));
    for (int m = 0; m < COUNT_OF(samples); m++) {
        ck_assert_int_eq(first.rewrite.probed[m].status, CRW_OK);
        ck_assert_uint_gt(first.rewrite.probed[m].code_size, samples[m].code.size);
    }
    ck_assert_uint_eq(first.out.size, second.out.size);
    ck_assert_mem_eq(first.out.bytes, second.out.bytes, first.out.size);
}
END_TEST

START_TEST(every_other_length_is_malformed)
{
    struct writer file = sample_class(NULL, 0);
    struct result r;
    size_t whole = file.size;
    write_u1(&file, 0);
    for (file.size = 0; file.size <= whole + 1; file.size++)
        ck_assert_int_eq(rewrite(&arena, file, CRW_OFF_HEAP, &r),
                         file.size == whole ? CRW_OK : CRW_MALFORMED);
}
END_TEST

START_TEST(unknown_versions_are_named)
{
    struct writer file = sample_class(NULL, 0);
    struct result r;
    for (uint8_t major = 44; major <= 70; major++) {
        file.bytes[MAJOR_AT] = major;
        ck_assert_int_eq(rewrite(&arena, file, CRW_OFF_HEAP, &r),
                         major == 44 || major == 70 ? CRW_UNKNOWN_VERSION : CRW_OK);
        ck_assert(crw_text_is(r.cls.name, "a/Sample"));
    }
}
END_TEST

START_TEST(damage_is_refused_or_survived)
{
    const struct writer whole = sample_class(NULL, 0);
    struct arena scratch = {0};
    int survived = 0;
    seed_random(_i);
    for (int i = 0; i < CORRUPTIONS; i++, arena_reset(&scratch)) {
        struct writer file = whole;
        struct result r;
        file.bytes = arena_copy(&scratch, whole.bytes, whole.size);
        for (uint32_t n = 1 + random_below(3); n > 0; n--) {
            uint8_t byte = (uint8_t)random_below(n % 2 ? 256 : 24);
            file.bytes[random_below((uint32_t)file.size)] = byte;
        }
        enum crw_status status = rewrite(&scratch, file, _i, &r);
        if (status == CRW_OK ? !is_well_formed(&scratch, &r) : status == CRW_NO_MEMORY)
            ck_abort_msg("corruption %d: %s", i, crw_status_text(status));
        survived += status == CRW_OK;
    }
    arena_release(&scratch);
    ck_assert(survived > 0 && survived < CORRUPTIONS);
}
END_TEST

START_TEST(short_of_memory)
{
    const struct writer file = sample_class(NULL, 0);
    int n = 0;
    for (bool failed = true; failed; n++) {
        struct arena scratch = {0};
        struct result r;
        fail_allocation_after(n);
        enum crw_status status = rewrite(&scratch, file, _i, &r);
        failed = allocation_failed();
        ck_assert_int_eq(status, failed ? CRW_NO_MEMORY : CRW_OK);
        arena_release(&scratch);
    }
    ck_assert_int_gt(n, 50);
}
END_TEST

START_TEST(a_full_pool_costs_the_class)
{
    struct result r;
    ck_assert_int_eq(rewrite(&arena, sample_class(NULL, FULL_POOL - 100), _i, &r), CRW_OK);
    ck_assert_int_eq(rewrite(&arena, sample_class(NULL, FULL_POOL - 2), _i, &r), CRW_POOL_FULL);
}
END_TEST

START_TEST(a_full_method_costs_only_itself)
{
    static const char nops[LONGEST_CODE] = {[LONGEST_CODE - 1] = (char)OP_RETURN};
    const struct sample full = {"full", "()V", ACC_STATIC, {nops, sizeof nops}, PART("\0\0"), {0}};
    struct result r;
    struct crw_class after;
    ck_assert_int_eq(rewrite(&arena, sample_class(&full, 0), _i, &r), CRW_OK);
    ck_assert_int_eq(r.rewrite.probed[0].status, CRW_OK);
    ck_assert_int_eq(r.rewrite.probed[COUNT_OF(samples)].status, CRW_TOO_LARGE);
    ck_assert_int_eq(crw_class_parse(&arena, r.out.bytes, r.out.size, &after), CRW_OK);
    ck_assert(!memcmp(after.methods[COUNT_OF(samples)].code, nops, sizeof nops));
}
END_TEST

/* The constructor has one counter for calls and one for returns from super(). */
START_TEST(a_live_frame_counts_up_to_its_instruction)
{
    struct result r;
    struct counts counts;
    const struct crw_stop in_super = {CRW_STOP_AT, 1, 2};
    const uint64_t values[] = {5, 3};
    uint64_t error = 0;
    int32_t weights[COUNT_OF(values)];
    ck_assert_int_eq(rewrite(&arena, sample_class(NULL, 0), _i, &r), CRW_OK);
    ck_assert_uint_eq(r.rewrite.probed[0].counters + r.rewrite.probed[0].throws, COUNT_OF(values));
    const struct crw_plan *plan =
        crw_replan(&arena, &r.cls, 0, &r.rewrite.options, &r.rewrite.probed[0]);
    ck_assert(crw_solve(&arena, &arena, plan, values, &in_super, 1, &counts, &error));
    ck_assert(counts.insns[0] == 5 && counts.insns[1] == 5 && counts.insns[2] == 3 && !error);
    crw_plan_weights(plan, weights);
    ck_assert_int_eq(5 * weights[0] + 3 * weights[1] + 2 * crw_stop_weight(plan, &in_super), 13);
}
END_TEST

static void add_tests(TCase *tests)
{
    const TTest *per_style[] = {
        equal_input_gives_equal_output,
        damage_is_refused_or_survived,
        short_of_memory,
        a_full_pool_costs_the_class,
        a_full_method_costs_only_itself,
        a_live_frame_counts_up_to_its_instruction,
    };
    for (int i = 0; i < COUNT_OF(per_style); i++)
        tcase_add_loop_test(tests, per_style[i], CRW_OFF_HEAP, CRW_ARRAYS + 1);
    tcase_add_test(tests, every_other_length_is_malformed);
    tcase_add_test(tests, unknown_versions_are_named);
}

int main(void)
{
    return run_suite("crw class", add_tests);
}
