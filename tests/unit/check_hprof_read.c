/* Reading dumps: whole ones, damaged ones and those of other versions. */
#include <stdlib.h>
#include <string.h>

#include "../../hprof-format/schema.h"
#include "bytes.h"
#include "hprof_support.h"

static struct profile loaded;

/* Parses a copy of exactly that size, so that a sanitizer sees any read past its end. */
static struct hprof_result parse(struct file file)
{
    arena_release(&loaded.arena);
    uint8_t *copy = malloc(file.size + !file.size);
    struct hprof_result result =
        hprof_parse(memcpy(copy, file.bytes, file.size), file.size, &loaded);
    free(copy);
    return result;
}

static uint8_t *find(struct file file, const void *bytes, size_t size)
{
    uint8_t *at = memmem(file.bytes, file.size, bytes, size);
    ck_assert_ptr_nonnull(at);
    return at;
}

START_TEST(round_trip)
{
    struct file first = dump_of(&fixture);
    ck_assert_int_eq(hprof_load("dump", &loaded).status, HPROF_OK);
    struct file second = dump_of(&loaded);
    ck_assert_uint_eq(first.size, second.size);
    ck_assert_mem_eq(first.bytes, second.bytes, first.size);

    ck_assert_str_eq(loaded.vm, "Test VM 1.0");
    ck_assert_str_eq(loaded.command, "demo.Calc 5");
    ck_assert_str_eq(loaded.options, "thread=y");
    ck_assert(loaded.started_ms == 1000000000000 && loaded.elapsed_ns == 2500000000);
    ck_assert(loaded.runs == 1 && loaded.per_thread);
    ck_assert_str_eq(profile_find_constant(&loaded.classes[0], 7), "\"caf\xC3\xA9\"");
    const struct profile_method *sum = &loaded.methods[FIXTURE_SUM], *pick = sum + FIXTURE_PICK;
    ck_assert_uint_eq(sum->counts.insns[2], FIXTURE_LOOPS + 2);
    ck_assert(sum->access == 9 && sum->lines[3].bci == 12 && sum->lines[3].line == 6);
    ck_assert(pick->flags == PROFILE_INEXACT && pick->bound == 1 && pick->counts.calls == 10);
    ck_assert(pick->counts.jumps[1].thrown && pick->counts.jumps[1].count == 4);
    ck_assert_str_eq(loaded.classes[loaded.methods[FIXTURE_MAX].class_index].source, "Math.java");
    ck_assert_str_eq(loaded.threads[1].name, fixture.threads[1].name);
    ck_assert(loaded.threads[1].members == 3 && loaded.threads[1].bytecodes == 78);
    ck_assert_uint_eq(loaded.threads[0].shares[1].method_index, FIXTURE_MAX);
    ck_assert_str_eq(loaded.skips[1].reason, "method too large");
}
END_TEST

START_TEST(timing_round_trip)
{
    use_timed_fixture();
    ck_assert_int_eq(parse(dump_of(&fixture)).status, HPROF_OK);
    const struct profile_timing *read = &loaded.timing, *given = &fixture.timing;
    ck_assert(read->cpu == PROFILE_CPU_TIMES && read->interval == given->interval);
    ck_assert_uint_eq(read->probe_ns, given->probe_ns);
    ck_assert_str_eq(read->event, "cpu");
    ck_assert_str_eq(read->mechanism, "a test");
    ck_assert(read->frame_count == 10 && read->sample_count == 8 && read->path_count == 5);
    ck_assert_mem_eq(read->frames, given->frames, 10 * sizeof *read->frames);
    const struct profile_sample *sample = &read->samples[5];
    ck_assert(sample->time_ns == 1700000000 && sample->weight == 30000000 && sample->count == 3);
    ck_assert(sample->thread_index == 1 && sample->frame_index == 8);
    const struct profile_path *path = &read->paths[2];
    ck_assert(path->parent == 1 && path->method_index == FIXTURE_MAX && path->calls == 45000);
    ck_assert(path->self_bytecodes == 90000 && path->self_ns == 190000000);
    ck_assert(read->traces->method_index == FIXTURE_PICK && read->traces->max_ns == 9000);
    ck_assert_mem_eq(read->traces->buckets, given->traces->buckets,
                     3 * sizeof(struct profile_bucket));
    ck_assert(read->call_count == 3 && read->calls[1].thrown && read->calls[1].duration_ns == 9000);
    ck_assert_uint_eq(loaded.threads[3].kind, PROFILE_GC);
    ck_assert(loaded.methods->max_stack == 2 && loaded.methods->max_locals == 3);
    ck_assert_uint_eq(loaded.methods[FIXTURE_READ].native_ns, 600000000);
}
END_TEST

