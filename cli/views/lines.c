#include <stdlib.h>

#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},     {"source", CELL_TEXT, DATA_ONLY},
    {"line", CELL_POSITION, IN_ORDER},   {"count", CELL_COUNT, IN_ORDER},
    {"bytecodes", CELL_COUNT, IN_ORDER}, {"share", CELL_SHARE, IN_ORDER},
};

static int by_line(const void *left, const void *right)
{
    const struct line_count *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

/* Adds `more` to the last of `count` lines, or after it, and returns their new number. */
static size_t append(struct line_count *lines, size_t count, struct line_count more)
{
    if (!count || lines[count - 1].line != more.line) {
        lines[count] = more;
        return count + 1;
    }
    struct line_count *last = &lines[count - 1];
    last->count = more.count > last->count ? more.count : last->count;
    last->bytecodes += more.bytecodes;
    return count;
}

const struct line_count *count_lines(const struct method *method, size_t *count)
{
    static struct line_count lines[UINT16_MAX];
    size_t runs = 0;
    for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
        uint64_t ran = method->counts.insns[walk.index];
        runs = append(lines, runs, (struct line_count){walk.line, ran, ran});
    }
    qsort(lines, runs, sizeof *lines, by_line);
    *count = 0;
    for (size_t i = 0; i < runs; i++)
        *count = append(lines, *count, lines[i]);
    return lines;
}

static void fill(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        size_t count;
        for (const struct line_count *line = count_lines(method, &count); count--; line++)
            TABLE_ADD(table, METHOD(method), TEXT(method->owner->source), LINE(line->line),
                      NUMBER(line->count), NUMBER(line->bytecodes),
                      SHARE(line->bytecodes, selection->bytecodes));
    }
}

const struct view lines_view = {"lines", "how often each source line ran, and its bytecodes",
                                COLUMNS(columns), "bytecodes", .fill = fill};
