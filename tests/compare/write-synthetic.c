/* Saves a made-up profile of any size whose figures agree with each other as a real one's do:
 * counts follow the flow of the code, paths add up to their methods, and samples to the times of
 * paths. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "hprof.h"

#define NONE PROFILE_NONE
#define NEW(type, count) ARENA_NEW(&profile.arena, type, count)
#define PRINT(...) arena_printf(&profile.arena, __VA_ARGS__)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PICK(array, n) (array)[(n) % LENGTH(array)]

enum { THREADS = 8, FAN = 8, PER_CLASS = 10, CALLEES = 3, MOST_STATEMENTS = 16, TICK_NS = 1000000 };

static const char usage[] =
    "usage: write-synthetic FILE [WORD]...\n"
    "  methods=N paths=N samples=N  sizes; 50000, 1000000 and a tenth of the paths unless given\n"
    "  run=N      another run of the program: other figures, and other numbers in generated names\n"
    "  sampled    no exact paths, as with the default options\n"
    "  extras     a timeline, allocations and monitors\n"
    "  traced     traced calls, a tenth as many as paths, and timed native methods\n"
    "  hostile    names that hold markup, quotes, separators and control characters\n"
    "  huge       counts above 2^53\n";

static struct profile profile;
static char **words;
static uint32_t run;
static uint32_t *call_bcis; /* by method */

static bool has(const char *word)
{
    char **at = words;
    while (*at && strcmp(*at, word) != 0)
        at++;
    return *at;
}

static uint32_t setting(const char *prefix, uint32_t usual)
{
    for (char **at = words; *at; at++)
        if (!strncmp(*at, prefix, strlen(prefix)))
            return (uint32_t)strtoul(*at + strlen(prefix), NULL, 10);
    return usual;
}

static uint32_t scatter(uint32_t value, uint32_t salt)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = ((uint64_t)salt << 32 | value) * odd + odd;
    return (uint32_t)((mixed ^ mixed >> 29) * odd >> 32);
}

static const char *spoil(const char *name, uint32_t n)
{
    static const char *const tails[] = {"</script><img src=x onerror=alert(1)>",
                                        "\"'`$(echo x)\\",
                                        "\t\n\r",
                                        "\x1b[31m\x7f",
                                        "; 1,2 |&%s%n",
                                        "\xC3\xA9\xE4\xB8\xAD\xF0\x9F\x98\x80",
                                        "\xE2\x80\xA8]]><!--",
                                        "=1+1 #{x}"};
    return has("hostile") && n % 3 == 0 ? PRINT("%s%s", name, PICK(tails, n / 3)) : name;
}

static void add_class(uint32_t index)
{
    static const char *const roots[] = {"com.acme.shop", "org.example.db.engine", "java.util",
                                        "io.sample.net.codec"};
    static const char *const nouns[] = {"OrderService", "Cache", "RequestHandler$Task", "Parser",
                                        "ConcurrentIndex$Node"};
    struct profile_class *owner = &profile.classes[index];
    const char *package = PRINT("%s.part%u", PICK(roots, index / 40), index / 40);
    const char *name = index % 50 == 49 ? PRINT("%s.Job%u$$Lambda$%u/0x%016x", package, index,
                                                index + run, scatter(index, run))
                                        : PRINT("%s.%s%u", package, PICK(nouns, index), index);
    *owner = (struct profile_class){spoil(name, index), spoil(PRINT("Source%u.java", index), index),
                                    NEW(struct profile_constant, CALLEES), CALLEES};
    for (uint32_t i = 0; i < CALLEES; i++)
        owner->constants[i] = (struct profile_constant){
            i + 1, spoil(PRINT("%s.Helper.step%u(I)I", package, i), index)};
}

/* A method's code while it is put together. Its counts are those of one call. */
struct assembler {
    uint8_t code[(MOST_STATEMENTS + 8) * 6];
    uint64_t counts[(MOST_STATEMENTS + 8) * 4];
    struct profile_line lines[MOST_STATEMENTS + 8];
    struct jump_count jumps[3];
    uint32_t size, insn_count, line_count, jump_count, line;
};

/* Returns the instruction's bci. */
static uint32_t emit(struct assembler *a, uint64_t count, uint8_t opcode, uint32_t operand)
{
    uint32_t bci = a->size, length = opcodes[opcode].operand ? 3 : 1;
    a->code[bci] = opcode;
    store_be(a->code + bci + 1, operand, length - 1);
    a->size += length;
    a->counts[a->insn_count++] = count;
    return bci;
}

