#include "hprof_fixture.h"

#define LOOPS FIXTURE_LOOPS
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define COPY(array) arena_copy(arena, array, sizeof(array))
#define U4(value) 0, 0, 0, value

/* clang-format off */
static const uint8_t sum_code[] = {
    OP_ICONST_0, OP_ISTORE_1,
    /*  2 */ OP_ILOAD_0, OP_IFLE, 0, 15,
    /*  6 */ OP_ILOAD_1, OP_ILOAD_0, OP_INVOKESTATIC, 0, 2, OP_ISTORE_1,
    /* 12 */ OP_IINC, 0, 255, OP_GOTO, 255, 243,
    /* 18 */ OP_ILOAD_1, OP_IRETURN};
static const uint64_t sum_counts[] = {
    2, 2, LOOPS + 2, LOOPS + 2, LOOPS, LOOPS, LOOPS, LOOPS, LOOPS, LOOPS, 2, 2};
static const struct jump_count sum_jumps[] = {{3, 18, false, 2}, {15, 2, false, LOOPS}};
static const struct profile_line sum_lines[] = {{0, 5}, {2, 6}, {6, 7}, {12, 6}, {18, 9}};

static const uint8_t pick_code[] = {
    OP_ILOAD_0, OP_TABLESWITCH, 0, 0, U4(38), U4(0), U4(2), U4(27), U4(33), U4(27),
    /* 28 */ OP_WIDE, OP_IINC, 1, 44, 3, 232,
    /* 34 */ OP_ICONST_1, OP_ILOAD_0, OP_IDIV, OP_IRETURN,
    /* 38 */ OP_POP, OP_ICONST_M1, OP_IRETURN};
static const uint64_t pick_counts[] = {10, 10, 10, 10, 10, 10, 6, 4, 4, 4};
static const struct jump_count pick_jumps[] = {{1, 28, false, 10}, {36, 38, true, 4}};

static const uint8_t max_code[] = {OP_ILOAD_0, OP_IRETURN, OP_NOP};
static const uint64_t max_counts[] = {46000, 46000, 0};
static const struct profile_line max_lines[] = {{0, 1500}};

static const struct profile_constant constants[] = {
    {2, "java.lang.Math.max(II)I"}, {7, "\"caf\xC3\xA9\""}};
static const struct profile_class classes[] = {
    {"demo.Calc", "Calc.java", NULL, LENGTH(constants)}, {"java.lang.Math", "Math.java", NULL, 0}};
static const struct profile_thread threads[] = {
    {"main", 1, 8 * LOOPS + 12 + 92000, NULL, 2},
    {"pool\t\x1b[31m \xC3\xA9 \xF0\x9F\x98\x80\n", 3, 78, NULL, 1}};
static const struct profile_skip skips[] = {
    {"demo.Calc$$Lambda$1", "hidden class"}, {"demo.Huge.table()V", "method too large"}};
/* clang-format on */

#define CODE(name)                                                                                 \
    .code = COPY(name##_code), .code_size = sizeof name##_code,                                    \
    .counts.insns = COPY(name##_counts), .counts.insn_count = LENGTH(name##_counts)
#define JUMPS(name) .counts.jumps = COPY(name##_jumps), .counts.jump_count = LENGTH(name##_jumps)
#define LINES(name) .lines = COPY(name##_lines), .line_count = LENGTH(name##_lines)

static struct profile_share share_of(struct profile *profile, uint32_t method)
{
    struct profile_share share = {.method_index = method};
    profile_add_counts(&profile->arena, &share.counts, &profile->methods[method].counts);
    return share;
}

struct profile fixture_profile(void)
{
    struct profile profile = {
        .vm = "Test VM 1.0",
        .command = "demo.Calc 5",
        .options = "thread=y",
        .started_ms = 1000000000000,
        .elapsed_ns = 2500000000,
        .runs = 1,
        .per_thread = true,
        .class_count = LENGTH(classes),
        .thread_count = LENGTH(threads),
        .skip_count = LENGTH(skips),
    };
    struct arena *arena = &profile.arena;
    struct profile_method methods[] = {
        {0, "sum", "(I)I", 9, CODE(sum), JUMPS(sum), LINES(sum), .counts.calls = 2},
        {0, "pick", "(I[[Ljava/lang/String;)I", 8, PROFILE_INEXACT, 1, CODE(pick), JUMPS(pick),
         .counts.calls = 10},
        {1, "max", "(II)I", 9, PROFILE_INTRINSIC, CODE(max), LINES(max), .counts.calls = 46000},
    };
    profile.methods = COPY(methods);
    profile.method_count = LENGTH(methods);
    profile.classes = COPY(classes);
    profile.classes[0].constants = COPY(constants);
    profile.skips = COPY(skips);
    profile.threads = COPY(threads);
    struct profile_share shares[] = {share_of(&profile, FIXTURE_SUM),
                                     share_of(&profile, FIXTURE_MAX),
                                     share_of(&profile, FIXTURE_PICK)};
    profile.threads[0].shares = COPY(shares);
    profile.threads[1].shares = profile.threads[0].shares + 2;
    return profile;
}
