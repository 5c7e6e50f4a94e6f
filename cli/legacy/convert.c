/* From hprof's sections to a profile's samples, paths and allocations. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "legacy.h"
#include "sections.h"

#define NONE PROFILE_NONE
#define SCRATCH(legacy, type, count) ((type *)must(ARENA_NEW(&(legacy)->arena, type, count)))
#define BELOW_CUTOFF "[below cutoff]"

struct place {
    uint32_t thread, frame;
};

static struct place place_of(struct legacy *legacy, uint32_t trace)
{
    return (struct place){
        legacy_thread(legacy, legacy_file(&legacy->trace_threads, trace, 0, 0, NONE)),
        legacy_file(&legacy->trace_frames, trace, 0, 0, NONE)};
}

static bool traces_are_known(struct legacy *legacy, const struct section *section)
{
    for (uint32_t i = 0; i < section->count; i++)
        if (legacy_file(&legacy->trace_frames, section->rows[i].trace, 0, 0, NONE) == NONE)
            return false;
    return true;
}

static void add_sample(struct profile *profile, struct place place, uint64_t count)
{
    *APPEND(&profile->arena, profile->timing.samples, profile->timing.sample_count) =
        (struct profile_sample){0, count, count < UINT32_MAX ? (uint32_t)count : UINT32_MAX,
                                place.thread, place.frame};
}

/* The file does not say how far apart samples were, so they are events and not time. */
static void add_samples(struct legacy *legacy)
{
    struct profile *profile = legacy->profile;
    profile->timing.cpu = PROFILE_CPU_SAMPLES;
    profile->timing.event = "samples";
    profile->timing.interval = 1;
    uint64_t rest = legacy->samples.total;
    for (uint32_t i = 0; i < legacy->samples.count; i++) {
        const struct row *row = &legacy->samples.rows[i];
        add_sample(profile, place_of(legacy, row->trace), row->count);
        rest -= row->count < rest ? row->count : rest;
    }
    if (rest) {
        uint32_t frame = legacy_frame(legacy, NONE, legacy_label(legacy, BELOW_CUTOFF), NONE);
        add_sample(profile, (struct place){legacy_thread(legacy, 0), frame}, rest);
    }
}

static uint32_t find_path(struct legacy *legacy, uint32_t parent, uint32_t thread, uint32_t method)
{
    struct profile_timing *timing = &legacy->profile->timing;
    uint32_t index = legacy_file(&legacy->paths, parent, thread, method, timing->path_count);
    if (index == timing->path_count)
        *APPEND(&legacy->profile->arena, timing->paths, timing->path_count) =
            (struct profile_path){parent, thread, .method_index = method};
    return index;
}

static void charge(struct legacy *legacy, uint32_t path, uint64_t calls, uint64_t self_ns)
{
    legacy->profile->timing.cpu = PROFILE_CPU_TIMES;
    legacy->profile->timing.event = "cpu";
    legacy->profile->timing.paths[path].calls += calls;
    legacy->profile->timing.paths[path].self_ns += self_ns;
}

/* Goes up a stack only as far as the first frame whose path is `known`. `pending` is scratch. */
static uint32_t path_of(struct legacy *legacy, struct place place, struct triple_map *known,
                        uint32_t *pending)
{
    const struct profile_frame *frames = legacy->profile->timing.frames;
    uint32_t count = 0, path = NONE;
    for (uint32_t frame = place.frame;
         frame != NONE && (path = legacy_file(known, place.thread, frame, 0, NONE)) == NONE;
         frame = frames[frame].parent)
        pending[count++] = frame;
    while (count--) {
        path = find_path(legacy, path, place.thread, frames[pending[count]].method_index);
        legacy_file(known, place.thread, pending[count], 0, path);
    }
    return path;
}

static void add_times(struct legacy *legacy)
{
    struct triple_map known = {.arena = &legacy->arena};
    uint32_t *pending = SCRATCH(legacy, uint32_t, legacy->profile->timing.frame_count);
    uint64_t rest = legacy->times.total;
    for (const struct row *row = legacy->times.rows;
         row && row < legacy->times.rows + legacy->times.count; row++) {
        uint32_t path = path_of(legacy, place_of(legacy, row->trace), &known, pending);
        charge(legacy, path, row->count, row->amount);
        rest -= row->amount < rest ? row->amount : rest;
    }
    if (rest)
        charge(
            legacy,
            find_path(legacy, NONE, legacy_thread(legacy, 0), legacy_label(legacy, BELOW_CUTOFF)),
            0, rest);
}

/* The old layout has times with callees. A method's own is what it got less what it passed on, and
 * is shared among its callers as those times are. */