static void start_line(struct assembler *a)
{
    a->lines[a->line_count++] = (struct profile_line){a->size, a->line++};
}

static void emit_statement(struct assembler *a, uint64_t count, uint32_t n)
{
    static const uint8_t sums[] = {OP_IADD, OP_ISUB, OP_IMUL, OP_IAND, OP_IXOR, OP_ISHL};
    start_line(a);
    emit(a, count, (uint8_t)(OP_ILOAD_0 + n % 3), 0);
    emit(a, count, (uint8_t)(OP_ICONST_1 + n / 3 % 5), 0);
    emit(a, count, PICK(sums, n / 15), 0);
    emit(a, count, (uint8_t)(OP_ISTORE_1 + n % 2), 0);
}

static void link_jump(struct assembler *a, uint32_t from, uint32_t to, uint64_t count)
{
    store_be(a->code + from + 1, to - from, 2);
    a->jumps[a->jump_count++] = (struct jump_count){from, to, false, count};
}

/* A loop whose `if` holds in all rounds but one. */
static void emit_loop(struct assembler *a, uint64_t rounds, uint32_t n)
{
    start_line(a);
    uint32_t head = emit(a, rounds + 1, OP_ILOAD_1, 0), leave = emit(a, rounds + 1, OP_IFLE, 0);
    start_line(a);
    emit(a, rounds, OP_ILOAD_2, 0);
    uint32_t skip = emit(a, rounds, OP_IFEQ, 0);
    emit_statement(a, rounds - 1, n);
    start_line(a);
    uint32_t step = emit(a, rounds, OP_IINC, 0x1FF), back = emit(a, rounds, OP_GOTO, 0);
    link_jump(a, leave, a->size, 1);
    link_jump(a, skip, step, 1);
    link_jump(a, back, head, rounds);
}

static const char *method_name(uint32_t index)
{
    static const char *const verbs[] = {"get", "computeIfAbsent", "handleRequest", "next", "write"};
    uint32_t place = index % PER_CLASS;
    return spoil(
        place == 9 ? PRINT("lambda$run$%u", run) : PRINT("%s%u", PICK(verbs, index), place), index);
}

static void add_method(uint32_t index)
{
    static const char *const descriptors[] = {"(I)I", "(ILjava/lang/String;)I",
                                              "(I[BLjava/util/Map;J)I", "(II)I"};
    uint32_t n = scatter(index, 1);
    struct assembler a = {.line = 10 + index % PER_CLASS * 30};
    for (uint32_t i = n % 3 ? n % MOST_STATEMENTS / (n % 3) : 0; i; i--)
        emit_statement(&a, 1, scatter(n, i));
    if (n % 5 < 3)
        emit_loop(&a, 1 + n / 5 % 20, n);
    start_line(&a);
    emit(&a, 1, OP_ILOAD_1, 0);
    call_bcis[index] = emit(&a, 1, OP_INVOKESTATIC, 1 + n % CALLEES);
    emit(&a, 1, OP_IRETURN, 0);
    struct arena *arena = &profile.arena;
    profile.methods[index] = (struct profile_method){
        index / PER_CLASS,
        method_name(index),
        PICK(descriptors, n),
        9,
        .max_stack = 2,
        .max_locals = 6,
        .code = arena_copy(arena, a.code, a.size),
        .code_size = a.size,
        .lines = arena_copy(arena, a.lines, a.line_count * sizeof *a.lines),
        .line_count = a.line_count,
        .counts = {0, arena_copy(arena, a.counts, a.insn_count * sizeof *a.counts),
                   arena_copy(arena, a.jumps, a.jump_count * sizeof *a.jumps), a.insn_count,
                   a.jump_count}};
}

static uint32_t add_path(uint32_t parent, uint32_t thread, uint32_t method)
{
    uint32_t index = profile.timing.path_count++, n = scatter(index, 2);
    struct counts *counts = &profile.methods[method].counts;
    uint64_t calls = 1 + (1000000 + scatter(index, 3 + run) % 50000) / (1 + n % 100000);
    if (index == 1 && has("huge"))
        calls = (UINT64_C(1) << 53) + 1;
    uint64_t bytecodes = calls * profile_bytecodes(counts);
    profile.timing.paths[index] =
        (struct profile_path){parent, thread, method, calls, bytecodes, 0};
    counts->calls += calls;
    profile.threads[thread].bytecodes += bytecodes;
    return index;
}

