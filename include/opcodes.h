/* The JVM instruction set: one table and one decoder, for the rewriter and the disassembler. */
#ifndef BPROF_OPCODES_H
#define BPROF_OPCODES_H
#include <stdbool.h>
#include <stdint.h>

enum {
#define OPCODE(constant, name, operand, pops, pushes, flags) OP_##constant,
#include "opcodes.def"
#undef OPCODE
    OPCODE_COUNT
};

enum operand {
    OPERAND_NONE,
    OPERAND_BYTE,       /* value */
    OPERAND_SHORT,      /* value */
    OPERAND_ARRAY_TYPE, /* value: 4 is boolean ... 11 is long */
    OPERAND_LOCAL,      /* index */
    OPERAND_INCREMENT,  /* index, value */
    OPERAND_CONSTANT1,  /* index into the constant pool, in one byte */
    OPERAND_CONSTANT,   /* the same, in two */
    OPERAND_CONSTANT4,  /* the same, and two more bytes */
    OPERAND_DIMENSIONS, /* index into the constant pool, value */
    OPERAND_JUMP,       /* target */
    OPERAND_JUMP4,      /* target */
    OPERAND_SWITCH,     /* target is the default, value the number of cases */
    OPERAND_WIDE,
};

enum opcode_flag {
    OPCODE_BRANCHES = 1, /* chooses among successors: a conditional jump or a switch */
    OPCODE_ENDS = 2,     /* never goes straight on to the next instruction */
    OPCODE_THROWS = 4,   /* has linking or run-time exceptions */
    OPCODE_CALLS = 8,
    OPCODE_LOADS = 16,  /* pushes a local */
    OPCODE_STORES = 32, /* pops into a local */
};

struct opcode {
    const char *name;
    uint8_t operand; /* enum operand */
    uint8_t pops;    /* stack slots, without those that a descriptor or an operand adds */
    char pushes;     /* I J F D, A reference, N null, R return address, ? it depends, 0 nothing */
    uint8_t flags;   /* enum opcode_flag */
};

extern const struct opcode opcodes[OPCODE_COUNT];

struct insn {
    uint32_t bci, length;
    uint32_t target; /* a bci inside the code, not yet known to start an instruction */
    int32_t value;
    uint16_t index; /* also the local that a form such as iload_2 implies */
    uint8_t opcode; /* under a `wide` prefix, the widened instruction */
    uint8_t listed; /* the opcode that profiles go by, which there is `wide` */
    uint8_t flags;  /* enum opcode_flag */
};

static inline bool insn_is_switch(const struct insn *insn)
{
    return insn->flags & OPCODE_BRANCHES && insn->flags & OPCODE_ENDS;
}

/* Decodes the instruction at `bci`. False if it is unknown, cut short, or jumps out of the code. */
bool insn_decode(const uint8_t *code, uint32_t size, uint32_t bci, struct insn *out);

struct insn_case {
    int32_t key;
    uint32_t target;
};

/* Case `n` of a decoded switch, for n < insn->value. */
struct insn_case insn_switch_case(const uint8_t *code, const struct insn *insn, uint32_t n);

static inline bool insn_has_constant(const struct insn *insn)
{
    uint8_t operand = opcodes[insn->opcode].operand;
    return operand >= OPERAND_CONSTANT1 && operand <= OPERAND_DIMENSIONS;
}

static inline bool insn_has_target(const struct insn *insn)
{
    uint8_t operand = opcodes[insn->opcode].operand;
    return operand >= OPERAND_JUMP && operand <= OPERAND_SWITCH;
}
#endif
