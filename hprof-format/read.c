/* The second half of reading a dump: from heap objects to a profile. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "bytes.h"
#include "heap_index.h"
#include "utf8.h"

struct loader {
    struct heap_index index;
    struct arena *arena;
    uint32_t *rows; /* by id: the place of an instance in its table */
    uint8_t *types; /* by id: 1 + the type of an instance that has been read */
};

struct array {
    const uint8_t *items;
    uint32_t count;
};

static bool failed(const struct loader *loader)
{
    return loader->index.result.status != HPROF_OK;
}

static void *allocate(struct loader *loader, size_t count, size_t size)
{
    void *items = arena_alloc(loader->arena, count, size);
    if (!items)
        heap_fail(&loader->index, NO_MEMORY);
    return items;
}

/* An object has one owner and is taken once, so no file can unfold into more than its size. */
static const uint8_t *take(struct loader *loader, uint32_t id, enum heap_tag tag)
{
    const uint8_t *record = id < loader->index.id_limit ? loader->index.records[id] : NULL;
    if (!record || *record != tag) {
        heap_fail(&loader->index, DAMAGED("an object is missing"));
        return NULL;
    }
    loader->index.records[id] = NULL;
    return record;
}

static const uint8_t *take_instance(struct loader *loader, uint32_t id, enum type_id type)
{
    const struct layout *layout = &loader->index.layouts[type];
    const uint8_t *record = take(loader, id, HEAP_INSTANCE);
    if (record && load_u4(record + INSTANCE_CLASS_AT) == layout->class_id &&
        load_u4(record + INSTANCE_SIZE_AT) >= layout->size)
        return record + INSTANCE_FIELDS_AT;
    heap_fail(&loader->index, DAMAGED("an object has the wrong class"));
    return NULL;
}

/* Null is an empty array, and so is any failure. */
static struct array take_array(struct loader *loader, uint32_t id, uint8_t basic)
{
    bool objects = basic == BASIC_OBJECT;
    const uint8_t *record = id ? take(loader, id, objects ? HEAP_OBJECTS : HEAP_PRIMITIVES) : NULL;
    if (record && !objects && record[PRIMITIVE_TYPE_AT] != basic)
        heap_fail(&loader->index, DAMAGED("an array has the wrong type"));
    if (!record || failed(loader))
        return (struct array){0};
    return (struct array){record + (objects ? OBJECTS_AT : PRIMITIVES_AT),
                          load_u4(record + ARRAY_LENGTH_AT)};
}

/* A field that the file lacks reads as zero. */
static const uint8_t *field_value(const struct loader *loader, enum type_id type, uint32_t field,
                                  const uint8_t *values)
{
    static const uint8_t zero[8];
    const struct layout *layout = &loader->index.layouts[type];
    return layout->present[field] ? values + layout->offsets[field] : zero;
}

static inline void set_number(char *member, const uint8_t *value, uint8_t basic)
{
    if (basic == BASIC_LONG)
        memcpy(member, &(uint64_t){load_u8(value)}, sizeof(uint64_t));
    else if (basic == BASIC_INT)
        memcpy(member, &(uint32_t){load_u4(value)}, sizeof(uint32_t));
    else
        *(uint8_t *)member = basic == BASIC_BOOLEAN ? *value != 0 : *value;
}

static void set_pointer(char *member, const void *pointer)
{
    memcpy(member, (const void *)&pointer, sizeof pointer);
}

static const char *read_string(struct loader *loader, uint32_t id)
{
    const uint8_t *values = id ? take_instance(loader, id, TYPE_STRING) : NULL;
    if (!values)
        return "";
    struct array units =
        take_array(loader, load_u4(field_value(loader, TYPE_STRING, 0, values)), BASIC_CHAR);
    char *text = allocate(loader, (size_t)units.count + 1, 3), *at = text;
    for (size_t i = 0; text && i < units.count; i++) {
        uint32_t c = load_u2(units.items + 2 * i);
        if (c >> 10 == 0xD800 >> 10 && i + 1 < units.count &&
            load_u2(units.items + 2 * i + 2) >> 10 == 0xDC00 >> 10)
            c = (c - 0xD7C0) << 10 | (load_u2(units.items + 2 * ++i) & 0x3FFU);
        at = utf8_put(at, !c || is_surrogate(c) ? UTF8_REPLACEMENT : c);
    }
    return text;
}

