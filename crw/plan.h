/* Where a method's probes go. Both probe styles, and the solver, work from this one plan. */
#ifndef BPROF_PLAN_H
#define BPROF_PLAN_H
#include "crw.h"
#include "flow.h"

enum { MAX_KEPT = 12 };

/* A counter that a loop keeps in a local, and adds to memory when control leaves the loop. */
struct kept {
    uint32_t counter, header;
};

/* The sites from which a handler can get an exception. Each has a slot among the throws. */
struct catcher {
    uint32_t first_site, site_count, first_throw;
};

/* A site is an instruction that may throw. A local holds the number of the latest, so that a
 * handler can count where the flow broke off. The first `site_count` throws are for exceptions
 * that leave the method. */
struct crw_plan {
    struct flow flow;
    struct graph graph;
    struct crw_options options;
    struct crw_probed probed;
    uint32_t *site_steps, site_count;
    struct catcher *catchers; /* per block */
    struct kept kept[MAX_KEPT];
    uint32_t kept_count;
    struct crw_allocation *allocations;
    uint32_t allocation_count;
    struct layout *layout; /* once the code has been emitted */
};

/* Each block is an arc between two nodes, so that its probe can stand for any edge that is the
 * only way in or out. The entry arc comes first, then those of blocks, of edges, and of exits. */
static inline uint32_t node_before(uint32_t block)
{
    return 1 + 2 * block;
}

static inline uint32_t node_after(uint32_t block)
{
    return 2 + 2 * block;
}

static inline uint32_t block_arc(uint32_t block)
{
    return 1 + block;
}

static inline uint32_t edge_arc(const struct flow *flow, uint32_t edge)
{
    return 1 + flow->block_count + edge;
}

static inline bool has_one_way_in(const struct flow *flow, uint32_t block)
{
    return flow->blocks[block].in_count == 1 && !flow->blocks[block].is_handler && block != 0;
}

/* Plans one method, whose role is a set of enum crw_role. */
enum crw_status plan_method(struct arena *arena, const struct crw_class *cls, uint32_t method,
                            const struct crw_options *options, unsigned role,
                            struct crw_plan **out);

/* Whether a probe at the start of `block` leaves the method's monitors provably paired. */
bool plan_keeps_pairing(const struct flow *flow, uint32_t block);

/* Lists the allocations, marks the steps that a probe follows, and adds the counters of those.
 * False when memory is short. */
bool plan_allocations(struct arena *arena, struct crw_plan *plan);
/* Keeps the loops that have such a probe from counting in locals. */
void plan_spare_allocating_loops(struct crw_plan *plan);

/* An array of this type takes (length + add) >>> shift units of the alignment. */
struct array_formula {
    uint32_t add, shift;
};
struct array_formula plan_array_formula(const struct crw_heap *heap, const char *type);

/* The allocation whose probe follows a step, or NULL. */
static inline const struct crw_allocation *plan_allocation_after(const struct crw_plan *plan,
                                                                 uint32_t step)
{
    uint32_t number = plan->flow.steps[step].allocation;
    return number ? &plan->allocations[number - 1] : NULL;
}

/* Picks the loops that count in locals. */
void plan_loops(struct crw_plan *plan);

/* Whether the innermost loop of `block` counts in locals. */
bool plan_counts_locally(const struct crw_plan *plan, uint32_t block);

/* Whether an exception of `step` would leave the method where no handler may wait for it. */
bool plan_throws_unseen(const struct flow *flow, const struct step *step);
#endif
