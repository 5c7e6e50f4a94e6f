#include <stdlib.h>

#include "isa.h"
#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},    {"bci", CELL_POSITION, IN_ORDER},
    {"opcode", CELL_TEXT, IN_ORDER},    {"target", CELL_POSITION, IN_ORDER},
    {"count", CELL_COUNT, IN_ORDER},    {"taken", CELL_COUNT, IN_ORDER},
    {"ratio", CELL_SHARE, IN_ORDER},    {"line", CELL_POSITION, LATER},
    {"self_ns", CELL_WEIGHT, IN_ORDER},
};

static int by_ends(const void *left, const void *right)
{
    const struct jump_count *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : a->thrown - b->thrown;
}

uint64_t jumps_between(const struct counts *counts, uint32_t from, uint32_t to)
{
    const struct jump_count key = {.from = from, .to = to}, *jump = NULL;
    if (counts->jump_count)
        jump = bsearch(&key, counts->jumps, counts->jump_count, sizeof key, by_ends);
    return jump ? jump->count : 0;
}

static int by_value(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* A row for a conditional jump, and one for each distinct target of a switch. */
static void add_branch(struct table *table, const struct method *method,
                       const struct profile_walk *walk, struct times *times)
{
    static uint32_t targets[ISA_LONGEST / 2 + 1];
    const struct insn *insn = &walk->insn;
    uint32_t cases = insn_is_switch(insn) ? (uint32_t)insn->value : 0;
    for (uint32_t i = 0; i < cases; i++)
        targets[i] = isa_switch_case(method->data, insn, i).target;
    targets[cases] = insn->target;
    qsort(targets, cases + 1, sizeof *targets, by_value);

    uint64_t weight = instruction_time(times, method->index, insn->bci).self;
    uint64_t count = method->counts.insns[walk->index];
    bool known = isa_knows_taken(method->data, insn);
    for (uint32_t i = 0; i <= cases; i++) {
        uint64_t taken = jumps_between(&method->counts, insn->bci, targets[i]);
        if (!i || targets[i] != targets[i - 1])
            TABLE_ADD(table, METHOD(method), NUMBER(insn->bci), TEXT(opcode_name(walk)),
                      NUMBER(targets[i]), NUMBER(count), MAYBE(known, taken),
                      MAYBE_SHARE(known, taken, count), LINE(walk->line),
                      MAYBE(times->measured, weight));
    }
}

static void fill(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);)
            if (has_counts(method) && walk.insn.flags & OPCODE_BRANCHES)
                add_branch(table, method, &walk, selection->times);
    }
}

const struct view branches_view = {
    "branches",  "which way each jump and switch went", COLUMNS(columns), {"count", NULL}, fill,
    VIEW_COUNTS, .notes = NOTE_COUNTS | NOTE_SITES};
