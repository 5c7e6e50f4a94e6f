/* The CPU snapshot of VisualVM and NetBeans: a list of methods, and a tree for each thread. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "../text.h"
#include "bytes.h"
#include "stacks.h"

#define NONE PROFILE_NONE

enum {
    MOST_METHODS = UINT16_MAX - 2, /* beside the one for threads, and [left out] */
    MOST_NARROW_AREA = 0xFFFFFF,   /* beyond which offsets take four bytes */
    TIME_SIZE = 5,
    KIND_CPU = 1,
};

/* A node as it is written. Times are in the snapshot's microseconds. */
struct entry {
    uint64_t calls, self, total;
    uint32_t children, offset;
};

struct snapshot {
    struct subject subject;
    struct call_tree tree;
    struct entry *entries; /* by node */
    uint32_t *ids;         /* by method; 0 for one that is not in the tree */
    struct writer payload;
    enum metric metric;
    uint64_t unit; /* of the metric, in a microsecond */
    bool sampled;  /* a node has hits in place of calls */
    unsigned timers;
};

static int by_heat(const void *left, const void *right, void *context)
{
    const struct snapshot *snapshot = context;
    const struct method *a = left, *b = right;
    const struct call_sums *sums = snapshot->subject.selection.times->methods;
    int order = snapshot->metric == METRIC_TIME ? ORDER(sums[b->index].total, sums[a->index].total)
                : snapshot->metric == METRIC_BYTECODES ? ORDER(b->bytecodes, a->bytecodes)
                                                       : 0;
    order = order ? order : ORDER(b->counts.calls, a->counts.calls);
    return order ? order : ORDER(a->index, b->index);
}

/* The hottest methods that fit, or NULL if all do. */
static const bool *choose_methods(struct snapshot *snapshot)
{
    struct subject *subject = &snapshot->subject;
    const struct selection *selection = &subject->selection;
    struct method *methods = NEW(struct method, selection->method_count);
    size_t count = 0;
    for (size_t i = 0; i < selection->method_count; i++)
        if (!snapshot->sampled || selection->times->in_tree[selection->methods[i].index])
            methods[count++] = selection->methods[i];
    if (count <= MOST_METHODS)
        return NULL;
    qsort_r(methods, count, sizeof *methods, by_heat, snapshot);
    bool *named = NEW(bool, subject->count);
    for (size_t i = 0; i < MOST_METHODS; i++)
        named[methods[i].index] = true;
    SUBJECT_NOTE(subject,
                 "A snapshot has room for %s, so the coldest %s are folded into [left out]",
                 quantity(MOST_METHODS, "method"), grouped_number(DIGITS, count - MOST_METHODS));
    return named;
}

/* The sum of all threads has to fit as well. */
static void choose_unit(struct snapshot *snapshot)
{
    uint64_t whole = 0;
    for (uint32_t i = 0; i < snapshot->tree.count; i++)
        whole += metric_self(&snapshot->tree.nodes[i].sums, snapshot->metric);
    snapshot->unit = metric_unit(&snapshot->subject, snapshot->metric) ? 1 : 1000;
    while ((whole / snapshot->unit + snapshot->subject.count) >> 8 * TIME_SIZE)
        snapshot->unit *= 10;
}

/* What a millisecond on the screen stands for, or NULL if it is one. */
static const char *describe_unit(const struct snapshot *snapshot)
{
    const char *name = metric_unit(&snapshot->subject, snapshot->metric);
    if (!name && snapshot->unit == 1000)
        return NULL;
    return FORMAT("1 ms = %s %s",
                  grouped_number(DIGITS, name ? snapshot->unit * 1000 : snapshot->unit / 1000),
                  name ? name : "ms");
}

