/* Guesses where a method spends its time, so that probes can go elsewhere. A wrong guess costs
 * speed, never exactness. */
#include "flow.h"

#define LOOP_TRIPS 8.0F
#define HANDLER_FREQUENCY 1e-4F
#define MAX_FREQUENCY 1e20F
#define MIN_FREQUENCY 1e-20F /* a thread may flush denormals, and a plan must be repeatable */

/* A depth-first search from the entry and from each handler. */
struct search {
    uint32_t *postorder, count;
    uint32_t *opened, *closed; /* per block: when it was met, and the last one met below it */
    uint32_t *path, *next_edge, clock;
};

static void search_from(const struct flow *flow, struct search *s, uint32_t root)
{
    uint32_t depth = 0;
    s->path[depth++] = root;
    s->opened[root] = ++s->clock;
    while (depth) {
        uint32_t b = s->path[depth - 1];
        const struct block *block = &flow->blocks[b];
        if (s->next_edge[b] == block->out_count) {
            s->closed[b] = s->clock;
            s->postorder[s->count++] = b;
            depth--;
            continue;
        }
        uint32_t to = flow->edges[block->first_out + s->next_edge[b]++].to;
        if (!s->opened[to]) {
            s->opened[to] = ++s->clock;
            s->path[depth++] = to;
        }
    }
}

static bool descends(const struct search *s, uint32_t block, uint32_t from)
{
    return s->opened[block] >= s->opened[from] && s->opened[block] <= s->closed[from];
}

/* The header of the outermost loop found so far around `block`, or the block itself. */
static uint32_t outermost(const struct flow *flow, uint32_t block)
{
    if (flow->blocks[block].loop == NONE)
        return block;
    for (block = flow->blocks[block].loop; flow->blocks[block].outer != NONE;)
        block = flow->blocks[block].outer;
    return block;
}

/* Walks back from the edges that return to `header`. Inner loops have been found already. */
static void find_loop(struct flow *flow, struct search *s, uint32_t header)
{
    uint32_t pending = 0;
    s->path[pending++] = header;
    while (pending) {
        uint32_t e = flow->blocks[s->path[--pending]].first_in;
        for (; e != NONE; e = flow->edges[e].next_in) {
            if (!descends(s, flow->edges[e].from, header)) {
                flow->tangled |= flow->edges[e].to != header && descends(s, flow->edges[e].from, 0);
                continue;
            }
            flow->blocks[header].loop = header;
            uint32_t b = outermost(flow, flow->edges[e].from);
            if (b == header)
                continue;
            struct block *block = &flow->blocks[b];
            *(block->loop == NONE ? &block->loop : &block->outer) = header;
            s->path[pending++] = b;
        }
    }
}

bool flow_in_loop(const struct flow *flow, uint32_t block, uint32_t header)
{
    uint32_t loop = flow->blocks[block].loop;
    while (loop != NONE && loop != header)
        loop = flow->blocks[loop].outer;
    return loop == header;
}

static bool tests_assertions(const struct flow *flow, const struct block *block)
{
    if (block->last == block->first || flow->steps[block->last - 1].insn.opcode != OP_GETSTATIC)
        return false;
    uint16_t name = crw_member(flow->cls, flow->steps[block->last - 1].insn.index).name;
    return crw_text_is(crw_utf8(flow->cls, name), "$assertionsDisabled");
}

/* Values are seldom equal, null or negative (Ball and Larus, "Branch prediction for free"). */
static float odds_of_jump(const struct flow *flow, uint32_t b)
{
    switch (block_end(flow, b)->opcode) {
    case OP_IFNULL:
    case OP_IF_ICMPEQ:
    case OP_IF_ACMPEQ:
    case OP_IFLT:
    case OP_IFLE:
        return 0.4F;
    case OP_IFNONNULL:
    case OP_IF_ICMPNE:
    case OP_IF_ACMPNE:
    case OP_IFGE:
    case OP_IFGT:
        return 2.5F;
    case OP_IFNE:
        return tests_assertions(flow, &flow->blocks[b]) ? 1000.0F : 1.1F;
    default:
        return 1.1F;
    }
}

static float odds_of(const struct flow *flow, const struct edge *edge)
{
    uint32_t loop = flow->blocks[edge->from].loop;
    float odds = edge->kind == EDGE_JUMP ? odds_of_jump(flow, edge->from) : 1.0F;
    if (block_end(flow, edge->to)->opcode == OP_ATHROW)
        odds /= 1000.0F;
    return loop != NONE && !flow_in_loop(flow, edge->to, loop) ? odds / (2 * LOOP_TRIPS) : odds;
}

/* Shares a block's frequency among its edges. Blocks come in reverse postorder. */
static void spread(struct flow *flow, const struct search *s, uint32_t b)
{
    struct block *block = &flow->blocks[b];
    flow->tangled |= block->is_handler && block->in_count;
    block->frequency += b == 0 ? 1.0F : block->is_handler ? HANDLER_FREQUENCY : 0.0F;
    if (block->frequency < MIN_FREQUENCY)
        block->frequency = MIN_FREQUENCY;
    if (block->loop == b && block->frequency < MAX_FREQUENCY)
        block->frequency *= 2 * LOOP_TRIPS;

    struct edge *edges = &flow->edges[block->first_out];
    float total = 0;
    for (uint32_t e = 0; e < block->out_count; e++)
        total += edges[e].frequency = odds_of(flow, &edges[e]);
    for (uint32_t e = 0; e < block->out_count; e++) {
        edges[e].frequency *= block->frequency / total;
        if (!descends(s, b, edges[e].to))
            flow->blocks[edges[e].to].frequency += edges[e].frequency;
    }
}

enum crw_status flow_estimate(struct arena *arena, struct flow *flow)
{
    size_t n = flow->block_count;
    uint32_t *words = ARENA_NEW(arena, uint32_t, 5 * n);
    if (!words)
        return CRW_NO_MEMORY;
    struct search s = {words, 0, words + n, words + 2 * n, words + 3 * n, words + 4 * n, 0};
    for (uint32_t b = 0; b < n; b++)
        if (!s.opened[b] && (b == 0 || (flow->blocks[b].is_handler && flow->blocks[b].reached)))
            search_from(flow, &s, b);
    for (uint32_t i = 0; i < s.count; i++)
        find_loop(flow, &s, s.postorder[i]);
    for (uint32_t i = s.count; i-- > 0;)
        spread(flow, &s, s.postorder[i]);
    return CRW_OK;
}
