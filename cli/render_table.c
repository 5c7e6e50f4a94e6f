/* Rows as aligned columns, for people. */
#include "table.h"
#include "text.h"

const char *describe_total(const struct selection *selection)
{
    const struct query *query = selection->query;
    bool filtered = query->focus.count || query->ignore.count || query->threads.count;
    return FORMAT("%s in %s of %s%s", quantity(selection->bytecodes, "bytecode"),
                  quantity(selection->calls, "call"), quantity(selection->method_count, "method"),
                  filtered ? ", after filters" : "");
}

/* Row 0 is the heading. */
static const char *cell_text(struct digits *digits, const struct table *table, size_t row,
                             size_t column)
{
    if (!row)
        return table->columns[column].name;
    union cell cell = table_row(table, row - 1)[column];
    switch (table->columns[column].type) {
    case CELL_TEXT:
        return printable(cell.text);
    case CELL_METHOD:
        return cell.method ? printable(method_label(cell.method, true)) : "";
    case CELL_COUNT:
        return grouped_number(digits, cell.number);
    case CELL_POSITION:
        return cell.number == NO_POSITION ? "-" : plain_number(digits, cell.number);
    case CELL_SHARE:
        return percent(digits, cell.share);
    case CELL_UNMEASURED:
        break;
    }
    return "-";
}

struct slot {
    size_t column;
    int width;
    bool left;
};

/* The last column is not padded if it is text, so it need not be measured. */
static size_t lay_out(const struct table *table, struct slot slots[MOST_COLUMNS])
{
    size_t count = 0;
    for (enum place place = IN_ORDER; place <= AT_END; place++)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].place == place)
                slots[count++] = (struct slot){i, 0, table->columns[i].type <= CELL_METHOD};
    for (size_t i = 0; i < count && !(i + 1 == count && slots[i].left); i++) {
        for (size_t row = 0; row <= table->row_count; row++) {
            int width = text_width(cell_text(DIGITS, table, row, slots[i].column));
            slots[i].width = width > slots[i].width ? width : slots[i].width;
        }
    }
    return count;
}

void render_table(FILE *out, const struct report *report)
{
    const struct table *table = &report->table;
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(out, "%s\n", printable(report->notes.items[i]));
    (void)fprintf(out, "%s\n\n", describe_total(report->selection));

    struct slot slots[MOST_COLUMNS];
    size_t count = lay_out(table, slots);
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t i = 0; i < count; i++) {
            const char *text = cell_text(DIGITS, table, row, slots[i].column);
            int padding = slots[i].width ? slots[i].width - text_width(text) : 0;
            (void)fprintf(out, "%*s%s%*s%s", slots[i].left ? 0 : padding, "", text,
                          slots[i].left ? padding : 0, "", i + 1 < count ? "  " : "\n");
        }
    }
    if (table->cut)
        (void)fprintf(out, "... and %s; --top 0 shows all\n", quantity(table->cut, "more row"));
}