/* What rounding takes from one node goes to the method's next, so its sum stays right. */
static void add_up(struct snapshot *snapshot)
{
    uint64_t unit = snapshot->unit, *rests = NEW(uint64_t, snapshot->subject.count);
    for (uint32_t i = 0; i < snapshot->subject.count; i++)
        rests[i] = unit / 2;
    for (uint32_t i = snapshot->tree.count; i--;) {
        const struct call_node *node = &snapshot->tree.nodes[i];
        if (!node->depth)
            continue;
        struct entry *entry = &snapshot->entries[i], *parent = &snapshot->entries[node->parent];
        uint64_t self = metric_self(&node->sums, snapshot->metric);
        uint64_t rest = rests[node->method_index] + self % unit;
        rests[node->method_index] = rest % unit;
        entry->self = self / unit + rest / unit;
        entry->total += entry->self;
        entry->calls += snapshot->sampled ? node->sums.samples : node->sums.calls;
        parent->total += entry->total;
        parent->calls += snapshot->sampled ? entry->calls : 0;
        parent->children++;
    }
}

/* Hot spots hides a method without calls, so one whose calls are unknown gets one in each thread
 * that has it. Returns the calls of each method. */
static uint64_t *fill_in_calls(struct snapshot *snapshot)
{
    const struct call_tree *tree = &snapshot->tree;
    uint32_t count = snapshot->subject.count, *last_root = NEW(uint32_t, count), root = 0;
    uint64_t *calls = NEW(uint64_t, count), unknown = 0;
    for (uint32_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].depth)
            calls[tree->nodes[i].method_index] += snapshot->entries[i].calls;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[tree->preorder[i]];
        root += !node->depth;
        if (!node->depth || calls[node->method_index] || last_root[node->method_index] == root)
            continue;
        unknown += !last_root[node->method_index];
        last_root[node->method_index] = root;
        snapshot->entries[tree->preorder[i]].calls = 1;
    }
    if (unknown)
        SUBJECT_NOTE(&snapshot->subject,
                     "No calls are known of %s: each shows 1 a thread, or Hot spots would hide it",
                     quantity(unknown, "method"));
    return calls;
}

/* The viewer adds up a method's calls in 32 bits, and hides it if they wrap. So the nodes of such a
 * method share out INT32_MAX. */
static void limit_calls(struct snapshot *snapshot, uint64_t *calls)
{
    struct subject *subject = &snapshot->subject;
    uint64_t *room = NEW(uint64_t, subject->count), limited = 0;
    uint32_t busiest = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        room[i] = calls[i] > INT32_MAX ? INT32_MAX : calls[i];
        limited += calls[i] > INT32_MAX;
        busiest = calls[i] > calls[busiest] ? i : busiest;
    }
    if (!limited)
        return;
    SUBJECT_NOTE(subject, "Calls stop at %s in %s; the most, %s, were of %s",
                 grouped_number(DIGITS, INT32_MAX), quantity(limited, "method"),
                 grouped_number(DIGITS, calls[busiest]),
                 method_label(subject->methods[busiest], true));
    for (uint32_t i = 0; i < snapshot->tree.count; i++) {
        uint32_t method = snapshot->tree.nodes[i].method_index;
        uint64_t *own = &snapshot->entries[i].calls;
        if (method == NONE || calls[method] == room[method])
            continue;
        uint64_t part = (uint64_t)(share_of(*own, calls[method]) * (double)room[method]);
        part += *own && !part && room[method] > 1;
        calls[method] -= *own;
        room[method] -= part;
        *own = part;
    }
}

static void write_surrogate(struct writer *out, uint32_t unit)
{
    write_be(out, 0xE08080 | unit >> 12 << 16 | (unit >> 6 & 0x3F) << 8 | (unit & 0x3F), 3);
}

/* As DataOutput.writeUTF does with valid UTF-8, but cut where that would throw. */
static void write_utf(struct writer *out, const char *text)
{
    size_t start = out->size;
    write_u2(out, 0);
    /* Swing would render it. */
    write_bytes(out, " ", !strncasecmp(text, "<html", 5));
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if ((*at & 0xC0) != 0x80 && out->size - start > UINT16_MAX - 6)
            break;
        if (*at < 0xF0) {
            write_u1(out, *at);
            continue;
        }
        uint32_t character = *at & 7U;
        for (int i = 0; i < 3; i++)
            character = character << 6 | (*++at & 0x3FU);
        write_surrogate(out, 0xD7C0 + (character >> 10));
        write_surrogate(out, 0xDC00 + (character & 0x3FF));
    }
    write_patch(out, start, out->size - start - 2, 2);
}