static void add_arcs(struct legacy *legacy)
{
    struct profile *profile = legacy->profile;
    const struct row *rows = legacy->arcs.rows;
    uint64_t *got = SCRATCH(legacy, uint64_t, profile->method_count);
    uint64_t *passed = SCRATCH(legacy, uint64_t, profile->method_count);
    for (uint32_t i = 0; i < legacy->arcs.count; i++) {
        if (rows[i].caller == rows[i].callee)
            continue;
        got[rows[i].callee] += rows[i].amount;
        if (rows[i].caller != NONE)
            passed[rows[i].caller] += rows[i].amount;
        *APPEND(&profile->arena, profile->timing.arcs, profile->timing.arc_count) =
            (struct profile_arc){rows[i].caller, rows[i].callee, rows[i].amount};
    }
    for (uint32_t i = 0; i < legacy->arcs.count; i++) {
        uint32_t caller = rows[i].caller, callee = rows[i].callee,
                 thread = legacy_thread(legacy, 0);
        double own = caller != callee && got[callee] > passed[callee]
                         ? (double)(got[callee] - passed[callee]) / (double)got[callee]
                         : 0;
        uint32_t parent = caller == NONE ? NONE : find_path(legacy, NONE, thread, caller);
        charge(legacy, find_path(legacy, parent, thread, callee), rows[i].count,
               (uint64_t)(own * (double)rows[i].amount + 0.5));
    }
}

/* hprof notices an object in Object's constructor. The `new` is in the caller of its class's own.
 */
static const struct profile_frame *allocator(const struct profile *profile, uint32_t top,
                                             const char *class_name)
{
    const struct profile_frame *frames = profile->timing.frames;
    uint32_t found = top;
    for (uint32_t at = top; frames[at].parent != NONE; at = frames[at].parent) {
        const struct profile_method *method = &profile->methods[frames[at].method_index];
        bool own = !strcmp(profile->classes[method->class_index].name, class_name);
        if (strcmp(method->name, "<init>") != 0 || (found != top && !own))
            break;
        found = own ? frames[at].parent : found;
    }
    return &frames[found];
}

static void add_sites(struct legacy *legacy)
{
    struct profile *profile = legacy->profile;
    profile->extras = PROFILE_ALLOCATIONS | PROFILE_LIVE;
    for (uint32_t i = 0; i < legacy->sites.count; i++) {
        const struct row *row = &legacy->sites.rows[i];
        const struct profile_frame *frame =
            allocator(profile, place_of(legacy, row->trace).frame, row->class_name);
        *APPEND(&profile->arena, profile->allocations, profile->allocation_count) =
            (struct profile_allocation){frame->method_index, frame->bci,      NONE,
                                        row->class_name,     row->count,      row->amount,
                                        row->live_count,     row->live_amount};
    }
}

static int by_bci(const void *left, const void *right)
{
    const struct profile_line *a = left, *b = right;
    return ORDER(a->bci, b->bci);
}

static const char *convert(struct legacy *legacy)
{
    struct profile *profile = legacy->profile;
    if (!legacy->samples.present && !legacy->times.present && !legacy->arcs.present &&
        !legacy->sites.present)
        return legacy->has_heap ? LEGACY_HEAP_DUMP
                                : "hprof wrote no CPU or allocation data into it";
    if (!traces_are_known(legacy, &legacy->samples) || !traces_are_known(legacy, &legacy->times) ||
        !traces_are_known(legacy, &legacy->sites))
        return "the file is damaged: a row refers to a stack trace that it lacks";
    profile->origin = legacy->arcs.present ? PROFILE_HPROF_OLD : PROFILE_HPROF;
    if (legacy->arcs.present)
        add_arcs(legacy);
    else if (legacy->times.present)
        add_times(legacy);
    else if (legacy->samples.present)
        add_samples(legacy);
    if (legacy->sites.present)
        add_sites(legacy);
    for (struct profile_method *m = profile->methods;
         m && m < profile->methods + profile->method_count; m++)
        if (m->line_count)
            qsort(m->lines, m->line_count, sizeof *m->lines, by_bci);
    return profile_check(profile);
}

/* The binary format has a NUL after its version. With cpu=old there is no header. */
static const char *read_either(struct legacy *legacy, FILE *file)
{
    char start[sizeof LEGACY_OLD_HEADING] = "";
    size_t size = fread(start, 1, sizeof start - 1, file), version = strlen("JAVA PROFILE 1.0.2");
    bool binary = size > version && !start[version];
    if (strncmp(start, "JAVA PROFILE 1.0.", version - 1) != 0 &&
        strcmp(start, LEGACY_OLD_HEADING) != 0 && strncmp(start, "TRACE ", strlen("TRACE ")) != 0)
        return "not an HPROF file";
    if (fseeko(file, 0, SEEK_SET))
        return strerror(errno);
    const char *fault = (binary ? legacy_read_binary : legacy_read_text)(legacy, file);
    return ferror(file) ? strerror(errno) : fault;
}

const char *legacy_load(const char *path, struct profile *out)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return strerror(errno);
    *out = (struct profile){.vm = "", .command = "", .options = "", .runs = 1};
    struct legacy legacy = {.profile = out};
    struct triple_map *maps[] = {&legacy.classes,      &legacy.methods,      &legacy.lines,
                                 &legacy.frames,       &legacy.paths,        &legacy.threads,
                                 &legacy.thread_names, &legacy.trace_frames, &legacy.trace_threads};
    for (size_t i = 0; i < LENGTH(maps); i++)
        maps[i]->arena = &legacy.arena;
    const char *fault = read_either(&legacy, file);
    (void)fclose(file);
    fault = fault ? fault : convert(&legacy);
    legacy_release(&legacy);
    if (fault)
        arena_release(&out->arena);
    return fault;
}
