#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},   {"bci", CELL_POSITION, IN_ORDER},
    {"opcode", CELL_TEXT, IN_ORDER},   {"count", CELL_COUNT, IN_ORDER},
    {"line", CELL_POSITION, IN_ORDER},
};

static void fill(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);)
            TABLE_ADD(table, METHOD(method), NUMBER(walk.insn.bci), TEXT(opcode_name(&walk)),
                      NUMBER(method->counts.insns[walk.index]), LINE(walk.line));
    }
}

const struct view instructions_view = {"instructions",
                                       "every instruction of the methods that ran",
                                       COLUMNS(columns),
                                       "count",
                                       fill,
                                       .flags = VIEW_LISTING};
