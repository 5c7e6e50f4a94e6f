/* What every part of the command uses: its verbs, its errors and its memory. */
#ifndef BPROF_CLI_H
#define BPROF_CLI_H
#include <getopt.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "arena.h"

enum { EXIT_TROUBLE = 2 };

/* argv[0] is the verb. Each returns the exit status. */
int run_main(int argc, char **argv);
int attach_main(int argc, char **argv);
int start_main(int argc, char **argv);
int stop_main(int argc, char **argv);
int reset_main(int argc, char **argv);
int status_main(int argc, char **argv);
int dump_main(int argc, char **argv);
int listen_main(int argc, char **argv);
int report_main(int argc, char **argv);
int annotate_main(int argc, char **argv);
int export_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int merge_main(int argc, char **argv);

/* Prints "bprof: " and one line on stderr, with control characters escaped. */
/* NOLINTNEXTLINE(readability-redundant-declaration): a fuzz target sees the agent's too */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define die(...) (say(__VA_ARGS__), give_up())
/* Exits with `trouble_status`. */
_Noreturn void give_up(void);
extern int trouble_status;

/* getopt_long, but a bad option ends the command. `letters` starts with ":" or "+:". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Reads a time such as 1.5s, 200ms or 2m. A bare number is seconds. */
bool parse_duration(const char *text, uint64_t *ns);

/* Memory lasts until the command ends, and it ends when there is none. */
extern struct arena memory;
_Noreturn void out_of_memory(void);

static inline void *must(void *pointer)
{
    if (!pointer)
        out_of_memory();
    return pointer;
}

#define NEW(type, count) ((type *)must(ARENA_NEW(&memory, type, count)))
#define FORMAT(...) ((char *)must(arena_printf(&memory, __VA_ARGS__)))
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Starts as {0}. Once it has items, a NULL follows the last. */
struct list {
    const char **items;
    size_t count;
};
void list_add(struct list *list, const char *item);

#endif
