#include "disassemble.h"

#include "isa.h"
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
    enum profile_isa isa = isa_of(method->data);
    if (method->data->flags & PROFILE_NO_CODE)
        return isa_opcode_name(isa, insn->listed);
    const char *name = isa_opcode_name(isa, insn->opcode);
    const char *rest = (isa == PROFILE_ISA_DALVIK ? dalvik_operands : operands)(method, insn);
    return rest ? FORMAT("%s%s %s", insn->listed != insn->opcode ? "wide " : "", name, rest) : name;
}

size_t switch_cases(const struct method *method, const struct insn *insn, struct switch_case **out)
{
    if (!insn_is_switch(insn))
        return 0;
    uint32_t count = (uint32_t)insn->value;
    *out = NEW(struct switch_case, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        struct insn_case choice = isa_switch_case(method->data, insn, i);
        (*out)[i] = (struct switch_case){FORMAT("case %d", choice.key), choice.target};
    }
    (*out)[count] = (struct switch_case){"default", insn->target};
    return count + 1;
}
