/* The Dalvik instruction set. Code is little-endian 16-bit units, and a bci counts those, as in
 * dexdump and in ART's events. */
#ifndef BPROF_DALVIK_H
#define BPROF_DALVIK_H
#include <stddef.h>

#include "opcodes.h"

/* The high digit is the length in code units. */
enum dalvik_format {
    DALVIK_UNUSED,
    DALVIK_10X = 0x10,
    DALVIK_12X,
    DALVIK_11N,
    DALVIK_11X,
    DALVIK_10T,
    DALVIK_20T = 0x20,
    DALVIK_22X,
    DALVIK_21T,
    DALVIK_21S,
    DALVIK_21H,
    DALVIK_21C,
    DALVIK_23X,
    DALVIK_22B,
    DALVIK_22T,
    DALVIK_22S,
    DALVIK_22C,
    DALVIK_30T = 0x30,
    DALVIK_32X,
    DALVIK_31I,
    DALVIK_31T,
    DALVIK_31C,
    DALVIK_35C,
    DALVIK_3RC,
    DALVIK_45CC = 0x40,
    DALVIK_4RCC,
    DALVIK_51L = 0x50,
};

/* A DEX file has a table for each kind of constant. An offset is into an object or a vtable. */
enum dalvik_pool {
    DALVIK_NONE,
    DALVIK_STRING,
    DALVIK_TYPE,
    DALVIK_FIELD,
    DALVIK_METHOD,
    DALVIK_PROTO,
    DALVIK_CALL_SITE,
    DALVIK_METHOD_HANDLE,
    DALVIK_OFFSET,
};

enum {
    DALVIK_RETURN_VOID = 0x0E,
    DALVIK_RETURN_OBJECT = 0x11,
    DALVIK_CONST_WIDE_HIGH16 = 0x19,
    DALVIK_THROW = 0x27,
    DALVIK_PACKED_SWITCH = 0x2B,
    DALVIK_SPARSE_SWITCH = 0x2C,
    DALVIK_INVOKE_STATIC = 0x71,
    DALVIK_RETURN_VOID_NO_BARRIER = 0x73,
    DALVIK_INVOKE_STATIC_RANGE = 0x77,
};

struct dalvik_opcode {
    uint16_t name;  /* for dalvik_name */
    uint8_t format; /* enum dalvik_format */
    uint8_t pool;   /* enum dalvik_pool */
    uint8_t flags;  /* OPCODE_BRANCHES, OPCODE_ENDS, OPCODE_CALLS */
};

extern const struct dalvik_opcode dalvik_opcodes[UINT8_MAX + 1];
const char *dalvik_name(uint8_t opcode);

static inline uint16_t dalvik_unit(const uint8_t *code, uint32_t bci)
{
    return (uint16_t)(code[(size_t)2 * bci] | code[(size_t)2 * bci + 1] << 8);
}

static inline uint32_t dalvik_word(const uint8_t *code, uint32_t bci)
{
    return dalvik_unit(code, bci) | (uint32_t)dalvik_unit(code, bci + 1) << 16;
}

/* As insn_decode, for `size` bytes of code. It gives the flow and leaves out the other operands.
 * Tables of switches and arrays never run, so they count towards the length of the instruction
 * before them. A switch's default is the next instruction. */
bool dalvik_decode(const uint8_t *code, uint32_t size, uint32_t bci, struct insn *out);
struct insn_case dalvik_switch_case(const uint8_t *code, const struct insn *insn, uint32_t n);

/* The index of a profile_constant. */
enum { DALVIK_INDEX_BITS = 28 };
static inline uint32_t dalvik_constant(enum dalvik_pool pool, uint32_t index)
{
    return (uint32_t)pool << DALVIK_INDEX_BITS | (index & ((1U << DALVIK_INDEX_BITS) - 1));
}

/* Stores the constants that a decoded instruction names, and returns how many: up to two. */
static inline unsigned dalvik_constants(const uint8_t *code, const struct insn *insn,
                                        uint32_t out[2])
{
    const struct dalvik_opcode *op = &dalvik_opcodes[insn->opcode];
    if (!op->pool)
        return 0;
    out[0] = dalvik_constant(op->pool, op->format == DALVIK_31C ? dalvik_word(code, insn->bci + 1)
                                                                : dalvik_unit(code, insn->bci + 1));
    if (op->format != DALVIK_45CC && op->format != DALVIK_4RCC)
        return 1;
    out[1] = dalvik_constant(DALVIK_PROTO, dalvik_unit(code, insn->bci + 3));
    return 2;
}
#endif
