/* bprof report */
#include "report.h"

#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "views/view.h"

enum { TABLE_ROWS = 20 };

static const struct view *const views[] = {
#define VIEW(name) &name##_view,
#include "views/views.def"
#undef VIEW
};

static const struct format {
    const char *name;
    void (*render)(FILE *out, const struct report *report);
    bool for_people;
} formats[] = {
    {"table", render_table, true}, {"tsv", render_tsv, false}, {"json", render_json, false}};

static void print_help(void)
{
    (void)printf("Usage: bprof report [OPTION]... [FILE]...\n"
                 "Shows a dump: FILE, all the dumps in a folder, or the newest one here.\n\n"
                 "  --view VIEW        one of those below\n"
                 "  --format FORMAT    table (the top %d rows), or tsv or json (every row)\n%s\n",
                 TABLE_ROWS, query_help);
    for (size_t i = 0; i < LENGTH(views); i++)
        (void)printf("  %-14s %s\n", views[i]->name, views[i]->purpose);
}

static const struct view *find_view(const char *name)
{
    const char *names = "";
    for (size_t i = 0; i < LENGTH(views); i++) {
        if (!strcmp(views[i]->name, name))
            return views[i];
        names = FORMAT("%s %s", names, views[i]->name);
    }
    die("no view '%s'; choose from:%s", name, names);
}

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (!strcmp(formats[i].name, name))
            return &formats[i];
    die("no format '%s'; choose from: table tsv json", name);
}

struct request {
    const struct view *view;
    const struct format *format;
    struct query query;
    const struct list *files;
};

static void arrange(struct table *table, const struct request *request)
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
        (view->arrange ? view->arrange : table_order)(table, view_order(view, query), top);
}

static struct list gather_notes(const struct view *view, const struct selection *selection)
{
    bool own_threads = view->flags & VIEW_OWN_THREADS;
    struct list notes =
        selection_notes(selection, view->notes | (own_threads ? NOTE_OWN_THREADS : 0));
    if (view->flags & VIEW_STACKS && !selection->profile->timing.cpu)
        list_add(&notes, "The profile has no stacks; they need cpu=samples or cpu=times");
    return notes;
}

static void show(FILE *out, const struct profile *profile, const struct request *request)
{
    const struct view *view = request->view;
    struct selection selection = select_methods(profile, &request->query);
    if (view->flags & VIEW_COUNTS || (!profile->timing.cpu && !(view->flags & VIEW_OWN_THREADS)))
        selection_need_counts(&selection);

    struct report report = {view->name, request->files, &selection, gather_notes(view, &selection),
                            view_rows(view, &selection)};
    arrange(&report.table, request);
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
