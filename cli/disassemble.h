#ifndef BPROF_DISASSEMBLE_H
#define BPROF_DISASSEMBLE_H
#include "selection.h"

/* An instruction with its operands, as printable text. A switch's cases are left to the caller. */
const char *disassemble(const struct method *method, const struct insn *insn);
#endif
