#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},     {"bci", CELL_POSITION, IN_ORDER},
    {"opcode", CELL_TEXT, IN_ORDER},     {"count", CELL_COUNT, IN_ORDER},
    {"line", CELL_POSITION, LATER},      {"self_ns", CELL_WEIGHT, IN_ORDER},
    {"total_ns", CELL_WEIGHT, IN_ORDER},
};

/* Of a method that has no counts, only the instructions that were sampled. */
static void fill(struct table *table, const struct selection *selection)
{
    struct times *times = selection->times;
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
            struct call_sums time = instruction_time(times, method->index, walk.insn.bci);
            if (has_counts(method) || time.total)
                TABLE_ADD(table, METHOD(method), NUMBER(walk.insn.bci), TEXT(opcode_name(&walk)),
                          MAYBE(has_counts(method), method->counts.insns[walk.index]),
                          LINE(walk.line), MAYBE(times->measured, time.self),
                          MAYBE(times->measured, time.total));
        }
    }
}

const struct view instructions_view = {"instructions",
                                       "every instruction of the methods that ran",
                                       COLUMNS(columns),
                                       {"count", "self_ns"},
                                       fill,
                                       VIEW_LISTING,
                                       .notes = NOTE_COUNTS | NOTE_SITES};
