/* Runs the command's verbs many times in one process. They end by exiting and free little, so the
 * linker's --wrap lets us catch the one and see to the other. */
#include <search.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "../../cli/export/export.h"
#include "../../cli/report.h"
#include "fuzz.h"

enum { MOST_WORDS = 16, VERBS_PER_INPUT = 2 };

static jmp_buf way_out;
static _Thread_local bool is_in_command;
static void *blocks; /* those that the command has allocated and not freed */

static int by_address(const void *a, const void *b)
{
    return ORDER((uintptr_t)a, (uintptr_t)b);
}

static void *remember(void *block)
{
    if (is_in_command && block)
        must(tsearch(block, &blocks, by_address));
    return block;
}

static void *forget(void *block)
{
    if (is_in_command)
        tdelete(block, &blocks, by_address);
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(reallocarray);
WRAPPED(free);
WRAPPED(give_up);
WRAPPED(export_save);
WRAPPED(zip_open);
void __lsan_disable(void);
void __lsan_enable(void);

void *__wrap_malloc(size_t size)
{
    return remember(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return remember(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    return remember(__real_realloc(forget(block), size));
}

void *__wrap_reallocarray(void *block, size_t count, size_t size)
{
    return remember(__real_reallocarray(forget(block), count, size));
}

void __wrap_free(void *block)
{
    __real_free(forget(block));
}

void __wrap_give_up(void)
{
    longjmp(way_out, 1);
}

void __wrap_export_save(const struct export_format *format, struct export_job job)
{
    job.out = stdout;
    format->write(&job);
}

/* Listing the JDK's sources would take longer than all the rest. */
zip_t *__wrap_zip_open(const char *path, int flags, int *error)
{
    (void)path, (void)flags, (void)error;
    return NULL;
}

void as_command(void (*part)(const void *context), const void *context)
{
    __lsan_disable(); /* for what libraries have allocated */
    is_in_command = true;
    if (!setjmp(way_out))
        part(context);
    is_in_command = false;
    __lsan_enable();
    tdestroy(blocks, __real_free);
    blocks = NULL;
    memory = (struct arena){0};
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void call_verb(const void *line)
{
    static const struct {
        const char *name;
        int (*main)(int argc, char **argv);
    } verbs[] = {{"report", report_main},
                 {"annotate", annotate_main},
                 {"export", export_main},
                 {"diff", diff_main},
                 {"merge", merge_main}};
    char **argv = NEW(char *, MOST_WORDS);
    int argc = 0;
    for (char *rest = FORMAT("%s", (const char *)line); rest;)
        argv[argc++] = strsep(&rest, " ");
    optind = 0;
    for (size_t i = 0; i < LENGTH(verbs); i++)
        if (!strcmp(argv[0], verbs[i].name))
            verbs[i].main(argc, argv);
}

void run_verb(const char *words, const char *path)
{
    char line[256];
    (void)snprintf(line, sizeof line, "%s %s", words, path);
    as_command(call_verb, line);
}

/* Each diff names all the options that any does, because it keeps them in a static. */
static const struct {
    const char *words;
    bool takes_two;
} lines[] = {
#define VIEW(name)                                                                                 \
    {"report --view " #name, false}, {"report --format json --view " #name, false},                \
        {"diff --format table --view " #name, true},
#include "../../cli/views/views.def"
#undef VIEW
#define EXPORT(name) {"export -o out --format " #name, false},
#include "../../cli/export/formats.def"
#undef EXPORT
    {"report --format tsv --view instructions --thread main", false},
    {"report --view tree --from 0.5 --to 1.7 --ignore Math", false},
    {"report --view calls --focus *a*", false},
    {"annotate *", false},
    {"annotate --show code *", false},
    {"diff --format html --view methods", true},
    {"merge -o /dev/null", true},
    {"report --view summary", true},
};

void run_verbs(const char *path, uint64_t choice)
{
    char twice[128];
    (void)snprintf(twice, sizeof twice, "%s %s", path, path);
    for (size_t i = 0; i < (is_thorough ? LENGTH(lines) : VERBS_PER_INPUT); i++) {
        size_t line = is_thorough ? i : choice % LENGTH(lines);
        choice /= LENGTH(lines);
        run_verb(lines[line].words, lines[line].takes_two ? twice : path);
    }
}