/* The first column of an array allocates it, and the others must be as long. */
static char *claim_items(struct loader *loader, const struct field *field, char *row,
                         uint32_t count)
{
    char *items = member_pointer(row + field->at);
    if (!items) {
        items = allocate(loader, count, field->stride);
        set_pointer(row + field->at, items);
        memcpy(row + field->count_at, &count, sizeof count);
    } else if (member_u4(row + field->count_at) != count) {
        heap_fail(&loader->index, DAMAGED("the columns of a table differ in length"));
    }
    return failed(loader) ? NULL : items;
}

static void read_column(struct loader *loader, const struct field *field, char *row, uint32_t id)
{
    uint8_t basic = field->basic;
    size_t size = basic_size(basic), stride = field->stride, item_at = field->item_at;
    struct array column = take_array(loader, id, basic);
    char *items = claim_items(loader, field, row, column.count);
    for (size_t i = 0; items && i < column.count; i++)
        set_number(items + i * stride + item_at, column.items + i * size, basic);
}

static void read_texts(struct loader *loader, const struct field *field, char *row, uint32_t id)
{
    struct array bytes = take_array(loader, id, BASIC_BYTE);
    char *text = allocate(loader, (size_t)bytes.count + 1, 1);
    uint32_t count = 0;
    for (uint32_t i = 0; text && i < bytes.count; i++) {
        text[i] = (char)bytes.items[i];
        count += !text[i];
    }
    char *items = claim_items(loader, field, row, count);
    for (size_t i = 0; items && text && i < count; i++, text += strlen(text) + 1)
        set_pointer(items + i * field->stride + field->item_at, text);
}

static void read_index(struct loader *loader, const struct field *field, char *row, uint32_t id)
{
    if (id < loader->index.id_limit && loader->types[id] == field->type + 1)
        memcpy(row + field->at, &loader->rows[id], sizeof(uint32_t));
    else
        heap_fail(&loader->index, DAMAGED("a reference leads nowhere"));
}

static void read_row(struct loader *loader, enum type_id type, char *row, uint32_t id);

static void read_table(struct loader *loader, const struct field *field, char *row, uint32_t id)
{
    struct array ids = take_array(loader, id, BASIC_OBJECT);
    char *items = claim_items(loader, field, row, ids.count);
    for (uint32_t i = 0; items && i < ids.count; i++) {
        id = load_u4(ids.items + (size_t)i * ID_SIZE);
        read_row(loader, field->type, items + i * field->stride, id);
        if (failed(loader))
            return;
        loader->rows[id] = i;
        loader->types[id] = (uint8_t)(field->type + 1);
    }
}

static void read_row(struct loader *loader, enum type_id type, char *row, uint32_t id)
{
    const uint8_t *values = take_instance(loader, id, type);
    for (uint32_t i = 0; values && !failed(loader) && i < hprof_types[type].field_count; i++) {
        const struct field *field = &hprof_types[type].fields[i];
        const uint8_t *value = field_value(loader, type, i, values);
        if (field->derived)
            continue;
        if (field->kind == FIELD_NUMBER)
            set_number(row + field->at, value, field->basic);
        else if (field->kind == FIELD_TEXT)
            set_pointer(row + field->at, read_string(loader, load_u4(value)));
        else if (field->kind == FIELD_INDEX)
            read_index(loader, field, row, load_u4(value));
        else if (field->kind == FIELD_TABLE)
            read_table(loader, field, row, load_u4(value));
        else if (field->kind == FIELD_TEXTS)
            read_texts(loader, field, row, load_u4(value));
        else
            read_column(loader, field, row, load_u4(value));
    }
}

