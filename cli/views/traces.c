/* What the clock was read for: traced methods, their single calls, and wrapped natives. */
#include <stdlib.h>

#include "view.h"

static const struct column trace_columns[] = {
    {"method", CELL_METHOD, AT_END},    {"calls", CELL_COUNT, IN_ORDER},
    {"total_ns", CELL_NANOS, IN_ORDER}, {"min_ns", CELL_NANOS, IN_ORDER},
    {"mean_ns", CELL_NANOS, IN_ORDER},  {"p50_ns", CELL_NANOS, IN_ORDER},
    {"p99_ns", CELL_NANOS, IN_ORDER},   {"max_ns", CELL_NANOS, IN_ORDER},
};

static const struct column call_columns[] = {
    {"start_ns", CELL_MOMENT, IN_ORDER}, {"duration_ns", CELL_NANOS, IN_ORDER},
    {"ended", CELL_TEXT, IN_ORDER},      {"thread", CELL_TEXT, IN_ORDER},
    {"method", CELL_METHOD, AT_END},     {"mark", CELL_TEXT, DATA_ONLY},
};

static const struct column native_columns[] = {
    {"method", CELL_METHOD, AT_END},    {"calls", CELL_COUNT, IN_ORDER},
    {"total_ns", CELL_NANOS, IN_ORDER}, {"mean_ns", CELL_NANOS, IN_ORDER},
    {"marks", CELL_TEXT, DATA_ONLY},
};

static void add_trace(struct table *table, const struct selection *selection,
                      const struct profile_trace *trace)
{
    uint64_t calls = trace->calls;
    if (calls && selection->kept[trace->method_index])
        TABLE_ADD(table, METHOD(selection->by_index[trace->method_index]), NUMBER(calls),
                  NUMBER(trace->total_ns), NUMBER(trace->min_ns), NUMBER(trace->total_ns / calls),
                  NUMBER(profile_percentile(trace, 50)), NUMBER(profile_percentile(trace, 99)),
                  NUMBER(trace->max_ns));
}

static bool is_chosen(const struct selection *selection, const struct profile_call *call)
{
    struct profile_sample start = {call->start_ns, .thread_index = call->thread_index};
    return selection->kept[call->method_index] &&
           sample_is_chosen(&selection->times->choice, &start);
}

static int by_method_and_duration(const void *left, const void *right)
{
    const struct profile_call *a = left, *b = right;
    return a->method_index != b->method_index ? ORDER(a->method_index, b->method_index)
                                              : ORDER(a->duration_ns, b->duration_ns);
}

/* Only single calls have a thread and a start. Each becomes a bucket of its own. */
static void add_chosen_calls(struct table *table, const struct selection *selection)
{
    const struct profile_timing *timing = &selection->profile->timing;
    struct profile_call *calls = NEW(struct profile_call, timing->call_count);
    struct profile_bucket *buckets = NEW(struct profile_bucket, timing->call_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < timing->call_count; i++)
        if (is_chosen(selection, &timing->calls[i]))
            calls[count++] = timing->calls[i];
    qsort(calls, count, sizeof *calls, by_method_and_duration);
    for (uint32_t i = 0; i < count;) {
        struct profile_trace trace = {calls[i].method_index, .min_ns = calls[i].duration_ns,
                                      .buckets = buckets};
        for (; i < count && calls[i].method_index == trace.method_index; i++) {
            buckets[trace.bucket_count++] = (struct profile_bucket){calls[i].duration_ns, 1};
            trace.calls++;
            trace.total_ns += calls[i].duration_ns;
            trace.max_ns = calls[i].duration_ns;
        }
        add_trace(table, selection, &trace);
    }
}

static void fill_traces(struct table *table, const struct selection *selection)
{
    const struct profile_timing *timing = &selection->profile->timing;
    if (query_filters_samples(selection->query))
        add_chosen_calls(table, selection);
    else
        for (uint32_t i = 0; i < timing->trace_count; i++)
            add_trace(table, selection, &timing->traces[i]);
}

static void fill_calls(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    for (uint32_t i = 0; i < profile->timing.call_count; i++) {
        const struct profile_call *call = &profile->timing.calls[i];
        if (is_chosen(selection, call))
            TABLE_ADD(table, NUMBER(call->start_ns), NUMBER(call->duration_ns),
                      TEXT(call->thrown ? "exception" : "return"),
                      TEXT(profile->threads[call->thread_index].name),
                      METHOD(selection->by_index[call->method_index]), TEXT(""));
    }
    const struct sample_choice *choice = &selection->times->choice;
    for (uint32_t i = 0; i < profile->timeline.moment_count; i++) {
        const struct profile_moment *mark = &profile->timeline.moments[i];
        if (mark->kind == PROFILE_MARK && mark->time_ns >= choice->from_ns &&
            mark->time_ns < choice->to_ns)
            TABLE_ADD(table, NUMBER(mark->time_ns), NUMBER(NO_VALUE), TEXT(""), TEXT(""),
                      METHOD(NULL), TEXT(mark->name));
    }
}

static const char *label_mark(FILE *out, const struct table *table, size_t index)
{
    (void)out;
    const union cell *row = table_row(table, index);
    return row[table_column(table, "method")].method
               ? NULL
               : FORMAT("mark: %s", row[table_column(table, "mark")].text);
}

static void print_calls(FILE *out, const struct report *report)
{
    render_rows(out, report, label_mark);
}

static void fill_natives(struct table *table, const struct selection *selection)
{
    if (selection->query->threads.count)
        die("--thread does not apply here: calls of native methods are not kept per thread");
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        uint64_t calls = method->data->counts.calls, elapsed = method->data->native_ns;
        if (method->data->flags & PROFILE_WRAPPED)
            TABLE_ADD(table, METHOD(method), NUMBER(calls), NUMBER(elapsed),
                      MAYBE(calls, elapsed / calls), TEXT(method_marks(method)));
    }
}

const struct view traces_view = {"traces",
                                 "how long the calls of traced methods took",
                                 COLUMNS(trace_columns),
                                 {"total_ns", NULL},
                                 fill_traces,
                                 VIEW_OWN_THREADS,
                                 .notes = NOTE_TRACES};
const struct view timeline_view = {"timeline",
                                   "single calls of traced methods, and the program's marks",
                                   COLUMNS(call_columns),
                                   {"start_ns", NULL},
                                   fill_calls,
                                   VIEW_OWN_THREADS,
                                   NOTE_CALLS,
                                   .print = print_calls};
const struct view natives_view = {"natives",
                                  "calls and time of JNI methods",
                                  COLUMNS(native_columns),
                                  {"total_ns", NULL},
                                  fill_natives,
                                  VIEW_OWN_THREADS,
                                  .notes = NOTE_NATIVES};
