/* One view of two runs: which figure is compared, its totals, and what a reader must know. */
#include <string.h>

#include "join.h"

#define NO_COLUMN SIZE_MAX

enum kind { OF_BYTECODES, OF_CALLS, OF_TIME, OF_OTHER };

/* The columns that stand for a metric, the best first. A tree and its arcs go by totals. */
static const struct {
    const char *name, *const columns[6];
} metrics[] = {
    [OF_BYTECODES] = {"bytecodes",
                      {"bytecodes", "total_bytecodes", "taken", "count", "self_bytecodes"}},
    [OF_CALLS] = {"calls", {"calls"}},
    [OF_TIME] = {"time", {"self_ns", "total_ns", "wait_ns", "duration_ns"}},
};

/* The summary's rows are the top of other views, so a missing one means nothing. */
static const struct view *comparable(const struct view *view)
{
    return view == &summary_view ? &methods_view : view;
}

static size_t named_figure(const struct view *view, const char *name)
{
    for (size_t i = 0; i < view->column_count; i++) {
        const struct column *column = &view->columns[i];
        if (column->type >= CELL_COUNT && column->type <= CELL_NANOS &&
            (!strcmp(column->name, name) || !strcmp(column_title(column), name)))
            return i;
    }
    return NO_COLUMN;
}

static size_t find_figure(const struct view *view, const char *metric)
{
    if (view->flags & VIEW_STACKS && !strcmp(metric, metrics[OF_TIME].name))
        return named_figure(view, "total_ns");
    for (size_t i = 0; i < LENGTH(metrics); i++)
        for (const char *const *name = metrics[i].columns;
             !strcmp(metric, metrics[i].name) && *name; name++)
            if (named_figure(view, *name) != NO_COLUMN)
                return named_figure(view, *name);
    return named_figure(view, metric);
}

bool view_has_metric(const struct view *view, const char *metric)
{
    return !metric || find_figure(comparable(view), metric) != NO_COLUMN;
}

static enum kind kind_of(const struct view *view, size_t column)
{
    if (column == view->column_count)
        return OF_OTHER;
    if (view->columns[column].type == CELL_WEIGHT)
        return OF_TIME;
    for (enum kind kind = OF_BYTECODES; view->notes & NOTE_COUNTS && kind < OF_TIME; kind++)
        for (const char *const *name = metrics[kind].columns; *name; name++)
            if (!strcmp(*name, view->columns[column].name))
                return kind;
    return OF_OTHER;
}

/* Why a profile cannot have the figure, or NULL. */
static const char *lack(const struct view *view, enum kind kind, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    if (kind == OF_TIME && !selection->times->measured)
        return "no times";
    if (kind < OF_TIME && view->flags & VIEW_STACKS && !profile->timing.path_count)
        return "no counts by call path, which need cpu=times";
    if (kind < OF_TIME && !selection->counting && !(kind == OF_CALLS && profile->timing.path_count))
        return "no counts";
    if (kind < OF_TIME && selection->lacks_counts && !profile->timing.path_count &&
        !(view->flags & VIEW_OWN_THREADS))
        return "no counts per thread, which need thread=y";
    if (view == &allocations_view && !(profile->extras & PROFILE_ALLOCATIONS))
        return "no allocations, which need heap=sites";
    if (view == &monitors_view && !(profile->extras & PROFILE_MONITORS))
        return "no monitors, which need monitor=y";
    if (view->notes & NOTE_TRACES && !profile->timing.trace_count)
        return "no traced calls";
    return NULL;
}

static bool both_have(const struct comparison *comparison, const struct view *view, size_t column)
{
    return column != NO_COLUMN &&
           !lack(view, kind_of(view, column), &comparison->selections[BEFORE]) &&
           !lack(view, kind_of(view, column), &comparison->selections[AFTER]);
}

bool can_compare(const struct comparison *comparison, const struct view *view, const char *metric)
{
    size_t column = find_figure(view, metric);
    return both_have(comparison, view, column) &&
           (kind_of(view, column) != OF_TIME ||
            !strcmp(comparison->selections[BEFORE].profile->timing.event,
                    comparison->selections[AFTER].profile->timing.event));
}

