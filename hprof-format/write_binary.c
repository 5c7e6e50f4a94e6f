/* Writes a profile as a small heap in binary HPROF. */
#include <errno.h>

#include "bytes.h"
#include "call_tree.h"
#include "classfile.h"
#include "schema.h"
#include "sink.h"
#include "sites.h"
#include "utf8.h"

enum {
    TRACE_SERIAL = 1, /* the empty stack trace that every object refers to */
    TRACE_DEPTH = 16, /* of HPROF's own traces, which unlike ours share no frames */
    NATIVE_LINE = -3,
    UNKNOWN_LINE = -1,
    OBJECT_HEADER_SIZE = 1 + ID_SIZE + 4,
    CLASS_UNUSED_IDS = 5, /* loader, signers, protection domain, two reserved */
};

struct heap {
    struct sink *sink;
    uint64_t checksum;
    size_t record_at; /* where the open record starts in the buffer */
    uint32_t next_id;
    uint32_t names[TYPE_COUNT];   /* id of a type's name; those of its fields follow */
    uint32_t classes[TYPE_COUNT]; /* id of its class */
    uint32_t rows[TYPE_COUNT];    /* id of the first row in the profile's table of that type */
    /* What HPROF's own records of the samples need. */
    struct arena scratch;
    uint32_t *class_names, *method_names; /* the first of two ids each, or 0 if not sampled */
    struct hprof_sites sites;
    uint32_t site_classes; /* the id of the first one's name */
};

static uint32_t reserve_ids(struct heap *heap, uint32_t count)
{
    heap->next_id += count;
    return heap->next_id - count;
}

/* Compilers turn these fixed widths into single stores, which they do not for store_be's loop. */
static inline uint8_t *set_u4(uint8_t *at, uint32_t value)
{
    uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                       (uint8_t)value};
    return (uint8_t *)memcpy(at, bytes, sizeof bytes) + sizeof bytes;
}

/* Stores the integer of `size` bytes at `member`. */
static inline uint8_t *set_member(uint8_t *at, const void *member, uint32_t size)
{
    if (size == 8) {
        uint64_t value;
        memcpy(&value, member, sizeof value);
        return set_u4(set_u4(at, (uint32_t)(value >> 32)), (uint32_t)value);
    }
    if (size == 4)
        return set_u4(at, member_u4(member));
    *at = *(const uint8_t *)member;
    return at + 1;
}

static void put(struct heap *heap, uint64_t value, size_t size)
{
    uint8_t *at = sink_append(heap->sink, size);
    if (at)
        store_be(at, value, size);
}

static void put_bytes(struct heap *heap, const void *bytes, size_t size)
{
    uint8_t *at = sink_append(heap->sink, size);
    if (at)
        memcpy(at, bytes, size);
}

static void begin_record(struct heap *heap, enum record_tag tag)
{
    heap->record_at = heap->sink->size;
    put(heap, tag, 1);
    put(heap, 0, 8); /* time, and the length that end_record fills in */
}

/* The caller appends the last `unsummed` bytes of the record afterwards. */
static void end_record(struct heap *heap, size_t unsummed)
{
    struct sink *sink = heap->sink;
    if (sink->error)
        return;
    uint8_t *record = sink->bytes + heap->record_at;
    size_t size = sink->size - heap->record_at;
    set_u4(record + RECORD_HEADER_SIZE - 4, (uint32_t)(size + unsummed - RECORD_HEADER_SIZE));
    heap->checksum = hprof_checksum(heap->checksum, record, size);
    if (sink->size >= SINK_BATCH)
        sink_flush(sink);
}

static void put_words(struct heap *heap, enum record_tag tag, const uint32_t *words, size_t count)
{
    begin_record(heap, tag);
    for (size_t i = 0; i < count; i++)
        put(heap, words[i], 4);
    end_record(heap, 0);
}

static uint32_t put_name(struct heap *heap, const char *text)
{
    uint32_t id = reserve_ids(heap, 1);
    begin_record(heap, TAG_STRING);
    put(heap, id, ID_SIZE);
    put_bytes(heap, text, strlen(text));
    end_record(heap, 0);
    return id;
}

