/* What instructions do to the operand stack, for analyses that each have their own idea of a value.
 * A long or a double takes two slots, the upper of which holds 0. */
#ifndef BPROF_STACK_H
#define BPROF_STACK_H
#include "classfile.h"
#include "opcodes.h"

struct effect {
    uint32_t pops, pushes; /* slots */
    struct crw_text type;  /* the descriptor of the result, if a constant gives it */
};

struct stack {
    uint32_t *slots;
    uint32_t depth, capacity;
};

/* Takes the first type off a list of field descriptors. */
struct crw_text descriptor_next(struct crw_text *list);

/* The parameters of a method descriptor, as such a list. */
struct crw_text descriptor_parameters(struct crw_text method);

static inline uint32_t type_slots(char type)
{
    return type == 'J' || type == 'D' ? 2 : type && type != 'V';
}

struct effect stack_effect(const struct crw_class *cls, const struct insn *insn);

static inline bool stack_allows(const struct stack *stack, const struct effect *effect)
{
    return effect->pops <= stack->depth &&
           stack->depth - effect->pops + effect->pushes <= stack->capacity;
}

/* Pops the operands and pushes `result`; a dup or swap moves what is there. */
void stack_apply(struct stack *stack, const struct insn *insn, const struct effect *effect,
                 uint32_t result);
#endif
