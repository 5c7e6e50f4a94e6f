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
    /* The views by class and package fail on a thread whose offsets need a fourth byte. */
    MOST_NODES = 500000,
    OFFSET_SIZE = 3,
    TIME_SIZE = 5,
    KIND_CPU = 1,
};

/* A node as it is written. Times are in the snapshot's microseconds. */
struct entry {
    uint64_t calls, self, total;
    uint32_t children;
    uint32_t slot; /* where in the payload the offset of its next child goes */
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
    uint32_t block_count; /* of threads, and parts of threads */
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
static void fill_entries(struct snapshot *snapshot)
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
        entry->calls += snapshot->sampled ? node->sums.samples : node->sums.calls;
        parent->calls += snapshot->sampled ? entry->calls : 0;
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
    if (unknown && !snapshot->sampled)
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
    uint64_t *room = NEW(uint64_t, subject->count), limited = 0, sum = 0;
    uint32_t busiest = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        room[i] = calls[i] > INT32_MAX ? INT32_MAX : calls[i];
        sum += room[i];
        limited += calls[i] > INT32_MAX;
        busiest = calls[i] > calls[busiest] ? i : busiest;
    }
    if (sum > INT32_MAX)
        SUBJECT_NOTE(subject, "By class or package, the viewer misreads sums of over 2^31 calls");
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

static struct entry *parent_entry(const struct snapshot *snapshot, uint32_t node)
{
    return &snapshot->entries[snapshot->tree.nodes[node].parent];
}

/* `nodes` is a tree in preorder. */
static void add_up(struct snapshot *snapshot, const uint32_t *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &snapshot->entries[nodes[i]];
        entry->total = entry->self;
        entry->children = 0;
    }
    for (uint32_t i = count; --i;) {
        parent_entry(snapshot, nodes[i])->total += snapshot->entries[nodes[i]].total;
        parent_entry(snapshot, nodes[i])->children++;
    }
}

/* Returns their calls. A node that is written again has no figures of its own the second time. */
static uint64_t write_nodes(struct snapshot *snapshot, const uint32_t *nodes, uint32_t count)
{
    struct writer *out = &snapshot->payload;
    write_u4(out, 0);
    size_t start = out->size;
    uint64_t calls = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &snapshot->entries[nodes[i]];
        if (i) {
            struct entry *parent = parent_entry(snapshot, nodes[i]);
            write_patch(out, parent->slot, out->size - start, OFFSET_SIZE);
            parent->slot += OFFSET_SIZE;
            calls += entry->calls;
        }
        write_u2(out, i ? snapshot->ids[snapshot->tree.nodes[nodes[i]].method_index] : 0);
        write_u4(out, i ? (uint32_t)entry->calls : 1);
        for (unsigned timer = 0; timer < snapshot->timers; timer++) {
            write_be(out, entry->total, TIME_SIZE);
            write_be(out, entry->self, TIME_SIZE);
        }
        write_u2(out, entry->children);
        entry->slot = (uint32_t)out->size;
        for (uint32_t child = 0; child < entry->children; child++)
            write_be(out, 0, OFFSET_SIZE);
        entry->calls = entry->self = 0;
    }
    write_patch(out, start - 4, out->size - start, 4);
    return calls;
}

static void write_block(struct snapshot *snapshot, const char *name, const uint32_t *nodes,
                        uint32_t count)
{
    struct writer *out = &snapshot->payload;
    const char *unit = describe_unit(snapshot);
    write_u4(out, snapshot->block_count++);
    write_utf(out, unit ? FORMAT("%s [%s]", name, unit) : name);
    write_u1(out, snapshot->timers - 1);
    add_up(snapshot, nodes, count);
    uint64_t calls = write_nodes(snapshot, nodes, count);
    write_u4(out, fixed_size(snapshot));
    /* For each timer: the gross time, the overhead, the time without it, and the tree's total. */
    uint64_t total = snapshot->entries[*nodes].total, times[] = {total, 0, total, total};
    for (size_t i = 0; i < LENGTH(times); i++) {
        write_be(out, times[i], 8);
        write_be(out, snapshot->timers > 1 ? times[i] : 0, 8);
    }
    write_be(out, calls, 8);
    write_u1(out, snapshot->timers - 1);
}

/* A thread with too many nodes is written in parts, each with the callers of its first node. */
static void write_thread(struct snapshot *snapshot, const uint32_t *preorder)
{
    const struct call_node *nodes = snapshot->tree.nodes;
    uint32_t size = nodes[*preorder].size, thread = nodes[*preorder].thread_index;
    const char *name = thread == NONE ? "[any thread, unknown caller]"
                                      : printable(snapshot->subject.profile->threads[thread].name);
    if (size <= MOST_NODES) {
        write_block(snapshot, name, preorder, size);
        return;
    }
    uint32_t *part = NEW(uint32_t, MOST_FRAMES + MOST_NODES);
    for (uint32_t at = 0; at < size; at += MOST_NODES) {
        uint32_t count = size - at < MOST_NODES ? size - at : MOST_NODES;
        uint32_t depth = nodes[preorder[at]].depth;
        memcpy(part + depth, preorder + at, count * sizeof *part);
        for (uint32_t i = depth; i; i--)
            part[i - 1] = nodes[part[i]].parent;
        write_block(snapshot, FORMAT("%s [part %u]", name, at / MOST_NODES + 1), part,
                    depth + count);
    }
    SUBJECT_NOTE(&snapshot->subject, "The thread %s is in parts, since it has %s", name,
                 quantity(size - 1, "call path"));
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
    uint64_t most = (uint64_t)tree->count * (fixed_size(snapshot) + OFFSET_SIZE);
    if (out->size + most > INT32_MAX / 2)
        die("%s are too many for a snapshot; narrow them with --focus or --thread",
            quantity(tree->count, "call path"));
    writer_reserve(out, (size_t)most);
    size_t start = out->size;
    write_u4(out, 0);
    for (uint32_t i = 0; i < tree->count; i += tree->nodes[tree->preorder[i]].size)
        write_thread(snapshot, &tree->preorder[i]);
    write_patch(out, start, snapshot->block_count, 4);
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
    fill_entries(&snapshot);
    limit_calls(&snapshot, fill_in_calls(&snapshot));
    write_payload(&snapshot);
    write_container(job->out, &snapshot);
    subject_end(subject);
}

const struct export_format nps_export = {"nps", "a CPU snapshot for VisualVM and NetBeans", ".nps",
                                         write_nps};