/* Starts a sub-record and returns the `size` bytes after its header, or NULL. Segments end only
 * here, so that each holds whole sub-records and none is empty. */
static uint8_t *begin_object(struct heap *heap, enum heap_tag tag, uint32_t id, uint64_t size)
{
    if (heap->sink->size - heap->record_at >= SINK_BATCH) {
        end_record(heap, 0);
        begin_record(heap, TAG_SEGMENT);
    }
    uint8_t *at = sink_append(heap->sink, OBJECT_HEADER_SIZE + size);
    if (!at)
        return NULL;
    *at = (uint8_t)tag;
    return set_u4(set_u4(at + 1, id), TRACE_SERIAL);
}

static uint8_t *begin_instance(struct heap *heap, enum type_id type, uint32_t id, uint32_t size)
{
    uint8_t *at = begin_object(heap, HEAP_INSTANCE, id, ID_SIZE + 4 + size);
    return at ? set_u4(set_u4(at, heap->classes[type]), size) : NULL;
}

static uint8_t *begin_primitives(struct heap *heap, uint32_t id, uint8_t basic, uint64_t count)
{
    uint8_t *at = begin_object(heap, HEAP_PRIMITIVES, id, 4 + 1 + count * basic_size(basic));
    if (!at)
        return NULL;
    *set_u4(at, (uint32_t)count) = basic;
    return at + 4 + 1;
}

/* Returns the number of UTF-16 units in `text`, and stores them unless `at` is NULL. */
static size_t set_utf16(uint8_t *at, const char *text)
{
    size_t units = 0;
    while (*text) {
        uint32_t c = (uint8_t)*text < 0x80 ? (uint8_t)*text++ : utf8_next(&text);
        bool pair = c >= FIRST_SUPPLEMENTARY;
        if (at && pair)
            set_u4(at + 2 * units, (0xD7C0 + (c >> 10)) << 16 | 0xDC00 | (c & 0x3FF));
        else if (at)
            store_be(at + 2 * units, c, 2);
        units += pair ? 2 : 1;
    }
    return units;
}

static uint32_t put_string(struct heap *heap, const char *text)
{
    if (!text || !*text)
        return 0;
    uint32_t id = reserve_ids(heap, 2);
    set_utf16(begin_primitives(heap, id + 1, BASIC_CHAR, set_utf16(NULL, text)), text);
    uint8_t *at = begin_instance(heap, TYPE_STRING, id, ID_SIZE);
    if (at)
        set_u4(at, id + 1);
    return id;
}

static uint32_t put_column(struct heap *heap, const struct field *field, const char *items,
                           uint32_t count)
{
    uint32_t id = reserve_ids(heap, 1), size = basic_size(field->basic);
    size_t stride = field->stride;
    uint8_t *at = begin_primitives(heap, id, field->basic, count);
    items += field->item_at;
    if (at && stride == 1)
        memcpy(at, items, count);
    else
        for (uint32_t i = 0; at && i < count; i++)
            at = set_member(at, items + i * stride, size);
    return id;
}

static uint32_t put_texts(struct heap *heap, const struct field *field, const char *items,
                          uint32_t count)
{
    uint32_t id = reserve_ids(heap, 1);
    uint64_t size = 0;
    items += field->item_at;
    for (uint32_t i = 0; i < count; i++)
        size += strlen(member_pointer(items + i * field->stride)) + 1;
    char *at = (char *)begin_primitives(heap, id, BASIC_BYTE, size);
    for (uint32_t i = 0; at && i < count; i++)
        at = stpcpy(at, member_pointer(items + i * field->stride)) + 1;
    return id;
}

static void put_row(struct heap *heap, enum type_id type, uint32_t id, const char *row);

