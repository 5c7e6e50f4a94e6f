#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

struct arena memory;
int trouble_status = EXIT_TROUBLE;

void give_up(void)
{
    exit(trouble_status);
}

void out_of_memory(void)
{
    (void)fputs("bprof: out of memory\n", stderr);
    give_up();
}

void say(const char *format, ...)
{
    va_list args;
    char *message;
    va_start(args, format);
    int size = vasprintf(&message, format, args);
    va_end(args);
    if (size < 0)
        out_of_memory();
    (void)fprintf(stderr, "bprof: %s\n", printable(message));
    free(message);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int option = getopt_long(argc, argv, letters, options, NULL);
    if (option == ':')
        die("%s needs a value", argv[optind - 1]);
    if (option == '?') {
        const char *word = argv[optind - 1];
        die("unknown option %s; try: bprof %s --help",
            optopt && strncmp(word, "--", 2) != 0 ? FORMAT("-%c", optopt) : word, argv[0]);
    }
    return option;
}

void list_add(struct list *list, const char *item)
{
    if (!list->items)
        list->items = (const char **)must(arena_grow(&memory, NULL, 0, sizeof item));
    list->items[list->count++] = item;
    list->items =
        (const char **)must(arena_grow(&memory, (void *)list->items, list->count, sizeof item));
}