/* Bytecodes, or else time, or else what the view sorts by, or else the number of rows. */
static size_t usual_figure(const struct comparison *comparison, const struct view *view)
{
    size_t counted = find_figure(view, "bytecodes"), timed = find_figure(view, "time");
    if (counted != NO_COLUMN)
        return both_have(comparison, view, counted) || !both_have(comparison, view, timed) ? counted
                                                                                           : timed;
    size_t sorted = named_figure(view, view == &stacks_view ? "frames" : view->order.first);
    return timed != NO_COLUMN ? timed : sorted != NO_COLUMN ? sorted : view->column_count;
}

static _Noreturn void refuse_metric(const struct view *view, const char *metric)
{
    const char *names = "";
    for (size_t i = 0; i < view->column_count; i++)
        if (named_figure(view, view->columns[i].name) != NO_COLUMN)
            names = FORMAT("%s %s", names, view->columns[i].name);
    die("the view %s has no figure '%s'; choose from:%s", view->name, metric,
        *names ? names : " (none)");
}

static void need_figure(const struct comparison *comparison, const struct view *view,
                        enum kind kind)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        const char *why = lack(view, kind, &comparison->selections[side]);
        if (why)
            die("cannot compare: %s has %s", comparison->files[side], why);
    }
    const char *old = comparison->selections[BEFORE].profile->timing.event;
    const char *new = comparison->selections[AFTER].profile->timing.event;
    if (kind == OF_TIME && strcmp(old, new) != 0)
        die("cannot compare times: %s has samples of %s, and %s of %s", comparison->files[BEFORE],
            old, comparison->files[AFTER], new);
}

static bool listed(const struct list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], text))
            return true;
    return false;
}

/* A note that holds for both runs is given once. */
static struct list gather_notes(const struct comparison *comparison, const struct view *view,
                                enum kind kind)
{
    struct list notes = {0}, own[SIDES];
    for (size_t i = 0; i < comparison->warnings.count; i++)
        list_add(&notes, comparison->warnings.items[i]);
    struct view topics = *view;
    if (kind < OF_TIME)
        topics.notes = view->flags & VIEW_STACKS ? view->notes | NOTE_BRIEF : NOTE_COUNTS;
    else if (kind == OF_TIME)
        topics.notes &= ~(unsigned)NOTE_COUNTS;
    for (enum side side = BEFORE; side < SIDES; side++)
        own[side] = view_notes(&topics, &comparison->selections[side]);
    for (enum side side = BEFORE; side < SIDES; side++) {
        for (size_t i = 0; i < own[side].count; i++) {
            const char *note = own[side].items[i];
            if (!listed(&own[!side], note))
                list_add(&notes, FORMAT("%s: %s", side == BEFORE ? "Old" : "New", note));
            else if (side == AFTER)
                list_add(&notes, note);
        }
    }
    if (kind == OF_TIME && took_samples(comparison->selections[AFTER].times))
        list_add(&notes, "A figure that rests on N samples varies by about the square root of N");
    return notes;
}

static const char *describe_figure(const struct difference *difference, enum side side)
{
    uint64_t total = difference->totals[side];
    return difference->timed ? duration(total) : FORMAT("%s", grouped_number(DIGITS, total));
}

const char *describe_rise(const struct difference *difference, uint64_t old, uint64_t new)
{
    int64_t change = (int64_t)(new - old);
    const char *text = describe_change((union cell){.change = change},
                                       difference->timed ? CELL_NANOS_CHANGE : CELL_CHANGE);
    if (!old || !change)
        return text;
    return FORMAT(
        "%s (%s)", text,
        describe_change((union cell){.share = (double)change / (double)old}, CELL_RELATIVE));
}