static uint32_t put_table(struct heap *heap, const struct field *field, const char *rows,
                          uint32_t count)
{
    uint32_t first = heap->rows[field->type] ? heap->rows[field->type] : reserve_ids(heap, count);
    for (uint32_t i = 0; i < count; i++)
        put_row(heap, field->type, first + i, rows + i * field->stride);

    uint32_t id = reserve_ids(heap, 1);
    uint8_t *at = begin_object(heap, HEAP_OBJECTS, id, 4 + ID_SIZE + (uint64_t)count * ID_SIZE);
    if (at)
        at = set_u4(set_u4(at, count), heap->classes[TYPE_OBJECT_ARRAY]);
    for (uint32_t i = 0; at && i < count; i++)
        at = set_u4(at, first + i);
    return id;
}

/* Writes what a field refers to, and returns its id. Whatever is empty is null. */
static uint32_t put_referent(struct heap *heap, const struct field *field, const char *row)
{
    if (field->kind == FIELD_INDEX)
        return heap->rows[field->type] + member_u4(row + field->at);
    const char *items = member_pointer(row + field->at);
    if (field->kind == FIELD_TEXT)
        return put_string(heap, items);
    uint32_t count = member_u4(row + field->count_at);
    if (!count)
        return 0;
    if (field->kind == FIELD_TABLE)
        return put_table(heap, field, items, count);
    return (field->kind == FIELD_TEXTS ? put_texts : put_column)(heap, field, items, count);
}

static void put_row(struct heap *heap, enum type_id type, uint32_t id, const char *row)
{
    uint8_t values[MOST_FIELDS * 8], *end = values;
    for (uint32_t i = 0; i < hprof_types[type].field_count; i++) {
        const struct field *field = &hprof_types[type].fields[i];
        if (field->kind == FIELD_NUMBER) {
            end = set_member(end, row + field->at, basic_size(field->basic));
        } else if (field->kind == FIELD_SUM) {
            uint64_t sum = profile_bytecodes((const void *)(row + field->at));
            end = set_member(end, &sum, sizeof sum);
        } else {
            end = set_u4(end, put_referent(heap, field, row));
        }
    }
    uint8_t *at = begin_instance(heap, type, id, (uint32_t)(end - values));
    if (at)
        memcpy(at, values, (size_t)(end - values));
}

static void put_root(struct heap *heap, enum heap_tag tag, uint32_t id)
{
    put(heap, tag, 1);
    put(heap, id, ID_SIZE);
}

static void put_class(struct heap *heap, enum type_id type)
{
    const struct field *fields = hprof_types[type].fields;
    uint32_t count = hprof_types[type].field_count, size = 0;
    for (uint32_t i = 0; i < count; i++)
        size += basic_size(field_basic(&fields[i]));
    enum type_id super = type >= TYPE_WEAK && type <= TYPE_PHANTOM ? TYPE_REFERENCE : TYPE_OBJECT;

    begin_object(heap, HEAP_CLASS, heap->classes[type], 0);
    put(heap, type == TYPE_OBJECT ? 0 : heap->classes[super], ID_SIZE);
    for (int i = 0; i < CLASS_UNUSED_IDS; i++)
        put(heap, 0, ID_SIZE);
    put(heap, size, 4);
    put(heap, 0, 2 + 2); /* no constants and no statics */
    put(heap, count, 2);
    for (uint32_t i = 0; i < count; i++) {
        put(heap, heap->names[type] + 1 + i, ID_SIZE);
        put(heap, field_basic(&fields[i]), 1);
    }
    put_root(heap, HEAP_CLASS_ROOT, heap->classes[type]);
}

static void put_method_names(struct heap *heap, const struct profile *profile, uint32_t index)
{
    if (heap->method_names[index])
        return;
    const struct profile_method *method = &profile->methods[index];
    heap->method_names[index] = put_name(heap, method->name);
    put_name(heap, method->descriptor);
    if (heap->class_names[method->class_index])
        return;
    const struct profile_class *owner = &profile->classes[method->class_index];
    heap->class_names[method->class_index] = put_name(heap, owner->name);
    put_name(heap, owner->source);
}

