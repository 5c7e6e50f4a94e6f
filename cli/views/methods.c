#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},      {"calls", CELL_COUNT, IN_ORDER},
    {"bytecodes", CELL_COUNT, IN_ORDER},  {"self_ns", CELL_WEIGHT, LATER},
    {"total_ns", CELL_WEIGHT, LATER},     {"share", CELL_SHARE, IN_ORDER},
    {"marks", CELL_TEXT, DATA_ONLY},      {"self_share", CELL_SHARE, LATER},
    {"samples", CELL_COUNT, DATA_ONLY},   {"max_locals", CELL_COUNT, DATA_ONLY},
    {"max_stack", CELL_COUNT, DATA_ONLY},
};

static void fill(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        const struct call_sums *sums = &selection->times->methods[method->index];
        bool timed = method->has_time, sized = has_frame_size(method);
        TABLE_ADD(table, METHOD(method), MAYBE(method->has_calls, method->counts.calls),
                  MAYBE(method->has_bytecodes, method->bytecodes), MAYBE(timed, sums->self),
                  MAYBE(timed, sums->total),
                  MAYBE_SHARE(method->has_bytecodes, method->bytecodes, selection->bytecodes),
                  TEXT(method_marks(method)), MAYBE_SHARE(timed, sums->self, selection->weight),
                  MAYBE(timed && !selection->times->from_paths, sums->samples),
                  MAYBE(sized, method->data->max_locals), MAYBE(sized, method->data->max_stack));
    }
}

const struct view methods_view = {"methods",
                                  "calls, bytecodes and time of each method",
                                  COLUMNS(columns),
                                  {"bytecodes", "self_ns"},
                                  fill,
                                  .notes = NOTE_COUNTS | NOTE_TREE};
