/* Android's method trace: a list of threads and methods, then each call's entry and exit. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../views/view.h"
#include "subject.h"

#define NONE PROFILE_NONE

/* dmtracedump's limits are on threads and depth. */
enum { MOST_LANES = 32767, MOST_DEPTH = 9999, HEADER_SIZE = 32, RECORD_SIZE = 10, LAYOUT = 3 };
enum action { ENTER, RETURN, UNWIND };

struct call {
    const char *thread;
    uint64_t start, end;
    uint32_t method_index, depth;
    const struct call *outer;
    enum action exit;
};

/* A thread of the trace. Calls must nest in it, so threads that share a name may need several. */
struct lane {
    const char *thread;
    const struct call *open; /* the innermost */
};

struct record {
    uint64_t time;
    uint32_t serial, lane, word;
};

struct log {
    struct subject subject;
    struct call *calls;
    struct lane *lanes;
    struct record *records;
    uint32_t call_count, lane_count, record_count;
    uint64_t start, end;
};

/* A caller comes before what it calls. */
static int by_thread_and_start(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    int order = a->thread == b->thread ? 0 : strcmp(a->thread, b->thread);
    order = order ? order : ORDER(a->start, b->start);
    return order ? order : ORDER(b->end, a->end);
}

static void gather_calls(struct log *log)
{
    struct table table = view_rows(&timeline_view, &log->subject.selection);
    size_t start = table_column(&table, "start_ns"), length = table_column(&table, "duration_ns");
    size_t ended = table_column(&table, "ended"), thread = table_column(&table, "thread");
    size_t method = table_column(&table, "method");
    log->calls = NEW(struct call, table.row_count);
    log->start = UINT64_MAX;
    for (size_t i = 0; i < table.row_count; i++) {
        const union cell *row = table_row(&table, i);
        if (!row[method].method)
            continue;
        struct call call = {row[thread].text, row[start].number,
                            row[start].number + row[length].number, row[method].method->index,
                            .exit = strcmp(row[ended].text, "return") ? UNWIND : RETURN};
        log->start = call.start < log->start ? call.start : log->start;
        log->end = call.end > log->end ? call.end : log->end;
        log->calls[log->call_count++] = call;
    }
    free(table.cells);
    qsort(log->calls, log->call_count, sizeof *log->calls, by_thread_and_start);
}

static uint32_t method_id(uint32_t index)
{
    return (index + 1) * 4;
}

static void add_record(struct log *log, uint32_t lane, const struct call *call, enum action action)
{
    log->records[log->record_count] =
        (struct record){action == ENTER ? call->start : call->end, log->record_count, lane,
                        method_id(call->method_index) | action};
    log->record_count++;
}

static void leave_until(struct log *log, uint32_t lane, uint64_t time)
{
    const struct call **open = &log->lanes[lane].open;
    for (; *open && (*open)->end <= time; *open = (*open)->outer)
        add_record(log, lane, *open, (*open)->exit);
}

/* Into the first lane from `lane` on in which it nests. */
static void place(struct log *log, struct call *call, uint32_t lane)
{
    for (; lane < log->lane_count; lane++) {
        leave_until(log, lane, call->start);
        const struct call *open = log->lanes[lane].open;
        if (!open || (call->end <= open->end && open->depth < MOST_DEPTH))
            break;
    }
    if (lane == MOST_LANES)
        die("a trace has room for %s; narrow it with --thread, --focus or --from and --to",
            quantity(MOST_LANES, "thread"));
    log->lane_count += lane == log->lane_count;
    call->outer = log->lanes[lane].open;
    call->depth = call->outer ? call->outer->depth + 1 : 1;
    log->lanes[lane] = (struct lane){call->thread, call};
    add_record(log, lane, call, ENTER);
}

static int by_time(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->serial, b->serial);
}

static void make_records(struct log *log)
{
    log->lanes = NEW(struct lane, MOST_LANES);
    log->records = NEW(struct record, 2 * (size_t)log->call_count);
    for (uint32_t i = 0, first_lane = 0; i < log->call_count; i++) {
        if (i && strcmp(log->calls[i - 1].thread, log->calls[i].thread) != 0)
            first_lane = log->lane_count;
        place(log, &log->calls[i], first_lane);
    }
    for (uint32_t i = 0; i < log->lane_count; i++)
        leave_until(log, i, UINT64_MAX);
    qsort(log->records, log->record_count, sizeof *log->records, by_time);
}

static uint64_t microseconds(const struct log *log, uint64_t time)
{
    return time / 1000 - log->start / 1000;
}

static void write_keys(FILE *out, const struct log *log)
{
    (void)fprintf(out,
                  "*version\n%d\ndata-file-overflow=false\nclock=wall\nelapsed-time-usec=%" PRIu64
                  "\nnum-method-calls=%" PRIu32 "\n*threads\n",
                  LAYOUT, microseconds(log, log->end), log->record_count);
    for (uint32_t i = 0; i < log->lane_count; i++)
        (void)fprintf(out, "%" PRIu32 "\t%s\n", i + 1, printable(log->lanes[i].thread));
    (void)fputs("*methods\n", out);
    bool *listed = NEW(bool, log->subject.count);
    for (uint32_t i = 0; i < log->call_count; i++) {
        const struct method *method = log->subject.methods[log->calls[i].method_index];
        if (listed[method->index])
            continue;
        listed[method->index] = true;
        const char *source = method->owner->source;
        (void)fprintf(out, "%#" PRIx32 "\t%s\t%s\t%s\t%s\t%" PRIu32 "\n", method_id(method->index),
                      printable(text_replace(method->owner->name, '.', "/")),
                      printable(method->data->name), printable(method->data->descriptor),
                      *source ? printable(source) : "unknown", profile_line_at(method->data, 0));
    }
    (void)fputs("*end\n", out);
}

static void write_le(FILE *out, uint64_t value, int size)
{
    for (; size--; value >>= 8)
        (void)putc_unlocked((uint8_t)value, out);
}

static void write_records(FILE *out, const struct log *log)
{
    (void)fputs("SLOW", out);
    write_le(out, LAYOUT, 2);
    write_le(out, HEADER_SIZE, 2);
    write_le(out, log->subject.profile->started_ms * 1000 + log->start / 1000, 8);
    write_le(out, RECORD_SIZE, HEADER_SIZE - 16);
    for (uint32_t i = 0; i < log->record_count; i++) {
        write_le(out, log->records[i].lane + 1, 2);
        write_le(out, log->records[i].word, 4);
        write_le(out, microseconds(log, log->records[i].time), 4);
    }
}

static void write_trace(const struct export_job *job)
{
    refuse_metric(job);
    refuse_terminal(job);
    if (!job->selection->profile->timing.call_count)
        die("nothing to export: no call was traced; name methods with: bprof run --trace PATTERN");
    struct log log = {.subject = subject_begin(job, NOTE_CALLS)};
    gather_calls(&log);
    if (!log.call_count)
        die("nothing to export: no traced call passes the filters");
    if (microseconds(&log, log.end) > UINT32_MAX)
        die("a trace can span 71 minutes, and these calls span %s; choose with --from and --to",
            duration(log.end - log.start));
    make_records(&log);
    write_keys(job->out, &log);
    write_records(job->out, &log);
    subject_end(&log.subject);
}

const struct export_format trace_export = {"trace", "traced calls, for Android's dmtracedump",
                                           ".trace", write_trace};
