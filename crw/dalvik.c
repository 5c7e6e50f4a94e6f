#include "dalvik.h"

#include <stddef.h>

/* Offsets into one object take less of the agent than a pointer and a relocation for each name. */
static const struct names {
    char unused[sizeof "unused"];
#define DALVIK(opcode, name, format, pool, flags) char of_##opcode[sizeof(name)];
#include "dalvik.def"
#undef DALVIK
} names = {
    "unused",
#define DALVIK(opcode, name, format, pool, flags) name,
#include "dalvik.def"
#undef DALVIK
};

const struct dalvik_opcode dalvik_opcodes[UINT8_MAX + 1] = {
#define DALVIK(opcode, name, format, pool, flags)                                                  \
    [opcode] = {offsetof(struct names, of_##opcode), DALVIK_##format, DALVIK_##pool, flags},
#include "dalvik.def"
#undef DALVIK
};

enum { PACKED_TABLE = 0x100, SPARSE_TABLE = 0x200, ARRAY_TABLE = 0x300 };

const char *dalvik_name(uint8_t opcode)
{
    return (const char *)&names + dalvik_opcodes[opcode].name;
}

/* The length of the table at `at`, or 0 if there is no whole one. */
static uint32_t table_length(const uint8_t *code, uint32_t units, uint32_t at)
{
    if (at >= units || units - at < 2)
        return 0;
    uint16_t kind = dalvik_unit(code, at);
    uint64_t size = dalvik_unit(code, at + 1), length = 0;
    if (kind == PACKED_TABLE)
        length = 4 + 2 * size;
    else if (kind == SPARSE_TABLE)
        length = 2 + 4 * size;
    else if (kind == ARRAY_TABLE && units - at >= 4)
        length = 4 + (size * dalvik_word(code, at + 2) + 1) / 2;
    return length <= units - at ? (uint32_t)length : 0;
}

/* A nop may come before a table, to align it. */
static uint32_t skip_tables(const uint8_t *code, uint32_t units, uint32_t at)
{
    while (at < units) {
        uint32_t padding = at % 2 && !dalvik_unit(code, at);
        uint32_t length = table_length(code, units, at + padding);
        if (!length)
            break;
        at += padding + length;
    }
    return at;
}

struct insn_case dalvik_switch_case(const uint8_t *code, const struct insn *insn, uint32_t n)
{
    uint32_t keys = insn->bci + dalvik_word(code, insn->bci + 1) + 2;
    if (insn->opcode == DALVIK_PACKED_SWITCH)
        return (struct insn_case){(int32_t)(dalvik_word(code, keys) + n),
                                  insn->bci + dalvik_word(code, keys + 2 + 2 * n)};
    return (struct insn_case){(int32_t)dalvik_word(code, keys + 2 * n),
                              insn->bci +
                                  dalvik_word(code, keys + 2 * ((uint32_t)insn->value + n))};
}

static bool decode_switch(const uint8_t *code, uint32_t units, struct insn *insn)
{
    uint32_t table = insn->bci + dalvik_word(code, insn->bci + 1);
    uint16_t kind = insn->opcode == DALVIK_PACKED_SWITCH ? PACKED_TABLE : SPARSE_TABLE;
    if (!table_length(code, units, table) || dalvik_unit(code, table) != kind)
        return false;
    insn->target = insn->bci + 3;
    insn->value = dalvik_unit(code, table + 1);
    for (uint32_t n = 0; n < (uint32_t)insn->value; n++)
        if (dalvik_switch_case(code, insn, n).target >= units)
            return false;
    return true;
}

static uint32_t jump_offset(const uint8_t *code, uint32_t bci, uint8_t format)
{
    if (format == DALVIK_10T)
        return (uint32_t)((dalvik_unit(code, bci) >> 8 ^ 0x80) - 0x80);
    return format == DALVIK_30T ? dalvik_word(code, bci + 1)
                                : (uint32_t)(int16_t)dalvik_unit(code, bci + 1);
}

bool dalvik_decode(const uint8_t *code, uint32_t size, uint32_t bci, struct insn *out)
{
    uint32_t units = size / 2;
    if (bci >= units || size % 2)
        return false;
    uint8_t opcode = (uint8_t)dalvik_unit(code, bci), format = dalvik_opcodes[opcode].format;
    uint32_t length = format >> 4;
    if (!length || length > units - bci)
        return false;
    *out = (struct insn){.bci = bci,
                         .length = skip_tables(code, units, bci + length) - bci,
                         .opcode = opcode,
                         .listed = opcode,
                         .flags = dalvik_opcodes[opcode].flags};
    if (insn_is_switch(out) && !decode_switch(code, units, out))
        return false;
    if (format == DALVIK_10T || format == DALVIK_20T || format == DALVIK_30T ||
        format == DALVIK_21T || format == DALVIK_22T)
        out->target = bci + jump_offset(code, bci, format);
    return out->target < units;
}
