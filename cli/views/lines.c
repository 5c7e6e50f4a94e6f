#include <stdlib.h>

#include "view.h"

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},      {"source", CELL_TEXT, DATA_ONLY},
    {"line", CELL_POSITION, IN_ORDER},    {"count", CELL_COUNT, IN_ORDER},
    {"bytecodes", CELL_COUNT, IN_ORDER},  {"share", CELL_SHARE, IN_ORDER},
    {"self_ns", CELL_WEIGHT, IN_ORDER},   {"total_ns", CELL_WEIGHT, IN_ORDER},
    {"self_share", CELL_SHARE, IN_ORDER},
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
    last->has_code |= more.has_code;
    return count;
}

const struct line_count *count_lines(const struct method *method, size_t *count)
{
    static struct line_count lines[UINT16_MAX + 1];
    const struct profile_method *data = method->data;
    size_t runs = append(lines, 0, (struct line_count){0});
    for (struct profile_walk walk = {.method = data}; profile_walk_next(&walk);) {
        uint64_t ran = has_counts(method) ? method->counts.insns[walk.index] : 0;
        runs = append(lines, runs, (struct line_count){walk.line, true, ran, ran});
    }
    for (uint32_t i = 0; !data->code_size && i < data->line_count && i < UINT16_MAX; i++)
        runs = append(lines, runs, (struct line_count){data->lines[i].line, .has_code = true});
    qsort(lines, runs, sizeof *lines, by_line);
    *count = 0;
    for (size_t i = 0; i < runs; i++)
        *count = append(lines, *count, lines[i]);
    return lines;
}

static uint64_t sampled_weight(const struct selection *selection)
{
    const struct profile_timing *timing = &selection->profile->timing;
    uint64_t weight = 0;
    for (uint32_t i = 0; i < timing->sample_count; i++) {
        const struct profile_sample *sample = &timing->samples[i];
        if (sample_is_chosen(&selection->times->choice, sample) &&
            selection->kept[timing->frames[sample->frame_index].method_index])
            weight += sample->weight;
    }
    return weight;
}

/* Of code that has no counts, only the lines that were sampled. */
static void fill(struct table *table, const struct selection *selection)
{
    struct times *times = selection->times;
    uint64_t weight = sampled_weight(selection);
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        size_t count;
        for (const struct line_count *line = count_lines(method, &count); count--; line++) {
            struct call_sums time = line_time(times, method->index, line->line);
            bool counted = has_counts(method) && line->has_code;
            if (counted || time.total)
                TABLE_ADD(table, METHOD(method), TEXT(method->owner->source), LINE(line->line),
                          MAYBE(counted, line->count), MAYBE(counted, line->bytecodes),
                          MAYBE_SHARE(counted, line->bytecodes, selection->bytecodes),
                          MAYBE(times->measured, time.self), MAYBE(times->measured, time.total),
                          MAYBE_SHARE(times->measured, time.self, weight));
        }
    }
}

const struct view lines_view = {"lines",
                                "how often each source line ran, its bytecodes and time",
                                COLUMNS(columns),
                                {"bytecodes", "self_ns"},
                                fill,
                                .notes = NOTE_COUNTS | NOTE_SITES};
