#include "disassemble.h"

#include "text.h"

static const char *constant(const struct method *method, const struct insn *insn)
{
    const char *text = profile_find_constant(method->owner, insn->index);
    return text ? printable(text) : FORMAT("#%u", insn->index);
}

/* JVMS 6.5, newarray */
static const char *array_type(int32_t code)
{
    static const char *const names[] = {"boolean", "char",  "float", "double",
                                        "byte",    "short", "int",   "long"};
    return code >= 4 && code < 4 + (int32_t)LENGTH(names) ? names[code - 4] : FORMAT("%d", code);
}

static const char *operands(const struct method *method, const struct insn *insn)
{
    switch ((enum operand)opcodes[insn->opcode].operand) {
    case OPERAND_BYTE:
    case OPERAND_SHORT:
        return FORMAT("%d", insn->value);
    case OPERAND_ARRAY_TYPE:
        return array_type(insn->value);
    case OPERAND_LOCAL:
        return FORMAT("%u", insn->index);
    case OPERAND_INCREMENT:
        return FORMAT("%u, %d", insn->index, insn->value);
    case OPERAND_CONSTANT1:
    case OPERAND_CONSTANT:
    case OPERAND_CONSTANT4:
        return constant(method, insn);
    case OPERAND_DIMENSIONS:
        return FORMAT("%s, %d", constant(method, insn), insn->value);
    case OPERAND_JUMP:
    case OPERAND_JUMP4:
        return FORMAT("%u", insn->target);
    case OPERAND_NONE:
    case OPERAND_SWITCH:
    case OPERAND_WIDE:
        break;
    }
    return NULL;
}

const char *disassemble(const struct method *method, const struct insn *insn)
{
    const char *name = opcodes[insn->opcode].name, *rest = operands(method, insn);
    bool wide = method->data->code[insn->bci] == OP_WIDE;
    return rest ? FORMAT("%s%s %s", wide ? "wide " : "", name, rest) : name;
}
