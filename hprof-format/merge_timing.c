#include "merge_timing.h"

#include <stdlib.h>
#include <string.h>

#include "order.h"

#define NONE PROFILE_NONE

struct source {
    const struct profile_timing *timing;
    const uint32_t *methods, *threads;
    uint64_t delay_ns; /* from the start of the merged profile to its own */
};

static bool timing_fits(const struct profile_timing *timing, uint64_t *total)
{
    bool fits = add_checked(total, timing->probe_ns);
    for (uint32_t i = 0; i < timing->sample_count; i++)
        fits &= add_checked(total, timing->samples[i].weight) &&
                add_checked(total, timing->samples[i].count);
    for (uint32_t i = 0; i < timing->path_count; i++)
        fits &= add_checked(total, timing->paths[i].calls) &&
                add_checked(total, timing->paths[i].self_bytecodes) &&
                add_checked(total, timing->paths[i].self_ns);
    for (uint32_t i = 0; i < timing->call_count; i++)
        fits &= add_checked(total, timing->calls[i].duration_ns);
    for (uint32_t i = 0; i < timing->arc_count; i++)
        fits &= add_checked(total, timing->arcs[i].total_ns);
    for (uint32_t i = 0; i < timing->trace_count; i++) {
        const struct profile_trace *trace = &timing->traces[i];
        fits &= add_checked(total, trace->calls) && add_checked(total, trace->total_ns);
        for (uint32_t j = 0; j < trace->bucket_count; j++)
            fits &= add_checked(total, trace->buckets[j].calls);
    }
    return fits;
}

bool figures_fit(const struct profile *profile, uint64_t *total)
{
    const struct profile_timeline *timeline = &profile->timeline;
    bool fits = timing_fits(&profile->timing, total);
    for (uint32_t i = 0; i < profile->method_count; i++)
        fits &= add_checked(total, profile->methods[i].native_ns);
    for (uint32_t i = 0; i < timeline->moment_count; i++)
        fits &= add_checked(total, timeline->moments[i].duration_ns);
    for (uint32_t i = 0; i < timeline->period_count; i++)
        fits &= add_checked(total, timeline->periods[i].duration_ns) &&
                add_checked(total, timeline->periods[i].bytecodes) &&
                add_checked(total, timeline->periods[i].classes_loaded);
    for (uint32_t i = 0; i < profile->allocation_count; i++) {
        const struct profile_allocation *site = &profile->allocations[i];
        fits &= add_checked(total, site->objects) && add_checked(total, site->bytes) &&
                add_checked(total, site->live_objects) && add_checked(total, site->live_bytes);
    }
    for (uint32_t i = 0; i < profile->contention_count; i++)
        fits &= add_checked(total, profile->contentions[i].entries) &&
                add_checked(total, profile->contentions[i].wait_ns);
    return fits;
}

/* Returns row `index` of one of the timing's arrays, which grows if that is the next one. */
static void *row_at(struct timing_merger *merger, uint32_t index, void *array, uint32_t *count,
                    size_t size)
{
    return index == NONE ? NULL : grow_to(&merger->into->arena, array, count, index, size);
}
#define ROW_AT(merger, index, array, count)                                                        \
    row_at(merger, index, (void *)&(array), &(count), sizeof *(array))

static bool add_frames(struct timing_merger *merger, const struct source *from)
{
    struct profile_timing *into = &merger->into->timing;
    uint32_t *frames = ARENA_NEW(merger->scratch, uint32_t, from->timing->frame_count);
    merger->merged_frame = frames;
    if (!frames ||
        !triple_map_reserve(&merger->frames, into->frame_count ? 0 : from->timing->frame_count))
        return false;
    for (uint32_t i = 0; i < from->timing->frame_count; i++) {
        struct profile_frame frame = from->timing->frames[i], *row;
        frame.parent = frame.parent == NONE ? NONE : frames[frame.parent];
        frame.method_index = from->methods[frame.method_index];
        frames[i] = triple_map_put(&merger->frames, frame.parent, frame.method_index, frame.bci,
                                   into->frame_count);
        row = ROW_AT(merger, frames[i], into->frames, into->frame_count);
        if (!row)
            return false;
        *row = frame;
    }
    return true;
}

