#include "dex.h"

#include <stdlib.h>

#include "../cli.h"
#include "classfile.h"
#include "dalvik.h"

enum { HEADER_SIZE = 112, LONGEST_STRING = 200, MOST_PARAMETERS = 255 };

/* Where the header has a table's size and then its offset, and how large its items are. */
struct table {
    uint32_t header_at, item_size;
};
static const struct table strings = {56, 4}, types = {64, 4}, protos = {72, 12}, fields = {80, 8},
                          methods = {88, 8}, definitions = {96, 32};

struct dex_class {
    const char *name;
    uint32_t data_at;
};

/* What lies outside the file reads as 0. */
static uint32_t number_at(const struct dex *dex, uint64_t at, unsigned size)
{
    uint32_t number = 0;
    for (unsigned i = size; at + size <= dex->size && i--;)
        number = number << 8 | dex->bytes[at + i];
    return number;
}

/* An index that is out of range gives the end of the file. */
static uint64_t item_at(const struct dex *dex, struct table table, uint32_t index)
{
    return index < number_at(dex, table.header_at, 4)
               ? number_at(dex, table.header_at + 4, 4) + (uint64_t)index * table.item_size
               : dex->size;
}

static struct reader reader_at(const struct dex *dex, uint32_t at)
{
    return (struct reader){dex->bytes + (at && at < dex->size ? at : dex->size),
                           dex->bytes + dex->size, false};
}

static uint32_t read_uleb(struct reader *r)
{
    uint32_t number = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 32; shift += 7)
        number |= ((byte = read_u1(r)) & 0x7F) << shift;
    return number;
}

static struct crw_text raw_string(const struct dex *dex, uint32_t index)
{
    struct reader r = reader_at(dex, number_at(dex, item_at(dex, strings, index), 4));
    read_uleb(&r);
    const char *text = (const char *)r.at;
    size_t room = (size_t)(r.end - r.at);
    return (struct crw_text){text, (uint32_t)strnlen(text, room < UINT16_MAX ? room : UINT16_MAX)};
}

static struct crw_text raw_type(const struct dex *dex, uint32_t index)
{
    return raw_string(dex, number_at(dex, item_at(dex, types, index), 4));
}

static const char *readable(struct crw_text text)
{
    return must(crw_readable(&memory, text));
}

static const char *class_name(const struct dex *dex, uint32_t type)
{
    struct crw_text text = raw_type(dex, type);
    if (text.size > 2 && text.bytes[0] == 'L')
        text = (struct crw_text){text.bytes + 1, text.size - 2};
    return must(crw_readable_class(&memory, text));
}

static const char *descriptor(const struct dex *dex, uint32_t proto)
{
    uint64_t at = item_at(dex, protos, proto), list = number_at(dex, at + 8, 4);
    const char *text = "";
    for (uint32_t i = 0; list && i < number_at(dex, list, 4) && i < MOST_PARAMETERS; i++)
        text = FORMAT("%s%s", text,
                      readable(raw_type(dex, number_at(dex, list + 4 + (uint64_t)2 * i, 2))));
    return FORMAT("(%s)%s", text, readable(raw_type(dex, number_at(dex, at + 4, 4))));
}

/* Fields and methods both have an owner, a type and a name. */
static const char *member_name(const struct dex *dex, uint64_t at)
{
    return readable(raw_string(dex, number_at(dex, at + 4, 4)));
}

const char *dex_constant(const struct dex *dex, uint32_t key)
{
    uint32_t index = dalvik_constant(DALVIK_NONE, key), pool = key >> DALVIK_INDEX_BITS;
    uint64_t at = item_at(dex, pool == DALVIK_FIELD ? fields : methods, index);
    if (pool == DALVIK_FIELD)
        return FORMAT("%s.%s:%s", class_name(dex, number_at(dex, at, 2)), member_name(dex, at),
                      readable(raw_type(dex, number_at(dex, at + 2, 2))));
    if (pool == DALVIK_METHOD)
        return FORMAT("%s.%s%s", class_name(dex, number_at(dex, at, 2)), member_name(dex, at),
                      descriptor(dex, number_at(dex, at + 2, 2)));
    if (pool == DALVIK_STRING) {
        struct crw_text text = raw_string(dex, index);
        bool cut = text.size > LONGEST_STRING;
        text.size = cut ? LONGEST_STRING : text.size;
        return FORMAT("\"%s\"%s", readable(text), cut ? "..." : "");
    }
    return pool == DALVIK_TYPE    ? class_name(dex, index)
           : pool == DALVIK_PROTO ? descriptor(dex, index)
                                  : NULL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct dex_class *)left)->name, ((const struct dex_class *)right)->name);
}

bool dex_open(struct dex *dex, const uint8_t *bytes, size_t size)
{
    *dex = (struct dex){bytes, size, NULL, 0};
    uint32_t count = number_at(dex, definitions.header_at, 4);
    if (size < HEADER_SIZE || memcmp(bytes, "dex\n", 4) != 0 || number_at(dex, 32, 4) > size ||
        count > UINT16_MAX + 1)
        return false;
    dex->classes = NEW(struct dex_class, count);
    for (; dex->class_count < count; dex->class_count++) {
        uint64_t at = item_at(dex, definitions, dex->class_count);
        dex->classes[dex->class_count] =
            (struct dex_class){class_name(dex, number_at(dex, at, 4)), number_at(dex, at + 24, 4)};
    }
    qsort(dex->classes, count, sizeof *dex->classes, by_name);
    return true;
}

/* ART may have put faster forms in place of other instructions, but these then have no constant. */
static bool same_code(const struct dex *dex, uint64_t item, const struct profile_method *method)
{
    uint64_t at = item + 16;
    if (number_at(dex, item + 12, 4) != isa_length(method) || at + method->code_size > dex->size)
        return false;
    for (struct profile_walk walk = {.method = method}; profile_walk_next(&walk);) {
        const struct dalvik_opcode *op = &dalvik_opcodes[walk.insn.opcode];
        size_t offset = (size_t)2 * walk.insn.bci, size = (size_t)2 * (op->format >> 4);
        if (op->pool && op->pool != DALVIK_OFFSET &&
            memcmp(dex->bytes + at + offset, method->code + offset, size) != 0)
            return false;
    }
    return true;
}

enum dex_match dex_match(const struct dex *dex, const char *class_name,
                         const struct profile_method *method)
{
    const struct dex_class key = {class_name, 0};
    const struct dex_class *found =
        bsearch(&key, dex->classes, dex->class_count, sizeof key, by_name);
    if (!found)
        return DEX_ABSENT;
    struct reader r = reader_at(dex, found->data_at);
    uint64_t field_count = read_uleb(&r);
    field_count += read_uleb(&r);
    uint64_t direct = read_uleb(&r), method_count = direct + read_uleb(&r);
    for (uint64_t i = 0; i < 2 * field_count && !r.failed; i++)
        read_uleb(&r);
    for (uint64_t i = 0, index = 0; i < method_count && !r.failed; i++) {
        index = (i == direct ? 0 : index) + read_uleb(&r);
        read_uleb(&r); /* access */
        uint64_t code = read_uleb(&r), at = item_at(dex, methods, (uint32_t)index);
        if (code && same_code(dex, code, method) && !strcmp(member_name(dex, at), method->name) &&
            !strcmp(descriptor(dex, number_at(dex, at + 2, 2)), method->descriptor))
            return DEX_SAME;
    }
    return DEX_DIFFERENT;
}
