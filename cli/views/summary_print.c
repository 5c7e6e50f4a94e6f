/* The summary's rows, laid out for a screen of 80 by 24. */
#include <stdlib.h>
#include <string.h>

#include "../names.h"
#include "summary.h"

enum { WIDTH = 80, SHARE_WIDTH = 6, TIME_WIDTH = 7 };

/* Steps `*index` to the next row of a section, which is NULL if there is none. */
static const union cell *next_row(const struct table *table, const char *section, size_t *index)
{
    while (*index < table->row_count)
        if (!strcmp(table_row(table, (*index)++)[SECTION].text, section))
            return table_row(table, *index - 1);
    return NULL;
}

static const union cell *first_row(const struct table *table, const char *section)
{
    return next_row(table, section, &(size_t){0});
}

static const union cell *total_row(const struct table *table, const char *name)
{
    size_t index = 0;
    const union cell *row;
    while ((row = next_row(table, "total", &index)) && strcmp(row[NAME].text, name) != 0)
        continue;
    return row;
}

/* A row has either bytecodes or a time. */
static const char *figure_of(const struct report *report, const union cell *row)
{
    return row[WEIGHT].number == NO_VALUE
               ? FORMAT("%s", grouped_number(DIGITS, row[BYTECODES].number))
               : describe_weight(report->selection->profile, row[WEIGHT].number);
}

static const char *share_text(const union cell *row)
{
    return FORMAT(
        "%s", percent(DIGITS, row[row[WEIGHT].number == NO_VALUE ? SHARE : WEIGHT_SHARE].share));
}

/* Map.get, or a symbol alone. */
static const char *short_name(const struct method *method)
{
    if (method->data->flags & PROFILE_SYMBOL)
        return method->data->name;
    return FORMAT("%s.%s", simple_name(method->owner->name), method->data->name);
}

/* Packages are shown only if they fit for every method, so that the rows look alike. */
static bool packages_fit(const struct table *table, int width)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const union cell *row = table_row(table, i);
        if (!*row[NAME].text && row[METHOD].method && strcmp(row[SECTION].text, "path") != 0 &&
            text_width(printable(method_label(row[METHOD].method, true))) > width)
            return false;
    }
    return true;
}

/* When room is short, the parameters go. Marks stay. */
static const char *fit_label(const union cell *row, int width, bool with_package)
{
    const struct method *method = row[METHOD].method;
    if (*row[NAME].text)
        return text_fit(printable(FORMAT("%s in %s", row[NAME].text, method->data->name)), width);
    const char *label = printable(method_label(method, with_package));
    if (text_width(label) <= width)
        return label;
    if (method->data->flags & PROFILE_SYMBOL)
        return text_fit(label, width);
    const char *marks = *method_marks(method) ? FORMAT(" [%s]", method_marks(method)) : "";
    label = FORMAT("%s(...)", short_name(method));
    return FORMAT("%s%s", text_fit(printable(label), width - text_width(marks)), marks);
}

static void print_ranking(FILE *out, const struct report *report, const char *section,
                          const char *title)
{
    const union cell *total = total_row(&report->table, section), *row;
    int digits = (int)strlen(grouped_number(DIGITS, report->selection->bytecodes));
    if (summary_ranks_time(report->selection)) {
        const struct selection *all = report->selection;
        int least = profile_weighs_time(&all->profile->timing)
                        ? TIME_WIDTH
                        : (int)strlen(describe_weight(all->profile, all->weight));
        digits = digits < least ? least : digits;
    }
    int width = WIDTH - digits - SHARE_WIDTH - 6;
    bool with_package = packages_fit(&report->table, width);
    for (size_t index = 0; (row = next_row(&report->table, section, &index)); title = NULL) {
        if (title && total)
            (void)fprintf(out, "%*s  %*s  %s\n", digits, figure_of(report, total), SHARE_WIDTH,
                          share_text(total), title);
        else if (title)
            (void)fprintf(out, "%*s%s\n", digits + SHARE_WIDTH + 4, "", title);
        (void)fprintf(out, "%*s  %*s    %s\n", digits, figure_of(report, row), SHARE_WIDTH,
                      share_text(row), fit_label(row, width, with_package));
    }
}

/* As many items as fit on one line. */
static void print_list(FILE *out, const struct table *table, const char *section, const char *title)
{
    const char *line = title;
    const union cell *row;
    for (size_t index = 0; (row = next_row(table, section, &index));) {
        const char *longer =
            FORMAT("%s%s %s %s", line, line == title ? "" : ",",
                   text_fit(printable(row[NAME].text), WIDTH - 20), share_text(row));
        if (text_width(longer) > WIDTH)
            break;
        line = longer;
    }
    if (line != title)
        (void)fprintf(out, "%s\n", line);
}