/* Joins the samples that share a thread, a stack and a stretch of 2^slot_bits nanoseconds. */
static void join_samples(struct timing_merger *merger)
{
    struct profile_timing *into = &merger->into->timing;
    struct arena arena = {0};
    struct triple_map known = {.arena = &arena};
    uint32_t count = 0;
    for (uint32_t i = 0; i < into->sample_count; i++) {
        struct profile_sample sample = into->samples[i];
        uint32_t twin = triple_map_put(&known, sample.thread_index, sample.frame_index,
                                       (uint32_t)(sample.time_ns >> merger->slot_bits), count);
        if (twin >= count || sample.count > UINT32_MAX - into->samples[twin].count) {
            into->samples[count++] = sample;
            continue;
        }
        struct profile_sample *joined = &into->samples[twin];
        joined->count += sample.count;
        joined->weight += sample.weight;
        joined->time_ns = sample.time_ns < joined->time_ns ? sample.time_ns : joined->time_ns;
        into->omissions |= PROFILE_SAMPLES_JOINED;
    }
    into->sample_count = count;
    merger->scratch->failed |= arena.failed;
    arena_release(&arena);
}

/* Samples are the one large thing that would grow with the number of profiles. Once there are many,
 * they are joined over ever longer stretches of time until half of their room is free. */
static bool make_room(struct timing_merger *merger, uint32_t more)
{
    enum { MANY = 1 << 20, FIRST_BITS = 27, STEP_BITS = 3, LAST_BITS = 63 };
    struct profile_timing *into = &merger->into->timing;
    if (more <= merger->sample_capacity - into->sample_count)
        return true;
    merger->slot_bits = merger->slot_bits ? merger->slot_bits : FIRST_BITS;
    for (bool crowded = merger->sample_capacity >= MANY; crowded;) {
        join_samples(merger);
        crowded = into->sample_count > merger->sample_capacity / 2 && merger->slot_bits < LAST_BITS;
        merger->slot_bits += crowded ? STEP_BITS : 0;
    }
    uint64_t needed = 2 * (uint64_t)into->sample_count + more;
    if (needed <= merger->sample_capacity + (uint64_t)into->sample_count &&
        into->sample_count <= merger->sample_capacity / 2)
        return true;
    struct profile_sample *samples = ARENA_NEW(&merger->into->arena, struct profile_sample,
                                               needed <= UINT32_MAX ? (size_t)needed : SIZE_MAX);
    if (!samples)
        return false;
    if (into->sample_count)
        memcpy(samples, into->samples, into->sample_count * sizeof *samples);
    into->samples = samples;
    merger->sample_capacity = (uint32_t)needed;
    return true;
}

static void add_samples(struct timing_merger *merger, const struct source *from)
{
    struct profile_timing *into = &merger->into->timing;
    if (!make_room(merger, from->timing->sample_count))
        return;
    for (uint32_t i = 0; i < from->timing->sample_count; i++) {
        struct profile_sample *sample = &into->samples[into->sample_count++];
        *sample = from->timing->samples[i];
        sample->time_ns += from->delay_ns;
        sample->thread_index = from->threads[sample->thread_index];
        sample->frame_index = merger->merged_frame[sample->frame_index];
    }
}

