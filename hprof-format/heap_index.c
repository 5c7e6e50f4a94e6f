#include "heap_index.h"

#include "bytes.h"

#define TRUNCATED ((struct hprof_result){HPROF_TRUNCATED, "the dump is cut short"})

enum { SMALLEST_RECORD = RECORD_HEADER_SIZE + ID_SIZE };

/* Whether the file agrees with `text` at offset `at`, as far as the file goes. */
static bool agrees(const uint8_t *bytes, size_t size, size_t at, const char *text, size_t length)
{
    return size <= at || !memcmp(bytes + at, text, size - at < length ? size - at : length);
}

struct hprof_result heap_identify(const uint8_t *bytes, size_t size)
{
    const size_t version_at = sizeof HPROF_MAGIC - 2, name_size = sizeof HPROF_SIGNATURE - 1;
    if (!size)
        return (struct hprof_result){HPROF_TRUNCATED, "the file is empty"};
    if (!agrees(bytes, size, 0, HPROF_MAGIC, version_at))
        return (struct hprof_result){HPROF_FOREIGN, "not an HPROF file"};
    if (size >= sizeof HPROF_MAGIC && bytes[sizeof HPROF_MAGIC - 1] == ',')
        return (struct hprof_result){HPROF_TEXT, "a text dump (format=a)"};
    if (!agrees(bytes, size, IDENTIFY_SIZE - name_size, HPROF_SIGNATURE, name_size))
        return (struct hprof_result){HPROF_FOREIGN,
                                     "an HPROF file that bprof did not write, such as a heap dump"};
    return size < IDENTIFY_SIZE ? TRUNCATED : (struct hprof_result){HPROF_OK, ""};
}

static uint8_t next_record(struct reader *file, struct reader *body)
{
    uint8_t tag = read_u1(file);
    read_u4(file);
    uint32_t size = read_u4(file);
    body->at = read_bytes(file, size);
    body->end = body->at ? body->at + size : NULL;
    body->failed = file->failed;
    return tag;
}

static struct hprof_result verify_checksum(const uint8_t *bytes, size_t size)
{
    static const uint8_t end_record[RECORD_HEADER_SIZE] = {TAG_END};
    const uint8_t *stored = bytes + size - sizeof end_record - CHECKSUM_SIZE;
    struct reader file = {bytes + FILE_HEADER_SIZE, bytes + size, false}, body;
    uint64_t sum = hprof_checksum(0, bytes, FILE_HEADER_SIZE);
    const uint8_t *record = file.at;
    for (; next_record(&file, &body) != TAG_END && !file.failed; record = file.at)
        if (record < stored)
            sum = hprof_checksum(sum, record,
                                 (size_t)((file.at < stored ? file.at : stored) - record));

    bool ends_well = !memcmp(stored + CHECKSUM_SIZE, end_record, sizeof end_record);
    if (file.failed && !ends_well)
        return TRUNCATED;
    if (!file.failed && file.at != file.end)
        return DAMAGED("more bytes follow its end");
    if (file.failed || !ends_well || sum != load_u8(stored))
        return DAMAGED("its checksum does not match");
    return (struct hprof_result){HPROF_OK, ""};
}

static void add_record(struct heap_index *index, uint32_t id, const uint8_t *record)
{
    if (!id || id >= index->id_limit || index->records[id])
        heap_fail(index, DAMAGED("an id is out of range or used twice"));
    else
        index->records[id] = record;
}

static bool is_name(const struct heap_index *index, uint32_t id, const char *text)
{
    const uint8_t *record = id < index->id_limit ? index->records[id] : NULL;
    size_t size = strlen(text);
    return record && *record == TAG_STRING &&
           load_u4(record + RECORD_HEADER_SIZE - 4) == ID_SIZE + size &&
           !memcmp(record + SMALLEST_RECORD, text, size);
}

static void read_load_class(struct heap_index *index, struct reader *r)
{
    read_u4(r);
    uint32_t id = read_u4(r);
    read_u4(r);
    uint32_t name = read_u4(r);
    for (uint32_t type = 0; type <= TYPE_STRING; type++)
        if (is_name(index, name, hprof_types[type].name))
            index->layouts[type] = (struct layout){.class_id = id};
}

static uint8_t read_basic(struct reader *r)
{
    uint8_t basic = read_u1(r);
    r->failed |= !basic_size(basic);
    return basic;
}

