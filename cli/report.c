/* bprof report */
#include "report.h"

#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "views/sites.h"

const struct view *const all_views[] = {
#define VIEW(name) &name##_view,
#include "views/views.def"
#undef VIEW
    NULL};

static const struct report_format formats[] = {
    {"table", render_table, true}, {"tsv", render_tsv, false}, {"json", render_json, false}};

static void print_help(void)
{
    (void)printf("Usage: bprof report [OPTION]... [FILE]...\n"
                 "Shows a dump: FILE, all the dumps in a folder, or the newest one here.\n\n"
                 "  --view VIEW        one of those below\n"
                 "  --format table|tsv|json\n"
                 "                     a table has the top %d rows, and the others every row\n%s\n",
                 TABLE_ROWS, query_help);
    for (const struct view *const *view = all_views; *view; view++)
        (void)printf("  %-14s %s\n", (*view)->name, (*view)->purpose);
}

const struct view *find_view(const char *name)
{
    const char *names = "";
    for (const struct view *const *view = all_views; *view; view++) {
        if (!strcmp((*view)->name, name))
            return *view;
        names = FORMAT("%s %s", names, (*view)->name);
    }
    die("no view '%s'; choose from:%s", name, names);
}

const struct report_format *find_format(const char *name)
{
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (!strcmp(formats[i].name, name))
            return &formats[i];
    die("no format '%s'; choose from: table tsv json", name);
}

struct list view_notes(const struct view *view, const struct selection *selection)
{
    bool own_threads = view->flags & VIEW_OWN_THREADS;
    struct list notes =
        selection_notes(selection, view->notes | (own_threads ? NOTE_OWN_THREADS : 0));
    if (view->flags & VIEW_STACKS && !selection->profile->timing.cpu)
        list_add(&notes, "The profile has no stacks; they need cpu=samples or cpu=times");
    if ((view == &allocations_view || view == &monitors_view) &&
        selection->profile->timing.omissions & PROFILE_EXTRAS_DIFFER)
        list_add(&notes,
                 "The merged JVMs differ in heap= or monitor=, so some may be missing here");
    if (view == &allocations_view)
        note_allocations(&notes, selection);
    if (view == &monitors_view)
        note_monitors(&notes, selection);
    return notes;
}

bool view_has_data(const struct view *view, const struct selection *selection)
{
    bool needs_counts = view->flags & VIEW_COUNTS ||
                        (!selection->profile->timing.cpu && !(view->flags & VIEW_OWN_THREADS));
    return !needs_counts || !selection->lacks_counts;
}

struct report report_build(const struct view *view, const struct selection *selection)
{
    if (!view_has_data(view, selection))
        selection_need_counts(selection);
    return (struct report){view->name, NULL, selection, view_notes(view, selection),
                           .table = view_rows(view, selection)};
}

void report_arrange(struct report *report, const struct view *view, size_t top)
{
    struct order order = view_order(view, report->selection->query);
    (view->arrange ? view->arrange : table_order)(&report->table, order, top);
}

struct request {
    const struct view *view;
    const struct report_format *format;
    struct query query;
    const struct list *files;
};

static void arrange(struct report *report, const struct request *request)
{
    const struct query *query = &request->query;
    const struct view *view = request->view;
    bool for_people = request->format->for_people;
    size_t top = query->has_top ? query->top : for_people ? TABLE_ROWS : SIZE_MAX;
    if (view->flags & VIEW_SECTIONS)
        top = SIZE_MAX;
    bool keeps_order = view->flags & VIEW_SECTIONS || (view->flags & VIEW_LISTING && !for_people);
    if (view->flags & VIEW_PRINT_ARRANGES && for_people)
        return;
    if (query->sort || top != SIZE_MAX || !keeps_order)
        report_arrange(report, view, top);
}

static void show(FILE *out, const struct profile *profile, const struct request *request)
{
    const struct view *view = request->view;
    struct selection selection = select_methods(profile, &request->query);
    struct report report = report_build(view, &selection);
    report.files = request->files;
    arrange(&report, request);
    (request->format->for_people && view->print ? view->print : request->format->render)(out,
                                                                                         &report);
    free(report.table.cells);
}

void report_summary(FILE *out, const struct profile *profile, const struct list *files)
{
    show(out, profile, &(struct request){&summary_view, formats, .files = files});
}

int report_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"view", required_argument, NULL, 'v'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        QUERY_OPTIONS,
        {0},
    };
    struct request request = {&summary_view, .format = formats};
    for (int option; (option = next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return 0;
        }
        if (option == 'v')
            request.view = find_view(optarg);
        else if (option == 'f')
            request.format = find_format(optarg);
        else
            query_set(&request.query, option, optarg);
    }
    struct list files = {(const char **)argv + optind, (size_t)(argc - optind)};
    request.files = &files;
    show(stdout, load_arguments(argc - optind, argv + optind), &request);
    return 0;
}