static void put_sampled_names(struct heap *heap, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->timing.frame_count; i++)
        put_method_names(heap, profile, profile->timing.frames[i].method_index);
    for (uint32_t i = 0; i < heap->sites.count; i++)
        put_method_names(heap, profile, heap->sites.rows[i].sums.method_index);
    heap->site_classes = heap->next_id;
    for (uint32_t i = 0; i < heap->sites.class_count; i++)
        put_name(heap, heap->sites.classes[i]);
}

static uint32_t class_serial(uint32_t class_index)
{
    return TYPE_COUNT + 1 + class_index;
}

static void put_frame(struct heap *heap, const struct profile *profile, uint32_t index,
                      uint32_t bci)
{
    const struct profile_method *method = &profile->methods[index];
    uint32_t name = heap->method_names[index], owner = method->class_index;
    uint32_t line = profile_line_at(method, bci);
    if (!line)
        line = (uint32_t)(method->access & ACC_NATIVE ? NATIVE_LINE : UNKNOWN_LINE);
    uint32_t words[] = {reserve_ids(heap, 1), name, name + 1, heap->class_names[owner] + 1,
                        class_serial(owner),  line};
    put_words(heap, TAG_FRAME, words, 6);
}

/* Writes the classes and frames of the samples and then of the sites, and returns the id of the
 * first frame. */
static uint32_t put_frames(struct heap *heap, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->class_count + heap->sites.class_count; i++) {
        uint32_t name = i < profile->class_count ? heap->class_names[i]
                                                 : heap->site_classes + (i - profile->class_count);
        if (name)
            put_words(heap, TAG_LOAD_CLASS,
                      (uint32_t[]){class_serial(i), reserve_ids(heap, 1), TRACE_SERIAL, name}, 4);
    }
    uint32_t first = heap->next_id;
    for (uint32_t i = 0; i < profile->timing.frame_count; i++)
        put_frame(heap, profile, profile->timing.frames[i].method_index,
                  profile->timing.frames[i].bci);
    for (uint32_t i = 0; i < heap->sites.count; i++)
        put_frame(heap, profile, heap->sites.rows[i].sums.method_index,
                  heap->sites.rows[i].sums.bci);
    return first;
}

static void put_trace(struct heap *heap, const struct profile_timing *timing, uint32_t first_frame,
                      const struct profile_sample *sample, uint32_t serial)
{
    uint32_t words[3 + TRACE_DEPTH] = {serial, sample->thread_index + 1}, depth = 0;
    for (uint32_t frame = sample->frame_index; frame != PROFILE_NONE && depth < TRACE_DEPTH;
         frame = timing->frames[frame].parent)
        words[3 + depth++] = first_frame + frame;
    words[2] = depth;
    put_words(heap, TAG_TRACE, words, 3 + depth);
}

static uint32_t saturate(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

/* A trace for each stack of each thread, and then how often each was sampled. */
static void put_samples(struct heap *heap, const struct profile_timing *timing,
                        uint32_t first_frame)
{
    struct triple_map known = {.arena = &heap->scratch};
    uint64_t *ticks = ARENA_NEW(&heap->scratch, uint64_t, timing->sample_count), total = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; ticks && i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        uint32_t trace =
            triple_map_put(&known, sample->thread_index, sample->frame_index, 0, count);
        if (trace == PROFILE_NONE)
            return;
        if (trace == count)
            put_trace(heap, timing, first_frame, sample, TRACE_SERIAL + ++count);
        ticks[trace] += sample->count;
        total += sample->count;
    }
    if (!count)
        return;
    begin_record(heap, TAG_CPU_SAMPLES);
    put(heap, saturate(total), 4);
    put(heap, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        put(heap, saturate(ticks[i]), 4);
        put(heap, TRACE_SERIAL + 1 + i, 4);
    }
    end_record(heap, 0);
}

