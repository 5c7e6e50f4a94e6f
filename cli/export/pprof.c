/* pprof's gzipped protocol buffer. Messages that follow each other add up to one, so the profile is
 * written in small parts, each function, location and string when it is first needed. */
#include <pprof.pb-c.h>
#include <string.h>
#include <zlib.h>

#include "../views/view.h"
#include "bytes.h"
#include "stacks.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

#define NONE PROFILE_NONE

/* The first three are those of enum metric. */
enum { ALLOCATED = 3, ALLOCATED_BYTES, LIVE, LIVE_BYTES, CONTENTIONS, DELAY, KIND_COUNT };
enum { BATCH = 1 << 16, MAPPING = 1 };

struct string {
    uint32_t place;
    UT_hash_handle hh;
};

struct encoder {
    struct subject subject;
    z_stream zip;
    struct writer batch;
    struct string *strings;
    struct triple_map locations; /* by method and line */
    const char **names, **files; /* a name becomes NULL once its function is written */
    bool has[KIND_COUNT];
    uint32_t thread_key, class_key, *thread_names;
};

struct sample {
    uint32_t *stack; /* of locations, the innermost first */
    size_t depth;
    uint32_t thread_index;  /* or NONE */
    const char *class_name; /* or NULL */
    uint64_t values[KIND_COUNT];
};

static void compress_batch(struct encoder *encoder, int flush)
{
    static uint8_t packed[BATCH];
    z_stream *zip = &encoder->zip;
    zip->next_in = encoder->batch.bytes;
    zip->avail_in = (uInt)encoder->batch.size;
    do {
        zip->next_out = packed;
        zip->avail_out = sizeof packed;
        (void)deflate(zip, flush);
        (void)fwrite(packed, 1, sizeof packed - zip->avail_out, encoder->subject.job->out);
    } while (!zip->avail_out);
    encoder->batch.size = 0;
}

static void write_part(struct encoder *encoder, const Pprof__Profile *part)
{
    struct writer *batch = &encoder->batch;
    if (!writer_reserve(batch, pprof__profile__get_packed_size(part)))
        out_of_memory();
    batch->size += pprof__profile__pack(part, batch->bytes + batch->size);
    if (batch->size >= BATCH)
        compress_batch(encoder, Z_NO_FLUSH);
}