static void print_heading(FILE *out, const struct report *report)
{
    const struct profile *profile = report->selection->profile;
    uint64_t threads = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++)
        threads += profile->threads[i].kind == PROFILE_PROGRAM ? profile->threads[i].members : 0;
    if (*profile->command)
        (void)fprintf(out, "%s\n", text_fit(printable(profile->command), WIDTH));
    const char *line =
        FORMAT("%.2f s, %s, %s%s", (double)profile->elapsed_ns / 1e9, quantity(threads, "thread"),
               profile->runs > 1 ? FORMAT("%u JVMs: ", profile->runs) : "", profile->vm);
    if (!profile->origin)
        (void)fprintf(out, "%s\n", text_fit(printable(line), WIDTH));
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(out, "%s\n", text_fit(printable(report->notes.items[i]), WIDTH));
}

/* Whether a step of the path has the name of the one before it. */
static bool repeats(const struct table *table, size_t row)
{
    const struct method *a = table_row(table, row - 1)[METHOD].method;
    const struct method *b = table_row(table, row)[METHOD].method;
    return a->owner == b->owner && !strcmp(a->data->name, b->data->name);
}

/* As much of its end as fits. Recursion and overloads are named once. */
static void print_path(FILE *out, const struct table *table)
{
    size_t first = 0, end = table->row_count;
    if (!next_row(table, "path", &first))
        return;
    while (strcmp(table_row(table, end - 1)[SECTION].text, "path") != 0)
        end--;
    while (end > first && repeats(table, end - 1))
        end--;
    const union cell *last = table_row(table, end - 1);
    const char *title = FORMAT("Hottest path (%s%s): ", share_text(last),
                               last[WEIGHT].number == NO_VALUE ? " of bytecodes" : "");
    int width = WIDTH - text_width(title);
    const char *path = printable(short_name(last[METHOD].method));
    for (size_t i = end - 1; i >= first; i--) {
        const struct method *caller = table_row(table, i - 1)[METHOD].method;
        if (repeats(table, i))
            continue;
        const char *longer = FORMAT("%s > %s", printable(short_name(caller)), path);
        if (text_width(longer) + (i > first ? (int)strlen("... > ") : 0) > width) {
            path = FORMAT("... > %s", path);
            break;
        }
        path = longer;
    }
    (void)fprintf(out, "%s%s\n", title, text_fit(path, width));
}

static void print_kinds(FILE *out, const struct table *table)
{
    static const char *const names[] = {"program", "JIT", "GC", "rest of the VM"};
    size_t index = 0;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const union cell *row = next_row(table, "threads", &index);
        if (row && (i < PROFILE_OTHER_VM || row[WEIGHT].number))
            (void)fprintf(out, "%s %s %s", i ? "," : "Threads:", names[i], share_text(row));
    }
    (void)fputs("\n", out);
}

static void print_fitted(FILE *out, const char *line)
{
    (void)fprintf(out, "%s\n", text_fit(printable(line), WIDTH));
}

static void print_times(FILE *out, const struct report *report)
{
    const struct selection *all = report->selection;
    const char *line = FORMAT("%s, sampled: %s", describe_event(all->profile, all->weight),
                              describe_samples(all->times));
    if (all->profile->origin)
        line = describe_event(all->profile, all->weight);
    uint64_t probes = all->profile->timing.probe_ns;
    if (probes && !query_filters_samples(all->query) && !query_filters_methods(all->query))
        line = FORMAT("%s (bprof: %s more)", line, duration(probes));
    print_fitted(out, line);
    print_ranking(out, report, "time", NULL);
    print_list(out, &report->table, "timed_lines", "Lines:  ");
    if (!all->profile->origin)
        print_kinds(out, &report->table);
}

static void print_too_few(FILE *out, const struct selection *all)
{
    const struct profile_timing *timing = &all->profile->timing;
    bool helps = all->times->sample_count < FEWEST_SAMPLES && !all->times->windowed &&
                 profile_weighs_time(timing) && timing->interval > 1000000;
    if (all->times->sample_count >= FEWEST_SAMPLES)
        print_fitted(out, "No sample fell on these methods");
    else
        print_fitted(out, FORMAT("%s: too few to rank by %s%s",
                                 quantity(all->times->sample_count, "sample"),
                                 profile_weighs_time(timing) ? "time" : timing->event,
                                 helps ? "; --interval 1 takes more" : ""));
}

static void print_trace(FILE *out, const struct selection *all)
{
    struct table rows = view_rows(&traces_view, all);
    table_order(&rows, traces_view.order, 1);
    if (rows.row_count) {
        const union cell *row = table_row(&rows, 0);
        print_fitted(out, FORMAT("Traced (--view traces): %s, %s, p50 %s, p99 %s",
                                 short_name(row->method),
                                 quantity(row[table_column(&rows, "calls")].number, "call"),
                                 duration(row[table_column(&rows, "p50_ns")].number),
                                 duration(row[table_column(&rows, "p99_ns")].number)));
    }
    free(rows.cells);
}

