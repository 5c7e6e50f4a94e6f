/* bprof diff */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "../export/export.h"
#include "../html/html.h"
#include "../input.h"
#include "gate.h"

enum { EXIT_REGRESSION = 1 };

/* Static, because export_save hands no context to the function that writes. */
static struct request {
    const struct view *view;
    const char *format, *metric, *output, *limit;
    struct query query;
    struct comparison comparison;
    struct difference difference;
} request;

static void print_help(void)
{
    (void)printf(
        "Usage: bprof diff [OPTION]... OLD NEW\n"
        "Compares two dumps, or folders of dumps, largest change first.\n\n"
        "  --metric bytecodes|calls|time|COLUMN\n"
        "                     the figure to compare; bytecodes by default\n"
        "  --view VIEW        any view of bprof report; methods is the default\n"
        "  --format table|tsv|json|html\n"
        "                     a table has the top %d changes, and the others every row\n"
        "  -o FILE            write there, in the format that its extension stands for\n"
        "  --fail-above N%%    exit with status 1 if the total rose by more than that\n%s\n"
        "An error gives status 2.\n",
        TABLE_ROWS, query_help);
}

/* False if help was asked for. */
static bool parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"view", required_argument, NULL, 'v'},
        {"format", required_argument, NULL, 'f'},
        {"metric", required_argument, NULL, 'm'},
        {"fail-above", required_argument, NULL, 'a'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        QUERY_OPTIONS,
        {0},
    };
    request.view = &methods_view;
    for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
        if (option == 'h')
            return false;
        if (option == 'v')
            request.view = find_view(optarg);
        else if (option == 'f')
            request.format = optarg;
        else if (option == 'm')
            request.metric = optarg;
        else if (option == 'a')
            request.limit = optarg;
        else if (option == 'o')
            request.output = optarg;
        else
            query_set(&request.query, option, optarg);
    }
    if (argc - optind != 2)
        die("diff needs two dumps or folders: bprof diff OLD NEW");
    return true;
}

static const char *format_of(const char *path)
{
    if (export_format_of(path) == &html_export)
        return "html";
    if (!fnmatch("*.tsv", path, FNM_CASEFOLD))
        return "tsv";
    return !fnmatch("*.json", path, FNM_CASEFOLD) ? "json" : "table";
}

static void write_rows(const struct export_job *job)
{
    const struct report_format *format = find_format(request.format);
    struct difference *difference = &request.difference;
    const struct query *query = &request.query;
    if (format->for_people)
        difference_arrange_changed(difference, query->has_top ? query->top : TABLE_ROWS);
    else
        difference_arrange(difference, query->has_top ? query->top : SIZE_MAX);
    bool as_tree = format->for_people && difference->view == &tree_view;
    (as_tree ? tree_view.print : format->render)(job->out, &difference->report);
}

static void write_page(const struct export_job *job)
{
    html_write_diff(job->out, &request.comparison);
}

int diff_main(int argc, char **argv)
{
    if (!parse_options(argc, argv)) {
        print_help();
        return 0;
    }
    const char *output = request.output ? request.output : "-";
    request.format = request.format ? request.format : format_of(output);
    struct export_format writer = {.write = write_rows};
    if (!strcmp(request.format, "html"))
        writer.write = write_page;
    else
        find_format(request.format);
    double limit = request.limit ? parse_limit(request.limit) : 0;
    /* A gate does not turn to noisy times by itself. */
    if (request.limit && !request.metric && view_has_metric(request.view, "bytecodes"))
        request.metric = "bytecodes";

    struct list files = {(const char **)argv + optind, SIDES};
    const struct profile *profiles[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++)
        profiles[side] = load_arguments(1, argv + optind + side);
    request.comparison = compare_runs(files.items, profiles, &request.query, request.metric);
    request.difference = compare_view(&request.comparison, request.view, request.metric);
    struct list verdict = {0};
    if (request.limit)
        verdict = judge(&request.comparison, &request.difference, limit);
    export_save(&writer, (struct export_job){.path = output, .inputs = &files});
    free(request.difference.report.table.cells);
    for (size_t i = 0; i < verdict.count; i++)
        say("%s", verdict.items[i]);
    return verdict.count ? EXIT_REGRESSION : 0;
}
