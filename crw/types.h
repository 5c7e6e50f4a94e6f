/* The verifier's view of a frame (JVMS 4.10.1), and how straight-line code changes it. Paths are
 * never merged here, so no class has to be looked up. */
#ifndef BPROF_TYPES_H
#define BPROF_TYPES_H
#include "flow.h"
#include "stack.h"

/* A type is a tag of verification_type_info, plus its operand shifted left by TYPE_SHIFT. */
enum {
    TYPE_TOP,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_NULL,
    TYPE_UNCONSTRUCTED_THIS,
    TYPE_OBJECT,        /* a class constant */
    TYPE_UNCONSTRUCTED, /* the original offset of its `new` */
    TYPE_NAMED,         /* ours: an entry of `names`, which gets a constant only if it is written */
    TYPE_SHIFT = 4,
    TYPE_TAG = (1 << TYPE_SHIFT) - 1,
};

struct type_name {
    struct crw_text text;
    uint16_t constant;
};

struct types {
    struct arena *arena;
    const struct flow *flow;
    struct type_name *names;
    uint32_t name_count;
};

/* By slot: the upper half of a long or double is TYPE_TOP, and so is every local from
 * locals.depth on. */
struct frame {
    struct stack locals, stack;
};

static inline uint32_t type_width(uint32_t type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE ? 2 : 1;
}

uint32_t type_named(struct types *types, struct crw_text class_name);

/* An empty frame with room for the method's locals and stack. False when memory is short. */
bool frame_create(struct types *types, struct frame *frame);
void frame_copy(struct frame *to, const struct frame *from);

/* False if there is no room. */
bool types_append(struct stack *slots, uint32_t type);

/* Gives an empty frame the method's parameters. */
bool frame_enter(struct types *types, struct frame *frame);

/* False if the code is not valid. */
bool frame_step(struct types *types, struct frame *frame, const struct insn *insn);
#endif
