/* Writes a profile in the manner of hprof's text files. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "isa.h"
#include "order.h"
#include "schema.h"
#include "text.h"

struct method_row {
    const struct profile_method *method;
    uint64_t bytecodes;
};

void text_print(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *at = (char *)sink_append(text->sink, size);
    if (!at)
        return;
    va_start(args, format);
    (void)vsnprintf(at, size, format, args);
    va_end(args);
    if (--text->sink->size >= SINK_BATCH)
        sink_flush(text->sink);
}

const char *text_plain(struct text *text, const char *name)
{
    const char *printable = profile_printable(&text->scratch, name);
    return printable ? printable : "";
}

/* As ctime writes it. */
static const char *format_date(struct text *text, uint64_t milliseconds)
{
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm tm = {0};
    (void)localtime_r(&seconds, &tm);
    const char *date =
        arena_printf(&text->scratch, "%.3s %.3s %2d %02d:%02d:%02d %d",
                     &"SunMonTueWedThuFriSat"[3L * tm.tm_wday],
                     &"JanFebMarAprMayJunJulAugSepOctNovDec"[3L * tm.tm_mon], tm.tm_mday,
                     tm.tm_hour, tm.tm_min, tm.tm_sec, 1900 + tm.tm_year);
    return date ? date : "";
}

static void print_share(struct text *text, uint64_t count, uint64_t total)
{
    double share = total ? (double)count / (double)total : 0;
    unsigned hundredths = (unsigned)(share * 20000 + 1) / 2;
    text_print(text, " %2u.%02u%%", hundredths / 100, hundredths % 100);
}

void text_rank(struct text *text, struct ranking *ranking, uint64_t part)
{
    ranking->accumulated += part;
    text_print(text, "%4" PRIu32, ++ranking->rank);
    print_share(text, part, ranking->total);
    print_share(text, ranking->accumulated, ranking->total);
}

/* Starts a row of bytecodes, or returns false for one below the cutoff. */
static bool print_rank(struct text *text, struct ranking *ranking, uint64_t count)
{
    if (text_cuts(text, count, ranking->total))
        return false;
    text_rank(text, ranking, count);
    text_print(text, " %12" PRIu64, count);
    return true;
}

static void begin_ranking(struct text *text, const char *section, uint64_t total,
                          const char *columns)
{
    text_print(text, "%s BEGIN (total = %" PRIu64 ") %s\n", section, total, text->date);
    text_print(text, "rank   self  accum        count %s\n", columns);
}

static void print_signature(struct text *text, const struct profile_method *method)
{
    text_print(text, " %s.%s%s", text_plain(text, text->profile->classes[method->class_index].name),
               text_plain(text, method->name), text_plain(text, method->descriptor));
}

static void print_preamble(struct text *text, const struct profile *profile)
{
    text_print(text, "JAVA PROFILE 1.0.1, created %s\n\n", format_date(text, profile->started_ms));
    text_print(text, "Written by bprof. Counts are bytecodes executed.\n");
    text_print(text, "VM: %s\n", text_plain(text, profile->vm));
    text_print(text, "Command: %s\n", text_plain(text, profile->command));
    text_print(text, "Options: %s\n", text_plain(text, profile->options));
    if (profile->timing.event)
        text_print(text, "Times are sampled, and calls exact. Event: %s, every %" PRIu64 "%s\n",
                   text_plain(text, profile->timing.event), profile->timing.interval,
                   profile_weighs_time(&profile->timing) ? " ns" : "");
    if (profile->timing.omissions)
        text_print(text, "The merged JVMs were not all timed alike, so times are incomplete.\n");
    text_print(text, "\n--------\n\n");
    for (uint32_t i = 0; i < profile->thread_count; i++)
        text_print(text,
                   "THREAD START (obj=%" PRIx32 ", id = %" PRIu32 ", name=\"%s\", group=\"\")\n",
                   i + 1, FIRST_THREAD_ID + i, text_plain(text, profile->threads[i].name));
}

static void print_skips(struct text *text, const struct profile *profile)
{
    if (!profile->skip_count)
        return;
    text_print(text, "SKIPPED BEGIN (total = %" PRIu32 ") %s\n", profile->skip_count, text->date);
    for (uint32_t i = 0; i < profile->skip_count; i++)
        text_print(text, "%s: %s\n", text_plain(text, profile->skips[i].name),
                   text_plain(text, profile->skips[i].reason));
    text_print(text, "SKIPPED END\n");
}

