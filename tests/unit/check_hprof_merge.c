/* Adding up profiles. */
#include <errno.h>

#include "hprof_support.h"

static struct profile other, merged;

static int try_merge(const struct profile *const *parts)
{
    arena_release(&merged.arena);
    merged = (struct profile){0};
    struct profile_merger *merger = profile_merge_begin(&merged);
    if (!merger)
        return ENOMEM;
    int error = 0;
    for (; !error && *parts; parts++)
        error = profile_merge_add(merger, *parts);
    profile_merge_end(merger);
    return error;
}

#define TRY_MERGE(...) try_merge((const struct profile *[]){__VA_ARGS__, NULL})
#define MERGE(...)                                                                                 \
    do {                                                                                           \
        ck_assert_int_eq(TRY_MERGE(__VA_ARGS__), 0);                                               \
        ck_assert_pstr_eq(profile_check(&merged), NULL);                                           \
    } while (0)

START_TEST(same_version_adds_up)
{
    other = fixture_profile();
    other.command = "demo.Calc 6";
    other.started_ms = 5;
    other.methods[FIXTURE_PICK].counts.jumps[0].to = 34;
    MERGE(&fixture, &other, &fixture);
    arena_release(&other.arena);

    ck_assert(merged.class_count == 2 && merged.method_count == 3 && merged.skip_count == 2);
    ck_assert(merged.runs == 3 && merged.started_ms == 5 && merged.elapsed_ns == 7500000000);
    ck_assert_str_eq(merged.vm, "Test VM 1.0");
    ck_assert_str_eq(merged.command, "demo.Calc 5; demo.Calc 6");
    const struct profile_method *sum = merged.methods, *pick = sum + FIXTURE_PICK;
    ck_assert(sum->counts.calls == 6 && sum->counts.insns[4] == 3 * FIXTURE_LOOPS);
    ck_assert(pick->flags == PROFILE_INEXACT && pick->bound == 3 && pick->counts.jump_count == 3);
    const struct jump_count *jumps = pick->counts.jumps;
    ck_assert(jumps[0].count == 20 && jumps[1].count == 10 && jumps[2].count == 12);
    ck_assert(merged.thread_count == 2 && merged.threads[1].members == 9);
    ck_assert(merged.threads[1].bytecodes == 234 && merged.threads[1].shares->counts.calls == 30);
}
END_TEST

START_TEST(different_versions_stay_apart)
{
    other = fixture_profile();
    if (_i == 0)
        ((uint8_t *)other.methods[FIXTURE_SUM].code)[0] = OP_ICONST_1;
    else if (_i == 1)
        other.methods[FIXTURE_SUM].lines[4].line++;
    else if (_i == 2)
        other.classes[0].constants[0].text = "java.lang.Math.min(II)I";
    else
        other.classes[0].source = "Calc.kt";
    MERGE(&fixture, &other, &other);
    ck_assert(merged.class_count == 3 && merged.method_count == 5);
    ck_assert(merged.methods[0].counts.calls == 2 && merged.methods[3].counts.calls == 4);
    ck_assert_uint_eq(merged.methods[FIXTURE_MAX].counts.calls, 138000);
    ck_assert(merged.threads[0].share_count == 3 && merged.threads[0].shares[2].method_index == 3);
}
END_TEST

START_TEST(runs_of_different_methods_make_one_class)
{
    other = fixture_profile();
    other.methods += FIXTURE_PICK;
    other.classes[0].constants++;
    other.method_count = other.classes[0].constant_count = fixture.classes[0].constant_count = 1;
    other.thread_count = 0;
    MERGE(&other, &fixture);
    ck_assert(merged.class_count == 2 && merged.method_count == 3);
    ck_assert_str_eq(profile_find_constant(merged.classes, 2), "java.lang.Math.max(II)I");
    ck_assert_ptr_nonnull(profile_find_constant(merged.classes, 7));
    ck_assert_str_eq(merged.methods[merged.threads[1].shares->method_index].name, "pick");
}
END_TEST

START_TEST(different_options)
{
    other = fixture_profile();
    other.methods[FIXTURE_SUM].line_count = 0;
    other.per_thread = false;
    MERGE(&other, &fixture);
    ck_assert(merged.method_count == 3 && merged.methods[FIXTURE_SUM].line_count == 5);
    MERGE(&fixture, &other);
    ck_assert(!merged.per_thread && !merged.threads[0].share_count);
}
END_TEST

START_TEST(timing_adds_up)
{
    use_timed_fixture();
    other = fixture_timed(PROFILE_CPU_TIMES);
    other.started_ms += 7;
    other.timing.traces->min_ns = 400;
    other.timing.traces->buckets[0].from_ns = 400;
    MERGE(_i ? &other : &fixture, _i ? &fixture : &other);
    const struct profile_timing *timing = &merged.timing;
    ck_assert(timing->cpu == PROFILE_CPU_TIMES && !timing->omissions);
    ck_assert(timing->frame_count == 10 && timing->sample_count == 16 && timing->path_count == 5);
    ck_assert_uint_eq(timing->samples[_i ? 0 : 8].time_ns, 107000000);
    ck_assert_uint_eq(timing->samples[_i ? 8 : 0].time_ns, 100000000);
    ck_assert_uint_eq(timing->calls[_i ? 0 : 3].start_ns, 207000000);
    ck_assert_str_eq(merged.methods[timing->paths[2].method_index].name, "max");
    ck_assert(timing->paths[2].calls == 90000 && timing->paths[2].self_ns == 380000000);
    const struct profile_trace *trace = timing->traces;
    ck_assert(trace->calls == 20 && trace->min_ns == 400 && trace->bucket_count == 4);
    ck_assert(trace->buckets[2].calls == 8 && merged.threads[2].kind == PROFILE_JIT);
}
END_TEST

