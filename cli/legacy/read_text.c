/* hprof's format=a, and the layout of cpu=old. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../text.h"
#include "sections.h"

#define NONE PROFILE_NONE
#define NS_PER_MS UINT64_C(1000000)

enum { LONGEST_LINE = 1 << 20 };

struct input {
    struct legacy *legacy;
    FILE *file;
    char *line; /* without its end */
    uint64_t number;
    bool whole; /* the line had an end */
    bool failed, too_long;
    const char *at; /* within the line */
    bool in_trace, in_arcs;
    uint32_t trace, thread, depth, most_depth;
    struct frame_name *stack;
};

static bool next_line(struct input *in)
{
    /* Only a line that is too long reaches the buffer's last byte, and clears it. */
    in->line[LONGEST_LINE + 1] = '\n';
    if (in->too_long || !fgets(in->line, LONGEST_LINE + 2, in->file))
        return false;
    in->number++;
    in->too_long = !in->line[LONGEST_LINE + 1];
    in->whole = !feof(in->file);
    size_t size = strlen(in->line);
    while (size && (in->line[size - 1] == '\n' || in->line[size - 1] == '\r'))
        in->line[--size] = '\0';
    in->at = in->line;
    return !in->too_long;
}

static bool is_blank(const struct input *in)
{
    return !in->at[strspn(in->at, " \t")];
}

/* Steps over `text` if it comes next. */
static bool take(struct input *in, const char *text)
{
    bool there = !strncmp(in->at, text, strlen(text));
    in->at += there ? strlen(text) : 0;
    return there;
}

/* hprof's figures are of 32 bits, and it prints some as signed. */
static uint64_t take_number(struct input *in)
{
    char *end;
    long long number = strtoll(in->at, &end, 10);
    in->failed |= end == in->at || number > (1LL << 43);
    in->at = end;
    return number < 0 ? (uint32_t)number : (uint64_t)number;
}

/* In hundredths of a percent. hprof prints 0 of 0 as nan. */
static uint64_t take_percent(struct input *in)
{
    char *end;
    double percent = strtod(in->at, &end);
    in->at = end;
    in->failed |= !take(in, "%") || percent < 0 || percent > 1000;
    return percent > 0 && !in->failed ? (uint64_t)(100 * percent + 0.5) : 0;
}

static uint32_t text_between(struct input *in, const char *start, const char *end)
{
    return legacy_text(in->legacy, start, (size_t)(end - start));
}

/* Takes the class and method that lie between `in->at` and `end`. */
static struct frame_name take_method(struct input *in, const char *end)
{
    const char *dot = end ? memrchr(in->at, '.', (size_t)(end - in->at)) : NULL;
    uint32_t empty = legacy_text(in->legacy, "", 0);
    struct frame_name name = {empty, empty, empty, empty, 0};
    in->failed |= !dot;
    if (dot) {
        name.owner = text_between(in, in->at, dot);
        name.name = text_between(in, dot + 1, end);
        in->at = end;
    }
    return name;
}

/* java.io.File.exists(File.java:819) */
static void read_frame(struct input *in)
{
    struct frame_name name = take_method(in, strchr(in->at, '('));
    const char *colon = strrchr(in->at, ':');
    if (!in->failed && colon) {
        name.source = text_between(in, in->at + 1, colon);
        name.line = !strcasecmp(colon, ":Native method)")
                        ? LEGACY_NATIVE
                        : (int32_t)(strtol(colon + 1, NULL, 10) & INT32_MAX);
    }
    if (in->depth == in->most_depth)
        APPEND(&in->legacy->arena, in->stack, in->most_depth)->line = 0;
    in->stack[in->depth++] = name;
}

static void begin_trace(struct input *in)
{
    in->trace = (uint32_t)take_number(in);
    in->thread = take(in, ": (thread=") ? (uint32_t)take_number(in) : 0;
    in->depth = 0;
    in->in_trace = true;
}

/* THREAD START (obj=50000181, id = 200001, name="main", group="main") */
static void read_thread(struct input *in)
{
    const char *id = strstr(in->at, "id = "), *end = strstr(in->at, "\", group=\"");
    if (!id)
        return;
    in->at = id + strlen("id = ");
    uint32_t serial = (uint32_t)take_number(in);
    if (take(in, ", name=\""))
        legacy_file(&in->legacy->thread_names, serial, 0, 0,
                    text_between(in, in->at, end && end >= in->at ? end : in->at + strlen(in->at)));
}

/* A time is given as a share of the total, to two decimals. Where that share allows only one whole
 * number of milliseconds, which is what hprof measured, it is that. */
static uint64_t time_of(uint64_t share, uint64_t total_ns)
{
    enum { WHOLE = 10000 };
    uint64_t time = total_ns / WHOLE * share;
    return total_ns <= WHOLE * NS_PER_MS ? (time + NS_PER_MS / 2) / NS_PER_MS * NS_PER_MS : time;
}

