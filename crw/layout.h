/* A method's code with its probes, and the one map from old positions to new.
 *
 * All that we add for an instruction stands next to it, under the same handlers:
 *
 *     start:  code of the edge that falls in;  goto label
 *     pad:    code of an edge that jumps in;   goto label     (any number)
 *     spare:  goto label                       (a handler, should its count overflow the stack)
 *     catch:  count the exception              (a handler)
 *     label:  the block's probe;  record the site
 *     at:     the instruction;  measure what it has allocated
 */
#ifndef BPROF_LAYOUT_H
#define BPROF_LAYOUT_H
#include "probes.h"

struct place {
    uint32_t start, label, at;
    bool wide; /* its jump has outgrown 16 bits */
};

struct handler_place {
    uint32_t spare, catch_at, catch_end; /* 0 for none */
    uint16_t spare_type;
};

enum landing_kind {
    LANDING_PAD,     /* has the frame of `step` */
    LANDING_SKIP,    /* has the state just after `step`, a widened conditional jump */
    LANDING_RETHROW, /* our catch-all handler for the part of the method that holds `step` */
};

/* A new jump target or handler, which needs a stack map frame. */
struct landing {
    enum landing_kind kind;
    uint32_t offset, step;
};

struct layout {
    struct writer code;
    struct place *places;           /* per step, and one for the end of the original code */
    struct handler_place *handlers; /* per block */
    uint32_t *pads;                 /* per edge; 0 for none */
    uint32_t *calls;                /* per arc: see probe_arc */
    struct landing *landings;       /* by offset */
    uint32_t landing_count;
    uint32_t entry_counted; /* the offset from which the call has been counted */
    uint32_t rethrow[2];    /* by whether `this` is unconstructed; 0 for none */
    struct probe_locals locals;
    uint32_t max_stack;
};

/* Emits the code, widening jumps until all fit, and sets plan->layout. */
enum crw_status layout_method(struct arena *arena, struct crw_plan *plan, struct crw_pool *pool);

/* Writes the exception table, and returns how many entries of ours precede the original ones. */
uint32_t layout_write_handlers(const struct crw_plan *plan, struct writer *out);

/* The place of the instruction that holds original offset `bci`, or of the end. */
static inline const struct place *layout_place(const struct crw_plan *plan, uint32_t bci)
{
    const struct flow *flow = &plan->flow;
    return &plan->layout
                ->places[bci < flow->method->code_size ? flow->step_at[bci] : flow->step_count];
}

/* Writes a method's Code attribute from its length on. */
enum crw_status code_write(struct arena *arena, struct crw_plan *plan, struct crw_pool *pool,
                           struct writer *out);

/* Writes the body of the StackMapTable. `original` is empty if the method had none. */
enum crw_status frames_write(struct arena *arena, const struct crw_plan *plan,
                             struct reader original, struct crw_pool *pool, struct writer *out);
#endif