START_TEST(extras_round_trip)
{
    use_timed_fixture();
    fixture_add_extras(&fixture);
    ck_assert_int_eq(parse(dump_of(&fixture)).status, HPROF_OK);
    const struct profile_timeline *timeline = &loaded.timeline;
    ck_assert(timeline->moment_count == 2 && timeline->period_count == 2);
    ck_assert_str_eq(timeline->moments[0].name, fixture.timeline.moments[0].name);
    const struct profile_moment *pause = &timeline->moments[1];
    ck_assert(pause->kind == PROFILE_COLLECTION && !*pause->name);
    ck_assert(pause->time_ns == 900000000 && pause->duration_ns == 7000000);
    ck_assert_mem_eq(timeline->periods, fixture.timeline.periods, 2 * sizeof *timeline->periods);
    ck_assert(loaded.extras == 7 && loaded.allocation_count == 3 && loaded.contention_count == 2);
    const struct profile_allocation *site = loaded.allocations;
    ck_assert(site->method_index == FIXTURE_MAX && site->path_index == 2 && site->objects == 10);
    ck_assert(site->bytes == 8 * FIXTURE_LOOPS && site->live_objects == 1 &&
              site->live_bytes == 40);
    ck_assert(site[2].bci == PROFILE_NONE && !strcmp(site[2].class_name, "java.lang.String"));
    const struct profile_contention *wait = &loaded.contentions[1];
    ck_assert(wait->thread_index == 1 && wait->frame_index == 8 && wait->entries == 1);
    ck_assert(wait->wait_ns == 2000000 && !strcmp(wait->class_name, "demo.Calc"));
}
END_TEST

START_TEST(instruction_sets)
{
    struct profile empty = {.isa = PROFILE_ISA_DALVIK, .vm = "", .command = "", .options = ""};
    ck_assert_int_eq(parse(dump_of(&empty)).status, HPROF_OK);
    ck_assert_int_eq(loaded.isa, PROFILE_ISA_DALVIK);
    empty.isa++;
    ck_assert_int_eq(parse(dump_of(&empty)).status, HPROF_NEWER);
}
END_TEST

START_TEST(own_sample_record_saturates)
{
    use_timed_fixture();
    fixture.timing.samples[1].count = UINT32_MAX;
    struct file file = dump_of(&fixture);
    const uint8_t *at = file.bytes + FILE_HEADER_SIZE;
    while (*at != TAG_CPU_SAMPLES && *at != TAG_END)
        at += RECORD_HEADER_SIZE + load_u4(at + RECORD_HEADER_SIZE - 4);
    ck_assert_int_eq(*at, TAG_CPU_SAMPLES);
    uint32_t words[] = {UINT32_MAX, 7, 20, 2, UINT32_MAX, 3, 15, 4};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        ck_assert_uint_eq(load_u4(at + RECORD_HEADER_SIZE + 4 * i), words[i]);
}
END_TEST

START_TEST(empty_profile)
{
    ck_assert_int_eq(
        parse(dump_of(&(struct profile){.vm = "", .command = "", .options = ""})).status, HPROF_OK);
    ck_assert_str_eq(loaded.vm, "");
    ck_assert(!loaded.timing.event && !loaded.timing.mechanism);
    ck_assert_uint_eq(loaded.method_count + loaded.class_count + loaded.thread_count, 0);
}
END_TEST

START_TEST(many_segments)
{
    enum { METHODS = 40000 };
    struct profile_method *methods = ARENA_NEW(&fixture.arena, struct profile_method, METHODS);
    for (uint32_t i = 0; i < METHODS; i++) {
        methods[i] = fixture.methods[i % 3];
        methods[i].counts.calls = i;
    }
    fixture.methods = methods;
    fixture.method_count = METHODS;
    ck_assert_int_eq(parse(dump_of(&fixture)).status, HPROF_OK);
    ck_assert_uint_eq(loaded.methods[METHODS - 1].counts.calls, METHODS - 1);
}
END_TEST

