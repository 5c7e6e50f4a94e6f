/* A profile's code in any instruction set. Readers of a profile use these, and of a walk's `insn`
 * only bci, length, target, listed and flags. They never index the code or `opcodes`. */
#ifndef BPROF_ISA_H
#define BPROF_ISA_H
#include "profile.h"

/* More of enum profile_method_flag. */
enum {
    /* Its code is Dalvik's, as is all in a profile of PROFILE_ISA_DALVIK. A bci counts 16-bit
     * units, code_size still counts bytes, and max_locals is the number of registers. */
    PROFILE_DALVIK = 256,
    /* The VM would not give its code, which is all zeros. Each byte stands for an instruction
     * ISA_UNKNOWN, and `jumps` also lists falling through. A walk meets only those that ran. */
    PROFILE_NO_CODE = 512,
    /* It was stepped, so of a branch to the very next instruction it is unknown how often it was
     * taken. */
    PROFILE_STEPPED = 1024,
};

enum {
    ISA_OPCODES = 256,
    ISA_UNKNOWN = 255,   /* which no class file holds */
    ISA_LONGEST = 65535, /* no method has more bcis */
};

/* Takes `insn.listed`, or any number below ISA_OPCODES. */
const char *isa_opcode_name(enum profile_isa isa, unsigned opcode);

static inline enum profile_isa isa_of(const struct profile_method *method)
{
    return method->flags & PROFILE_DALVIK ? PROFILE_ISA_DALVIK : PROFILE_ISA_JVM;
}

/* One more than the last bci. */
static inline uint32_t isa_length(const struct profile_method *method)
{
    return method->flags & PROFILE_DALVIK ? method->code_size / 2 : method->code_size;
}

/* The `listed` of the instruction that starts at `bci`. */
static inline uint8_t isa_opcode_at(const struct profile_method *method, uint32_t bci)
{
    if (method->flags & PROFILE_NO_CODE)
        return ISA_UNKNOWN;
    return method->code[method->flags & PROFILE_DALVIK ? (size_t)2 * bci : bci];
}

static inline bool isa_knows_taken(const struct profile_method *method, const struct insn *branch)
{
    return !(method->flags & PROFILE_STEPPED) || insn_is_switch(branch) ||
           branch->target != branch->bci + branch->length;
}

/* As insn_decode and insn_switch_case. */
bool isa_decode(const struct profile_method *method, uint32_t bci, struct insn *out);
struct insn_case isa_switch_case(const struct profile_method *method, const struct insn *insn,
                                 uint32_t n);
#endif