static void skip_items(struct reader *r, uint32_t count, uint32_t size)
{
    uint64_t bytes = (uint64_t)count * size;
    r->failed |= bytes > (uint64_t)(r->end - r->at);
    read_bytes(r, (size_t)bytes);
}

/* A field is known by its name. Those that the schema lacks only take up room. */
static void read_fields(struct heap_index *index, struct reader *r, const struct type *type,
                        struct layout *layout)
{
    for (uint32_t left = read_u2(r); left && !r->failed; left--) {
        uint32_t name = read_u4(r);
        uint8_t basic = read_basic(r);
        for (uint32_t i = 0; i < type->field_count; i++) {
            if (!is_name(index, name, type->fields[i].name))
                continue;
            r->failed |= basic != field_basic(&type->fields[i]);
            layout->offsets[i] = layout->size;
            layout->present[i] = true;
        }
        layout->size += basic_size(basic);
    }
}

static void read_class(struct heap_index *index, struct reader *r, uint32_t id)
{
    read_bytes(r, 6 * ID_SIZE + 4);
    for (uint32_t constants = read_u2(r); constants && read_bytes(r, 2); constants--)
        read_bytes(r, basic_size(read_basic(r)));
    for (uint32_t statics = read_u2(r); statics && read_bytes(r, ID_SIZE); statics--)
        read_bytes(r, basic_size(read_basic(r)));

    struct layout layout = {.class_id = id};
    uint32_t type = 0;
    while (type <= TYPE_STRING && index->layouts[type].class_id != id)
        type++;
    read_fields(index, r, &hprof_types[type <= TYPE_STRING ? type : TYPE_OBJECT], &layout);
    if (type <= TYPE_STRING)
        index->layouts[type] = layout;
}

static void read_sub_record(struct heap_index *index, struct reader *r)
{
    const uint8_t *record = r->at;
    uint8_t tag = read_u1(r);
    uint32_t id = read_u4(r);
    if (tag == HEAP_ROOT || tag == HEAP_CLASS_ROOT)
        return;
    read_u4(r);
    if (tag == HEAP_CLASS) {
        read_class(index, r, id);
    } else if (tag == HEAP_INSTANCE) {
        if (read_u4(r) == index->layouts[TYPE_PROFILE].class_id)
            index->root = id;
        read_bytes(r, read_u4(r));
    } else if (tag == HEAP_OBJECTS || tag == HEAP_PRIMITIVES) {
        uint32_t count = read_u4(r);
        if (tag == HEAP_OBJECTS)
            read_u4(r);
        skip_items(r, count, tag == HEAP_OBJECTS ? ID_SIZE : basic_size(read_basic(r)));
    } else {
        r->failed = true;
    }
    if (!r->failed)
        add_record(index, id, record);
}

static void read_record(struct heap_index *index, struct reader *file)
{
    const uint8_t *record = file->at;
    struct reader body;
    uint8_t tag = next_record(file, &body);
    if (tag == TAG_STRING && read_bytes(&body, ID_SIZE))
        add_record(index, load_u4(record + RECORD_HEADER_SIZE), record);
    if (tag == TAG_LOAD_CLASS)
        read_load_class(index, &body);
    while (tag == TAG_SEGMENT && !body.failed && body.at < body.end)
        read_sub_record(index, &body);
    if (body.failed)
        heap_fail(index, DAMAGED("a record is malformed"));
}

void heap_index_build(struct heap_index *index, const uint8_t *bytes, size_t size)
{
    index->result = heap_identify(bytes, size);
    if (index->result.status == HPROF_OK)
        index->result = verify_checksum(bytes, size);
    if (index->result.status != HPROF_OK)
        return;

    /* Ids count up from 1, and each has a record. */
    size_t most_ids = size / SMALLEST_RECORD;
    index->id_limit = most_ids < INT32_MAX ? (uint32_t)most_ids : INT32_MAX;
    index->records = ARENA_NEW(&index->arena, const uint8_t *, index->id_limit);
    if (!index->records)
        heap_fail(index, NO_MEMORY);
    struct reader file = {bytes + FILE_HEADER_SIZE, bytes + size, false};
    while (index->result.status == HPROF_OK && file.at < file.end)
        read_record(index, &file);
}