/* Names the method that has the most of `amounts`, which is by index. */
static void print_most(FILE *out, const struct selection *all, const char *start,
                       const uint64_t *amounts, uint64_t total)
{
    uint32_t most = 0;
    for (uint32_t i = 1; i < all->profile->method_count; i++)
        most = amounts[i] > amounts[most] ? i : most;
    if (total)
        print_fitted(out,
                     FORMAT("%s, %s in %s", start, percent(DIGITS, share_of(amounts[most], total)),
                            short_name(all->by_index[most])));
}

static void print_allocations(FILE *out, const struct selection *all)
{
    const struct profile *profile = all->profile;
    uint64_t *bytes = NEW(uint64_t, profile->method_count), total = 0;
    for (uint32_t i = 0; !query_filters_samples(all->query) && i < profile->allocation_count; i++) {
        const struct profile_allocation *site = &profile->allocations[i];
        uint64_t chosen = all->kept[site->method_index] ? site->bytes : 0;
        bytes[site->method_index] += chosen;
        total += chosen;
    }
    print_most(out, all, FORMAT("--view allocations: %s", quantity(total, "byte")), bytes, total);
}

static void print_contentions(FILE *out, const struct selection *all)
{
    const struct profile *profile = all->profile;
    uint64_t *waits = NEW(uint64_t, profile->method_count), total = 0;
    for (uint32_t i = 0; !query_filters_samples(all->query) && i < profile->contention_count; i++) {
        uint32_t method = profile->timing.frames[profile->contentions[i].frame_index].method_index;
        uint64_t chosen = all->kept[method] ? profile->contentions[i].wait_ns : 0;
        waits[method] += chosen;
        total += chosen;
    }
    print_most(out, all, FORMAT("--view monitors: %s of waiting", duration(total)), waits, total);
}

/* The first that has something to annotate. */
static const struct method *hottest_method(const struct table *table)
{
    static const char *const sections[] = {"program", "jdk", "time"};
    const union cell *row;
    for (size_t i = 0; i < LENGTH(sections); i++)
        for (size_t index = 0; (row = next_row(table, sections[i], &index));)
            if (row[METHOD].method->data->code_size || row[METHOD].method->data->line_count)
                return row[METHOD].method;
    return NULL;
}

static void print_advice(FILE *out, const struct report *report)
{
    const struct method *method = hottest_method(&report->table);
    if (!method)
        return;
    const char *name = short_name(method);
    const char *file = "";
    for (size_t i = 0; i < report->files->count; i++)
        file = FORMAT("%s %s", file, shell_word(printable(report->files->items[i])));
    const char *first = FORMAT("Next: bprof annotate %s%s%s", *name == '-' ? "-- " : "",
                               shell_word(printable(name)), file);
    const char *second = FORMAT("bprof report --view %s%s",
                                first_row(&report->table, "path") ? "tree" : "methods", file);
    bool fits = text_width(first) + text_width(second) + 6 <= WIDTH;
    (void)fprintf(out, "%s%s%s\n", first, fits ? "  or  " : "\n  or: ", second);
}

/* With times to show too, there is room for only the methods and the opcodes. */
static void print_counts(FILE *out, const struct report *report, bool brief)
{
    const char *total = describe_total(report->selection);
    bool exact = report->selection->times->measured && text_width(total) + 7 <= WIDTH;
    (void)fprintf(out, "%s%s\n", total, exact ? ", exact" : "");
    print_ranking(out, report, "program", "in the program and its libraries, most of all:");
    bool dalvik = report->selection->profile->isa == PROFILE_ISA_DALVIK;
    print_ranking(out, report, "jdk",
                  dalvik ? "in the platform, most of all:" : "in the JDK, most of all:");
    if (!brief) {
        bool own = total_row(&report->table, "program")[BYTECODES].number;
        print_ranking(out, report, "lines",
                      own ? "the program's hottest lines:" : "hottest lines:");
        (void)fputs("\n", out);
        print_list(out, &report->table, "packages", "Packages:");
    }
    print_list(out, &report->table, "opcodes", brief ? "Opcodes:" : "Opcodes: ");
}

void summary_print(FILE *out, const struct report *report)
{
    const struct selection *all = report->selection;
    bool by_time = summary_ranks_time(all);
    print_heading(out, report);
    (void)fputs("\n", out);
    if (all->has_bytecodes)
        print_counts(out, report, by_time);
    else if (all->has_calls || (!all->times->measured && !all->profile->origin))
        print_fitted(out, describe_total(all));
    if (by_time && all->has_bytecodes)
        (void)fputs("\n", out);
    if (by_time)
        print_times(out, report);
    else if (all->times->measured)
        print_too_few(out, all);
    print_path(out, &report->table);
    print_trace(out, all);
    print_allocations(out, all);
    print_contentions(out, all);
    if (report->files)
        print_advice(out, report);
}
