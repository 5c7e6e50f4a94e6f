#include "isa.h"
#include "view.h"

static const struct column columns[] = {
    {"opcode", CELL_TEXT, IN_ORDER},
    {"count", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
    {"self_ns", CELL_WEIGHT, IN_ORDER},
};

static void fill(struct table *table, const struct selection *selection)
{
    struct times *times = selection->times;
    uint64_t totals[ISA_OPCODES] = {0}, weights[ISA_OPCODES] = {0};
    bool counted = false;
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        counted |= has_counts(method);
        profile_add_opcodes(method->data, &method->counts, totals);
        for (struct profile_walk walk = {.method = method->data};
             times->sampled[method->index] && profile_walk_next(&walk);)
            weights[walk.insn.listed] += instruction_time(times, method->index, walk.insn.bci).self;
    }
    for (unsigned op = 0; op < ISA_OPCODES; op++)
        if (totals[op] || weights[op])
            TABLE_ADD(table, TEXT(isa_opcode_name(selection->profile->isa, op)),
                      MAYBE(counted, totals[op]),
                      MAYBE_SHARE(counted, totals[op], selection->bytecodes),
                      MAYBE(times->measured, weights[op]));
}

const struct view opcodes_view = {
    "opcodes", "how often each opcode ran",      COLUMNS(columns), {"count", "self_ns"},
    fill,      .notes = NOTE_COUNTS | NOTE_SITES};
