/* Which heap object holds which part of a profile. The writer and the reader both follow these
 * tables, so a new field needs one line in schema.c. */
#ifndef BPROF_SCHEMA_H
#define BPROF_SCHEMA_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "isa.h"

#define HPROF_MAGIC "JAVA PROFILE 1.0.2"
/* The text of the first record, by which a dump is told from other HPROF files. */
#define HPROF_SIGNATURE "bprof/Profile"

enum {
    FORMAT_VERSION = 1, /* rises only when an older reader would misread the file */
    ID_SIZE = 4,
    FILE_HEADER_SIZE = sizeof HPROF_MAGIC + 4 + 8,
    RECORD_HEADER_SIZE = 9,
    CHECKSUM_SIZE = 8,
    MOST_FIELDS = 80,
};

enum record_tag {
    TAG_STRING = 0x01,
    TAG_LOAD_CLASS = 0x02,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_SITES = 0x06,
    TAG_START_THREAD = 0x0A,
    TAG_CPU_SAMPLES = 0x0D,
    TAG_SEGMENT = 0x1C,
    TAG_END = 0x2C,
};

enum heap_tag {
    HEAP_CLASS_ROOT = 0x05,
    HEAP_CLASS = 0x20,
    HEAP_INSTANCE = 0x21,
    HEAP_OBJECTS = 0x22,
    HEAP_PRIMITIVES = 0x23,
    HEAP_ROOT = 0xFF,
};

enum basic_type {
    BASIC_OBJECT = 2,
    BASIC_BOOLEAN = 4,
    BASIC_CHAR = 5,
    BASIC_BYTE = 8,
    BASIC_INT = 10,
    BASIC_LONG = 11,
};

/* The size of a value, or 0 for a type that HPROF does not have. */
static inline uint32_t basic_size(uint8_t type)
{
    static const uint8_t sizes[] = {0, 0, ID_SIZE, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    return type < sizeof sizes ? sizes[type] : 0;
}

enum type_id {
    TYPE_PROFILE,
    TYPE_CLASS,
    TYPE_METHOD,
    TYPE_THREAD,
    TYPE_SHARE,
    TYPE_SKIP,
    TYPE_TRACE,
    TYPE_OPCODE,
    TYPE_CHECKSUM,
    TYPE_STRING,
    /* The rest are there for heap viewers, which expect them. */
    TYPE_OBJECT,
    TYPE_JAVA_CLASS,
    TYPE_LOADER,
    TYPE_REFERENCE,
    TYPE_WEAK,
    TYPE_SOFT,
    TYPE_FINAL,
    TYPE_PHANTOM,
    TYPE_OBJECT_ARRAY,
    TYPE_BOOLEAN_ARRAY,
    TYPE_CHAR_ARRAY,
    TYPE_BYTE_ARRAY,
    TYPE_INT_ARRAY,
    TYPE_LONG_ARRAY,
    TYPE_COUNT,
};

enum field_kind {
    FIELD_NUMBER,
    FIELD_TEXT,   /* a String */
    FIELD_INDEX,  /* an index into one of the profile's tables, as a reference to that row */
    FIELD_TABLE,  /* an array of structs, as an array of objects */
    FIELD_COLUMN, /* one member of an array of structs, as a primitive array */
    FIELD_TEXTS,  /* the same for text, as NUL-terminated UTF-8 in one byte[] */
    FIELD_SUM,    /* the bytecodes of a struct counts */
};

struct field {
    const char *name;
    uint8_t kind;        /* enum field_kind */
    uint8_t basic;       /* enum basic_type of a number, or of a column's items */
    uint8_t type;        /* enum type_id of an index or a table */
    bool derived;        /* written for those who browse the heap, and never read */
    size_t at, count_at; /* offsets of the member, and of an array's uint32_t length */
    size_t stride, item_at;
};

struct type {
    const char *name;
    const struct field *fields;
    uint32_t field_count;
};

extern const struct type hprof_types[TYPE_COUNT];

struct opcode_row {
    const char *name;
    uint64_t count;
};

/* The root object. */
struct dump {
    uint32_t version;
    struct profile profile;
    uint64_t bytecodes;
    struct opcode_row *opcodes;
    uint32_t opcode_count;
};

/* The type that a class record declares for the field. */
static inline uint8_t field_basic(const struct field *field)
{
    return field->kind == FIELD_NUMBER || field->kind == FIELD_SUM ? field->basic : BASIC_OBJECT;
}

static inline void *member_pointer(const char *member)
{
    void *pointer;
    memcpy((void *)&pointer, member, sizeof pointer);
    return pointer;
}

static inline uint32_t member_u4(const char *member)
{
    uint32_t value;
    memcpy(&value, member, sizeof value);
    return value;
}

/* Lists the opcodes that ran, most frequent first, and returns how many: up to ISA_OPCODES. */
uint32_t hprof_rank_opcodes(const struct profile *profile, struct opcode_row *rows);

/* Folds the file header, or one record, into the checksum, which starts at zero. */
uint64_t hprof_checksum(uint64_t sum, const uint8_t *bytes, size_t size);
#endif
