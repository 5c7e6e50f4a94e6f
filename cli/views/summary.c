/* The top rows of other views, laid out to fit a screen of 80 by 24. */
#include <stdlib.h>
#include <string.h>

#include "../names.h"
#include "view.h"

enum {
    WIDTH = 80,
    SHARE_WIDTH = 6,
    METHOD_ROWS = 7,
    FEWEST_JDK_ROWS = 2,
    LINE_ROWS = 3,
    LIST_ITEMS = 5
};
enum { SECTION, NAME, METHOD, BYTECODES, SHARE };

static const struct column columns[] = {
    [SECTION] = {"section", CELL_TEXT, IN_ORDER}, [NAME] = {"name", CELL_TEXT, IN_ORDER},
    [METHOD] = {"method", CELL_METHOD, IN_ORDER}, [BYTECODES] = {"bytecodes", CELL_COUNT, IN_ORDER},
    [SHARE] = {"share", CELL_SHARE, IN_ORDER},
};

struct summary {
    struct table *table;
    const struct selection *all;
};

static void add_row(const struct summary *summary, const char *section, const char *name,
                    const struct method *method, uint64_t bytecodes)
{
    TABLE_ADD(summary->table, TEXT(section), TEXT(name), METHOD(method), NUMBER(bytecodes),
              SHARE(bytecodes, summary->all->bytecodes));
}

/* The first column of each of these views says what a row is about. */
static void add_section(const struct summary *summary, const char *section, const struct view *view,
                        const struct selection *part, size_t top)
{
    struct table rows = view_rows(view, part);
    table_order(&rows, view->order, part->query->has_top ? part->query->top : top);
    for (size_t i = 0; i < rows.row_count; i++) {
        const union cell *row = table_row(&rows, i);
        uint64_t bytecodes = row[table_column(&rows, view->order.first)].number;
        uint64_t line = view == &lines_view ? row[table_column(&rows, "line")].number : NO_VALUE;
        if (line != NO_VALUE)
            add_row(summary, section,
                    FORMAT("%s:%s", row->method->owner->source, plain_number(DIGITS, line)),
                    row->method, bytecodes);
        else if (view == &methods_view)
            add_row(summary, section, "", row->method, bytecodes);
        else if (view != &lines_view)
            add_row(summary, section, row->text, NULL, bytecodes);
    }
    free(rows.cells);
}

static struct selection part_of(const struct selection *all, bool jdk)
{
    struct selection part = selection_part(all);
    for (size_t i = 0; i < all->method_count; i++)
        if (all->methods[i].has_bytecodes && is_jdk_class(all->methods[i].owner->name) == jdk)
            selection_add(&part, &all->methods[i]);
    return part;
}

static void fill(struct table *table, const struct selection *all)
{
    struct summary summary = {table, all};
    struct selection program = part_of(all, false), jdk = part_of(all, true);
    size_t program_rows = METHOD_ROWS;
    if (jdk.method_count)
        program_rows -= jdk.bytecodes > program.bytecodes ? FEWEST_JDK_ROWS + 1 : FEWEST_JDK_ROWS;
    if (program_rows > program.method_count)
        program_rows = program.method_count;

    add_row(&summary, "total", "program", NULL, program.bytecodes);
    add_row(&summary, "total", "jdk", NULL, jdk.bytecodes);
    add_section(&summary, "program", &methods_view, &program, program_rows);
    add_section(&summary, "jdk", &methods_view, &jdk, METHOD_ROWS - program_rows);
    add_section(&summary, "lines", &lines_view, program.method_count ? &program : &jdk, LINE_ROWS);
    add_section(&summary, "packages", &packages_view, all, LIST_ITEMS);
    add_section(&summary, "opcodes", &opcodes_view, all, LIST_ITEMS);
}

/* Steps `*index` to the next row of a section, which is NULL if there is none. */
static const union cell *next_row(const struct table *table, const char *section, size_t *index)
{
    while (*index < table->row_count)
        if (!strcmp(table_row(table, (*index)++)[SECTION].text, section))
            return table_row(table, *index - 1);
    return NULL;
}

static const union cell *total_row(const struct table *table, const char *name)
{
    size_t index = 0;
    const union cell *row;
    while ((row = next_row(table, "total", &index)) && strcmp(row[NAME].text, name) != 0)
        continue;
    return row;
}

/* Packages are shown only if they fit for every method, so that the rows look alike. */
static bool packages_fit(const struct table *table, int width)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const union cell *row = table_row(table, i);
        if (!*row[NAME].text && row[METHOD].method &&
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
    const char *marks = *method_marks(method) ? FORMAT(" [%s]", method_marks(method)) : "";
    label = FORMAT("%s.%s(...)", simple_name(method->owner->name), method->data->name);
    return FORMAT("%s%s", text_fit(printable(label), width - text_width(marks)), marks);
}

