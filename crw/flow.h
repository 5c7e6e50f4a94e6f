/* A method's instructions, basic blocks and edges, and what the analyses learn about them. */
#ifndef BPROF_FLOW_H
#define BPROF_FLOW_H
#include "classfile.h"
#include "graph.h"
#include "opcodes.h"

/* An instruction in its method. */
struct step {
    struct insn insn;
    uint32_t block;
    uint16_t completes;  /* a constructor call that leaves its object on top: the `new`, plus one */
    uint16_t allocation; /* the one whose probe follows it, plus one; or 0 */
    uint8_t monitors;    /* held as it begins */
    bool leader;         /* starts a block */
    bool may_throw;      /* and the plan has to learn when it does */
    bool unconstructed;  /* `this` awaits its super() or this() call */
    bool constructs;     /* is that call */
};

enum edge_kind {
    EDGE_FALL,
    EDGE_JUMP,   /* all of an instruction's jumps to one target */
    EDGE_RESUME, /* from a jsr to where its subroutine returns */
};

struct edge {
    uint32_t from, to; /* blocks */
    uint32_t next_in;  /* another edge to the same block, or NONE */
    enum edge_kind kind;
    float frequency;
};

struct block {
    uint32_t first, last;                              /* steps */
    uint32_t first_out, out_count, first_in, in_count; /* edges */
    uint32_t loop;   /* the header of its innermost loop, or NONE */
    uint32_t outer;  /* of a header: the header of the enclosing loop, or NONE */
    float frequency; /* a guess, per call */
    uint16_t depth;  /* of the operand stack as it begins */
    bool is_handler, reached;
};

/* An entry of the exception table. */
struct guard {
    uint32_t first, end; /* steps */
    uint32_t block;
    uint16_t type;
};

struct flow {
    const struct crw_class *cls;
    const struct crw_method *method;
    struct step *steps;
    struct block *blocks;
    struct edge *edges;
    struct guard *guards;
    uint16_t *step_at; /* per byte of code, the step that it is part of */
    uint32_t step_count, block_count, edge_count, guard_count;
    bool is_constructor, has_subroutines, has_monitors;
    bool tangled;          /* a loop has a second entry, or a handler is also jumped to */
    bool confuses_objects; /* paths that meet disagree on where unconstructed objects are */
    bool unpaired;         /* its monitors do not nest, so no JIT takes it anyway */
};

/* Splits a method into blocks and links them. */
enum crw_status flow_build(struct arena *arena, const struct crw_class *cls,
                           const struct crw_method *method, struct flow *flow);

/* Follows the code from its entry: what is reached, stack depths, locks, the constructor's two
 * parts, and which instructions can throw. It does not rely on a StackMapTable. */
enum crw_status flow_analyse(struct arena *arena, struct flow *flow);

/* Finds the loops and guesses how often blocks and edges run. */
enum crw_status flow_estimate(struct arena *arena, struct flow *flow);

/* Whether `block` lies in the loop of `header`, at any depth. */
bool flow_in_loop(const struct flow *flow, uint32_t block, uint32_t header);

/* The field of this class that `insn` names, or NULL. */
const struct crw_field *flow_own_field(const struct flow *flow, const struct insn *insn);

static inline bool guard_covers(const struct guard *guard, uint32_t step)
{
    return step >= guard->first && step < guard->end;
}

static inline const struct insn *block_end(const struct flow *flow, uint32_t block)
{
    return &flow->steps[flow->blocks[block].last].insn;
}

static inline bool is_return(uint8_t opcode)
{
    return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

static inline bool is_jsr(uint8_t opcode)
{
    return opcode == OP_JSR || opcode == OP_JSR_W;
}
#endif