static void add_paths(struct timing_merger *merger, const struct source *from)
{
    struct profile_timing *into = &merger->into->timing;
    uint32_t *paths = ARENA_NEW(merger->scratch, uint32_t, from->timing->path_count);
    merger->merged_path = paths;
    if (!paths ||
        !triple_map_reserve(&merger->paths, into->path_count ? 0 : from->timing->path_count))
        return;
    for (uint32_t i = 0; i < from->timing->path_count; i++) {
        struct profile_path path = from->timing->paths[i], *row;
        path.parent = path.parent == NONE ? NONE : paths[path.parent];
        path.thread_index = from->threads[path.thread_index];
        path.method_index = from->methods[path.method_index];
        paths[i] = triple_map_put(&merger->paths, path.parent, path.thread_index, path.method_index,
                                  into->path_count);
        row = ROW_AT(merger, paths[i], into->paths, into->path_count);
        if (!row)
            return;
        path.calls += row->calls;
        path.self_bytecodes += row->self_bytecodes;
        path.self_ns += row->self_ns;
        *row = path;
    }
}

static void add_buckets(struct arena *arena, struct profile_trace *into,
                        const struct profile_trace *from)
{
    struct profile_bucket *all =
        ARENA_NEW(arena, struct profile_bucket, (size_t)into->bucket_count + from->bucket_count);
    if (!all)
        return;
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < into->bucket_count || j < from->bucket_count;) {
        bool ours = j == from->bucket_count ||
                    (i < into->bucket_count && into->buckets[i].from_ns < from->buckets[j].from_ns);
        struct profile_bucket next = ours ? into->buckets[i++] : from->buckets[j++];
        if (count && all[count - 1].from_ns == next.from_ns)
            all[count - 1].calls += next.calls;
        else
            all[count++] = next;
    }
    into->buckets = all;
    into->bucket_count = count;
}

static void add_traces(struct timing_merger *merger, const struct source *from)
{
    struct profile_timing *into = &merger->into->timing;
    for (uint32_t i = 0; i < from->timing->trace_count; i++) {
        const struct profile_trace *trace = &from->timing->traces[i];
        uint32_t method = from->methods[trace->method_index];
        uint32_t index = triple_map_put(&merger->traces, method, 0, 0, into->trace_count);
        struct profile_trace *row = ROW_AT(merger, index, into->traces, into->trace_count);
        if (!row)
            return;
        row->method_index = method;
        if (trace->calls && (!row->calls || trace->min_ns < row->min_ns))
            row->min_ns = trace->min_ns;
        if (trace->max_ns > row->max_ns)
            row->max_ns = trace->max_ns;
        row->calls += trace->calls;
        row->total_ns += trace->total_ns;
        add_buckets(&merger->into->arena, row, trace);
    }
    for (uint32_t i = 0; i < from->timing->call_count; i++) {
        struct profile_call *call = ROW_AT(merger, into->call_count, into->calls, into->call_count);
        if (!call)
            return;
        *call = from->timing->calls[i];
        call->start_ns += from->delay_ns;
        call->thread_index = from->threads[call->thread_index];
        call->method_index = from->methods[call->method_index];
    }
}

static void add_arcs(struct timing_merger *merger, const struct source *from)
{
    struct profile_timing *into = &merger->into->timing;
    for (uint32_t i = 0; i < from->timing->arc_count; i++) {
        struct profile_arc arc = from->timing->arcs[i];
        struct profile_arc *row = ROW_AT(merger, into->arc_count, into->arcs, into->arc_count);
        if (!row)
            return;
        *row = (struct profile_arc){arc.caller == NONE ? NONE : from->methods[arc.caller],
                                    from->methods[arc.callee], arc.total_ns};
    }
}

static void add_timeline(struct timing_merger *merger, const struct profile_timeline *from,
                         uint64_t delay_ns)
{
    struct profile_timeline *into = &merger->into->timeline;
    for (uint32_t i = 0; i < from->moment_count; i++) {
        struct profile_moment *moment =
            ROW_AT(merger, into->moment_count, into->moments, into->moment_count);
        if (!moment)
            return;
        *moment = from->moments[i];
        moment->time_ns += delay_ns;
        moment->name = arena_strdup(&merger->into->arena, moment->name);
    }
    for (uint32_t i = 0; i < from->period_count; i++) {
        struct profile_period *period =
            ROW_AT(merger, into->period_count, into->periods, into->period_count);
        if (!period)
            return;
        *period = from->periods[i];
        period->time_ns += delay_ns;
    }
}