static const char *describe_totals(const struct difference *difference)
{
    const struct query *query = difference->report.selection->query;
    const char *text = FORMAT(
        "%s %s%s: %s to %s, %s", difference->by_method ? "Total" : "Sum of", difference->metric,
        query_filters_methods(query) || query->threads.count ? " after filters" : "",
        describe_figure(difference, BEFORE), describe_figure(difference, AFTER),
        describe_rise(difference, difference->totals[BEFORE], difference->totals[AFTER]));
    return difference->changed ? text : FORMAT("%s. No row differs", text);
}

static const char *describe_in_json(const struct comparison *comparison,
                                    const struct difference *difference)
{
    const char *text = FORMAT(" \"metric\": %s,\n", json_quote(difference->metric));
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = comparison->selections[side].profile;
        text = FORMAT("%s \"%s\": {\"file\": %s, \"vm\": %s, \"command\": %s, \"options\": %s, "
                      "\"runs\": %u, \"total\": %s},\n",
                      text, side == BEFORE ? "old" : "new", json_quote(comparison->files[side]),
                      json_quote(profile->vm), json_quote(profile->command),
                      json_quote(profile->options), profile->runs,
                      plain_number(DIGITS, difference->totals[side]));
    }
    return text;
}

/* Rows may overlap, as the totals of callers do, so a run's total is its selection's. */
static void take_totals(struct difference *difference, const struct comparison *comparison)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct selection *all = &comparison->selections[side];
        const char *metric = difference->by_method;
        if (metric)
            difference->totals[side] = metric == metrics[OF_BYTECODES].name ? all->bytecodes
                                       : metric == metrics[OF_CALLS].name   ? all->calls
                                                                            : all->weight;
        if (difference->totals[side] > INT64_MAX)
            die("%s: its figures are too large to compare", comparison->files[side]);
    }
}

struct difference compare_view(const struct comparison *comparison, const struct view *view,
                               const char *metric)
{
    view = comparable(view);
    size_t column = metric ? find_figure(view, metric) : usual_figure(comparison, view);
    if (column == NO_COLUMN)
        refuse_metric(view, metric);
    enum kind kind = kind_of(view, column);
    need_figure(comparison, view, kind);

    const struct selection *later = &comparison->selections[AFTER];
    const struct column *source = column < view->column_count
                                      ? &view->columns[column]
                                      : &(struct column){"rows", .type = CELL_COUNT};
    bool events = kind == OF_TIME && !profile_weighs_time(&later->profile->timing);
    struct difference difference = {
        {view->name, NULL, later, gather_notes(comparison, view, kind),
         .method_count = comparison->matching.count},
        view,
        .metric = events             ? later->profile->timing.event
                  : kind == OF_OTHER ? source->name
                                     : metrics[kind].name,
        .by_method = kind == OF_OTHER || view->flags & VIEW_OWN_THREADS ? NULL : metrics[kind].name,
        .timed = source->type != CELL_COUNT && !events};
    join_rows(&difference, comparison, (struct figure){column, difference.timed, kind < OF_TIME});
    take_totals(&difference, comparison);
    difference.report.total = describe_totals(&difference);
    difference.report.json_about = describe_in_json(comparison, &difference);
    return difference;
}

void difference_arrange(struct difference *difference, size_t top)
{
    struct table *table = &difference->report.table;
    const struct column *figures = table->columns + difference->figures;
    const char *sort = difference->report.selection->query->sort;
    struct order order = sort ? (struct order){sort, NULL}
                              : (struct order){figures[CHANGE].name, figures[NEW_FIGURE].name};
    (difference->view == &tree_view ? tree_view.arrange : table_order)(table, order, top);
}

void difference_arrange_changed(struct difference *difference, size_t top)
{
    struct table *table = &difference->report.table;
    if (difference->report.selection->query->sort) {
        difference_arrange(difference, top);
        return;
    }
    difference_arrange(difference, top < difference->changed ? top : difference->changed);
    table->cut = difference->changed;
    for (size_t i = 0; i < table->row_count; i++) {
        const union cell *figures = table_row(table, i) + difference->figures;
        table->cut -= figures[OLD_FIGURE].number != figures[NEW_FIGURE].number;
    }
}