/* A subtree of `size` paths. A method has few callees, and one of them gets much of the rest. */
static void add_subtree(uint32_t parent, uint32_t thread, uint32_t method, uint32_t size)
{
    uint32_t path = add_path(parent, thread, method), n = scatter(path, 4);
    uint32_t fan = profile.method_count < FAN ? profile.method_count : FAN, left = size - 1;
    for (uint32_t children = 1 + n % fan, i = 0; left; i++) {
        uint32_t part = i + 1 == children ? left : 1 + scatter(path, 5 + i) % left;
        uint32_t callee = (method * FAN + 1 + (n / FAN + i) % fan) % profile.method_count;
        add_subtree(path, thread, callee, part);
        left -= part;
    }
}

static void add_paths(uint32_t count)
{
    profile.timing.paths = NEW(struct profile_path, count + THREADS + profile.method_count);
    for (uint32_t i = 0; i < THREADS; i++) {
        profile.threads[i] = (struct profile_thread){
            .name = i ? spoil(PRINT("worker-%u", i), 3 * i) : "main", .members = 1};
        add_subtree(NONE, i, !!i % profile.method_count, 1 + count / THREADS);
    }
    for (uint32_t i = 0; i < profile.method_count; i++) {
        struct counts *counts = &profile.methods[i].counts;
        if (!counts->calls)
            add_path(0, 0, i);
        for (uint32_t j = 0; j < counts->insn_count; j++)
            counts->insns[j] *= counts->calls;
        for (uint32_t j = 0; j < counts->jump_count; j++)
            counts->jumps[j].count *= counts->calls;
    }
}

/* `frames` holds, by path, one more than its frame, or 0. */
static uint32_t frame_of(uint32_t *frames, uint32_t index)
{
    struct profile_timing *timing = &profile.timing;
    if (index != NONE && !frames[index]) {
        const struct profile_path *path = &timing->paths[index];
        uint32_t parent = frame_of(frames, path->parent);
        timing->frames[timing->frame_count++] =
            (struct profile_frame){parent, path->method_index, call_bcis[path->method_index]};
        frames[index] = timing->frame_count;
    }
    return index == NONE ? NONE : frames[index] - 1;
}

/* Half of them fall on a few hot paths. */
static void add_samples(uint32_t count)
{
    struct profile_timing *timing = &profile.timing;
    uint32_t *frames = NEW(uint32_t, timing->path_count);
    timing->frames = NEW(struct profile_frame, timing->path_count);
    timing->samples = NEW(struct profile_sample, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t n = scatter(i, 20 + run);
        uint32_t index = scatter(n % 2 ? n : n % (1 + n / 7 % 200), 6) % timing->path_count;
        timing->paths[index].self_ns += TICK_NS;
        timing->samples[timing->sample_count++] =
            (struct profile_sample){(uint64_t)i * TICK_NS, TICK_NS, 1,
                                    timing->paths[index].thread_index, frame_of(frames, index)};
    }
    profile.elapsed_ns = (count + UINT64_C(1)) * TICK_NS;
}

static void add_timeline(void)
{
    enum { PERIODS = 100 };
    struct profile_timeline *timeline = &profile.timeline;
    uint64_t length = profile.elapsed_ns / PERIODS, total = 0;
    for (uint32_t i = 0; i < THREADS; i++)
        total += profile.threads[i].bytecodes;
    *timeline = (struct profile_timeline){NEW(struct profile_moment, PERIODS),
                                          NEW(struct profile_period, PERIODS), PERIODS, PERIODS};
    for (uint32_t i = 0; i < PERIODS; i++) {
        timeline->periods[i] =
            (struct profile_period){i * length, length, total / PERIODS, 500 / (i + 1)};
        timeline->moments[i] =
            i % 20 ? (struct profile_moment){i * length, length / 30, PROFILE_COLLECTION, ""}
                   : (struct profile_moment){i * length, 0, PROFILE_MARK,
                                             spoil(PRINT("phase %u", i / 20), i / 20 * 3)};
    }
}