#define MESSAGE(type, name, ...)                                                                   \
    (Pprof__##type)                                                                                \
    {                                                                                              \
        .base = PROTOBUF_C_MESSAGE_INIT(&pprof__##name##__descriptor), __VA_ARGS__                 \
    }
#define WRITE_PART(encoder, ...) write_part(encoder, &MESSAGE(Profile, profile, __VA_ARGS__))

/* `text` is printable, and lasts. */
static uint32_t intern(struct encoder *encoder, const char *text)
{
    struct string *string;
    HASH_FIND_STR(encoder->strings, text, string);
    if (!string) {
        string = NEW(struct string, 1);
        string->place = HASH_COUNT(encoder->strings);
        HASH_ADD_KEYPTR(hh, encoder->strings, text, (unsigned)strlen(text), string);
        WRITE_PART(encoder, .n_strings = 1, .strings = (char *[]){(char *)text});
    }
    return string->place;
}

/* With a system name as well, pprof could take the parameters for C++ and drop them. */
static void write_function(struct encoder *encoder, const struct method *method)
{
    const char *file = *method->owner->source ? encoder->files[method->data->class_index] : "";
    Pprof__Function *function = &MESSAGE(Function, function, .id = method->index + 1,
                                         .first_line = profile_line_at(method->data, 0));
    function->name = intern(encoder, encoder->names[method->index]);
    function->file = intern(encoder, file);
    WRITE_PART(encoder, .n_functions = 1, .functions = &function);
    encoder->names[method->index] = NULL;
}

static uint32_t line_location(struct encoder *encoder, uint32_t index, uint32_t number)
{
    uint32_t fresh = encoder->locations.count + 1;
    uint32_t id = triple_map_put(&encoder->locations, index, number, 0, fresh);
    if (id == NONE)
        out_of_memory();
    if (id != fresh)
        return id;
    if (encoder->names[index])
        write_function(encoder, encoder->subject.methods[index]);
    Pprof__Line *line = &MESSAGE(Line, line, .function = index + 1, .number = number);
    Pprof__Location *location =
        &MESSAGE(Location, location, .id = id, .mapping = MAPPING, .n_lines = 1, .lines = &line);
    WRITE_PART(encoder, .n_locations = 1, .locations = &location);
    return id;
}

static uint32_t location(struct encoder *encoder, uint32_t index, uint32_t bci)
{
    uint32_t line = bci == NONE ? 0 : profile_line_at(encoder->subject.methods[index]->data, bci);
    return line_location(encoder, index, line);
}

static void write_sample(struct encoder *encoder, const struct sample *sample)
{
    uint64_t values[KIND_COUNT], any = 0;
    size_t count = 0;
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (encoder->has[i])
            any |= values[count++] = sample->values[i] < INT64_MAX ? sample->values[i] : INT64_MAX;
    if (!any)
        return;
    Pprof__Label thread = PPROF__LABEL__INIT, owner = thread, *labels[2];
    Pprof__Sample *message =
        &MESSAGE(Sample, sample, .n_stack = sample->depth, .stack = sample->stack,
                 .n_values = count, .values = values, .labels = labels);
    if (sample->thread_index != NONE) {
        thread.key = encoder->thread_key;
        thread.text = encoder->thread_names[sample->thread_index];
        labels[message->n_labels++] = &thread;
    }
    if (sample->class_name) {
        owner.key = encoder->class_key;
        owner.text = intern(encoder, printable(sample->class_name));
        labels[message->n_labels++] = &owner;
    }
    WRITE_PART(encoder, .n_samples = 1, .samples = &message);
}

/* Counts that no path has are known by line. Calls go to the first. */
static void write_lines(struct encoder *encoder, const struct method *method, uint64_t calls)
{
    size_t count;
    uint32_t first = profile_line_at(method->data, 0);
    for (const struct line_count *line = count_lines(method, &count); count--; line++) {
        uint64_t own_calls = line->line == first ? calls : 0;
        if (!own_calls && !line->bytecodes)
            continue;
        uint32_t id = line_location(encoder, method->index, line->line);
        write_sample(
            encoder,
            &(struct sample){&id, 1, NONE, NULL, {[METRIC_CALLS] = own_calls, line->bytecodes}});
    }
}

static void write_tree(struct encoder *encoder, const struct call_tree *tree)
{
    uint32_t stack[MOST_FRAMES];
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[tree->preorder[i]];
        if (!node->depth)
            continue;
        const struct method *method = encoder->subject.methods[node->method_index];
        const struct call_sums *sums = &node->sums;
        if (node->thread_index == NONE && has_counts(method) &&
            sums->self_bytecodes == method->bytecodes) {
            write_lines(encoder, method, sums->calls);
            continue;
        }
        uint32_t *top = &stack[MOST_FRAMES - node->depth];
        *top = location(encoder, node->method_index, node->bci);
        write_sample(encoder, &(struct sample){top,
                                               node->depth,
                                               node->thread_index,
                                               NULL,
                                               {sums->self, sums->calls, sums->self_bytecodes}});
    }
}

/* Adds the next frame from the innermost on, if the filters leave it and there is room. */
static void add_frame(struct encoder *encoder, struct sample *sample, uint32_t index, uint32_t bci)
{
    if (encoder->subject.selection.kept[index] && sample->depth < MOST_FRAMES)
        sample->stack[sample->depth++] = location(encoder, index, bci);
}

static const struct profile_path *path_at(const struct profile_path *paths, uint32_t index)
{
    return index == NONE ? NULL : &paths[index];
}

static void write_allocation(struct encoder *encoder, const struct profile_allocation *site)
{
    const struct profile_path *paths = encoder->subject.profile->timing.paths;
    const struct profile_path *path = path_at(paths, site->path_index);
    uint32_t stack[MOST_FRAMES];
    struct sample sample = {
        stack,
        0,
        path ? path->thread_index : NONE,
        site->class_name,
        {[ALLOCATED] = site->objects, site->bytes, site->live_objects, site->live_bytes}};
    if (!subject_has_allocation(&encoder->subject, site))
        return;
    add_frame(encoder, &sample, site->method_index, site->bci);
    if (path && path->method_index == site->method_index)
        path = path_at(paths, path->parent);
    for (; path && sample.depth < MOST_FRAMES; path = path_at(paths, path->parent))
        add_frame(encoder, &sample, path->method_index, NONE);
    write_sample(encoder, &sample);
}

static void write_contention(struct encoder *encoder, const struct profile_contention *wait)
{
    const struct profile_frame *frames = encoder->subject.profile->timing.frames;
    uint32_t stack[MOST_FRAMES];
    struct sample sample = {stack,
                            0,
                            wait->thread_index,
                            wait->class_name,
                            {[CONTENTIONS] = wait->entries, wait->wait_ns}};
    if (!subject_has_contention(&encoder->subject, wait))
        return;
    for (uint32_t at = wait->frame_index; at != NONE && sample.depth < MOST_FRAMES;
         at = frames[at].parent)
        add_frame(encoder, &sample, frames[at].method_index, frames[at].bci);
    write_sample(encoder, &sample);
}

static void write_kinds(struct encoder *encoder, size_t preferred)
{
    const struct subject *subject = &encoder->subject;
    const char *event = metric_unit(subject, METRIC_TIME);
    const char *const kinds[KIND_COUNT][2] = {
        {event ? event : "time", event ? "count" : "nanoseconds"},
        {"calls", "count"},
        {"bytecodes", "count"},
        {"alloc_objects", "count"},
        {"alloc_space", "bytes"},
        {"inuse_objects", "count"},
        {"inuse_space", "bytes"},
        {"contentions", "count"},
        {"delay", "nanoseconds"}};
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (!encoder->has[i])
            continue;
        Pprof__Kind *kind = &MESSAGE(Kind, kind, .name = intern(encoder, kinds[i][0]));
        kind->unit = intern(encoder, kinds[i][1]);
        WRITE_PART(encoder, .n_kinds = 1, .kinds = &kind,
                   .default_kind = i == preferred ? kind->name : 0,
                   .interval_kind = i == METRIC_TIME ? kind : NULL,
                   .interval = i == METRIC_TIME ? subject->profile->timing.interval : 0);
    }
}

