/* Appends constants, so that every existing index keeps its meaning. */
#include "classfile.h"
#include "opcodes.h"

enum { MAX_POOL_COUNT = 65535 };

/* An added constant that later requests can share. */
struct crw_pool_entry {
    uint32_t offset, size;
    uint16_t index;
};

static uint16_t next_index(struct crw_pool *pool)
{
    pool->full |= pool->count == MAX_POOL_COUNT;
    return pool->full ? 0 : (uint16_t)pool->count++;
}

/* Gives an index to the bytes written since `start`, or takes them back if they are a repeat. */
static uint16_t intern(struct crw_pool *pool, size_t start)
{
    struct writer *w = &pool->bytes;
    uint32_t size = (uint32_t)(w->size - start);
    if (w->arena->failed)
        return 0;
    for (uint32_t i = 0; i < pool->entry_count; i++) {
        const struct crw_pool_entry *entry = &pool->entries[i];
        if (entry->size == size && !memcmp(w->bytes + entry->offset, w->bytes + start, size)) {
            w->size = start;
            return entry->index;
        }
    }
    struct crw_pool_entry *entries =
        arena_grow(w->arena, pool->entries, pool->entry_count, sizeof *entries);
    uint16_t index = next_index(pool);
    if (entries && index) {
        entries[pool->entry_count++] = (struct crw_pool_entry){(uint32_t)start, size, index};
        pool->entries = entries;
    }
    return index;
}

/* An entry that consists of one index, or of two. */
static uint16_t add_reference(struct crw_pool *pool, enum constant_tag tag, uint16_t first,
                              uint16_t second)
{
    size_t start = pool->bytes.size;
    write_u1(&pool->bytes, tag);
    write_u2(&pool->bytes, first);
    if (tag != CONSTANT_CLASS)
        write_u2(&pool->bytes, second);
    return intern(pool, start);
}

uint16_t crw_pool_utf8(struct crw_pool *pool, struct crw_text text)
{
    size_t start = pool->bytes.size;
    write_u1(&pool->bytes, CONSTANT_UTF8);
    write_u2(&pool->bytes, text.size);
    write_bytes(&pool->bytes, text.bytes, text.size);
    return intern(pool, start);
}

uint16_t crw_pool_class(struct crw_pool *pool, struct crw_text name)
{
    return add_reference(pool, CONSTANT_CLASS, crw_pool_utf8(pool, name), 0);
}

uint16_t crw_pool_member(struct crw_pool *pool, enum constant_tag tag, const char *owner,
                         const char *name, const char *descriptor)
{
    uint16_t owner_index = crw_pool_class(pool, crw_text(owner));
    uint16_t name_index = crw_pool_utf8(pool, crw_text(name));
    uint16_t type_index = crw_pool_utf8(pool, crw_text(descriptor));
    uint16_t pair = add_reference(pool, CONSTANT_NAME_AND_TYPE, name_index, type_index);
    return add_reference(pool, tag, owner_index, pair);
}

/* Always ldc_w, never ldc: redefinition may renumber constants, and offsets must not move. It also
 * searches the whole pool for each new one, which the JDK's first classes are to be spared. */
void crw_push_int(struct writer *code, struct crw_pool *pool, int32_t value)
{
    if (value >= -1 && value <= 5) {
        write_u1(code, (uint32_t)(OP_ICONST_0 + value));
    } else if (value >= INT8_MIN && value <= INT8_MAX) {
        write_u1(code, OP_BIPUSH);
        write_u1(code, (uint32_t)value);
    } else if (value >= INT16_MIN && value <= INT16_MAX) {
        write_u1(code, OP_SIPUSH);
        write_u2(code, (uint32_t)value);
    } else if (value < 0 && value >= -UINT16_MAX) {
        write_u1(code, OP_SIPUSH);
        write_u2(code, (uint32_t)-value);
        write_u2(code, OP_I2C << 8 | OP_INEG);
    } else {
        write_u1(&pool->bytes, CONSTANT_INTEGER);
        write_u4(&pool->bytes, (uint32_t)value);
        write_u1(code, OP_LDC_W);
        write_u2(code, next_index(pool));
    }
}
