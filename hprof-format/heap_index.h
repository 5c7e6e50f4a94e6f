/* The first half of reading a dump: finding each object and each class's fields. */
#ifndef BPROF_HEAP_INDEX_H
#define BPROF_HEAP_INDEX_H
#include "hprof.h"
#include "schema.h"

/* Where this file keeps the fields of one of the schema's types. */
struct layout {
    uint32_t class_id, size;
    uint32_t offsets[MOST_FIELDS];
    bool present[MOST_FIELDS];
};

struct heap_index {
    struct arena arena;
    const uint8_t **records; /* by id: the tag of a name or an object that is whole in the file */
    uint32_t id_limit, root;
    struct layout layouts[TYPE_STRING + 1];
    struct hprof_result result; /* the first failure */
};

/* Offsets from the tag of an instance or an array. */
enum {
    INSTANCE_CLASS_AT = 9,
    INSTANCE_SIZE_AT = 13,
    INSTANCE_FIELDS_AT = 17,
    ARRAY_LENGTH_AT = 9,
    OBJECTS_AT = 17,
    PRIMITIVE_TYPE_AT = 13,
    PRIMITIVES_AT = 14,
};

#define DAMAGED(why) ((struct hprof_result){HPROF_DAMAGED, "the dump is damaged: " why})
#define NO_MEMORY ((struct hprof_result){HPROF_NO_MEMORY, "not enough memory to read it"})

enum {
    IDENTIFY_SIZE = FILE_HEADER_SIZE + RECORD_HEADER_SIZE + ID_SIZE + sizeof HPROF_SIGNATURE - 1
};

/* Judges a file by its first IDENTIFY_SIZE bytes, or by all of a shorter one. */
struct hprof_result heap_identify(const uint8_t *bytes, size_t size);

/* `index` starts as {0} and borrows `bytes`. The caller releases its arena in any case. */
void heap_index_build(struct heap_index *index, const uint8_t *bytes, size_t size);

static inline void heap_fail(struct heap_index *index, struct hprof_result result)
{
    if (index->result.status == HPROF_OK)
        index->result = result;
}
#endif