static struct hprof_result read_dump(struct loader *loader, struct dump *dump)
{
    struct heap_index *index = &loader->index;
    if (!failed(loader)) {
        loader->rows = ARENA_NEW(&index->arena, uint32_t, index->id_limit);
        loader->types = ARENA_NEW(&index->arena, uint8_t, index->id_limit);
        if (!loader->rows || !loader->types)
            return NO_MEMORY;
        read_row(loader, TYPE_PROFILE, (char *)dump, index->root);
    }
    /* What looks like damage in a later version need not be. */
    if (dump->version > FORMAT_VERSION || dump->profile.isa > PROFILE_ISA_DALVIK)
        return (struct hprof_result){HPROF_NEWER, "a newer bprof wrote it; upgrade to read it"};
    if (failed(loader))
        return index->result;
    if (!dump->version)
        return DAMAGED("it has no format version");
    struct profile_timing *timing = &dump->profile.timing;
    timing->event = timing->event && *timing->event ? timing->event : NULL;
    timing->mechanism = timing->mechanism && *timing->mechanism ? timing->mechanism : NULL;
    const char *fault = profile_check(&dump->profile);
    return fault ? (struct hprof_result){HPROF_DAMAGED, fault} : index->result;
}

struct hprof_result hprof_parse(const uint8_t *bytes, size_t size, struct profile *out)
{
    struct dump dump = {0};
    struct loader loader = {.arena = &dump.profile.arena};
    heap_index_build(&loader.index, bytes, size);
    struct hprof_result result = read_dump(&loader, &dump);
    arena_release(&loader.index.arena);
    if (result.status != HPROF_OK) {
        arena_release(&dump.profile.arena);
        dump.profile = (struct profile){0};
    }
    *out = dump.profile;
    return result;
}

static struct hprof_result unreadable(void)
{
    return errno == ENOMEM ? NO_MEMORY : (struct hprof_result){HPROF_UNREADABLE, strerror(errno)};
}

#define LARGEST_DUMP (UINT64_C(16) << 30)
#define TOO_LARGE ((struct hprof_result){HPROF_UNREADABLE, "the dump is larger than 16 GB"})

/* Mapping spares a copy as large as the profile itself. */
static struct hprof_result load_mapped(FILE *file, off_t size, struct profile *out)
{
    if ((uint64_t)size > LARGEST_DUMP)
        return TOO_LARGE;
    if ((uint64_t)size > SIZE_MAX)
        return NO_MEMORY;
    void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (bytes == MAP_FAILED)
        return unreadable();
    struct hprof_result result = hprof_parse(bytes, (size_t)size, out);
    (void)munmap(bytes, (size_t)size);
    return result;
}

/* Reads what follows `start`. The file may be a pipe, whose size is not known. */
static struct hprof_result load_rest(FILE *file, const uint8_t *start, struct profile *out)
{
    struct stat status;
    if (fstat(fileno(file), &status))
        return unreadable();
    if (S_ISREG(status.st_mode))
        return load_mapped(file, status.st_size, out);
    struct arena arena = {0};
    struct writer all = {.arena = &arena};
    write_bytes(&all, start, IDENTIFY_SIZE);
    while (!arena.failed && !feof(file) && !ferror(file) && writer_reserve(&all, 1))
        all.size += fread(all.bytes + all.size, 1, all.capacity - all.size, file);

    struct hprof_result result = NO_MEMORY;
    if (!arena.failed)
        result = ferror(file) ? unreadable() : hprof_parse(all.bytes, all.size, out);
    arena_release(&arena);
    return result;
}

/* A foreign file, which may be a heap of many gigabytes, is refused by its first bytes. */
static struct hprof_result read_file(const char *path, struct profile *out)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return unreadable();
    uint8_t start[IDENTIFY_SIZE];
    size_t size = fread(start, 1, sizeof start, file);
    struct hprof_result result = ferror(file) ? unreadable() : heap_identify(start, size);
    if (out && result.status == HPROF_OK)
        result = load_rest(file, start, out);
    (void)fclose(file);
    return result;
}

struct hprof_result hprof_load(const char *path, struct profile *out)
{
    *out = (struct profile){0};
    return read_file(path, out);
}

struct hprof_result hprof_identify(const char *path)
{
    return read_file(path, NULL);
}

uint64_t hprof_started_ms(const char *path)
{
    uint8_t header[FILE_HEADER_SIZE];
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    bool whole = fread(header, sizeof header, 1, file) && !header[sizeof HPROF_MAGIC - 1];
    (void)fclose(file);
    return whole ? load_u8(header + FILE_HEADER_SIZE - 8) : 0;
}