static void write_method(struct writer *out, const char *owner, const char *name,
                         const char *descriptor)
{
    write_utf(out, printable(owner));
    write_utf(out, printable(name));
    write_utf(out, printable(descriptor));
}

static void write_methods(struct snapshot *snapshot)
{
    struct writer *out = &snapshot->payload;
    size_t start = out->size;
    uint32_t count = 1;
    write_u4(out, 0);
    write_method(out, "Thread", "", "");
    for (uint32_t i = 0; i < snapshot->tree.count; i++) {
        uint32_t index = snapshot->tree.nodes[i].method_index;
        if (index == NONE || snapshot->ids[index])
            continue;
        snapshot->ids[index] = count++;
        const struct method *method = snapshot->subject.methods[index];
        const char *owner = method->owner->name;
        write_method(out,
                     method->version ? FORMAT("%s [version %u]", owner, method->version) : owner,
                     method->data->name, method->data->descriptor);
    }
    write_patch(out, start, count, 4);
}

static uint32_t fixed_size(const struct snapshot *snapshot)
{
    return 2 + 4 + snapshot->timers * 2 * TIME_SIZE + 2;
}

/* Writes the nodes from `first` on, in preorder, and returns their calls. */
static uint64_t write_nodes(struct snapshot *snapshot, const uint32_t *first)
{
    struct writer *out = &snapshot->payload;
    const struct call_node *nodes = snapshot->tree.nodes;
    uint32_t count = nodes[*first].size, size = 0;
    uint64_t narrow = (uint64_t)count * (fixed_size(snapshot) + 3) - 3, calls = 0;
    uint32_t width = narrow > MOST_NARROW_AREA ? 4 : 3;
    for (uint32_t i = 0; i < count; i++) {
        snapshot->entries[first[i]].offset = size;
        size += fixed_size(snapshot) + width * snapshot->entries[first[i]].children;
    }
    write_u4(out, size);
    for (uint32_t i = 0; i < count; i++) {
        const struct call_node *node = &nodes[first[i]];
        const struct entry *entry = &snapshot->entries[first[i]];
        write_u2(out, i ? snapshot->ids[node->method_index] : 0);
        write_u4(out, i ? (uint32_t)entry->calls : 1);
        for (unsigned timer = 0; timer < snapshot->timers; timer++) {
            write_be(out, entry->total, TIME_SIZE);
            write_be(out, entry->self, TIME_SIZE);
        }
        write_u2(out, entry->children);
        for (uint32_t child = i + 1; child < i + node->size; child += nodes[first[child]].size)
            write_be(out, snapshot->entries[first[child]].offset, width);
        calls += i ? entry->calls : 0;
    }
    return calls;
}

static void write_thread(struct snapshot *snapshot, const uint32_t *first, uint32_t id)
{
    struct writer *out = &snapshot->payload;
    uint32_t thread = snapshot->tree.nodes[*first].thread_index;
    const char *name = thread == NONE ? "[any thread, unknown caller]"
                                      : printable(snapshot->subject.profile->threads[thread].name);
    const char *unit = describe_unit(snapshot);
    write_u4(out, id);
    write_utf(out, unit ? FORMAT("%s [%s]", name, unit) : name);
    write_u1(out, snapshot->timers - 1);
    uint64_t calls = write_nodes(snapshot, first);
    write_u4(out, fixed_size(snapshot));
    /* For each timer: the gross time, the overhead, the time without it, and the tree's total. */
    uint64_t total = snapshot->entries[*first].total, times[] = {total, 0, total, total};
    for (size_t i = 0; i < LENGTH(times); i++) {
        write_be(out, times[i], 8);
        write_be(out, snapshot->timers > 1 ? times[i] : 0, 8);
    }
    write_be(out, calls, 8);
    write_u1(out, snapshot->timers - 1);
}

