#include "types.h"

enum { FIRST_ARRAY_TYPE = 4 };

uint32_t type_named(struct types *types, struct crw_text class_name)
{
    struct type_name *names =
        arena_grow(types->arena, types->names, types->name_count, sizeof *names);
    if (!names)
        return TYPE_TOP;
    names[types->name_count] = (struct type_name){class_name, 0};
    types->names = names;
    return TYPE_NAMED | types->name_count++ << TYPE_SHIFT;
}

static uint32_t type_of_class(uint32_t constant)
{
    return TYPE_OBJECT | constant << TYPE_SHIFT;
}

static uint32_t type_of_descriptor(struct types *types, struct crw_text descriptor)
{
    switch (descriptor.size ? descriptor.bytes[0] : 0) {
    case 0:
        return TYPE_TOP;
    case 'F':
        return TYPE_FLOAT;
    case 'D':
        return TYPE_DOUBLE;
    case 'J':
        return TYPE_LONG;
    case 'N':
        return TYPE_NULL;
    case '[':
        return type_named(types, descriptor);
    case 'L':
        if (descriptor.size < 2)
            return TYPE_TOP;
        return type_named(types, (struct crw_text){descriptor.bytes + 1, descriptor.size - 2});
    default:
        return TYPE_INT;
    }
}

bool frame_create(struct types *types, struct frame *frame)
{
    const struct crw_method *m = types->flow->method;
    frame->locals =
        (struct stack){ARENA_NEW(types->arena, uint32_t, m->max_locals), 0, m->max_locals};
    uint32_t depth =
        m->max_stack + 1U; /* our handlers need one slot, even if the method has none */
    frame->stack = (struct stack){ARENA_NEW(types->arena, uint32_t, depth), 0, depth};
    return !types->arena->failed;
}

static void copy_slots(struct stack *to, const struct stack *from)
{
    memcpy(to->slots, from->slots, from->depth * sizeof *to->slots);
    to->depth = from->depth;
}

void frame_copy(struct frame *to, const struct frame *from)
{
    copy_slots(&to->locals, &from->locals);
    copy_slots(&to->stack, &from->stack);
}

bool types_append(struct stack *slots, uint32_t type)
{
    if (slots->depth + type_width(type) > slots->capacity)
        return false;
    slots->slots[slots->depth++] = type;
    if (type_width(type) == 2)
        slots->slots[slots->depth++] = TYPE_TOP;
    return true;
}

bool frame_enter(struct types *types, struct frame *frame)
{
    const struct flow *flow = types->flow;
    bool fits = true;
    if (flow->is_constructor)
        fits = types_append(&frame->locals, TYPE_UNCONSTRUCTED_THIS);
    else if (!(flow->method->access & ACC_STATIC))
        fits = types_append(&frame->locals, type_of_class(flow->cls->this_class));
    for (struct crw_text list = descriptor_parameters(flow->method->descriptor); fits && list.size;)
        fits = types_append(&frame->locals, type_of_descriptor(types, descriptor_next(&list)));
    return fits;
}

static uint32_t element_of(struct types *types, uint32_t array)
{
    struct crw_text name = crw_text("");
    if ((array & TYPE_TAG) == TYPE_NAMED)
        name = types->names[array >> TYPE_SHIFT].text;
    else if ((array & TYPE_TAG) == TYPE_OBJECT)
        name = crw_class_name(types->flow->cls, array >> TYPE_SHIFT);
    if (!name.size)
        return TYPE_NULL;
    return type_of_descriptor(types, (struct crw_text){name.bytes + 1, name.size - 1});
}

static uint32_t array_of(struct types *types, const struct insn *insn)
{
    struct crw_text element = crw_class_name(types->flow->cls, insn->index);
    const char *name;
    if (insn->opcode == OP_NEWARRAY)
        name = arena_printf(types->arena, "[%c", "ZCFDBSIJ"[(insn->value - FIRST_ARRAY_TYPE) & 7]);
    else if (element.size && element.bytes[0] == '[')
        name = arena_printf(types->arena, "[%.*s", (int)element.size, element.bytes);
    else
        name = arena_printf(types->arena, "[L%.*s;", (int)element.size, element.bytes);
    return name ? type_named(types, crw_text(name)) : TYPE_TOP;
}

static uint32_t result_of(struct types *types, const struct frame *frame, const struct insn *insn,
                          const struct effect *effect)
{
    const struct opcode *op = &opcodes[insn->opcode];
    if (op->flags & OPCODE_LOADS)
        return insn->index < frame->locals.depth ? frame->locals.slots[insn->index] : TYPE_TOP;
    switch (insn->opcode) {
    case OP_AALOAD:
        return element_of(types, frame->stack.slots[frame->stack.depth - 2]);
    case OP_NEW:
        return TYPE_UNCONSTRUCTED | insn->bci << TYPE_SHIFT;
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
        return array_of(types, insn);
    case OP_CHECKCAST:
    case OP_MULTIANEWARRAY:
        return type_of_class(insn->index);
    default:
        return type_of_descriptor(types, op->pushes == '?' ? effect->type
                                                           : (struct crw_text){&op->pushes, 1});
    }
}

static bool store(struct stack *locals, uint32_t index, uint32_t type)
{
    if (index + type_width(type) > locals->capacity)
        return false;
    while (locals->depth < index + type_width(type))
        locals->slots[locals->depth++] = TYPE_TOP;
    if (index > 0 && type_width(locals->slots[index - 1]) == 2)
        locals->slots[index - 1] = TYPE_TOP;
    locals->slots[index + type_width(type) - 1] = TYPE_TOP;
    locals->slots[index] = type;
    return true;
}

static void replace(struct stack *slots, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < slots->depth; i++)
        if (slots->slots[i] == from)
            slots->slots[i] = to;
}

bool frame_step(struct types *types, struct frame *frame, const struct insn *insn)
{
    const struct crw_class *cls = types->flow->cls;
    struct effect effect = stack_effect(cls, insn);
    if (!stack_allows(&frame->stack, &effect))
        return false;
    uint32_t operand =
        effect.pops ? frame->stack.slots[frame->stack.depth - effect.pops] : TYPE_TOP;
    stack_apply(&frame->stack, insn, &effect,
                effect.pushes ? result_of(types, frame, insn, &effect) : TYPE_TOP);
    if (opcodes[insn->opcode].flags & OPCODE_STORES)
        return store(&frame->locals, insn->index, operand);

    bool is_this = operand == TYPE_UNCONSTRUCTED_THIS;
    if (insn->opcode == OP_INVOKESPECIAL &&
        (is_this || (operand & TYPE_TAG) == TYPE_UNCONSTRUCTED)) {
        uint32_t made =
            type_of_class(is_this ? cls->this_class : crw_member(cls, insn->index).owner);
        replace(&frame->locals, operand, made);
        replace(&frame->stack, operand, made);
    }
    return true;
}
