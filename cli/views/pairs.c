#include <stdlib.h>
#include <string.h>

#include "isa.h"
#include "view.h"

static const struct column columns[] = {
    {"first", CELL_TEXT, IN_ORDER},
    {"second", CELL_TEXT, IN_ORDER},
    {"count", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
};

/* A page asks for each method's pairs in turn, so only what a call has used is read and cleared. */
struct tally {
    uint64_t pairs[ISA_OPCODES * ISA_OPCODES], total;
    uint16_t used[ISA_OPCODES * ISA_OPCODES];
    size_t used_count;
    uint64_t arrivals[ISA_LONGEST]; /* by bci, in the method at hand: jumps to it */
};

static void add_pair(struct tally *tally, uint8_t first, uint8_t second, uint64_t count)
{
    uint16_t pair = (uint16_t)(first * ISA_OPCODES + second);
    if (count && !tally->pairs[pair])
        tally->used[tally->used_count++] = pair;
    tally->pairs[pair] += count;
    tally->total += count;
}

/* An instruction followed the one before it as often as it ran and was not jumped to. */
static void add_method(struct tally *tally, const struct method *method)
{
    const struct profile_method *data = method->data;
    const struct counts *counts = &method->counts;
    memset(tally->arrivals, 0, isa_length(data) * sizeof *tally->arrivals);
    for (uint32_t i = 0; i < counts->jump_count; i++) {
        const struct jump_count *jump = &counts->jumps[i];
        add_pair(tally, isa_opcode_at(data, jump->from), isa_opcode_at(data, jump->to),
                 jump->count);
        tally->arrivals[jump->to] += jump->count;
    }
    struct insn before = {.flags = OPCODE_ENDS};
    for (struct profile_walk walk = {.method = data}; profile_walk_next(&walk);) {
        uint64_t count = counts->insns[walk.index], arrivals = tally->arrivals[walk.insn.bci];
        if (!(before.flags & OPCODE_ENDS) && count > arrivals)
            add_pair(tally, before.listed, walk.insn.listed, count - arrivals);
        before = walk.insn;
    }
}

static int by_opcodes(const void *left, const void *right)
{
    return *(const uint16_t *)left - *(const uint16_t *)right;
}

static void fill(struct table *table, const struct selection *selection)
{
    static struct tally tally;
    enum profile_isa isa = selection->profile->isa;
    for (size_t i = 0; i < selection->method_count; i++)
        if (has_counts(&selection->methods[i]))
            add_method(&tally, &selection->methods[i]);
    qsort(tally.used, tally.used_count, sizeof *tally.used, by_opcodes);
    for (size_t i = 0; i < tally.used_count; i++) {
        uint16_t pair = tally.used[i];
        TABLE_ADD(table, TEXT(isa_opcode_name(isa, pair / ISA_OPCODES)),
                  TEXT(isa_opcode_name(isa, pair % ISA_OPCODES)), NUMBER(tally.pairs[pair]),
                  SHARE(tally.pairs[pair], tally.total));
        tally.pairs[pair] = 0;
    }
    tally.total = tally.used_count = 0;
}

const struct view pairs_view = {"pairs",
                                "opcodes that followed each other in one frame",
                                COLUMNS(columns),
                                {"count", NULL},
                                fill,
                                VIEW_COUNTS,
                                .notes = NOTE_COUNTS};
