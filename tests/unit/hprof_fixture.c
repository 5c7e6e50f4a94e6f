#include "hprof_fixture.h"

#include <string.h>

#include "../../hprof-format/schema.h"
#include "bytes.h"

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
    {"main", 1, 8 * LOOPS + 12 + 92000, .share_count = 2},
    {"pool\t\x1b[31m \xC3\xA9 \xF0\x9F\x98\x80\n", 3, 78, .share_count = 1}};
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

#define MS UINT64_C(1000000)
#define NONE PROFILE_NONE
#define SYMBOL (PROFILE_UNCOUNTED | PROFILE_SYMBOL)

/* clang-format off */
static const struct profile_class timed_classes[] = {
    {.name = "libc.so.6", .source = ""}, {.name = PROFILE_VM_CLASS, .source = ""}};
static const struct profile_thread timed_threads[] = {
    {"C2 CompilerThread0", 1, .kind = PROFILE_JIT}, {"GC Thread#0", 1, .kind = PROFILE_GC}};
static const struct profile_line main_lines[] = {{0, 2}, {4, 3}};

/* main calls sum, which calls itself, max and read. */
static const struct profile_frame frames[] = {
    /* 0 */ {NONE, FIXTURE_MAIN, 5}, {0, FIXTURE_SUM, 8}, {1, FIXTURE_SUM, 8}, {2, FIXTURE_MAX, 0},
    /* 4 */ {1, FIXTURE_SUM, 12}, {1, FIXTURE_READ, NONE}, {5, FIXTURE_MEMCPY, NONE},
    /* 7 */ {NONE, FIXTURE_LOST, NONE}, {NONE, FIXTURE_PICK, 36}, {NONE, FIXTURE_MEMCPY, NONE}};
static const struct profile_sample samples[] = {
    {100 * MS, 200 * MS, 20, 0, 3}, {500 * MS, 300 * MS, 30, 0, 4}, {1000 * MS, 100 * MS, 10, 0, 4},
    {1500 * MS, 150 * MS, 15, 0, 6}, {1600 * MS, 20 * MS, 2, 0, 7}, {1700 * MS, 30 * MS, 3, 1, 8},
    {1800 * MS, 120 * MS, 12, 2, 9}, {1900 * MS, 80 * MS, 8, 3, 9}};
static const struct profile_path paths[] = {
    {NONE, 0, FIXTURE_SUM, 1, 12, 160 * MS}, {0, 0, FIXTURE_SUM, 1, 8 * LOOPS, 410 * MS},
    {1, 0, FIXTURE_MAX, 45000, 90000, 190 * MS}, {0, 0, FIXTURE_MAX, 1000, 2000, 10 * MS},
    {NONE, 1, FIXTURE_PICK, 10, 78, 30 * MS}};
static const struct profile_bucket buckets[] = {{1000, 5}, {2000, 4}, {8960, 1}};
static const struct profile_call calls[] = {
    {200 * MS, 1005, 1, FIXTURE_PICK, 0}, {1200 * MS, 9000, 1, FIXTURE_PICK, 1},
    {1300 * MS, 2001, 1, FIXTURE_PICK, 0}};
/* clang-format on */

static void *append(struct arena *arena, const void *items, uint32_t *count, const void *more,
                    uint32_t more_count, size_t size)
{
    char *all = arena_alloc(arena, *count + more_count, size);
    memcpy(all, items, *count * size);
    memcpy(all + *count * size, more, more_count * size);
    *count += more_count;
    return all;
}
#define APPEND(array, count, more)                                                                 \
    ((array) = append(arena, array, &(count), more, LENGTH(more), sizeof *(more)))

static void add_exact_timing(struct profile *profile)
{
    struct arena *arena = &profile->arena;
    struct profile_trace trace[] = {
        {FIXTURE_PICK, LENGTH(buckets), 10, 22040, 1005, 9000, COPY(buckets)}};
    profile->timing.traces = COPY(trace);
    profile->timing.trace_count = LENGTH(trace);
    profile->timing.calls = COPY(calls);
    profile->timing.call_count = LENGTH(calls);
    profile->timing.paths = COPY(paths);
    profile->timing.path_count = LENGTH(paths);
    profile->timing.probe_ns = 50 * MS;
    profile->methods[FIXTURE_READ].flags |= PROFILE_WRAPPED;
    profile->methods[FIXTURE_READ].counts.calls = 4;
    profile->methods[FIXTURE_READ].native_ns = 600 * MS;
}

