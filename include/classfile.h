/* Reading class files (JVMS 4), and adding constants to them. Nothing here loads a class. */
#ifndef BPROF_CLASSFILE_H
#define BPROF_CLASSFILE_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "arena.h"
#include "bytes.h"

#define CLASS_MAGIC 0xCAFEBABEU

/* Why a class or a method is left as it is. */
enum crw_status {
    CRW_OK,
    CRW_NO_CODE,
    CRW_MALFORMED,
    CRW_UNKNOWN_VERSION,
    CRW_NO_MEMORY,
    CRW_NO_SLOTS,
    CRW_POOL_FULL,
    CRW_TOO_LARGE,
    CRW_EMPTY_FINALIZER,
    CRW_SWITCHES_THREADS,
    CRW_OVER_BUDGET,
    CRW_ODD_CONSTRUCTOR,
    CRW_ODD_LOCKING,
};

/* A short phrase for reports. */
const char *crw_status_text(enum crw_status status);

enum {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_NATIVE = 0x100,
};

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

/* Modified UTF-8, not terminated. */
struct crw_text {
    const char *bytes;
    uint32_t size;
};

static inline struct crw_text crw_text(const char *text)
{
    return (struct crw_text){text, (uint32_t)strlen(text)};
}

static inline bool crw_text_equal(struct crw_text a, struct crw_text b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static inline bool crw_text_is(struct crw_text a, const char *b)
{
    return crw_text_equal(a, crw_text(b));
}

struct crw_field {
    uint16_t access, name, descriptor;
};

struct crw_method {
    struct crw_text name, descriptor;
    uint16_t access, max_stack, max_locals, handler_count;
    uint32_t code_size;
    const uint8_t *code;     /* NULL if abstract or native */
    const uint8_t *handlers; /* the exception table */
    /* The Code attribute, from its length to its end, and its own attributes, from their count. */
    const uint8_t *code_start, *code_end, *code_attributes;
    struct reader annotations; /* RuntimeVisibleAnnotations, or empty */
};

struct crw_class {
    const uint8_t *bytes, *pool_end;
    size_t size;
    const uint8_t **pool; /* each entry's tag byte; NULL at 0 and after a long or double */
    struct crw_text name, source;
    struct crw_field *fields;
    struct crw_method *methods;
    struct reader bootstraps; /* BootstrapMethods, or empty */
    uint16_t major, pool_count, this_class, field_count, method_count;
};

/* Parses a class file of version 45 to 69. *out lives in `arena` and borrows `bytes`, so both must
 * outlast it. Even on failure, out->name is set if the parser got that far. */
enum crw_status crw_class_parse(struct arena *arena, const uint8_t *bytes, size_t size,
                                struct crw_class *out);

struct crw_attribute {
    struct crw_text name;
    uint16_t name_index;
    struct reader body;
};

/* Reads one attribute_info. */
struct crw_attribute crw_read_attribute(const struct crw_class *cls, struct reader *r);

/* Steps over one annotation (JVMS 4.7.16) and returns the index of its type. */
uint16_t crw_skip_annotation(struct reader *r);

bool crw_has_annotation(const struct crw_class *cls, const struct crw_method *method,
                        const char *descriptor);

/* These take any index. One that is out of range or of another kind gives 0 or empty text. */
uint8_t crw_constant_tag(const struct crw_class *cls, uint32_t index);
struct crw_text crw_utf8(const struct crw_class *cls, uint32_t index);
struct crw_text crw_class_name(const struct crw_class *cls, uint32_t index);

/* The indexes behind a field, method or dynamic constant. Dynamic ones have no owner. */
struct crw_member {
    uint16_t owner, name, descriptor;
};
struct crw_member crw_member(const struct crw_class *cls, uint32_t index);

/* Whether a name that a VM gave, with slashes, is that of a hidden class. JDK 15 and later set its
 * address off with a dot; earlier ones leave only the JDK's way of naming such classes to go by. */
bool crw_is_hidden(const char *name);

/* Text for people, in standard UTF-8. NULL only when memory is short. */
char *crw_readable(struct arena *arena, struct crw_text text);
char *crw_readable_class(struct arena *arena, struct crw_text name);      /* with dots */
char *crw_readable_type(struct arena *arena, struct crw_text descriptor); /* int[], a.B */
char *crw_readable_constant(struct arena *arena, const struct crw_class *cls, uint32_t index);

/* Constants that follow those of an existing pool. Set `bytes.arena`, and `count` to the next free
 * index. A pool that overflows sets `full` and returns 0. */
struct crw_pool {
    struct writer bytes;
    struct crw_pool_entry *entries;
    uint32_t count, entry_count;
    bool full;
};

uint16_t crw_pool_utf8(struct crw_pool *pool, struct crw_text text);
uint16_t crw_pool_class(struct crw_pool *pool, struct crw_text name);
uint16_t crw_pool_member(struct crw_pool *pool, enum constant_tag tag, const char *owner,
                         const char *name, const char *descriptor);
/* Writes the shortest instruction that pushes `value`. */
void crw_push_int(struct writer *code, struct crw_pool *pool, int32_t value);
#endif
