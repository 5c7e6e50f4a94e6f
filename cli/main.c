#include <errno.h>
#include <locale.h>
#include <string.h>

#include "cli.h"

static const struct verb {
    const char *name, *purpose;
    int (*main)(int argc, char **argv);
} verbs[] = {
    {"run", "profile a command, then print a summary", run_main},
    {"attach", "profile a running VM for a while; with no PID, list the VMs", attach_main},
    {"start", "start measuring in a running VM", start_main},
    {"stop", "stop measuring, and restore the original classes", stop_main},
    {"reset", "forget what was measured so far", reset_main},
    {"dump", "save the profile of a running VM", dump_main},
    {"status", "show what the agent in a VM is doing", status_main},
    {"listen", "receive the dumps that agents send with net=", listen_main},
#ifdef HOST_TOOLS
    {"report", "show one view of a dump as a table, TSV or JSON", report_main},
    {"annotate", "show a method's source and bytecode with counts and times", annotate_main},
    {"export", "write a dump as a web page, or for another viewer", export_main},
    {"diff", "compare two runs, largest change first", diff_main},
    {"merge", "add up dumps into one", merge_main},
#endif
};

static void print_help(FILE *out)
{
    (void)fputs("Usage: bprof COMMAND [OPTION]...\n"
                "Measures a Java program's time, and counts every bytecode it executes.\n\n",
                out);
    for (size_t i = 0; i < LENGTH(verbs); i++)
        (void)fprintf(out, "  %-10s %s\n", verbs[i].name, verbs[i].purpose);
    (void)fputs("\nStart with: bprof run -- java -jar app.jar\n"
                "More help:  bprof COMMAND --help, man bprof\n",
                out);
}

static int dispatch(int argc, char **argv)
{
    if (!strcmp(argv[0], "--version")) {
        puts("bprof " PACKAGE_VERSION);
        return 0;
    }
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
        print_help(stdout);
        return 0;
    }
    for (size_t i = 0; i < LENGTH(verbs); i++)
        if (!strcmp(argv[0], verbs[i].name))
            return verbs[i].main(argc, argv);
#ifdef HOST_TOOLS
    die("unknown command %s; try: bprof --help", argv[0]);
#else
    die("this build has no command %s: it only collects dumps; try: bprof --help", argv[0]);
#endif
}

int main(int argc, char **argv)
{
    /* Output is UTF-8 everywhere. This tells wcwidth and fnmatch so. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        die("cannot write the output: %s", strerror(errno));
    return status;
}