static void add_extras(void)
{
    const struct profile_timing *timing = &profile.timing;
    profile.extras = PROFILE_ALLOCATIONS | PROFILE_LIVE | PROFILE_MONITORS;
    profile.allocations = NEW(struct profile_allocation, timing->path_count / 10 + 1);
    for (uint32_t i = 0; i < timing->path_count; i += 10) {
        const struct profile_path *path = &timing->paths[i];
        profile.allocations[profile.allocation_count++] =
            (struct profile_allocation){path->method_index,
                                        call_bcis[path->method_index],
                                        has("sampled") ? NONE : i,
                                        profile.classes[path->method_index / PER_CLASS].name,
                                        path->calls,
                                        24 * path->calls,
                                        path->calls / 8,
                                        path->calls / 8 * 24};
    }
    profile.contentions = NEW(struct profile_contention, timing->sample_count / 100 + 1);
    for (uint32_t i = 0; i < timing->sample_count; i += 100)
        profile.contentions[profile.contention_count++] = (struct profile_contention){
            profile.classes[i % profile.class_count].name, timing->samples[i].thread_index,
            timing->samples[i].frame_index, 1 + i % 7, scatter(i, 7) % TICK_NS};
    add_timeline();
}

/* Every tenth method is traced, and the one after it is taken for a native one. */
static void add_traces(uint32_t call_count)
{
    enum { STEP = 10 };
    struct profile_timing *timing = &profile.timing;
    timing->trace_count = (profile.method_count + STEP - 1) / STEP;
    timing->traces = NEW(struct profile_trace, timing->trace_count);
    timing->calls = NEW(struct profile_call, call_count);
    for (uint32_t i = 0; i < timing->trace_count; i++) {
        uint64_t ns = 1000 + scatter(i, 8 + run) % (TICK_NS / 2);
        struct profile_bucket *bucket = NEW(struct profile_bucket, 1);
        bucket->from_ns = ns;
        timing->traces[i] = (struct profile_trace){i * STEP, 1, 0, 0, ns, ns, bucket};
    }
    for (uint32_t i = 0; timing->trace_count && i < call_count; i++) {
        struct profile_trace *trace = &timing->traces[i % timing->trace_count];
        trace->buckets->calls = ++trace->calls;
        trace->total_ns += trace->min_ns;
        timing->calls[timing->call_count++] = (struct profile_call){
            (uint64_t)i * TICK_NS, trace->min_ns, i % THREADS, trace->method_index, i % 50 == 1};
    }
    for (uint32_t i = 1; i < profile.method_count; i += STEP) {
        profile.methods[i].flags |= PROFILE_WRAPPED;
        profile.methods[i].native_ns = 40 * profile.methods[i].counts.calls;
    }
}

static void build(uint32_t method_count, uint32_t path_count)
{
    profile = (struct profile){.vm = "Synthetic VM 1.0",
                               .options = has("sampled") ? "" : "cpu=times",
                               .started_ms = 1000000000000,
                               .runs = 1,
                               .timing = {PROFILE_CPU_TIMES, "cpu", "made up", .interval = TICK_NS},
                               .class_count = (method_count + PER_CLASS - 1) / PER_CLASS,
                               .method_count = method_count,
                               .thread_count = THREADS,
                               .skip_count = 1};
    profile.command = spoil("com.acme.shop.Main", 0);
    profile.classes = NEW(struct profile_class, profile.class_count);
    profile.methods = NEW(struct profile_method, method_count);
    profile.threads = NEW(struct profile_thread, THREADS);
    profile.skips = NEW(struct profile_skip, 1);
    *profile.skips = (struct profile_skip){spoil("com.acme.shop.Tables", 0), "method too large"};
    call_bcis = NEW(uint32_t, method_count);
    for (uint32_t i = 0; i < profile.class_count; i++)
        add_class(i);
    for (uint32_t i = 0; i < method_count; i++)
        add_method(i);
    add_paths(path_count);
    add_samples(setting("samples=", path_count / 10));
    if (has("extras"))
        add_extras();
    if (has("traced"))
        add_traces(path_count / 10);
    if (has("sampled")) {
        profile.timing.cpu = PROFILE_CPU_SAMPLES;
        profile.timing.path_count = 0;
    }
}

int main(int argc, char **argv)
{
    words = argv + (argc < 2 ? argc : 2);
    uint32_t method_count = setting("methods=", 50000);
    if (argc < 2 || !method_count) {
        (void)fputs(usage, stderr);
        return 2;
    }
    run = setting("run=", 0);
    build(method_count, setting("paths=", 1000000));
    const char *fault = profile_check(&profile);
    int error = fault ? 0 : hprof_save(&profile, argv[1], &(struct hprof_style){.replace = true});
    if (fault || error)
        (void)fprintf(stderr, "%s: %s\n", argv[1], fault ? fault : strerror(error));
    arena_release(&profile.arena);
    return fault || error;
}