static void print_ranking(FILE *out, const struct report *report, const char *section,
                          const char *title)
{
    const union cell *total = total_row(&report->table, section), *row;
    int digits = (int)strlen(grouped_number(DIGITS, report->selection->bytecodes));
    int width = WIDTH - digits - SHARE_WIDTH - 6;
    bool with_package = packages_fit(&report->table, width);
    for (size_t index = 0; (row = next_row(&report->table, section, &index)); title = NULL) {
        if (title && total)
            (void)fprintf(out, "%*s  %*s  %s\n", digits,
                          grouped_number(DIGITS, total[BYTECODES].number), SHARE_WIDTH,
                          percent(DIGITS, total[SHARE].share), title);
        else if (title)
            (void)fprintf(out, "%*s%s\n", digits + SHARE_WIDTH + 4, "", title);
        (void)fprintf(out, "%*s  %*s    %s\n", digits,
                      grouped_number(DIGITS, row[BYTECODES].number), SHARE_WIDTH,
                      percent(DIGITS, row[SHARE].share), fit_label(row, width, with_package));
    }
}

/* As many items as fit on one line, and at least one. */
static void print_list(FILE *out, const struct table *table, const char *section, const char *title)
{
    const char *line = title;
    const union cell *row;
    for (size_t index = 0; (row = next_row(table, section, &index));) {
        const char *longer = FORMAT("%s%s %s %s", line, line == title ? "" : ",",
                                    text_fit(printable(row[NAME].text), WIDTH - 20),
                                    percent(DIGITS, row[SHARE].share));
        if (text_width(longer) > WIDTH)
            break;
        line = longer;
    }
    (void)fprintf(out, "%s\n", line);
}

static void print_heading(FILE *out, const struct report *report)
{
    const struct profile *profile = report->selection->profile;
    uint64_t threads = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++)
        threads += profile->threads[i].members;
    if (*profile->command)
        (void)fprintf(out, "%s\n", text_fit(printable(profile->command), WIDTH));
    const char *line =
        FORMAT("%.2f s, %s, %s%s", (double)profile->elapsed_ns / 1e9, quantity(threads, "thread"),
               profile->runs > 1 ? FORMAT("%u JVMs: ", profile->runs) : "", profile->vm);
    (void)fprintf(out, "%s\n", text_fit(printable(line), WIDTH));
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(out, "%s\n", text_fit(printable(report->notes.items[i]), WIDTH));
}

static void print_advice(FILE *out, const struct report *report)
{
    const union cell *row = next_row(&report->table, "program", &(size_t){0});
    if (!row)
        row = next_row(&report->table, "jdk", &(size_t){0});
    const struct method *method = row[METHOD].method;
    const char *name = FORMAT("%s.%s", simple_name(method->owner->name), method->data->name);
    const char *file = "";
    for (size_t i = 0; i < report->files->count; i++)
        file = FORMAT("%s %s", file, shell_word(printable(report->files->items[i])));
    const char *first = FORMAT("Next: bprof annotate %s%s%s", *name == '-' ? "-- " : "",
                               shell_word(printable(name)), file);
    const char *second = FORMAT("bprof report --view methods%s", file);
    bool fits = text_width(first) + text_width(second) + 6 <= WIDTH;
    (void)fprintf(out, "%s%s%s\n", first, fits ? "  or  " : "\n  or: ", second);
}

static void print(FILE *out, const struct report *report)
{
    print_heading(out, report);
    (void)fprintf(out, "\n%s\n", describe_total(report->selection));
    if (!report->selection->has_bytecodes)
        return;
    print_ranking(out, report, "program", "in the program and its libraries, most of all:");
    print_ranking(out, report, "jdk", "in the JDK, most of all:");
    bool own = total_row(&report->table, "program")[BYTECODES].number;
    print_ranking(out, report, "lines", own ? "the program's hottest lines:" : "hottest lines:");
    (void)fputs("\n", out);
    print_list(out, &report->table, "packages", "Packages:");
    print_list(out, &report->table, "opcodes", "Opcodes: ");
    if (report->files)
        print_advice(out, report);
}

const struct view summary_view = {"summary",
                                  "where the work is, on one screen (the default)",
                                  COLUMNS(columns),
                                  {"bytecodes", NULL},
                                  fill,
                                  VIEW_SECTIONS,
                                  NOTE_COUNTS | NOTE_TREE,
                                  print,
                                  NULL};
