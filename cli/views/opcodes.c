#include "view.h"

static const struct column columns[] = {
    {"opcode", CELL_TEXT, IN_ORDER},
    {"count", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
};

static void fill(struct table *table, const struct selection *selection)
{
    uint64_t totals[OPCODE_COUNT] = {0};
    for (size_t i = 0; i < selection->method_count; i++)
        profile_add_opcodes(selection->methods[i].data, &selection->methods[i].counts, totals);
    for (size_t op = 0; op < OPCODE_COUNT; op++)
        if (totals[op])
            TABLE_ADD(table, TEXT(opcodes[op].name), NUMBER(totals[op]),
                      SHARE(totals[op], selection->bytecodes));
}

const struct view opcodes_view = {"opcodes", "how often each opcode ran", COLUMNS(columns), "count",
                                  .fill = fill};
