#include "gate.h"

#include <stdlib.h>
#include <string.h>

#include "../names.h"

enum { CULPRITS = 3 };

double parse_limit(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || (*end && strcmp(end, "%") != 0))
        die("--fail-above needs a percentage, such as 2%%, not '%s'", text);
    return percent;
}

/* The methods and texts that people see of a row. */
static const char *describe_row(const struct difference *difference, const union cell *row)
{
    const char *text = "";
    for (size_t i = 0; i < difference->figures; i++) {
        const struct column *column = &difference->report.table.columns[i];
        if (column->place != DATA_ONLY && column->type <= CELL_METHOD &&
            !cell_is_empty(row[i], column->type))
            text =
                FORMAT("%s %s", text,
                       column->type == CELL_TEXT ? row[i].text : method_label(row[i].method, true));
    }
    const union cell *figures = row + difference->figures;
    return FORMAT("  %s in%s",
                  describe_rise(difference, figures[OLD_FIGURE].number, figures[NEW_FIGURE].number),
                  text);
}

/* The row of the largest rise that is not yet `named`, or row_count. */
static size_t largest_rise(const struct difference *difference, const bool *named, bool outside_jdk)
{
    const struct table *table = &difference->report.table;
    size_t best = table->row_count;
    int64_t most = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const union cell *row = table_row(table, i);
        int64_t change = row[difference->figures + CHANGE].change;
        if (change > most && !named[i] &&
            !(outside_jdk && is_jdk_class(row->method->owner->name))) {
            best = i;
            most = change;
        }
    }
    return best;
}

/* Work that grew in the JDK was asked for by the program, so one of its methods is always named. */
static void name_culprits(struct list *lines, const struct difference *difference)
{
    const struct table *table = &difference->report.table;
    bool *named = NEW(bool, table->row_count), only_jdk = difference->view == &methods_view;
    for (size_t i = 0; i < CULPRITS || (i == CULPRITS && only_jdk); i++) {
        size_t row = largest_rise(difference, named, i == CULPRITS);
        if (row == table->row_count)
            return;
        named[row] = true;
        only_jdk = only_jdk && is_jdk_class(table_row(table, row)->method->owner->name);
        list_add(lines, describe_row(difference, table_row(table, row)));
    }
}

/* A check that passes because it saw nothing would hide every regression. */
static void need_figures(const struct comparison *comparison, const struct difference *difference)
{
    for (enum side side = BEFORE; difference->by_method && side < SIDES; side++)
        if (!difference->totals[side])
            die("nothing to judge: %s has no %s%s", comparison->files[side], difference->metric,
                query_filters_methods(difference->report.selection->query)
                    ? " in the methods that the filters leave"
                    : "");
}

struct list judge(const struct comparison *comparison, const struct difference *difference,
                  double percent)
{
    need_figures(comparison, difference);
    struct list lines = {0};
    uint64_t old = difference->totals[BEFORE], new = difference->totals[AFTER];
    if (new <= old || (old && 100 * (double)(new - old) / (double)old <= percent))
        return lines;
    list_add(&lines, FORMAT("regression: %s %s, above the limit of %g%%", difference->metric,
                            describe_rise(difference, old, new), percent));
    if (!difference->by_method) {
        name_culprits(&lines, difference);
        return lines;
    }
    struct difference methods = compare_view(comparison, &methods_view, difference->by_method);
    name_culprits(&lines, &methods);
    free(methods.report.table.cells);
    return lines;
}
