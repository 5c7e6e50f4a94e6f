#include "stack.h"

struct crw_text descriptor_next(struct crw_text *list)
{
    uint32_t size = 0;
    while (size < list->size && list->bytes[size] == '[')
        size++;
    if (size < list->size && list->bytes[size] == 'L') {
        const char *end = memchr(list->bytes + size, ';', list->size - size);
        size = end ? (uint32_t)(end - list->bytes) : list->size;
    }
    size += size < list->size;
    struct crw_text type = {list->bytes, size};
    *list = (struct crw_text){list->bytes + size, list->size - size};
    return type;
}

/* Returns the slots of the parameters, and leaves the return type in *descriptor. A class name may
 * hold a parenthesis, so the types are walked. */
static uint32_t skip_parameters(struct crw_text *descriptor)
{
    uint32_t slots = 0;
    descriptor_next(descriptor);
    while (descriptor->size && descriptor->bytes[0] != ')')
        slots += type_slots(descriptor_next(descriptor).bytes[0]);
    descriptor_next(descriptor);
    return slots;
}

struct crw_text descriptor_parameters(struct crw_text method)
{
    struct crw_text result = method;
    skip_parameters(&result);
    uint32_t size = method.size - result.size;
    return size < 2 ? crw_text("") : (struct crw_text){method.bytes + 1, size - 2};
}

static struct crw_text loaded_type(const struct crw_class *cls, uint32_t index)
{
    switch (crw_constant_tag(cls, index)) {
    case CONSTANT_INTEGER:
        return crw_text("I");
    case CONSTANT_FLOAT:
        return crw_text("F");
    case CONSTANT_LONG:
        return crw_text("J");
    case CONSTANT_DOUBLE:
        return crw_text("D");
    case CONSTANT_STRING:
        return crw_text("Ljava/lang/String;");
    case CONSTANT_CLASS:
        return crw_text("Ljava/lang/Class;");
    case CONSTANT_METHOD_TYPE:
        return crw_text("Ljava/lang/invoke/MethodType;");
    case CONSTANT_METHOD_HANDLE:
        return crw_text("Ljava/lang/invoke/MethodHandle;");
    default:
        return crw_utf8(cls, crw_member(cls, index).descriptor);
    }
}

static bool shuffles(uint8_t opcode)
{
    return opcode >= OP_DUP && opcode <= OP_SWAP;
}

struct effect stack_effect(const struct crw_class *cls, const struct insn *insn)
{
    const struct opcode *op = &opcodes[insn->opcode];
    struct effect effect = {op->pops, type_slots(op->pushes), crw_text("")};
    if (op->pushes != '?')
        return effect;
    if (shuffles(insn->opcode)) {
        effect.pushes = effect.pops + (insn->opcode == OP_SWAP  ? 0
                                       : insn->opcode < OP_DUP2 ? 1
                                                                : 2);
    } else if (insn->opcode == OP_MULTIANEWARRAY) {
        effect.pops = (uint32_t)insn->value;
    } else if (insn->opcode <= OP_LDC2_W ||
               (insn->opcode >= OP_GETSTATIC && insn->opcode <= OP_INVOKEDYNAMIC)) {
        effect.type = loaded_type(cls, insn->index);
        if (op->flags & OPCODE_CALLS)
            effect.pops += skip_parameters(&effect.type);
        effect.pushes = effect.type.size ? type_slots(effect.type.bytes[0]) : 0;
        if (insn->opcode == OP_PUTSTATIC || insn->opcode == OP_PUTFIELD)
            effect = (struct effect){effect.pops + effect.pushes, 0, crw_text("")};
    }
    return effect;
}

void stack_apply(struct stack *stack, const struct insn *insn, const struct effect *effect,
                 uint32_t result)
{
    uint32_t *base = stack->slots + stack->depth - effect->pops;
    stack->depth += effect->pushes - effect->pops;
    if (insn->opcode == OP_SWAP) {
        uint32_t lower = base[0];
        base[0] = base[1];
        base[1] = lower;
    } else if (shuffles(insn->opcode)) {
        uint32_t copied = effect->pushes - effect->pops;
        for (uint32_t i = effect->pushes; i-- > copied;)
            base[i] = base[i - copied];
        for (uint32_t i = 0; i < copied; i++)
            base[i] = base[effect->pops + i];
    } else {
        for (uint32_t i = 0; i < effect->pushes; i++)
            base[i] = i ? 0 : result;
    }
}
