#include <string.h>

#include "view.h"

static const struct column columns[] = {
    {"first", CELL_TEXT, IN_ORDER},
    {"second", CELL_TEXT, IN_ORDER},
    {"count", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
};

struct tally {
    uint64_t pairs[OPCODE_COUNT][OPCODE_COUNT], total;
    uint64_t arrivals[UINT16_MAX]; /* by bci, in the method at hand: jumps to it */
};

static void add_pair(struct tally *tally, uint8_t first, uint8_t second, uint64_t count)
{
    tally->pairs[first][second] += count;
    tally->total += count;
}

/* An instruction followed the one before it as often as it ran and was not jumped to. */
static void add_method(struct tally *tally, const struct method *method)
{
    const uint8_t *code = method->data->code;
    const struct counts *counts = &method->counts;
    memset(tally->arrivals, 0, method->data->code_size * sizeof *tally->arrivals);
    for (uint32_t i = 0; i < counts->jump_count; i++) {
        const struct jump_count *jump = &counts->jumps[i];
        add_pair(tally, code[jump->from], code[jump->to], jump->count);
        tally->arrivals[jump->to] += jump->count;
    }
    struct insn before = {.opcode = OP_RETURN};
    for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
        uint64_t count = counts->insns[walk.index], arrivals = tally->arrivals[walk.insn.bci];
        if (!(opcodes[before.opcode].flags & OPCODE_ENDS) && count > arrivals)
            add_pair(tally, code[before.bci], code[walk.insn.bci], count - arrivals);
        before = walk.insn;
    }
}

static void fill(struct table *table, const struct selection *selection)
{
    struct tally *tally = NEW(struct tally, 1);
    for (size_t i = 0; i < selection->method_count; i++)
        if (has_counts(&selection->methods[i]))
            add_method(tally, &selection->methods[i]);
    for (size_t first = 0; first < OPCODE_COUNT; first++) {
        for (size_t second = 0; second < OPCODE_COUNT; second++) {
            uint64_t count = tally->pairs[first][second];
            if (count)
                TABLE_ADD(table, TEXT(opcodes[first].name), TEXT(opcodes[second].name),
                          NUMBER(count), SHARE(count, tally->total));
        }
    }
}

const struct view pairs_view = {"pairs",
                                "opcodes that followed each other in one frame",
                                COLUMNS(columns),
                                {"count", NULL},
                                fill,
                                VIEW_COUNTS,
                                .notes = NOTE_COUNTS};
