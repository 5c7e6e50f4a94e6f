/* bprof export -o profile.html. A page has the tables of all threads together, which is scope 0,
 * and a further scope for the threads of each name. */
#include <stdlib.h>
#include <string.h>

#include "../export/export.h"
#include "page.h"

enum { MOST_SCOPES = 250 };

struct scope {
    const char *name;
    uint64_t weight, bytecodes;
};

struct scopes {
    struct scope *items; /* from scope 1 on, busiest first */
    uint32_t count, left_out;
};

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct scope *)left)->name, ((const struct scope *)right)->name);
}

static int by_work(const void *left, const void *right)
{
    const struct scope *a = left, *b = right;
    if (a->weight != b->weight)
        return ORDER(b->weight, a->weight);
    return a->bytecodes != b->bytecodes ? ORDER(b->bytecodes, a->bytecodes) : by_name(a, b);
}

static bool is_chosen(const struct selection *all, uint32_t thread)
{
    return !all->times->choice.threads || all->times->choice.threads[thread];
}

static struct scopes choose_scopes(const struct selection *all)
{
    const struct profile *profile = all->profile;
    const struct call_sums *sums = thread_sums(all);
    struct scope *items = NEW(struct scope, profile->thread_count);
    uint32_t count = 0, distinct = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++)
        if (is_chosen(all, i))
            items[count++] = (struct scope){profile->threads[i].name, sums[i].self,
                                            profile->threads[i].bytecodes};
    qsort(items, count, sizeof *items, by_name);
    for (uint32_t i = 0; i < count; i++) {
        if (distinct && !by_name(&items[distinct - 1], &items[i])) {
            items[distinct - 1].weight += items[i].weight;
            items[distinct - 1].bytecodes += items[i].bytecodes;
        } else {
            items[distinct++] = items[i];
        }
    }
    qsort(items, distinct, sizeof *items, by_work);
    count = distinct < MOST_SCOPES ? distinct : MOST_SCOPES;
    return (struct scopes){items, count, distinct - count};
}

/* 0 if the thread has no scope of its own. */
static uint32_t scope_of(const struct scopes *scopes, const struct selection *all, uint32_t thread)
{
    for (uint32_t i = 0; is_chosen(all, thread) && i < scopes->count; i++)
        if (!strcmp(scopes->items[i].name, all->profile->threads[thread].name))
            return i + 1;
    return 0;
}

/* Threads may share a name, so each one's rows get a number. */
static struct table number_stacks(struct table stacks)
{
    struct table numbered = {0};
    size_t thread = table_column(&stacks, "thread");
    for (size_t row = 0, number = 0; row < stacks.row_count; row++) {
        struct table one = {stacks.columns, .column_count = stacks.column_count};
        table_add(&one, table_row(&stacks, row), stacks.column_count);
        number += row && table_row(&stacks, row - 1)[thread].text != one.cells[thread].text;
        table_add_keyed(&numbered, "stack", number, one);
    }
    free(stacks.cells);
    return numbered;
}

