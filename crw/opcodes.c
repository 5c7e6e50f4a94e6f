#include "opcodes.h"

#include "bytes.h"

const struct opcode opcodes[OPCODE_COUNT] = {
#define OPCODE(constant, name, operand, pops, pushes, flags)                                       \
    {name, OPERAND_##operand, pops, pushes, flags},
#include "opcodes.def"
#undef OPCODE
};

/* A switch's operands start at the next multiple of four. */
static uint32_t switch_operands(uint32_t bci)
{
    return (bci + 4) & ~3U;
}

struct insn_case insn_switch_case(const uint8_t *code, const struct insn *insn, uint32_t n)
{
    const uint8_t *at = code + switch_operands(insn->bci);
    if (insn->opcode == OP_TABLESWITCH)
        return (struct insn_case){(int32_t)(load_u4(at + 4) + n),
                                  insn->bci + load_u4(at + 12 + (size_t)4 * n)};
    at += 8 + (size_t)8 * n;
    return (struct insn_case){(int32_t)load_u4(at), insn->bci + load_u4(at + 4)};
}

static bool decode_switch(struct reader *r, const uint8_t *code, uint32_t size, struct insn *insn)
{
    bool table = insn->opcode == OP_TABLESWITCH;
    read_bytes(r, switch_operands(insn->bci) - insn->bci - 1);
    insn->target = insn->bci + read_u4(r);
    int64_t cases = (int32_t)read_u4(r);
    if (table)
        cases = (int32_t)read_u4(r) - cases + 1;
    if (cases < 0 || cases > size || !read_bytes(r, (size_t)cases * (table ? 4 : 8)))
        return false;
    insn->value = (int32_t)cases;
    for (uint32_t n = 0; n < cases; n++)
        if (insn_switch_case(code, insn, n).target >= size)
            return false;
    return true;
}

static bool decode_wide(struct reader *r, struct insn *insn)
{
    insn->opcode = read_u1(r);
    insn->index = read_u2(r);
    if (insn->opcode == OP_IINC)
        insn->value = (int16_t)read_u2(r);
    return insn->opcode == OP_IINC ||
           (insn->opcode < OPCODE_COUNT && opcodes[insn->opcode].operand == OPERAND_LOCAL);
}

static int32_t read_i1(struct reader *r)
{
    return (read_u1(r) ^ 0x80) - 0x80;
}

static bool decode_operands(struct reader *r, const uint8_t *code, uint32_t size, struct insn *insn)
{
    const struct opcode *op = &opcodes[insn->opcode];
    switch ((enum operand)op->operand) {
    case OPERAND_NONE:
        if (op->flags & (OPCODE_LOADS | OPCODE_STORES))
            insn->index =
                (insn->opcode - (op->flags & OPCODE_LOADS ? OP_ILOAD_0 : OP_ISTORE_0)) & 3;
        break;
    case OPERAND_BYTE:
    case OPERAND_ARRAY_TYPE:
        insn->value = read_i1(r);
        break;
    case OPERAND_SHORT:
        insn->value = (int16_t)read_u2(r);
        break;
    case OPERAND_LOCAL:
    case OPERAND_CONSTANT1:
        insn->index = read_u1(r);
        break;
    case OPERAND_INCREMENT:
        insn->index = read_u1(r);
        insn->value = read_i1(r);
        break;
    case OPERAND_CONSTANT:
        insn->index = read_u2(r);
        break;
    case OPERAND_CONSTANT4:
        insn->index = (uint16_t)(read_u4(r) >> 16);
        break;
    case OPERAND_DIMENSIONS:
        insn->index = read_u2(r);
        insn->value = read_u1(r);
        break;
    case OPERAND_JUMP:
        insn->target = (uint32_t)((int32_t)insn->bci + (int16_t)read_u2(r));
        break;
    case OPERAND_JUMP4:
        insn->target = insn->bci + read_u4(r);
        break;
    case OPERAND_SWITCH:
        return decode_switch(r, code, size, insn);
    case OPERAND_WIDE:
        return decode_wide(r, insn);
    }
    return true;
}

bool insn_decode(const uint8_t *code, uint32_t size, uint32_t bci, struct insn *out)
{
    if (bci >= size || code[bci] >= OPCODE_COUNT)
        return false;
    struct reader r = {code + bci + 1, code + size, false};
    *out = (struct insn){.bci = bci, .opcode = code[bci], .listed = code[bci]};
    bool known = decode_operands(&r, code, size, out);
    out->flags = known ? opcodes[out->opcode].flags : 0;
    out->length = (uint32_t)(r.at - code) - bci;
    return known && !r.failed && out->target < size;
}
