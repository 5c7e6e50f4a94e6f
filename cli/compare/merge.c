/* bprof merge */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../code/classpath.h"
#include "../export/export.h"
#include "../input.h"
#include "../text.h"
#include "hprof.h"

static const char help[] =
    "Usage: bprof merge -o OUT FILE...\n"
    "Adds up dumps, or folders of dumps, into one. Versions of a class stay apart.\n\n"
    "  -o OUT            the merged dump, or - for stdout; one of the FILEs keeps a sum\n"
    "  --classpath PATH  also store the code and names that a dump from CVM or ART lacks\n";

static bool was_named(char **arguments, const char *path)
{
    while (*arguments && *arguments != path)
        arguments++;
    return *arguments;
}

/* An earlier sum among a folder's dumps would be counted twice, and any other dump there be lost.
 */
static void spare_folders(const char *path, const struct list *dumps, char **arguments)
{
    struct stat output, input;
    if (stat(path, &output))
        return;
    for (size_t i = 0; i < dumps->count; i++)
        if (!stat(dumps->items[i], &input) && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino && !was_named(arguments, dumps->items[i]))
            die("%s is among the folder's dumps; remove it, or write the sum elsewhere", path);
}

int merge_main(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"classpath", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *path = NULL;
    for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
        if (option == 'h') {
            (void)fputs(help, stdout);
            return 0;
        }
        if (option == 'c')
            classpath_add(optarg);
        else
            path = optarg;
    }
    if (!path || optind == argc)
        die("merge needs an output and dumps: bprof merge -o OUT FILE...");
    if (export_format_of(path))
        die("merge writes a dump; to make %s, give the same files to bprof export", path);
    const struct hprof_style style = {.replace = true};
    bool piped = !strcmp(path, "-");
    if (piped && isatty(STDOUT_FILENO))
        die("a dump is binary; send it to a file or a pipe");
    int error = piped ? 0 : hprof_writable(path, &style);
    if (error)
        die("cannot write %s: %s", path, strerror(error));

    struct list dumps = find_arguments(argc - optind, argv + optind);
    if (!piped)
        spare_folders(path, &dumps, argv + optind);
    const struct profile *profile = load_dumps(&dumps);
    if (!profile)
        give_up();
    error = piped ? hprof_write(STDOUT_FILENO, profile, &style) : hprof_save(profile, path, &style);
    if (error)
        die("cannot write %s: %s", piped ? "the output" : path, strerror(error));
    if (!piped)
        say("wrote %s: %s", path, quantity(profile->runs, "run"));
    return 0;
}
