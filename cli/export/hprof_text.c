/* hprof's text, as format=a writes it, of a copy of the profile that has only what is chosen. */
#include <string.h>

#include "../text.h"
#include "hprof.h"
#include "subject.h"

#define NONE PROFILE_NONE
#define COPY(type, items, count, more)                                                             \
    ((type *)copy_items(NEW(type, (size_t)(count) + (more)), items, (count) * sizeof(type)))

/* Each path is written with all its frames, so of more than twice as many only those are that have
 * one part in this many of the time or the calls. */
enum { PATH_SHARE = 25000 };

struct copy {
    struct subject subject;
    struct profile profile;
    const bool *kept;
    const struct sample_choice *choice;
    uint32_t folded; /* a label, as subject.left_out is */
};

static void *copy_items(void *to, const void *from, size_t size)
{
    return size ? memcpy(to, from, size) : to;
}

/* A method without counts is listed only where a stack has it. */
static void copy_methods(struct copy *copy)
{
    struct profile *profile = &copy->profile;
    const struct subject *subject = &copy->subject;
    profile->classes = COPY(struct profile_class, profile->classes, profile->class_count, 1);
    profile->classes[profile->class_count++] = *subject->methods[subject->left_out]->owner;
    profile->methods = NEW(struct profile_method, subject->count + 1);
    for (uint32_t i = 0; i < subject->count; i++) {
        const struct method *method = subject->methods[i];
        struct profile_method *data = &profile->methods[i];
        bool is_label = i >= profile->method_count, kept = !is_label && copy->kept[i];
        *data = *method->data;
        data->class_index = is_label ? profile->class_count - 1 : data->class_index;
        data->counts = kept ? method->counts : (struct counts){0};
        data->flags |= data->counts.insn_count ? 0 : PROFILE_UNCOUNTED;
        if (!kept || copy->choice->threads)
            data->flags &= ~(uint32_t)PROFILE_WRAPPED;
    }
    copy->folded = subject->count;
    profile->methods[copy->folded] = profile->methods[subject->left_out];
    profile->methods[copy->folded].name = PROFILE_FOLDED;
    profile->method_count = subject->count + 1;
}

/* Hangs a frame or a path under its nearest chosen caller, and returns whether it is or has one.
 * `chosen` has, for each earlier one, itself or that caller. */
static bool relink(const struct copy *copy, uint32_t *chosen, uint32_t index, uint32_t *parent,
                   uint32_t *method)
{
    *parent = *parent == NONE ? NONE : chosen[*parent];
    chosen[index] = copy->kept[*method] ? index : *parent;
    *method = copy->kept[*method] ? *method : copy->subject.left_out;
    return chosen[index] != NONE;
}

static void copy_samples(struct copy *copy)
{
    struct profile_timing *timing = &copy->profile.timing;
    uint32_t *chosen = NEW(uint32_t, timing->frame_count), count = 0;
    timing->frames = COPY(struct profile_frame, timing->frames, timing->frame_count, 0);
    for (uint32_t i = 0; i < timing->frame_count; i++)
        relink(copy, chosen, i, &timing->frames[i].parent, &timing->frames[i].method_index);
    struct profile_sample *samples = NEW(struct profile_sample, timing->sample_count);
    for (uint32_t i = 0; i < timing->sample_count; i++)
        if (sample_is_chosen(copy->choice, &timing->samples[i]) &&
            chosen[timing->samples[i].frame_index] != NONE)
            samples[count++] = timing->samples[i];
    timing->samples = samples;
    timing->sample_count = count;
}

/* The figures of a small path move to one that has only [folded] and its method. */
static void fold_paths(struct copy *copy, uint64_t calls, uint64_t time)
{
    struct profile_timing *timing = &copy->profile.timing;
    struct profile_path *paths = timing->paths;
    uint32_t root = timing->path_count++, *places = NEW(uint32_t, copy->folded), count = 0;
    paths[root] = (struct profile_path){NONE, .method_index = copy->folded};
    for (struct profile_path *path = paths; path < paths + root; path++) {
        if (path->calls > calls / PATH_SHARE || path->self_ns > time / PATH_SHARE ||
            (!path->calls && !path->self_ns))
            continue;
        uint32_t *place = &places[path->method_index];
        if (!*place) {
            *place = timing->path_count++;
            paths[*place] = (struct profile_path){root, .method_index = path->method_index};
        }
        paths[*place].calls += path->calls;
        paths[*place].self_ns += path->self_ns;
        path->calls = path->self_ns = 0;
        count++;
    }
    if (count)
        SUBJECT_NOTE(&copy->subject, "In CPU TIME, the callers of %s are [folded]",
                     quantity(count, "small path"));
}