static void print_opcodes(struct text *text, const struct profile *profile)
{
    struct opcode_row rows[ISA_OPCODES];
    uint32_t count = hprof_rank_opcodes(profile, rows);
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < count; i++)
        ranking.total += rows[i].count;
    begin_ranking(text, "OPCODES", ranking.total, "opcode");
    for (uint32_t i = 0; i < count && print_rank(text, &ranking, rows[i].count); i++)
        text_print(text, " %s\n", rows[i].name);
    text_print(text, "OPCODES END\n");
}

static int by_bytecodes(const void *left, const void *right)
{
    const struct method_row *a = left, *b = right;
    return a->bytecodes != b->bytecodes ? ORDER(b->bytecodes, a->bytecodes)
                                        : ORDER(a->method, b->method);
}

static void print_methods(struct text *text, const struct profile *profile)
{
    struct method_row *rows = ARENA_NEW(&text->scratch, struct method_row, profile->method_count);
    if (!rows)
        return;
    struct ranking ranking = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->method_count; i++) {
        const struct profile_method *method = &profile->methods[i];
        if (method->flags & PROFILE_UNCOUNTED)
            continue;
        rows[count] = (struct method_row){method, profile_bytecodes(&method->counts)};
        ranking.total += rows[count++].bytecodes;
    }
    qsort(rows, count, sizeof *rows, by_bytecodes);

    begin_ranking(text, "METHODS", ranking.total, "       calls method");
    for (uint32_t i = 0; i < count && print_rank(text, &ranking, rows[i].bytecodes); i++) {
        const struct profile_method *method = rows[i].method;
        text_print(text, " %12" PRIu64, method->counts.calls);
        print_signature(text, method);
        if (method->flags & PROFILE_INTRINSIC)
            text_print(text, " [intrinsic]");
        if (method->flags & PROFILE_INEXACT)
            text_print(text, " [inexact by %" PRIu64 "]", method->bound);
        text_print(text, "\n");
    }
    text_print(text, "METHODS END\n");
}

static void print_durations(struct text *text, const struct profile *profile)
{
    if (!profile->timing.trace_count)
        return;
    text_print(text, "DURATIONS (ns) BEGIN %s\n", text->date);
    text_print(text, "%12s %12s %12s %12s %12s %12s method\n", "calls", "min", "mean", "p50", "p99",
               "max");
    for (uint32_t i = 0; i < profile->timing.trace_count; i++) {
        const struct profile_trace *trace = &profile->timing.traces[i];
        uint64_t figures[] = {trace->calls,
                              trace->min_ns,
                              trace->calls ? trace->total_ns / trace->calls : 0,
                              profile_percentile(trace, 50),
                              profile_percentile(trace, 99),
                              trace->max_ns};
        for (size_t j = 0; j < sizeof figures / sizeof *figures; j++)
            text_print(text, "%s%12" PRIu64, j ? " " : "", figures[j]);
        print_signature(text, &profile->methods[trace->method_index]);
        text_print(text, "\n");
    }
    text_print(text, "DURATIONS (ns) END\n");
}

static void print_natives(struct text *text, const struct profile *profile)
{
    bool begun = false;
    for (uint32_t i = 0; i < profile->method_count; i++) {
        const struct profile_method *method = &profile->methods[i];
        if (!(method->flags & PROFILE_WRAPPED))
            continue;
        if (!begun)
            text_print(text, "NATIVES (ns) BEGIN %s\n%12s %12s method\n", text->date, "calls",
                       "total");
        begun = true;
        text_print(text, "%12" PRIu64 " %12" PRIu64, method->counts.calls, method->native_ns);
        print_signature(text, method);
        text_print(text, "%s\n", method->flags & PROFILE_PARTIAL ? " [partial]" : "");
    }
    if (begun)
        text_print(text, "NATIVES (ns) END\n");
}

/* Our own sections come last, where hprof's readers pass over them. */
static void print_sections(struct text *text, const struct profile *profile)
{
    print_preamble(text, profile);
    text_stacks(text);
    print_skips(text, profile);
    print_opcodes(text, profile);
    print_methods(text, profile);
    print_durations(text, profile);
    print_natives(text, profile);
}

/* The old layout has room for nothing but paths, so without them it would lose everything. */
void hprof_write_text(struct sink *sink, const struct profile *profile,
                      const struct hprof_style *style)
{
    struct text text = {.sink = sink, .profile = profile, .cutoff = style->cutoff};
    text.date = format_date(&text, profile->started_ms + profile->elapsed_ns / 1000000);
    if (style->old && profile->timing.path_count) {
        text_old(&text);
        text_extras(&text);
    } else {
        print_sections(&text, profile);
    }
    if (text.scratch.failed && !sink->error)
        sink->error = ENOMEM;
    arena_release(&text.scratch);
}