struct profile fixture_timed(enum profile_cpu cpu)
{
    struct profile profile = fixture_profile();
    struct arena *arena = &profile.arena;
    struct profile_method methods[] = {
        {0, "read", "()I", 0x108, .flags = PROFILE_UNCOUNTED},
        {2, "memcpy", "", .flags = SYMBOL},
        {3, PROFILE_LOST, "", .flags = SYMBOL},
        {0, "main", "([Ljava/lang/String;)V", 9, PROFILE_UNCOUNTED, LINES(main)},
    };
    APPEND(profile.methods, profile.method_count, methods);
    APPEND(profile.classes, profile.class_count, timed_classes);
    APPEND(profile.threads, profile.thread_count, timed_threads);
    profile.methods[FIXTURE_SUM].max_stack = 2;
    profile.methods[FIXTURE_SUM].max_locals = 3;
    profile.timing = (struct profile_timing){cpu,
                                             "cpu",
                                             "a test",
                                             10 * MS,
                                             .frames = COPY(frames),
                                             .frame_count = LENGTH(frames),
                                             .samples = COPY(samples),
                                             .sample_count = LENGTH(samples)};
    if (cpu == PROFILE_CPU_TIMES)
        add_exact_timing(&profile);
    return profile;
}

/* clang-format off */
static const struct profile_moment moments[] = {
    {300 * MS, 0, PROFILE_MARK, "warm\t\x1b[31m\xC3\xA9"}, {900 * MS, 7 * MS, PROFILE_COLLECTION, ""}};
static const struct profile_period periods[] = {
    {0, 1000 * MS, 3 * LOOPS, 400}, {1000 * MS, 1500 * MS, 5 * LOOPS, 2}};
static const struct profile_allocation allocations[] = {
    {FIXTURE_MAX, 0, 2, "int[]", 10, 8 * LOOPS, 1, 40}, {FIXTURE_MAX, 0, 3, "int[]", 5, 200, 0, 0},
    {FIXTURE_READ, NONE, NONE, "java.lang.String", 4, 96, 2, 48}};
static const struct profile_contention contentions[] = {
    {"java.lang.Object", 0, 4, 3, 45 * MS}, {"demo.Calc", 1, 8, 1, 2 * MS}};
/* clang-format on */

void fixture_add_extras(struct profile *profile)
{
    struct arena *arena = &profile->arena;
    profile->timeline =
        (struct profile_timeline){COPY(moments), COPY(periods), LENGTH(moments), LENGTH(periods)};
    profile->extras = PROFILE_ALLOCATIONS | PROFILE_LIVE | PROFILE_MONITORS;
    profile->allocations = COPY(allocations);
    profile->allocation_count = LENGTH(allocations);
    profile->contentions = COPY(contentions);
    profile->contention_count = LENGTH(contentions);
    for (uint32_t i = 0; !profile->timing.path_count && i < LENGTH(allocations); i++)
        profile->allocations[i].path_index = NONE;
}

enum { TAIL_SIZE = CHECKSUM_SIZE + RECORD_HEADER_SIZE };

void fixture_seal(uint8_t *bytes, size_t size)
{
    if (size < FILE_HEADER_SIZE + TAIL_SIZE)
        return;
    size_t end = size - TAIL_SIZE;
    uint64_t sum = hprof_checksum(0, bytes, FILE_HEADER_SIZE);
    for (size_t at = FILE_HEADER_SIZE, length; at < end; at += length) {
        length = (size_t)RECORD_HEADER_SIZE + load_u4(bytes + at + RECORD_HEADER_SIZE - 4);
        sum = hprof_checksum(sum, bytes + at, length < end - at ? length : end - at);
    }
    store_be(bytes + end, sum, CHECKSUM_SIZE);
}
