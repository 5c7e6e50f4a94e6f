/* Writes a profile in the manner of hprof's text files. Nothing here depends on the locale, which
 * belongs to the profiled program. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "order.h"
#include "schema.h"
#include "sink.h"

enum { FIRST_THREAD_ID = 200001 };

struct text {
    struct sink *sink;
    struct arena scratch;
    double cutoff;
    uint64_t total;
    const char *date;
};

struct method_row {
    const struct profile_method *method;
    uint64_t bytecodes;
};

__attribute__((format(printf, 2, 3))) static void print(struct text *text, const char *format, ...)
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

/* A failed allocation is reported at the end, from the arena. */
static const char *plain(struct text *text, const char *name)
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

static void print_share(struct text *text, uint64_t count)
{
    double share = text->total ? (double)count / (double)text->total : 0;
    unsigned hundredths = (unsigned)(share * 20000 + 1) / 2;
    print(text, " %2u.%02u%%", hundredths / 100, hundredths % 100);
}

/* Prints the columns that all rankings share, or returns false for a row below the cutoff. */
static bool print_rank(struct text *text, uint32_t index, uint64_t count, uint64_t *accumulated)
{
    if ((double)count < text->cutoff * (double)text->total)
        return false;
    *accumulated += count;
    print(text, "%4" PRIu32, index + 1);
    print_share(text, count);
    print_share(text, *accumulated);
    print(text, " %12" PRIu64, count);
    return true;
}

static void begin_ranking(struct text *text, const char *section, const char *columns)
{
    print(text, "%s BEGIN (total = %" PRIu64 ") %s\n", section, text->total, text->date);
    print(text, "rank   self  accum        count %s\n", columns);
}

static void print_preamble(struct text *text, const struct profile *profile)
{
    print(text, "JAVA PROFILE 1.0.1, created %s\n\n", format_date(text, profile->started_ms));
    print(text, "Written by bprof. Counts are bytecodes executed.\n");
    print(text, "VM: %s\n", plain(text, profile->vm));
    print(text, "Command: %s\n", plain(text, profile->command));
    print(text, "Options: %s\n\n--------\n\n", plain(text, profile->options));
    for (uint32_t i = 0; i < profile->thread_count; i++)
        print(text, "THREAD START (obj=%" PRIx32 ", id = %" PRIu32 ", name=\"%s\", group=\"\")\n",
              i + 1, FIRST_THREAD_ID + i, plain(text, profile->threads[i].name));
    if (!profile->skip_count)
        return;
    print(text, "SKIPPED BEGIN (total = %" PRIu32 ") %s\n", profile->skip_count, text->date);
    for (uint32_t i = 0; i < profile->skip_count; i++)
        print(text, "%s: %s\n", plain(text, profile->skips[i].name),
              plain(text, profile->skips[i].reason));
    print(text, "SKIPPED END\n");
}

static void print_opcodes(struct text *text, const struct profile *profile)
{
    struct opcode_row rows[OPCODE_COUNT];
    uint32_t count = hprof_rank_opcodes(profile, rows);
    uint64_t accumulated = 0;
    for (uint32_t i = 0; i < count; i++)
        text->total += rows[i].count;
    begin_ranking(text, "OPCODES", "opcode");
    for (uint32_t i = 0; i < count && print_rank(text, i, rows[i].count, &accumulated); i++)
        print(text, " %s\n", rows[i].name);
    print(text, "OPCODES END\n");
}

static int by_bytecodes(const void *left, const void *right)
{
    const struct method_row *a = left, *b = right;
    return a->bytecodes != b->bytecodes ? ORDER(b->bytecodes, a->bytecodes)
                                        : ORDER(a->method, b->method);
}

static void print_methods(struct text *text, const struct profile *profile)
{
    uint32_t count = profile->method_count;
    struct method_row *rows = ARENA_NEW(&text->scratch, struct method_row, count);
    if (!rows)
        return;
    for (uint32_t i = 0; i < count; i++) {
        rows[i].method = &profile->methods[i];
        rows[i].bytecodes = profile_bytecodes(&profile->methods[i].counts);
    }
    qsort(rows, count, sizeof *rows, by_bytecodes);

    uint64_t accumulated = 0;
    begin_ranking(text, "METHODS", "       calls method");
    for (uint32_t i = 0; i < count && print_rank(text, i, rows[i].bytecodes, &accumulated); i++) {
        const struct profile_method *method = rows[i].method;
        print(text, " %12" PRIu64 " %s.%s%s%s", method->counts.calls,
              plain(text, profile->classes[method->class_index].name), plain(text, method->name),
              plain(text, method->descriptor),
              method->flags & PROFILE_INTRINSIC ? " [intrinsic]" : "");
        if (method->flags & PROFILE_INEXACT)
            print(text, " [inexact by %" PRIu64 "]", method->bound);
        print(text, "\n");
    }
    print(text, "METHODS END\n");
}

void hprof_write_text(struct sink *sink, const struct profile *profile, double cutoff)
{
    struct text text = {.sink = sink, .cutoff = cutoff};
    text.date = format_date(&text, profile->started_ms + profile->elapsed_ns / 1000000);
    print_preamble(&text, profile);
    print_opcodes(&text, profile);
    print_methods(&text, profile);
    if (text.scratch.failed && !sink->error)
        sink->error = ENOMEM;
    arena_release(&text.scratch);
}