static void read_row(struct input *in, struct section *section)
{
    struct row *row = legacy_row(in->legacy, section);
    take_number(in);
    uint64_t share = take_percent(in);
    take_percent(in);
    if (section == &in->legacy->sites) {
        row->live_amount = take_number(in);
        row->live_count = take_number(in);
        row->amount = take_number(in);
    } else if (section == &in->legacy->times) {
        row->amount = time_of(share, section->total);
    }
    row->count = take_number(in);
    row->trace = (uint32_t)take_number(in);
    if (section == &in->legacy->sites) {
        in->failed |= !take(in, " ");
        uint32_t name = text_between(in, in->at, in->at + strlen(in->at));
        row->class_name = in->legacy->texts.items[name];
    }
}

/* False if the file ends before the section does. */
static bool read_section(struct input *in, struct section *section, uint64_t total, const char *end)
{
    *section = (struct section){true, .total = total};
    while (!in->failed && next_line(in)) {
        if (take(in, end))
            return true;
        in->at += strspn(in->at, " ");
        if (in->whole && !is_blank(in) && !take(in, "rank ") && !take(in, "percent "))
            read_row(in, section);
    }
    return in->failed;
}

/* Legacy.fib(I)I, or <unknown caller> */
static uint32_t take_end_of_arc(struct input *in)
{
    in->failed |= !take(in, " ");
    if (take(in, "<unknown caller>") || take(in, "<unknown callee>"))
        return NONE;
    struct frame_name name = take_method(in, strchr(in->at, '('));
    const char *end = in->at + strcspn(in->at, " ");
    name.descriptor = text_between(in, in->at, end);
    in->at = end;
    return legacy_method(in->legacy, name);
}

static void read_arc(struct input *in)
{
    struct row *row = legacy_row(in->legacy, &in->legacy->arcs);
    row->count = take_number(in);
    row->callee = take_end_of_arc(in);
    row->caller = take_end_of_arc(in);
    row->amount = take_number(in) * NS_PER_MS;
    if (row->callee == NONE)
        row->callee = legacy_label(in->legacy, PROFILE_LOST);
}

/* Sites and CPU data follow the heap in a dump, so a file that ends with the heap has none. */
static bool ends_with_heap(FILE *file)
{
    char tail[sizeof "HEAP DUMP END\r\n"] = "";
    off_t at = ftello(file);
    if (!fseeko(file, 1 - (off_t)sizeof tail, SEEK_END))
        tail[fread(tail, 1, sizeof tail - 1, file)] = '\0';
    return !fseeko(file, at, SEEK_SET) && strstr(tail, "HEAP DUMP END");
}

/* Returns NULL or what is wrong, but for a line that is malformed. */
static const char *read_record(struct input *in)
{
    struct legacy *legacy = in->legacy;
    bool whole = true;
    /* The old layout has no last line. It lasts until another record begins. */
    in->in_arcs &= !isupper((unsigned char)*in->at);
    if (take(in, LEGACY_OLD_HEADING)) {
        legacy->arcs = (struct section){.present = true};
        in->in_arcs = true;
    } else if (in->in_arcs && !is_blank(in)) {
        read_arc(in);
        whole = in->whole || !in->failed;
    } else if (take(in, "TRACE ") && *in->at != ' ') {
        begin_trace(in);
    } else if (take(in, "THREAD START (")) {
        read_thread(in);
    } else if (take(in, "CPU SAMPLES BEGIN (total = ")) {
        whole = read_section(in, &legacy->samples, take_number(in), "CPU SAMPLES END");
    } else if (take(in, "CPU TIME (ms) BEGIN (total = ")) {
        whole = read_section(in, &legacy->times, take_number(in) * NS_PER_MS, "CPU TIME (ms) END");
    } else if (take(in, "SITES BEGIN")) {
        whole = read_section(in, &legacy->sites, 0, "SITES END");
    } else if (take(in, "HEAP DUMP BEGIN")) {
        legacy->has_heap = true;
        if (!legacy->samples.present && !legacy->times.present && !legacy->sites.present &&
            !legacy->arcs.present && ends_with_heap(in->file))
            return LEGACY_HEAP_DUMP;
    } else if (take(in, "Written by bprof")) {
        return "a text dump (format=a), made to be read as it is; reports need a binary one "
               "(format=b)";
    }
    return whole ? NULL : LEGACY_CUT_SHORT;
}

static const char *read_records(struct input *in)
{
    const char *fault = NULL;
    while (!fault && !in->failed && next_line(in)) {
        if (in->in_trace && take(in, "\t")) {
            if (!take(in, "<empty>"))
                read_frame(in);
            continue;
        }
        if (in->in_trace)
            legacy_trace(in->legacy, in->trace, in->thread, in->stack, in->depth);
        in->in_trace = false;
        fault = read_record(in);
    }
    return fault || !in->in_trace || (in->failed && in->whole) ? fault : LEGACY_CUT_SHORT;
}

const char *legacy_read_text(struct legacy *legacy, FILE *file)
{
    struct input in = {legacy, file, .line = must(malloc(LONGEST_LINE + 2))};
    const char *fault = read_records(&in);
    free(in.line);
    if (in.too_long)
        return FORMAT("line %s is longer than 1 MB", plain_number(DIGITS, in.number));
    return !fault && in.failed
               ? FORMAT("line %s is not as hprof writes it", plain_number(DIGITS, in.number))
               : fault;
}
