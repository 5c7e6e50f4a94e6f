/* hprof's format=b. The heap that may lie between its records is stepped over, not read. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bytes.h"
#include "sections.h"

#define NONE PROFILE_NONE
#define MALFORMED "the file is damaged: a record is malformed"

enum {
    STRING = 0x01,
    LOAD_CLASS = 0x02,
    FRAME = 0x04,
    TRACE = 0x05,
    SITES = 0x06,
    START_THREAD = 0x0A,
    HEAP = 0x0C,
    SAMPLES = 0x0D,
    SETTINGS = 0x0E,
    HEAP_SEGMENT = 0x1C,
};
enum { HEADER_SIZE = sizeof "JAVA PROFILE 1.0.2" + 4 + 8, RECORD_HEADER_SIZE = 9 };

struct input {
    struct legacy *legacy;
    struct reader body;
    uint32_t id_size;
    struct triple_map strings, classes, frame_ids; /* to a text, a text, and a place in `frames` */
    struct frame_name *frames, *stack;
    uint32_t frame_count, stack_capacity;
};

/* Reads an id, and goes on as triple_map_put. */
static uint32_t by_id(struct input *in, struct triple_map *map, uint32_t value)
{
    uint32_t high = in->id_size == 8 ? read_u4(&in->body) : 0;
    return legacy_file(map, high, read_u4(&in->body), 0, value);
}

static uint32_t or_empty(struct input *in, uint32_t text)
{
    return text == NONE ? legacy_text(in->legacy, "", 0) : text;
}

static uint32_t read_name(struct input *in)
{
    return or_empty(in, by_id(in, &in->strings, NONE));
}

static uint32_t read_class(struct input *in)
{
    return or_empty(in, legacy_file(&in->classes, read_u4(&in->body), 0, 0, NONE));
}

static void read_string(struct input *in)
{
    size_t size = (size_t)(in->body.end - in->body.at);
    in->body.failed = size < in->id_size;
    if (!in->body.failed)
        by_id(in, &in->strings,
              legacy_text(in->legacy, (const char *)in->body.at + in->id_size, size - in->id_size));
}

/* Both records have a serial number, an object, a trace and a name. */
static void read_named(struct input *in, struct triple_map *map)
{
    uint32_t serial = read_u4(&in->body);
    read_bytes(&in->body, in->id_size + 4);
    legacy_file(map, serial, 0, 0, read_name(in));
}

static void read_frame(struct input *in)
{
    by_id(in, &in->frame_ids, in->frame_count);
    struct frame_name *frame = APPEND(&in->legacy->arena, in->frames, in->frame_count);
    frame->name = read_name(in);
    frame->descriptor = read_name(in);
    frame->source = read_name(in);
    frame->owner = read_class(in);
    frame->line = (int32_t)read_u4(&in->body);
}

static void read_trace(struct input *in)
{
    uint32_t serial = read_u4(&in->body), thread = read_u4(&in->body), count = read_u4(&in->body);
    in->body.failed |= count > (size_t)(in->body.end - in->body.at) / in->id_size;
    if (!in->body.failed && count > in->stack_capacity) {
        in->stack_capacity = 2 * count;
        in->stack = must(ARENA_NEW(&in->legacy->arena, struct frame_name, in->stack_capacity));
    }
    for (uint32_t i = 0; i < count && !in->body.failed; i++) {
        uint32_t frame = by_id(in, &in->frame_ids, NONE);
        in->body.failed |= frame >= in->frame_count;
        if (!in->body.failed)
            in->stack[i] = in->frames[frame];
    }
    if (!in->body.failed)
        legacy_trace(in->legacy, serial, thread, in->stack, count);
}

static void read_samples(struct input *in)
{
    in->legacy->samples = (struct section){true, .total = read_u4(&in->body)};
    for (uint32_t left = read_u4(&in->body); left && !in->body.failed; left--) {
        struct row *row = legacy_row(in->legacy, &in->legacy->samples);
        row->count = read_u4(&in->body);
        row->trace = read_u4(&in->body);
    }
}

static void read_sites(struct input *in)
{
    enum { SUMMARY_SIZE = 2 + 3 * 4 + 2 * 8 };
    in->legacy->sites = (struct section){.present = true};
    read_bytes(&in->body, SUMMARY_SIZE);
    for (uint32_t left = read_u4(&in->body); left && !in->body.failed; left--) {
        struct row *row = legacy_row(in->legacy, &in->legacy->sites);
        read_u1(&in->body); /* the kind of array, which the name of the class tells too */
        uint32_t name = read_class(in);
        row->class_name = in->legacy->texts.items[name];
        row->trace = read_u4(&in->body);
        row->live_amount = read_u4(&in->body);
        row->live_count = read_u4(&in->body);
        row->amount = read_u4(&in->body);
        row->count = read_u4(&in->body);
    }
}

static void read_load_class(struct input *in)
{
    read_named(in, &in->classes);
}

static void read_thread(struct input *in)
{
    read_named(in, &in->legacy->thread_names);
}

static void (*const readers[])(struct input *in) = {
    [STRING] = read_string,  [LOAD_CLASS] = read_load_class, [FRAME] = read_frame,
    [TRACE] = read_trace,    [SITES] = read_sites,           [START_THREAD] = read_thread,
    [SAMPLES] = read_samples};

/* `left` is the size of the rest of the file. */
static const char *read_records(struct input *in, FILE *file, uint64_t left)
{
    struct writer buffer = {.arena = &in->legacy->arena};
    for (uint8_t header[RECORD_HEADER_SIZE]; left;) {
        if (left < sizeof header || !fread(header, sizeof header, 1, file))
            return LEGACY_CUT_SHORT;
        uint32_t tag = header[0], size = load_u4(header + 5);
        in->legacy->has_heap |= tag == HEAP || tag == HEAP_SEGMENT;
        if (size > left - sizeof header)
            return LEGACY_CUT_SHORT;
        left -= sizeof header + (uint64_t)size;
        if (tag >= LENGTH(readers) || !readers[tag]) {
            if (fseeko(file, (off_t)size, SEEK_CUR))
                return LEGACY_CUT_SHORT;
            continue;
        }
        if (!writer_reserve(&buffer, (size_t)size + 1))
            out_of_memory();
        if (fread(buffer.bytes, 1, size, file) != size)
            return LEGACY_CUT_SHORT;
        in->body = (struct reader){buffer.bytes, buffer.bytes + size, false};
        readers[tag](in);
        if (in->body.failed)
            return MALFORMED;
    }
    return NULL;
}

const char *legacy_read_binary(struct legacy *legacy, FILE *file)
{
    uint8_t header[HEADER_SIZE];
    struct stat status;
    if (fstat(fileno(file), &status) || !fread(header, sizeof header, 1, file))
        return LEGACY_CUT_SHORT;
    /* The agent starts with its settings. A VM that dumps its own heap has none. */
    int first = ungetc(getc(file), file);
    if (first != SETTINGS)
        return first == EOF ? LEGACY_CUT_SHORT : LEGACY_HEAP_DUMP;
    struct input in = {legacy, .id_size = load_u4(header + HEADER_SIZE - 12)};
    if (in.id_size != 4 && in.id_size != 8)
        return MALFORMED;
    in.strings.arena = in.classes.arena = in.frame_ids.arena = &legacy->arena;
    legacy->profile->started_ms = load_u8(header + HEADER_SIZE - 8);
    return read_records(&in, file, (uint64_t)status.st_size - HEADER_SIZE);
}
