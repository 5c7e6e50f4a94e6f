/* bprof export */
#include "export.h"

#include <string.h>

#include "../input.h"
#include "../text.h"

static const struct export_format *const formats[] = {
#define EXPORT(name) &name##_export,
#include "formats.def"
#undef EXPORT
};

static void print_help(void)
{
    (void)printf("Usage: bprof export -o OUT [OPTION]... [FILE]...\n"
                 "Converts a dump: FILE, all the dumps in a folder, or the newest one here.\n\n"
                 "  -o, --output OUT   the file to write, or - for stdout\n"
                 "  --format FORMAT    one of those below; without it, OUT's extension decides\n"
                 "  --metric time|calls|bytecodes\n"
                 "                     the figure, where a format has room for only one\n"
                 "  --source DIR|JAR   where the source files are; can be repeated\n%s\n",
                 query_help);
    for (size_t i = 0; i < LENGTH(formats); i++)
        (void)printf("  %-11s %-19s %s\n", formats[i]->name, formats[i]->extensions,
                     formats[i]->purpose);
}

static const char *format_names(void)
{
    const char *names = "";
    for (size_t i = 0; i < LENGTH(formats); i++)
        names = FORMAT("%s %s", names, formats[i]->name);
    return names;
}

static const struct export_format *named_format(const char *name)
{
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (!strcmp(formats[i]->name, name))
            return formats[i];
    die("no format '%s'; choose from:%s", name, format_names());
}

static bool ends_with(const char *name, const char *ending)
{
    size_t size = strlen(name), ending_size = strlen(ending);
    return size >= ending_size && !strcasecmp(name + size - ending_size, ending);
}

const struct export_format *export_format_of(const char *path)
{
    /* The dot lets gmon.out be its own extension. */
    const char *name = FORMAT(".%s", base_name(path));
    for (size_t i = 0; i < LENGTH(formats); i++) {
        char *rest = FORMAT("%s", formats[i]->extensions);
        for (const char *extension; (extension = strsep(&rest, " "));)
            if (ends_with(name, extension))
                return formats[i];
    }
    return NULL;
}

int export_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, 'f'},
        {"metric", required_argument, NULL, 'm'},
        {"source", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        QUERY_OPTIONS,
        {0},
    };
    const struct export_format *format = NULL;
    struct query query = {0};
    struct list sources = {0};
    struct export_job job = {.sources = &sources};
    for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return 0;
        }
        if (option == 'o')
            job.path = optarg;
        else if (option == 'f')
            format = named_format(optarg);
        else if (option == 'm')
            job.metric = optarg;
        else if (option == 's')
            list_add(&sources, optarg);
        else
            query_set(&query, option, optarg);
    }
    if (!job.path || !*job.path)
        die("name the file to write, as in: bprof export -o profile.html");
    const char *choices = format_names();
    format = format ? format : export_format_of(job.path);
    if (!format)
        die("the name %s does not tell the format; add --format with one of:%s", job.path, choices);

    struct list inputs = find_arguments(argc - optind, argv + optind);
    const struct profile *profile = load_dumps(&inputs);
    if (!profile)
        give_up();
    struct selection selection = select_methods(profile, &query);
    job.selection = &selection;
    job.inputs = &inputs;
    export_save(format, job);
    return 0;
}