/* The mapping tells pprof that there is no program to look up symbols in. */
static void write_header(struct encoder *encoder)
{
    const struct profile *profile = encoder->subject.profile;
    const struct list *notes = &encoder->subject.notes;
    Pprof__Mapping *mapping = &MESSAGE(Mapping, mapping, .id = MAPPING, .has_functions = true,
                                       .has_files = true, .has_lines = true);
    uint32_t *comments = NEW(uint32_t, notes->count + 1);
    comments[0] = intern(encoder, FORMAT("bprof: %s", printable(profile->command)));
    for (size_t i = 0; i < notes->count; i++)
        comments[i + 1] = intern(encoder, printable(notes->items[i]));
    WRITE_PART(encoder, .n_mappings = 1, .mappings = &mapping, .n_comments = notes->count + 1,
               .comments = comments, .started_ns = profile->started_ms * 1000000,
               .elapsed_ns = profile->elapsed_ns);
    encoder->thread_key = intern(encoder, "thread");
    encoder->class_key = intern(encoder, "class");
    encoder->thread_names = NEW(uint32_t, profile->thread_count);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        encoder->thread_names[i] = intern(encoder, printable(profile->threads[i].name));
}

/* Returns the kind that pprof shows unless it is told another. */
static size_t choose_kinds(struct encoder *encoder)
{
    const struct subject *subject = &encoder->subject;
    uint32_t extras = subject->profile->extras;
    bool *has = encoder->has;
    for (enum metric metric = METRIC_TIME; metric <= METRIC_BYTECODES; metric++)
        has[metric] = subject_has(subject, metric);
    has[ALLOCATED] = has[ALLOCATED_BYTES] = extras & PROFILE_ALLOCATIONS;
    has[LIVE] = has[LIVE_BYTES] = extras & PROFILE_LIVE;
    has[CONTENTIONS] = has[DELAY] = extras & PROFILE_MONITORS;
    if (has[METRIC_TIME] || has[METRIC_BYTECODES] || subject->job->metric ||
        !subject_has_extras(subject))
        return subject_metric(subject);
    return has[ALLOCATED] ? ALLOCATED_BYTES : DELAY;
}

static void write_pprof(const struct export_job *job)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    refuse_terminal(job);
    struct encoder encoder = {subject_begin(job, NOTE_COUNTS | NOTE_TREE), .batch.arena = &memory,
                              .locations.arena = &memory};
    struct subject *subject = &encoder.subject;
    const struct profile *profile = subject->profile;
    size_t preferred = choose_kinds(&encoder);
    struct call_tree tree = subject_tree(
        subject,
        (struct shape){.by_thread = true, .by_site = true, .timed = true, .counted = true});
    if (encoder.has[METRIC_CALLS] && !profile->timing.path_count)
        SUBJECT_NOTE(subject, "Calls and bytecodes are of single lines: stacks need cpu=times");
    if (profile->allocation_count && !profile->timing.path_count &&
        subject->selection.times->choice.threads)
        SUBJECT_NOTE(subject, "Allocations are left out: for --thread they need cpu=times");
    encoder.names = subject_names(subject);
    encoder.files = subject_files(subject);
    if (deflateInit2(&encoder.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY))
        out_of_memory();

    intern(&encoder, "");
    write_header(&encoder);
    write_kinds(&encoder, preferred);
    write_tree(&encoder, &tree);
    for (uint32_t i = 0; i < profile->allocation_count; i++)
        write_allocation(&encoder, &profile->allocations[i]);
    for (uint32_t i = 0; i < profile->contention_count; i++)
        write_contention(&encoder, &profile->contentions[i]);
    compress_batch(&encoder, Z_FINISH);
    (void)deflateEnd(&encoder.zip);
    HASH_CLEAR(hh, encoder.strings);
    subject_end(subject);
}

const struct export_format pprof_export = {"pprof", "for pprof", ".pprof .pb.gz", write_pprof};