START_TEST(bad_utf8_is_replaced)
{
    fixture.command = "a\xFF\xC0\x80\xE2\x82";
    ck_assert_int_eq(parse(dump_of(&fixture)).status, HPROF_OK);
    ck_assert_str_eq(loaded.command, u8"a\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}
END_TEST

START_TEST(every_truncation)
{
    struct file file = dump_of(&fixture);
    while (file.size--) {
        ck_assert_int_eq(parse(file).status, HPROF_TRUNCATED);
        ck_assert_ptr_null(loaded.methods);
    }
}
END_TEST

START_TEST(every_flipped_bit)
{
    struct file file = dump_of(&fixture);
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (parse(file).status == HPROF_OK)
            ck_abort_msg("bit %zu went unnoticed", bit);
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    file.size++;
    ck_assert_int_eq(parse(file).status, HPROF_DAMAGED);
}
END_TEST

/* Whatever still loads must be safe to merge and to save. */
START_TEST(seeded_corruption_behind_the_checksum)
{
    if (_i) {
        use_timed_fixture();
        fixture_add_extras(&fixture);
    }
    struct file whole = dump_of(&fixture);
    struct file file = {arena_copy(&fixture.arena, whole.bytes, whole.size), whole.size};
    uint32_t refused = 0, accepted = 0;
    seed_random(_i);
    for (int round = 0; round < 5000; round++) {
        memcpy(file.bytes, whole.bytes, whole.size);
        for (uint32_t changes = 1 + random_below(3); changes; changes--) {
            uint8_t *byte = &file.bytes[random_below((uint32_t)file.size)];
            *byte = (uint8_t)(round % 2 ? random_below(256) : *byte + 1U);
        }
        fixture_seal(file.bytes, file.size);
        if (parse(file).status != HPROF_OK) {
            refused++;
            continue;
        }
        struct profile merged = {0};
        struct profile_merger *merger = profile_merge_begin(&merged);
        accepted +=
            !profile_merge_add(merger, &loaded) && !hprof_save(&loaded, "/dev/null", &binary);
        hprof_save(&loaded, "/dev/null", &(struct hprof_style){.text = true, .old = round % 3});
        profile_merge_end(merger);
        arena_release(&merged.arena);
    }
    ck_assert(refused > 500 && accepted > 500);
}
END_TEST

/* Breaks one promise of profile.h, and returns a word of the message that it deserves. */
static const char *break_promise(int which)
{
    struct profile_method *sum = &fixture.methods[FIXTURE_SUM];
    struct profile_share *share = fixture.threads[0].shares;
    /* clang-format off */
    switch (which) {
    case 0: ((uint8_t *)sum->code)[0] = 0xFE; return "does not decode";
    case 1: sum->code_size = 4; return "does not decode";
    case 2: sum->code_size = 0; return "impossible size";
    case 3: sum->counts.insn_count--; return "do not match";
    case 4: sum->counts.jumps[0].to = 4; return "jump does not join";
    case 5: sum->counts.jumps[1].from = 70000; return "jump does not join";
    case 6: sum->counts.jumps[1].from = 2; return "jumps are out of order";
    case 7: sum->counts.insns[0] = UINT64_MAX; return "64 bits";
    case 8: sum->class_index = 2; return "leads nowhere";
    case 9: sum->lines[0].bci = 9; return "lines are out of order";
    case 10: fixture.classes[0].constants[1].index = 2; return "constants are out of order";
    case 11: share->counts.insn_count--; return "thread's counts";
    case 12: share->counts.jumps[0].from = 5; return "jump does not join";
    case 13: sum->flags = PROFILE_UNCOUNTED; return "do not match";
    case 14: fixture.threads->kind = 4; return "thread's kind";
    default: share[1] = share[0]; return "thread's methods";
    }
    /* clang-format on */
}

START_TEST(broken_promise)
{
    const char *expected = break_promise(_i);
    struct hprof_result result = parse(dump_of(&fixture));
    ck_assert_int_eq(result.status, HPROF_DAMAGED);
    ck_assert_msg(strstr(result.message, expected), "%s", result.message);
}
END_TEST

static const char *break_timing(struct profile_timing *timing, int which)
{
    /* clang-format off */
    switch (which) {
    case 0: timing->cpu = 3; return "way of timing";
    case 1: timing->frames[0].parent = 0; return "frame's caller";
    case 2: timing->frames[9].method_index = 7; return "frame's caller";
    case 3: timing->samples[0].thread_index = 4; return "sample's thread";
    case 4: timing->samples[0].frame_index = PROFILE_NONE; return "sample's thread";
    case 5: timing->samples[0].weight = UINT64_MAX; return "64 bits";
    case 6: timing->paths[1].parent = 2; return "path's caller";
    case 7: timing->paths[1].thread_index = 1; return "changes threads";
    case 8: timing->traces->buckets[0].from_ns = 2000; return "buckets";
    case 9: fixture.timeline.moments[1].time_ns = 0; return "marks";
    case 10: fixture.timeline.moments[1].kind = 2; return "marks";
    case 11: fixture.timeline.periods[0].time_ns = UINT64_MAX; return "periods";
    case 12: fixture.allocations[0].path_index = 5; return "allocation's";
    case 13: fixture.allocations[0].method_index = 7; return "allocation's";
    case 14: fixture.allocations[0].live_bytes = UINT64_MAX; return "64 bits";
    case 15: fixture.contentions[0].frame_index = PROFILE_NONE; return "monitor's";
    case 16: fixture.contentions[0].thread_index = 4; return "monitor's";
    case 17: timing->event = NULL; return "what its samples measure";
    case 18: timing->event = NULL; timing->sample_count = 0; return "what its samples measure";
    default: timing->calls[2].method_index = 7; return "traced call";
    }
    /* clang-format on */
}

START_TEST(broken_timing)
{
    use_timed_fixture();
    fixture_add_extras(&fixture);
    const char *expected = break_timing(&fixture.timing, _i), *fault = profile_check(&fixture);
    ck_assert_msg(fault && strstr(fault, expected), "%s", fault ? fault : "no fault");
}
END_TEST

START_TEST(newer_version)
{
    struct file file = dump_of(&fixture);
    uint8_t started[8];
    store_be(started, fixture.started_ms, sizeof started);
    /* Before the root's start time lie the version, the instruction set and three strings. */
    struct file heap = {file.bytes + FILE_HEADER_SIZE, file.size - FILE_HEADER_SIZE};
    store_be(find(heap, started, sizeof started) - 5 * 4, FORMAT_VERSION + 1, 4);
    fixture_seal(file.bytes, file.size);
    ck_assert_int_eq(parse(file).status, HPROF_NEWER);
}
END_TEST

START_TEST(fields_go_by_name)
{
    struct file file = dump_of(&fixture);
    uint8_t *flags = find(file, "flags", 5), *access = find(file, "access", 6);
    /* Swapping the ids of two names swaps their fields. A new name makes a field unknown. */
    uint32_t id = load_u4(flags - ID_SIZE);
    store_be(flags - ID_SIZE, load_u4(access - ID_SIZE), ID_SIZE);
    store_be(access - ID_SIZE, id, ID_SIZE);
    *find(file, "bound", 5) = 'r';
    fixture_seal(file.bytes, file.size);
    ck_assert_int_eq(parse(file).status, HPROF_OK);
    const struct profile_method *pick = &loaded.methods[FIXTURE_PICK];
    ck_assert(pick->flags == 8 && pick->access == PROFILE_INEXACT);
    ck_assert(pick->bound == 0 && pick->counts.calls == 10);
}
END_TEST

START_TEST(other_files)
{
    ck_assert_int_eq(hprof_load("missing", &loaded).status, HPROF_UNREADABLE);
    ck_assert_int_eq(hprof_load(".", &loaded).status, HPROF_UNREADABLE);
    ck_assert_int_eq(hprof_load("/dev/zero", &loaded).status, HPROF_FOREIGN);
    ck_assert_int_eq(hprof_save(&fixture, "text", &(struct hprof_style){.text = true}), 0);
    ck_assert_int_eq(hprof_load("text", &loaded).status, HPROF_TEXT);
    struct file file = dump_of(&fixture);
    ck_assert_int_eq(hprof_identify("dump").status, HPROF_OK);
    *find(file, HPROF_SIGNATURE, 5) = 'h';
    ck_assert_int_eq(parse(file).status, HPROF_FOREIGN);
}
END_TEST

START_TEST(short_of_memory)
{
    dump_of(&fixture);
    for (int n = 0;; n++) {
        fail_allocation_after(n);
        enum hprof_status status = hprof_load("dump", &loaded).status;
        bool failed = allocation_failed();
        ck_assert_int_eq(status, failed ? HPROF_NO_MEMORY : HPROF_OK);
        if (!failed) {
            ck_assert_int_gt(n, 30);
            break;
        }
        ck_assert_ptr_null(loaded.arena.chunks);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, round_trip);
    tcase_add_test(tests, timing_round_trip);
    tcase_add_test(tests, extras_round_trip);
    tcase_add_test(tests, instruction_sets);
    tcase_add_test(tests, own_sample_record_saturates);
    tcase_add_test(tests, empty_profile);
    tcase_add_test(tests, many_segments);
    tcase_add_test(tests, bad_utf8_is_replaced);
    tcase_add_test(tests, every_truncation);
    tcase_add_test(tests, every_flipped_bit);
    tcase_add_loop_test(tests, seeded_corruption_behind_the_checksum, 0, 2);
    tcase_add_loop_test(tests, broken_promise, 0, 16);
    tcase_add_loop_test(tests, broken_timing, 0, 20);
    tcase_add_test(tests, newer_version);
    tcase_add_test(tests, fields_go_by_name);
    tcase_add_test(tests, other_files);
    tcase_add_test(tests, short_of_memory);
}

int main(void)
{
    return run_suite("hprof read", add_tests);
}
