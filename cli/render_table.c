/* Rows as aligned columns, for people. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"
#include "text.h"

enum { MOST_INDENT = 40 };

const char *describe_weight(const struct profile *profile, uint64_t weight)
{
    return profile_weighs_time(&profile->timing) ? duration(weight)
                                                 : FORMAT("%s", grouped_number(DIGITS, weight));
}

const char *describe_event(const struct profile *profile, uint64_t weight)
{
    const char *event = profile->timing.event;
    if (!profile_weighs_time(&profile->timing))
        return FORMAT("%s %s", describe_weight(profile, weight), event);
    return FORMAT("%s of %s time", duration(weight), strcmp(event, "wall") ? "CPU" : "wall");
}

const char *describe_total(const struct selection *selection)
{
    const char *text = quantity(selection->method_count, "method");
    if (selection->profile->origin && selection->times->measured)
        text = FORMAT("%s in %s", describe_event(selection->profile, selection->weight), text);
    if (selection->has_calls)
        text = FORMAT("%s of %s", quantity(selection->calls, "call"),
                      quantity(selection->called_count, "method"));
    if (selection->has_bytecodes)
        text = FORMAT("%s in %s", quantity(selection->bytecodes, "bytecode"), text);
    bool filtered = query_filters_methods(selection->query) || selection->query->threads.count;
    return filtered ? FORMAT("%s, after filters", text) : text;
}

const char *describe_change(union cell cell, enum cell_type type)
{
    if (type == CELL_RELATIVE) {
        double size = fabs(100 * cell.share);
        int decimals = size >= 100 ? 0 : size >= 0.01 ? 2 : 4;
        const char *sign = cell.share < 0 ? "-" : "+";
        return size == 0       ? "0%"
               : size < 0.0001 ? FORMAT("%s<0.0001%%", sign)
                               : FORMAT("%s%.*f%%", sign, decimals, size);
    }
    uint64_t size = (uint64_t)llabs(cell.change);
    return FORMAT("%s%s",
                  cell.change < 0 ? "-"
                  : size          ? "+"
                                  : "",
                  type == CELL_NANOS_CHANGE ? duration(size) : grouped_number(DIGITS, size));
}

/* Row 0 is the heading. */
static const char *cell_text(struct digits *digits, const struct report *report, size_t row,
                             size_t column)
{
    const struct table *table = &report->table;
    enum cell_type type = table->columns[column].type;
    if (!row)
        return column_title(&table->columns[column]);
    union cell cell = table_row(table, row - 1)[column];
    if (cell_is_empty(cell, type))
        return type == CELL_METHOD ? "" : "-";
    switch (type) {
    case CELL_TEXT:
        return printable(cell.text);
    case CELL_METHOD:
        return printable(method_label(cell.method, true));
    case CELL_COUNT:
        return grouped_number(digits, cell.number);
    case CELL_WEIGHT:
        return describe_weight(report->selection->profile, cell.number);
    case CELL_NANOS:
        return duration(cell.number);
    case CELL_MOMENT:
        return FORMAT("%.6f s", (double)cell.number / 1e9);
    case CELL_POSITION:
        return plain_number(digits, cell.number);
    case CELL_SHARE:
        return percent(digits, cell.share);
    default:
        return describe_change(cell, type);
    }
}

/* A figure that no row has is left out. */
static bool is_shown(const struct table *table, size_t column)
{
    enum cell_type type = table->columns[column].type;
    if (type <= CELL_METHOD || type == CELL_POSITION)
        return true;
    for (size_t row = 0; row < table->row_count; row++)
        if (!cell_is_empty(table_row(table, row)[column], type))
            return true;
    return false;
}

struct slot {
    size_t column;
    int width;
    bool left;
};

/* The last column is not padded if it is text, so it need not be measured. Resets `memory`. */
static size_t lay_out(const struct report *report, struct slot slots[MOST_COLUMNS])
{
    const struct table *table = &report->table;
    size_t count = 0;
    for (enum place place = IN_ORDER; place <= AT_END; place++)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].place == place && is_shown(table, i))
                slots[count++] = (struct slot){i, 0, table->columns[i].type <= CELL_METHOD};
    for (size_t i = 0; i < count && !(i + 1 == count && slots[i].left); i++) {
        for (size_t row = 0; row <= table->row_count; row++) {
            int width = text_width(cell_text(DIGITS, report, row, slots[i].column));
            slots[i].width = width > slots[i].width ? width : slots[i].width;
            arena_reset(&memory);
        }
    }
    return count;
}

const char *indent(uint64_t depth)
{
    return depth <= MOST_INDENT ? FORMAT("%*s", (int)depth, "")
                                : FORMAT("%*s(%s) ", MOST_INDENT, "", plain_number(DIGITS, depth));
}

static void print_row(FILE *out, const struct report *report, const struct slot *slots,
                      size_t count, size_t row, const char *last)
{
    for (size_t i = 0; i < count; i++) {
        struct digits digits;
        const char *text = last && i + 1 == count
                               ? printable(last)
                               : cell_text(&digits, report, row, slots[i].column);
        int padding = slots[i].width ? slots[i].width - text_width(text) : 0;
        for (; !slots[i].left && padding > 0; padding--)
            (void)putc_unlocked(' ', out);
        (void)fputs_unlocked(text, out);
        for (; padding > 0; padding--)
            (void)putc_unlocked(' ', out);
        (void)fputs_unlocked(i + 1 < count ? "  " : "\n", out);
    }
}

void render_rows(FILE *out, const struct report *report, row_label *label)
{
    const struct table *table = &report->table;
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(out, "%s\n", printable(report->notes.items[i]));
    (void)fprintf(out, "%s\n", report->total ? report->total : describe_total(report->selection));
    if (report->total && !table->row_count)
        return;
    (void)fputc('\n', out);

    /* The text of a cell lasts only for its row, or a million rows would take a gigabyte. */
    struct arena lasting = memory;
    memory = (struct arena){0};
    struct slot slots[MOST_COLUMNS];
    size_t count = lay_out(report, slots);
    for (size_t row = 0; row <= table->row_count; row++) {
        print_row(out, report, slots, count, row, label && row ? label(out, table, row - 1) : NULL);
        arena_reset(&memory);
    }
    arena_release(&memory);
    memory = lasting;
    if (table->cut)
        (void)fprintf(out, "... and %s; --top 0 shows all\n", quantity(table->cut, "more row"));
}

void render_table(FILE *out, const struct report *report)
{
    render_rows(out, report, NULL);
}
