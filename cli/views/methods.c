#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},          {"calls", CELL_COUNT, IN_ORDER},
    {"bytecodes", CELL_COUNT, IN_ORDER},      {"self_ns", CELL_UNMEASURED, DATA_ONLY},
    {"total_ns", CELL_UNMEASURED, DATA_ONLY}, {"share", CELL_SHARE, IN_ORDER},
    {"marks", CELL_TEXT, DATA_ONLY},
};

static void fill(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        TABLE_ADD(table, METHOD(method), NUMBER(method->counts.calls), NUMBER(method->bytecodes),
                  UNMEASURED, UNMEASURED, SHARE(method->bytecodes, selection->bytecodes),
                  TEXT(method_marks(method)));
    }
}

const struct view methods_view = {"methods",
                                  "calls and bytecodes of each method, without its callees",
                                  COLUMNS(columns), "bytecodes", .fill = fill};
