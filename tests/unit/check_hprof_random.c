/* Random profiles survive a dump. One walk over the model runs twice from one seed: first to fill a
 * profile in, and then to compare what was read. It does not use the schema, which is under test.
 */
#include <stdlib.h>
#include <string.h>

#include "hprof_support.h"
#include "isa.h"

enum { SEEDS = 20, PROFILES_PER_SEED = 25, MOST_ROWS = 7, MOST_INSNS = 12 };

static bool is_filling;

static void expect(bool holds, const char *what)
{
    if (!holds)
        ck_abort_msg("%s did not survive", what);
}

#define SET(member, value)                                                                         \
    (is_filling ? (void)((member) = (value))                                                       \
                : expect((member) == (__typeof__(member))(value), #member))
/* Makes or checks `length` rows, and steps `row` through them. */
#define ROWS(row, array, count, length)                                                            \
    __typeof__(array)(row) =                                                                       \
        (SET(count, length),                                                                       \
         (array) = is_filling ? arena_alloc(&fixture.arena, count, sizeof *(array)) : (array));    \
    (row) < (array) + (count);                                                                     \
    (row)++

static uint32_t any_u4(void)
{
    uint32_t high = random_below(1 << 16);
    return high << 16 | random_below(1 << 16);
}

static uint64_t any_u8(void)
{
    uint64_t high = any_u4();
    return high << 32 | any_u4();
}

/* Of any magnitude, but such that all in a profile add up within 64 bits. */
static uint64_t figure(void)
{
    uint64_t bits = any_u8();
    return bits >> (12 + random_below(52));
}

/* How many rows to make, which is none without something to refer to. */
static uint32_t some(bool possible)
{
    return possible ? random_below(MOST_ROWS) : 0;
}

static uint32_t index_or_none(uint32_t count)
{
    uint32_t index = random_below(count + 1);
    return index == count ? PROFILE_NONE : index;
}

static void text(const char **member, uint32_t least)
{
    static const char *const pieces[] = {
        "a",           "Z9",       ".",        "/",        " ",
        "\n",          "\t",       "\x01",     "\x7F",     "\\",
        u8"\u00E9",    u8"\u07FF", u8"\u0800", u8"\uFFFF", u8"\U00010000",
        u8"\U0010FFFF"};
    const char *made = "";
    for (uint32_t left = least + random_below(6); left; left--)
        made = arena_printf(&fixture.arena, "%s%s", made,
                            pieces[random_below(sizeof pieces / sizeof *pieces)]);
    if (is_filling)
        *member = made;
    expect(!strcmp(*member, made), made);
}

/* Every instruction is two bytes: bipush, or const/4. Without code, each byte is one. */
static uint32_t bytes_per_insn(const struct profile_method *method)
{
    return method->flags & PROFILE_NO_CODE ? 1 : 2;
}

static void walk_counts(struct counts *counts, const struct profile_method *method)
{
    uint32_t insns =
        method->flags & PROFILE_UNCOUNTED ? 0 : method->code_size / bytes_per_insn(method);
    uint32_t step = insns ? isa_length(method) / insns : 0, jumps = random_below(insns + 1);
    SET(counts->calls, figure());
    for (ROWS(count, counts->insns, counts->insn_count, insns)) {
        SET(*count, figure());
    }
    for (ROWS(jump, counts->jumps, counts->jump_count, jumps)) {
        SET(jump->from, (uint32_t)(jump - counts->jumps) * step);
        SET(jump->to, random_below(insns) * step);
        SET(jump->thrown, random_below(2));
        SET(jump->count, 1 + figure());
    }
}

static void walk_code(struct profile_method *method)
{
    enum { CONST_4 = 0x12 };
    uint8_t code[2 * MOST_INSNS] = {0};
    uint32_t insns = random_below(MOST_INSNS) + !(method->flags & PROFILE_UNCOUNTED);
    SET(method->code_size, insns * bytes_per_insn(method));
    for (uint32_t at = 0; !(method->flags & PROFILE_NO_CODE) && at < method->code_size; at += 2) {
        code[at] = method->flags & PROFILE_DALVIK ? CONST_4 : OP_BIPUSH;
        code[at + 1] = (uint8_t)random_below(256);
    }
    if (is_filling)
        method->code = arena_copy(&fixture.arena, code, method->code_size);
    expect(!memcmp(method->code, code, method->code_size), "code");
}

static void walk_method(struct profile_method *method, const struct profile *p)
{
    enum { OF_ANY_CODE = 2 * PROFILE_PARTIAL - 1 + PROFILE_STEPPED };
    uint32_t kind =
        p->isa == PROFILE_ISA_DALVIK ? PROFILE_DALVIK : random_below(2) * PROFILE_NO_CODE;
    SET(method->class_index, random_below(p->class_count));
    text(&method->name, 0);
    text(&method->descriptor, 0);
    SET(method->access, any_u4());
    SET(method->flags, kind | (any_u4() & OF_ANY_CODE));
    SET(method->bound, any_u8());
    SET(method->native_ns, figure());
    SET(method->max_stack, random_below(1 << 16));
    SET(method->max_locals, random_below(1 << 16));
    walk_code(method);
    for (ROWS(line, method->lines, method->line_count, some(true))) {
        SET(line->bci, 3 * (uint32_t)(line - method->lines) + random_below(4));
        SET(line->line, random_below(1 << 16));
    }
    walk_counts(&method->counts, method);
}

static void walk_tables(struct profile *p)
{
    for (ROWS(owner, p->classes, p->class_count, some(true))) {
        text(&owner->name, 0);
        text(&owner->source, 0);
        for (ROWS(constant, owner->constants, owner->constant_count, some(true))) {
            SET(constant->index,
                (uint32_t)(constant - owner->constants) << 28 | random_below(1 << 28));
            text(&constant->text, 0);
        }
    }
    for (ROWS(method, p->methods, p->method_count, some(p->class_count))) {
        walk_method(method, p);
    }
    for (ROWS(thread, p->threads, p->thread_count, some(true))) {
        text(&thread->name, 0);
        SET(thread->members, figure());
        SET(thread->bytecodes, figure());
        SET(thread->kind, random_below(PROFILE_OTHER_VM + 1));
        for (ROWS(share, thread->shares, thread->share_count, random_below(p->method_count + 1))) {
            SET(share->method_index,
                p->method_count - thread->share_count + (uint32_t)(share - thread->shares));
            walk_counts(&share->counts, &p->methods[share->method_index]);
        }
    }
    for (ROWS(skip, p->skips, p->skip_count, some(true))) {
        text(&skip->name, 0);
        text(&skip->reason, 0);
    }
}

static void walk_stacks(struct profile_timing *t, uint32_t methods, uint32_t threads)
{
    for (ROWS(frame, t->frames, t->frame_count, some(methods))) {
        SET(frame->parent, index_or_none((uint32_t)(frame - t->frames)));
        SET(frame->method_index, random_below(methods));
        SET(frame->bci, index_or_none(4));
    }
    for (ROWS(sample, t->samples, t->sample_count, some(t->event && t->frame_count && threads))) {
        SET(sample->time_ns, any_u8());
        SET(sample->weight, figure());
        SET(sample->count, any_u4());
        SET(sample->thread_index, random_below(threads));
        SET(sample->frame_index, random_below(t->frame_count));
    }
    for (ROWS(path, t->paths, t->path_count, some(methods && threads))) {
        SET(path->parent, index_or_none((uint32_t)(path - t->paths)));
        SET(path->thread_index, path->parent < (uint32_t)(path - t->paths)
                                    ? t->paths[path->parent].thread_index
                                    : random_below(threads));
        SET(path->method_index, random_below(methods));
        SET(path->calls, figure());
        SET(path->self_bytecodes, figure());
        SET(path->self_ns, t->event ? figure() : 0);
    }
    for (ROWS(arc, t->arcs, t->arc_count, some(t->event && methods))) {
        SET(arc->caller, index_or_none(methods));
        SET(arc->callee, random_below(methods));
        SET(arc->total_ns, figure());
    }
}

static void walk_traces(struct profile_timing *t, uint32_t methods, uint32_t threads)
{
    for (ROWS(trace, t->traces, t->trace_count, random_below(methods + 1))) {
        SET(trace->method_index, methods - 1 - (uint32_t)(trace - t->traces));
        SET(trace->calls, figure());
        SET(trace->total_ns, figure());
        SET(trace->min_ns, figure());
        SET(trace->max_ns, figure());
        for (ROWS(bucket, trace->buckets, trace->bucket_count, some(true))) {
            SET(bucket->from_ns, (uint64_t)(bucket - trace->buckets) << 52 | figure());
            SET(bucket->calls, 1 + figure());
        }
    }
    for (ROWS(call, t->calls, t->call_count, some(methods && threads))) {
        SET(call->start_ns, figure());
        SET(call->duration_ns, figure());
        SET(call->thread_index, random_below(threads));
        SET(call->method_index, random_below(methods));
        SET(call->thrown, random_below(2));
    }
}

static void walk_timing(struct profile_timing *t, uint32_t methods, uint32_t threads)
{
    SET(t->cpu, random_below(PROFILE_CPU_TIMES + 1));
    if (t->cpu) {
        text(&t->event, 1);
        text(&t->mechanism, 1);
    } else {
        expect(!t->event && !t->mechanism, "the lack of an event");
    }
    SET(t->interval, any_u8());
    SET(t->probe_ns, figure());
    SET(t->omissions, random_below(2 * PROFILE_SAMPLES_JOINED));
    walk_stacks(t, methods, threads);
    walk_traces(t, methods, threads);
}

static void walk_timeline(struct profile_timeline *t)
{
    for (ROWS(moment, t->moments, t->moment_count, some(true))) {
        SET(moment->time_ns, (uint64_t)(moment - t->moments) << 52 | figure());
        SET(moment->duration_ns, figure());
        SET(moment->kind, random_below(PROFILE_COLLECTION + 1));
        text(&moment->name, 0);
    }
    for (ROWS(period, t->periods, t->period_count, some(true))) {
        SET(period->time_ns, (uint64_t)(period - t->periods) << 52 | figure());
        SET(period->duration_ns, figure());
        SET(period->bytecodes, figure());
        SET(period->classes_loaded, figure());
    }
}

static void walk_extras(struct profile *p)
{
    SET(p->extras, random_below(2 * PROFILE_MONITORS));
    for (ROWS(site, p->allocations, p->allocation_count, some(p->method_count))) {
        SET(site->method_index, random_below(p->method_count));
        SET(site->bci, index_or_none(4));
        SET(site->path_index, index_or_none(p->timing.path_count));
        text(&site->class_name, 0);
        SET(site->objects, figure());
        SET(site->bytes, figure());
        SET(site->live_objects, figure());
        SET(site->live_bytes, figure());
    }
    for (ROWS(wait, p->contentions, p->contention_count,
              some(p->thread_count && p->timing.frame_count))) {
        text(&wait->class_name, 0);
        SET(wait->thread_index, random_below(p->thread_count));
        SET(wait->frame_index, random_below(p->timing.frame_count));
        SET(wait->entries, figure());
        SET(wait->wait_ns, figure());
    }
}

static void walk(struct profile *p, int seed, bool fills)
{
    is_filling = fills;
    seed_random(seed);
    SET(p->isa, random_below(PROFILE_ISA_DALVIK + 1));
    SET(p->origin, random_below(PROFILE_HPROF_OLD + 1));
    text(&p->vm, 0);
    text(&p->command, 0);
    text(&p->options, 0);
    SET(p->started_ms, any_u8());
    SET(p->elapsed_ns, any_u8());
    SET(p->series, any_u8());
    SET(p->runs, any_u4());
    SET(p->per_thread, random_below(2));
    walk_tables(p);
    walk_timing(&p->timing, p->method_count, p->thread_count);
    walk_timeline(&p->timeline);
    walk_extras(p);
}

START_TEST(every_member_survives_a_dump)
{
    for (int seed = _i * PROFILES_PER_SEED; seed < (_i + 1) * PROFILES_PER_SEED; seed++) {
        struct profile given = {0}, read;
        walk(&given, seed, true);
        ck_assert_pstr_eq(profile_check(&given), NULL);
        struct hprof_bytes first, second;
        ck_assert_int_eq(hprof_encode(&given, &binary, &first), 0);
        ck_assert_str_eq(hprof_parse(first.bytes, first.size, &read).message, "");
        walk(&read, seed, false);
        ck_assert_int_eq(hprof_encode(&read, &binary, &second), 0);
        ck_assert(first.size == second.size && !memcmp(first.bytes, second.bytes, first.size));
        free(first.bytes);
        free(second.bytes);
        arena_release(&read.arena);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_member_survives_a_dump, 0, SEEDS);
}

/* Given names of files, it writes a random dump to each instead: seeds for the fuzzer. */
int main(int argc, char **argv)
{
    for (int seed = 1; seed < argc; seed++) {
        struct profile given = {0};
        walk(&given, seed, true);
        if (hprof_save(&given, argv[seed], &binary))
            return EXIT_FAILURE;
    }
    return argc > 1 ? EXIT_SUCCESS : run_suite("hprof random", add_tests);
}