/* Decides what the profiles have in common. The outcome does not depend on their order. */
static void agree(struct timing_merger *merger, const struct profile_timing *from)
{
    struct profile_timing *into = &merger->into->timing;
    into->omissions |= from->omissions;
    if (merger->started && !into->event != !from->event)
        into->omissions |= PROFILE_SOME_UNTIMED;
    if (merger->started && (into->cpu == PROFILE_CPU_TIMES) != (from->cpu == PROFILE_CPU_TIMES))
        into->omissions |= PROFILE_PATHS_DROPPED;
    if (into->event && from->event && strcmp(into->event, from->event) != 0)
        into->omissions |= PROFILE_EVENTS_DIFFER;
    if (from->event)
        into->interval = !into->event || into->interval == from->interval ? from->interval : 0;
    if (from->event && !into->event)
        into->event = arena_strdup(&merger->into->arena, from->event);
    into->cpu = from->cpu > into->cpu ? from->cpu : into->cpu;
    into->probe_ns += from->probe_ns;

    if (into->omissions & PROFILE_PATHS_DROPPED) {
        into->cpu = PROFILE_CPU_SAMPLES;
        into->path_count = 0;
    }
    if (into->omissions & PROFILE_EVENTS_DIFFER) {
        into->event = NULL;
        into->omissions &= ~(uint32_t)PROFILE_SOME_UNTIMED;
        into->interval = into->probe_ns = into->sample_count = 0;
    }
}

/* All times count from the earliest start. Returns how much later `from` started. */
static uint64_t align_clocks(struct timing_merger *merger, const struct profile *from)
{
    enum { NS_PER_MS = 1000000 };
    struct profile *into = merger->into;
    if (!merger->started || from->origin != PROFILE_BPROF)
        return 0;
    if (from->started_ms >= into->started_ms)
        return (from->started_ms - into->started_ms) * NS_PER_MS;
    uint64_t delay = (into->started_ms - from->started_ms) * NS_PER_MS;
    for (uint32_t i = 0; i < into->timing.sample_count; i++)
        into->timing.samples[i].time_ns += delay;
    for (uint32_t i = 0; i < into->timing.call_count; i++)
        into->timing.calls[i].start_ns += delay;
    for (uint32_t i = 0; i < into->timeline.moment_count; i++)
        into->timeline.moments[i].time_ns += delay;
    for (uint32_t i = 0; i < into->timeline.period_count; i++)
        into->timeline.periods[i].time_ns += delay;
    return 0;
}

void timing_merge(struct timing_merger *merger, const struct profile *from, const uint32_t *methods,
                  const uint32_t *threads)
{
    struct profile_timing *into = &merger->into->timing;
    struct source source = {&from->timing, methods, threads, align_clocks(merger, from)};
    agree(merger, &from->timing);
    if (add_frames(merger, &source) && !(into->omissions & PROFILE_EVENTS_DIFFER))
        add_samples(merger, &source);
    if (!(into->omissions & PROFILE_PATHS_DROPPED))
        add_paths(merger, &source);
    for (uint32_t i = 0; into->omissions & PROFILE_EVENTS_DIFFER && i < into->path_count; i++)
        into->paths[i].self_ns = 0;
    add_traces(merger, &source);
    add_arcs(merger, &source);
    add_timeline(merger, &from->timeline, source.delay_ns);
}

static int by_time(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}
_Static_assert(!offsetof(struct profile_moment, time_ns) &&
                   !offsetof(struct profile_period, time_ns),
               "by_time reads the first member");

void timing_merge_end(struct timing_merger *merger)
{
    struct profile_timeline *timeline = &merger->into->timeline;
    if (timeline->moment_count)
        qsort(timeline->moments, timeline->moment_count, sizeof *timeline->moments, by_time);
    if (timeline->period_count)
        qsort(timeline->periods, timeline->period_count, sizeof *timeline->periods, by_time);
}