START_TEST(unlike_timing_is_left_out)
{
    struct profile times = fixture_timed(PROFILE_CPU_TIMES);
    other = fixture_timed(PROFILE_CPU_SAMPLES);
    const struct profile_timing *timing = &merged.timing;
    MERGE(_i ? &times : &fixture, &other, _i ? &fixture : &times);
    ck_assert_uint_eq(timing->omissions, PROFILE_SOME_UNTIMED | PROFILE_PATHS_DROPPED);
    ck_assert(timing->cpu == PROFILE_CPU_SAMPLES && !timing->path_count);
    ck_assert_uint_eq(timing->sample_count, 16);

    other.timing.event = "wall";
    MERGE(_i ? &times : &other, _i ? &other : &times, &times);
    ck_assert(timing->omissions & PROFILE_EVENTS_DIFFER && !timing->event && !timing->sample_count);
    arena_release(&times.arena);
}
END_TEST

START_TEST(extras_add_up)
{
    use_timed_fixture();
    other = fixture_timed(PROFILE_CPU_TIMES);
    fixture_add_extras(&fixture);
    fixture_add_extras(&other);
    other.started_ms += 7;
    other.allocations[1].class_name = "long[]";
    MERGE(_i ? &other : &fixture, _i ? &fixture : &other);
    arena_release(&other.arena);
    ck_assert(merged.extras == fixture.extras && !merged.timing.omissions);
    ck_assert(merged.allocation_count == 4 && merged.contention_count == 2);
    const struct profile_allocation *site = merged.allocations;
    ck_assert(site->objects == 20 && site->live_bytes == 80 && site->path_index == 2);
    ck_assert_str_eq(merged.methods[site->method_index].name, "max");
    ck_assert(merged.contentions->entries == 6 && merged.contentions->wait_ns == 90000000);
    const struct profile_timeline *timeline = &merged.timeline;
    ck_assert(timeline->moment_count == 4 && timeline->moments[1].time_ns == 307000000);
    ck_assert_str_eq(timeline->moments[1].name, fixture.timeline.moments->name);
    ck_assert(timeline->period_count == 4 && timeline->periods[3].time_ns == 1007000000);
}
END_TEST

START_TEST(extras_outlive_paths_and_samples)
{
    use_timed_fixture();
    fixture_add_extras(&fixture);
    other = fixture_timed(PROFILE_CPU_SAMPLES);
    other.timing.event = "wall";
    MERGE(_i ? &other : &fixture, _i ? &fixture : &other, &fixture);
    ck_assert(merged.timing.omissions & PROFILE_EXTRAS_DIFFER && merged.allocation_count == 2);
    ck_assert(merged.allocations->objects == 30 && merged.allocations->path_index == PROFILE_NONE);
    const struct profile_frame *frame = &merged.timing.frames[merged.contentions[1].frame_index];
    ck_assert_str_eq(merged.methods[frame->method_index].name, "pick");
}
END_TEST

START_TEST(counted_in_only_one_run)
{
    other = fixture_profile();
    other.thread_count = 0;
    other.methods[FIXTURE_SUM] =
        (struct profile_method){0, "sum", "(I)I", .flags = PROFILE_UNCOUNTED};
    MERGE(_i ? &other : &fixture, _i ? &fixture : &other);
    ck_assert(merged.method_count == 3 && !merged.methods->flags);
    ck_assert_uint_eq(profile_bytecodes(&merged.methods->counts), 8 * FIXTURE_LOOPS + 12);
}
END_TEST

START_TEST(refusals)
{
    ck_assert_int_eq(TRY_MERGE(&fixture, &(struct profile){.isa = PROFILE_ISA_DALVIK}), ENOEXEC);
    fixture.methods[FIXTURE_SUM].counts.insns[0] = UINT64_MAX / 2;
    ck_assert_int_eq(TRY_MERGE(&fixture, &fixture), EOVERFLOW);
    fixture.methods[FIXTURE_PICK].name = "sum";
    fixture.methods[FIXTURE_PICK].descriptor = "(I)I";
    ck_assert_int_eq(TRY_MERGE(&fixture), EINVAL);
}
END_TEST

START_TEST(short_of_memory)
{
    use_timed_fixture();
    fixture_add_extras(&fixture);
    other = fixture_profile();
    for (int n = 0;; n++) {
        fail_allocation_after(n);
        int error = TRY_MERGE(&fixture, &fixture, &other);
        bool failed = allocation_failed();
        ck_assert_int_eq(error, failed ? ENOMEM : 0);
        if (!failed) {
            ck_assert_int_gt(n, 50);
            break;
        }
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, same_version_adds_up);
    tcase_add_loop_test(tests, different_versions_stay_apart, 0, 4);
    tcase_add_test(tests, runs_of_different_methods_make_one_class);
    tcase_add_test(tests, different_options);
    tcase_add_loop_test(tests, timing_adds_up, 0, 2);
    tcase_add_loop_test(tests, unlike_timing_is_left_out, 0, 2);
    tcase_add_loop_test(tests, extras_add_up, 0, 2);
    tcase_add_loop_test(tests, extras_outlive_paths_and_samples, 0, 2);
    tcase_add_loop_test(tests, counted_in_only_one_run, 0, 2);
    tcase_add_test(tests, refusals);
    tcase_add_test(tests, short_of_memory);
}

int main(void)
{
    return run_suite("hprof merge", add_tests);
}
