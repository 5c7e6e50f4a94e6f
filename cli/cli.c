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

bool parse_duration(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3}, {"ms", 1e6},
                 {"s", 1e9}, {"m", 6e10}, {"h", 36e11}};
    char *end;
    double number = strtod(text, &end);
    for (size_t i = 0; end > text && i < LENGTH(units); i++) {
        if (!strcmp(end, units[i].name) && number >= 0 && number * units[i].ns < 1e19) {
            *ns = (uint64_t)(number * units[i].ns + 0.5);
            return true;
        }
    }
    return false;
}

void list_add(struct list *list, const char *item)
{
    if (!list->items)
        list->items = (const char **)must(arena_grow(&memory, NULL, 0, sizeof item));
    list->items[list->count++] = item;
    list->items =
        (const char **)must(arena_grow(&memory, (void *)list->items, list->count, sizeof item));
}