static struct table add_up(const struct selection *selection)
{
    static const struct column columns[] = {{"bytecodes", CELL_COUNT, IN_ORDER},
                                            {"calls", CELL_COUNT, IN_ORDER},
                                            {"methods", CELL_COUNT, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    TABLE_ADD(&table, MAYBE(selection->has_bytecodes, selection->bytecodes),
              MAYBE(selection->has_calls, selection->calls),
              MAYBE(selection->has_calls, selection->called_count));
    return table;
}

/* Some views would end the command, because the profile cannot follow the filters for them. */
static bool can_show(const struct view *view, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    if (view == &natives_view)
        return !selection->query->threads.count;
    if (view == &threads_view)
        return !query_filters_methods(selection->query) || profile->per_thread ||
               profile->timing.cpu;
    return true;
}

static void write_views(struct page *page, const struct selection *selection, uint32_t scope)
{
    static const struct view *const views[] = {&methods_view, &classes_view,  &packages_view,
                                               &calls_view,   &threads_view,  &stacks_view,
                                               &traces_view,  &timeline_view, &natives_view};
    for (size_t i = 0; i < LENGTH(views); i++) {
        if (!can_show(views[i], selection))
            continue;
        struct list notes = view_notes(views[i], selection);
        struct table rows = view_rows(views[i], selection);
        section_of(page, FORMAT("%u/%s", scope, views[i]->name),
                   views[i] == &stacks_view ? number_stacks(rows) : rows, &notes);
    }
    if (selection->profile->extras & PROFILE_ALLOCATIONS &&
        view_has_data(&allocations_view, selection))
        write_sites(page, &allocations_view, selection, scope);
    if (selection->profile->extras & PROFILE_MONITORS)
        write_sites(page, &monitors_view, selection, scope);
    section_of(page, FORMAT("%u/totals", scope), add_up(selection), NULL);
    if (!scope || selection->profile->per_thread)
        write_counts(page, selection, scope);
}

/* Each part of a page takes memory in proportion to the whole profile, so each gets an arena of its
 * own. Returns the one that it stands in for. */
static struct arena begin_part(void)
{
    struct arena lasting = memory;
    memory = (struct arena){0};
    return lasting;
}

static void end_part(struct arena lasting)
{
    arena_release(&memory);
    memory = lasting;
}

static void write_scope(struct page *page, const struct selection *all, const uint32_t *scopes,
                        uint32_t scope, const char *name)
{
    struct arena lasting = begin_part();
    bool *chosen = NEW(bool, all->profile->thread_count);
    for (uint32_t i = 0; i < all->profile->thread_count; i++)
        chosen[i] = scopes[i] == scope;
    struct query query = *all->query;
    query.threads = (struct list){0};
    list_add(&query.threads, name);
    query.thread_choice = chosen;
    struct selection selection = select_methods(all->profile, &query);
    write_views(page, &selection, scope);
    end_part(lasting);
}

static void write_timeline(struct page *page, const struct profile_timeline *timeline,
                           bool counting)
{
    static const struct column moment_columns[] = {{"time_ns", CELL_MOMENT, IN_ORDER},
                                                   {"duration_ns", CELL_NANOS, IN_ORDER},
                                                   {"kind", CELL_TEXT, IN_ORDER},
                                                   {"name", CELL_TEXT, AT_END}};
    static const struct column period_columns[] = {{"time_ns", CELL_MOMENT, IN_ORDER},
                                                   {"duration_ns", CELL_NANOS, IN_ORDER},
                                                   {"bytecodes", CELL_COUNT, IN_ORDER},
                                                   {"classes_loaded", CELL_COUNT, IN_ORDER}};
    struct table moments = EMPTY_TABLE(moment_columns), periods = EMPTY_TABLE(period_columns);
    for (uint32_t i = 0; i < timeline->moment_count; i++) {
        const struct profile_moment *moment = &timeline->moments[i];
        bool mark = moment->kind == PROFILE_MARK;
        TABLE_ADD(&moments, NUMBER(moment->time_ns), MAYBE(!mark, moment->duration_ns),
                  TEXT(mark ? "mark" : "collection"), TEXT(mark ? moment->name : "GC pause"));
    }
    for (uint32_t i = 0; i < timeline->period_count; i++) {
        const struct profile_period *period = &timeline->periods[i];
        TABLE_ADD(&periods, NUMBER(period->time_ns), NUMBER(period->duration_ns),
                  MAYBE(counting, period->bytecodes), NUMBER(period->classes_loaded));
    }
    section_begin(page);
    section_add(page, "moments", moments, NULL);
    section_add(page, "periods", periods, NULL);
    section_end(page, "timeline");
}

static struct table list_settings(const struct selection *all)
{
    const struct profile *profile = all->profile;
    bool paths = profile->timing.path_count;
    struct table settings =
        page_settings("profile", *profile->command ? profile->command : profile->vm, profile);
    settings_add_flag(&settings, "has_counts", all->counting && !all->lacks_counts);
    settings_add_flag(&settings, "has_thread_counts", profile->per_thread);
    settings_add_flag(&settings, "has_paths", paths);
    settings_add_flag(&settings, "has_path_counts", paths && all->counting);
    settings_add_flag(&settings, "has_allocations", profile->extras & PROFILE_ALLOCATIONS);
    settings_add_flag(&settings, "has_path_allocations", allocations_have_paths(profile));
    settings_add_flag(&settings, "has_monitors", profile->extras & PROFILE_MONITORS);
    return settings;
}

/* It comes last, so that the viewer knows a file that was cut short. */
static void write_index(struct page *page, const struct selection *all, const struct scopes *scopes,
                        const uint32_t *thread_scopes)
{
    static const struct column thread_columns[] = {{"kind", CELL_TEXT, IN_ORDER},
                                                   {"scope", CELL_POSITION, IN_ORDER}};
    static const struct column scope_columns[] = {{"name", CELL_TEXT, IN_ORDER}};
    struct table threads = EMPTY_TABLE(thread_columns), names = EMPTY_TABLE(scope_columns);
    for (uint32_t i = 0; i < all->profile->thread_count; i++)
        TABLE_ADD(&threads, TEXT(thread_kinds[all->profile->threads[i].kind]),
                  NUMBER(thread_scopes[i]));
    TABLE_ADD(&names, TEXT(all->query->threads.count ? "All exported threads" : "All threads"));
    for (uint32_t i = 0; i < scopes->count; i++)
        TABLE_ADD(&names, TEXT(*scopes->items[i].name ? scopes->items[i].name : "(unnamed)"));

    struct table facts = pairs_table();
    add_facts(&facts, "", all);
    struct list notes = selection_notes(all, NOTE_COUNTS | NOTE_TREE | NOTE_SITES | NOTE_DEPTHS);
    if (scopes->left_out)
        list_add(&notes, FORMAT("The selector lacks the least busy %s; export those with --thread",
                                quantity(scopes->left_out, "thread name")));
    section_begin(page);
    section_add(page, "settings", list_settings(all), NULL);
    section_add(page, "threads", threads, NULL);
    section_add(page, "scopes", names, NULL);
    section_add(page, "facts", facts, &notes);
    section_end(page, "page");
}

static void write_page(const struct export_job *job)
{
    const struct selection *all = job->selection;
    const struct profile *profile = all->profile;
    if (!all->method_count && query_filters_methods(all->query))
        die("nothing to export: no method that ran passes the filters");
    struct page *page = page_begin(job->out, all->by_index, all->kept, profile->method_count);
    struct arena lasting = begin_part();
    write_trees(page, all);
    end_part(lasting);
    write_code(page, all, job->sources);
    write_timeline(page, &profile->timeline, all->counting);
    write_logs(page, all);
    lasting = begin_part();
    write_views(page, all, 0);
    all->times->sites = NULL; /* made on demand, in this part */
    end_part(lasting);

    struct scopes scopes = choose_scopes(all);
    uint32_t *thread_scopes = NEW(uint32_t, profile->thread_count);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        thread_scopes[i] = scope_of(&scopes, all, i);
    for (uint32_t i = 0; i < scopes.count; i++)
        write_scope(page, all, thread_scopes, i + 1, scopes.items[i].name);
    write_index(page, all, &scopes, thread_scopes);
    page_end(page);
}

const struct export_format html_export = {"html", "one page that opens offline", ".html .htm",
                                          .write = write_page};