static void copy_paths(struct copy *copy)
{
    struct profile_timing *timing = &copy->profile.timing;
    uint32_t *chosen = NEW(uint32_t, timing->path_count), count = 0;
    uint64_t calls = 0, time = 0;
    timing->paths = COPY(struct profile_path, timing->paths, timing->path_count, copy->folded + 1);
    /* A path's time is of the whole run. */
    bool whole_run = !copy->subject.selection.times->windowed;
    for (uint32_t i = 0; i < timing->path_count; i++) {
        struct profile_path *path = &timing->paths[i];
        bool shown = relink(copy, chosen, i, &path->parent, &path->method_index) && whole_run &&
                     subject_has_thread(&copy->subject, path->thread_index);
        calls += path->calls = shown ? path->calls : 0;
        time += path->self_ns = shown ? path->self_ns : 0;
        count += shown;
    }
    if (count > 2 * PATH_SHARE)
        fold_paths(copy, calls, time);
    if (!count && timing->cpu == PROFILE_CPU_TIMES)
        timing->cpu = PROFILE_CPU_SAMPLES;
}

/* Small allocations of a large tree lose their callers too. */
static void fold_allocations(struct copy *copy)
{
    struct profile_allocation *sites = copy->profile.allocations;
    uint32_t count = copy->profile.allocation_count;
    uint64_t bytes = 0, live = 0;
    if (count <= 2 * PATH_SHARE)
        return;
    for (uint32_t i = 0; i < count; i++) {
        bytes += sites[i].bytes;
        live += sites[i].live_bytes;
    }
    for (uint32_t i = 0; i < count; i++)
        if (sites[i].bytes <= bytes / PATH_SHARE && sites[i].live_bytes <= live / PATH_SHARE)
            sites[i].path_index = NONE;
    SUBJECT_NOTE(&copy->subject, "In SITES, the smallest have no callers");
}

/* The writer builds trees of all the paths that it is given. */
static void drop_empty_paths(struct profile *profile)
{
    struct profile_path *paths = profile->timing.paths;
    uint32_t *places = NEW(uint32_t, profile->timing.path_count), count = 0;
    bool *needed = NEW(bool, profile->timing.path_count);
    struct profile_allocation *sites = profile->allocations;
    for (uint32_t i = 0; i < profile->allocation_count; i++)
        if (sites[i].path_index != NONE)
            needed[sites[i].path_index] = true;
    for (uint32_t i = profile->timing.path_count; i--;) {
        needed[i] |= paths[i].calls || paths[i].self_ns;
        if (needed[i] && paths[i].parent != NONE)
            needed[paths[i].parent] = true;
    }
    for (uint32_t i = 0; i < profile->timing.path_count; i++) {
        if (!needed[i])
            continue;
        paths[i].parent = paths[i].parent == NONE ? NONE : places[paths[i].parent];
        places[i] = count;
        paths[count++] = paths[i];
    }
    for (uint32_t i = 0; i < profile->allocation_count; i++)
        if (sites[i].path_index != NONE)
            sites[i].path_index = places[sites[i].path_index];
    profile->timing.path_count = count;
}

static void copy_extras(struct copy *copy)
{
    const struct profile *all = copy->subject.profile;
    struct profile *profile = &copy->profile;
    profile->timing.traces = NEW(struct profile_trace, all->timing.trace_count);
    profile->allocations = NEW(struct profile_allocation, all->allocation_count);
    profile->contentions = NEW(struct profile_contention, all->contention_count);
    profile->timing.trace_count = profile->allocation_count = profile->contention_count = 0;
    /* Durations are of all threads and the whole run. */
    for (uint32_t i = 0; i < all->timing.trace_count; i++)
        if (copy->kept[all->timing.traces[i].method_index] &&
            !query_filters_samples(copy->subject.selection.query))
            profile->timing.traces[profile->timing.trace_count++] = all->timing.traces[i];
    for (uint32_t i = 0; i < all->allocation_count; i++)
        if (subject_has_allocation(&copy->subject, &all->allocations[i]))
            profile->allocations[profile->allocation_count++] = all->allocations[i];
    for (uint32_t i = 0; i < all->contention_count; i++)
        if (subject_has_contention(&copy->subject, &all->contentions[i]))
            profile->contentions[profile->contention_count++] = all->contentions[i];
}

static void write_hprof_text(const struct export_job *job)
{
    refuse_metric(job);
    struct copy copy = {subject_begin(job, NOTE_COUNTS | NOTE_TREE),
                        .profile = *job->selection->profile};
    copy.kept = copy.subject.selection.kept;
    copy.choice = &job->selection->times->choice;
    /* gprof2dot fails on traces that name their threads, and hangs if there are none. */
    copy.profile.per_thread = false;
    copy_methods(&copy);
    copy_samples(&copy);
    copy_paths(&copy);
    copy_extras(&copy);
    fold_allocations(&copy);
    drop_empty_paths(&copy.profile);
    const struct profile *profile = &copy.profile;
    if (!profile->timing.sample_count && !profile->timing.path_count &&
        !subject_has_extras(&copy.subject))
        die("nothing to export: hprof's text is made of stacks, and %s",
            profile->timing.cpu ? "no sample passes the filters"
                                : "those need cpu=samples or cpu=times");
    int error = hprof_write(fileno(job->out), profile, &(struct hprof_style){.text = true});
    if (error)
        die("cannot write %s: %s", job->path, strerror(error));
    subject_end(&copy.subject);
}

const struct export_format hprof_text_export = {"hprof-text", "hprof's text, for gprof2dot", ".txt",
                                                write_hprof_text};