/* Everything before the heap. Records of one kind stay together, as VisualVM expects. */
static void put_declarations(struct heap *heap, const struct profile *profile)
{
    for (uint32_t type = 0; type < TYPE_COUNT; type++) {
        heap->names[type] = put_name(heap, hprof_types[type].name);
        for (uint32_t i = 0; i < hprof_types[type].field_count; i++)
            put_name(heap, hprof_types[type].fields[i].name);
    }
    uint32_t no_group = put_name(heap, "");
    for (uint32_t i = 0; i < profile->thread_count; i++)
        put_name(heap, profile->threads[i].name);
    put_sampled_names(heap, profile);

    heap->rows[TYPE_CLASS] = reserve_ids(heap, profile->class_count);
    heap->rows[TYPE_METHOD] = reserve_ids(heap, profile->method_count);
    heap->rows[TYPE_THREAD] = reserve_ids(heap, profile->thread_count);
    for (uint32_t type = 0; type < TYPE_COUNT; type++) {
        heap->classes[type] = reserve_ids(heap, 1);
        uint32_t words[] = {type + 1, heap->classes[type], TRACE_SERIAL, heap->names[type]};
        put_words(heap, TAG_LOAD_CLASS, words, 4);
    }
    uint32_t first_frame = put_frames(heap, profile);
    put_words(heap, TAG_TRACE, (uint32_t[]){TRACE_SERIAL, 0, 0}, 3);
    uint32_t site_traces = TRACE_SERIAL + 1 + profile->timing.sample_count;
    for (uint32_t i = 0; i < heap->sites.count; i++)
        put_words(
            heap, TAG_TRACE,
            (uint32_t[]){site_traces + i, 0, 1, first_frame + profile->timing.frame_count + i}, 4);
    put_samples(heap, &profile->timing, first_frame);
    if (profile->extras & PROFILE_ALLOCATIONS) {
        begin_record(heap, TAG_SITES);
        hprof_put_sites(heap->sink, &heap->sites, class_serial(profile->class_count), site_traces);
        end_record(heap, 0);
    }
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        uint32_t object = heap->rows[TYPE_THREAD] + i, name = no_group + 1 + i;
        uint32_t words[] = {i + 1, object, TRACE_SERIAL, name, no_group, no_group};
        put_words(heap, TAG_START_THREAD, words, 6);
    }
}

/* The checksum is the last field of the last object, and covers every byte before it. */
static void put_trailer(struct heap *heap)
{
    uint32_t id = reserve_ids(heap, 1);
    if (begin_instance(heap, TYPE_CHECKSUM, id, CHECKSUM_SIZE))
        heap->sink->size -= CHECKSUM_SIZE;
    end_record(heap, CHECKSUM_SIZE);
    put(heap, heap->checksum, CHECKSUM_SIZE);
    put_words(heap, TAG_END, NULL, 0);
}

void hprof_write_binary(struct sink *sink, const struct profile *profile)
{
    struct opcode_row rows[ISA_OPCODES];
    struct dump dump = {FORMAT_VERSION, *profile, 0, rows, hprof_rank_opcodes(profile, rows)};
    for (uint32_t i = 0; i < dump.opcode_count; i++)
        dump.bytecodes += rows[i].count;

    struct heap heap = {.sink = sink, .next_id = 1};
    put_bytes(&heap, HPROF_MAGIC, sizeof HPROF_MAGIC);
    put(&heap, ID_SIZE, 4);
    put(&heap, profile->started_ms, 8);
    heap.checksum = hprof_checksum(0, sink->bytes, sink->size);
    heap.class_names = ARENA_NEW(&heap.scratch, uint32_t, profile->class_count);
    heap.method_names = ARENA_NEW(&heap.scratch, uint32_t, profile->method_count);
    heap.sites = hprof_list_sites(&heap.scratch, profile);
    if (!heap.scratch.failed)
        put_declarations(&heap, profile);
    if (heap.scratch.failed && !sink->error)
        sink->error = ENOMEM;
    arena_release(&heap.scratch);

    begin_record(&heap, TAG_SEGMENT);
    for (uint32_t type = 0; type < TYPE_COUNT; type++)
        put_class(&heap, type);
    uint32_t root = reserve_ids(&heap, 1);
    put_root(&heap, HEAP_ROOT, root);
    put_row(&heap, TYPE_PROFILE, root, (const char *)&dump);
    put_trailer(&heap);
}