static void write_payload(struct snapshot *snapshot)
{
    const struct profile *profile = snapshot->subject.profile;
    const struct call_tree *tree = &snapshot->tree;
    struct writer *out = &snapshot->payload;
    write_u4(out, 1);
    write_be(out, profile->started_ms, 8);
    write_be(out, profile->started_ms + profile->elapsed_ns / 1000000, 8);
    write_u1(out, snapshot->timers - 1);
    write_methods(snapshot);
    uint64_t most = (uint64_t)tree->count * (fixed_size(snapshot) + 4);
    if (out->size + most > INT32_MAX / 2)
        die("%s are too many for a snapshot; narrow them with --focus or --thread",
            quantity(tree->count, "call path"));
    writer_reserve(out, (size_t)most);
    size_t start = out->size;
    uint32_t threads = 0;
    write_u4(out, 0);
    for (uint32_t i = 0; i < tree->count; i += tree->nodes[tree->preorder[i]].size)
        write_thread(snapshot, &tree->preorder[i], threads++);
    write_patch(out, start, threads, 4);
}

/* The settings decide whether the viewer speaks of hits or of invocations. */
static void write_trailer(struct writer *out, const struct snapshot *snapshot)
{
    const char *settings = FORMAT("profiler.settings.profiling.type=%d\n"
                                  "profiler.settings.cpu.profiling.type=%d\n",
                                  snapshot->sampled ? 64 : 8, snapshot->sampled ? 2 : 0);
    write_u4(out, (uint32_t)strlen(settings));
    write_bytes(out, settings, strlen(settings));
    const char *comment = FORMAT("bprof: %s", printable(snapshot->subject.profile->command));
    for (size_t i = 0; i < snapshot->subject.notes.count; i++)
        comment = FORMAT("%s\n%s", comment, printable(snapshot->subject.notes.items[i]));
    write_utf(out, comment);
}

static void write_container(FILE *file, const struct snapshot *snapshot)
{
    const struct writer *payload = &snapshot->payload;
    uLongf size = compressBound(payload->size);
    uint8_t *packed = NEW(uint8_t, size);
    struct writer head = {.arena = &memory}, trailer = head;
    if (memory.failed || compress2(packed, &size, payload->bytes, payload->size, Z_BEST_SPEED))
        out_of_memory();
    write_bytes(&head, "nBpRoFiLeR\1\2", 12);
    write_u4(&head, KIND_CPU);
    write_u4(&head, (uint32_t)size);
    write_u4(&head, (uint32_t)payload->size);
    write_trailer(&trailer, snapshot);
    if (memory.failed)
        out_of_memory();
    (void)fwrite(head.bytes, 1, head.size, file);
    (void)fwrite(packed, 1, size, file);
    (void)fwrite(trailer.bytes, 1, trailer.size, file);
}

static void write_nps(const struct export_job *job)
{
    refuse_terminal(job);
    struct snapshot snapshot = {subject_begin(job, NOTE_COUNTS | NOTE_TREE),
                                .payload.arena = &memory};
    struct subject *subject = &snapshot.subject;
    const struct profile_timing *timing = &subject->profile->timing;
    snapshot.metric = subject_metric(subject);
    struct shape shape = shape_for(snapshot.metric);
    snapshot.sampled = shape.timed && !timing->path_count;
    /* The second timer is the column for CPU time. */
    bool is_time = !metric_unit(subject, snapshot.metric);
    snapshot.timers = is_time && strcmp(timing->event, "wall") != 0 ? 2 : 1;
    shape.by_thread = true;
    shape.counted = !snapshot.sampled;
    shape.named = choose_methods(&snapshot);
    snapshot.tree = subject_tree(subject, shape);
    snapshot.entries = NEW(struct entry, snapshot.tree.count);
    snapshot.ids = NEW(uint32_t, subject->count);

    choose_unit(&snapshot);
    if (describe_unit(&snapshot))
        SUBJECT_NOTE(subject, "In the viewer, %s", describe_unit(&snapshot));
    if (snapshot.sampled)
        SUBJECT_NOTE(subject, "Hits are samples; invocations need cpu=times, or --metric calls");
    add_up(&snapshot);
    limit_calls(&snapshot, fill_in_calls(&snapshot));
    write_payload(&snapshot);
    write_container(job->out, &snapshot);
    subject_end(subject);
}

const struct export_format nps_export = {"nps", "a CPU snapshot for VisualVM and NetBeans", ".nps",
                                         write_nps};
