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
    uint64_t totals[OPCODE_COUNT] = {0}, weights[OPCODE_COUNT] = {0};
    bool counted = false;
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        counted |= has_counts(method);
        profile_add_opcodes(method->data, &method->counts, totals);
        for (struct profile_walk walk = {.method = method->data};
             times->sampled[method->index] && profile_walk_next(&walk);)
            weights[method->data->code[walk.insn.bci]] +=
                instruction_time(times, method->index, walk.insn.bci).self;
    }
    for (size_t op = 0; op < OPCODE_COUNT; op++)
        if (totals[op] || weights[op])
            TABLE_ADD(table, TEXT(opcodes[op].name), MAYBE(counted, totals[op]),
                      MAYBE_SHARE(counted, totals[op], selection->bytecodes),
                      MAYBE(times->measured, weights[op]));
}

const struct view opcodes_view = {
    "opcodes", "how often each opcode ran",      COLUMNS(columns), {"count", "self_ns"},
    fill,      .notes = NOTE_COUNTS | NOTE_SITES};
