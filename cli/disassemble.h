#ifndef BPROF_DISASSEMBLE_H
#define BPROF_DISASSEMBLE_H
#include "selection.h"

/* An instruction with its operands, as printable text. A switch's cases are left to the caller. */
const char *disassemble(const struct method *method, const struct insn *insn);

struct switch_case {
    const char *label; /* "case 3", "default" */
    uint32_t target;
};
/* Lists a switch's cases, the default last, and returns how many: 0 if it is no switch. */
size_t switch_cases(const struct method *method, const struct insn *insn, struct switch_case **out);

/* The operands of a Dalvik instruction, or NULL if it has none. */
const char *dalvik_operands(const struct method *method, const struct insn *insn);
#endif
