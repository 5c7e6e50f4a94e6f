/* The instructions that we add. Only this part knows the two probe styles apart. */
#ifndef BPROF_PROBES_H
#define BPROF_PROBES_H
#include "plan.h"

/* Our locals follow the method's own, in this order. Absent ones are NONE. */
struct probe_locals {
    uint32_t array; /* long[]: the counters, in the array style */
    uint32_t site;  /* int: the latest site, if there are several */
    uint32_t scope; /* int: what CRW_SCOPE returned */
    uint32_t longs; /* where the longs begin */
    uint32_t frame; /* its place in the calling-context tree */
    uint32_t start; /* the clock at its entry, if it is traced */
    uint32_t kept;  /* one per kept counter */
    uint32_t end;
};

struct probes {
    const struct crw_plan *plan;
    struct writer *code;
    struct crw_pool *pool;
    struct probe_locals locals;
    uint32_t max_stack;
    uint16_t runtime; /* the constant of the method that most probes call */
};

struct probes probes_begin(const struct crw_plan *plan, struct writer *code, struct crw_pool *pool);

/* Counts the call and sets up our locals. Returns the offset just after the count. */
uint32_t probe_entry(struct probes *p);

/* Counts one passage of `arc`, if it has a counter. `depth` is that of the operand stack. Returns
 * the offset of the call to the runtime, or in the array style of the probe; 0 for neither. */
uint32_t probe_arc(struct probes *p, uint32_t arc, uint32_t depth);

/* Moves what a loop has kept in locals to memory. */
void probe_flush(struct probes *p, uint32_t header, uint32_t depth);

/* Records that `site` is next. `known` is the site recorded before, or NONE. */
void probe_site(struct probes *p, uint32_t site, uint32_t known);

/* With an exception on the stack, counts it for the site that threw. */
void probe_throw(struct probes *p, const struct catcher *catcher);

/* Reports that the frame is about to return or throw. */
void probe_exit(struct probes *p, bool thrown);

/* Switch the thread to the scope of the method's role, if it has one, and back. */
void probe_scope(struct probes *p);
void probe_unscope(struct probes *p);

/* Moves the thread in the calling-context tree, if there is one. */
void probe_move(struct probes *p, enum crw_move move);

/* Measures the object that `step` has just left on the stack, if the plan says so. Should that
 * overflow the stack, the step is seen to have thrown. */
void probe_allocation(struct probes *p, uint32_t step);

/* Lets the runtime find a thread's counters again, if `insn` is where it could lose them. */
void probe_adopt(struct probes *p, const struct insn *insn);
#endif
