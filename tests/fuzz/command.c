/* Runs the command's verbs many times in one process. They end by exiting and free little, so the
 * linker's --wrap lets us catch the one and see to the other. */
#include <search.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "../../cli/export/export.h"
#include "../../cli/report.h"
#include "../unit/hprof_fixture.h"
#include "fuzz.h"
#include "hprof.h"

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

/* A line may name a second file: the same again, or the unit tests' fixture. Each diff names all
 * the options that any does, because it keeps them in a static. */
enum partner { ALONE, ITSELF, FIXTURE };
static const struct {
    const char *words;
    enum partner partner;
} lines[] = {
#define VIEW(name)                                                                                 \
    {"report --view " #name, ALONE}, {"report --format json --view " #name, ALONE},                \
        {"diff --format table --view " #name, FIXTURE},
#include "../../cli/views/views.def"
#undef VIEW
#define EXPORT(name) {"export -o out --format " #name, ALONE},
#include "../../cli/export/formats.def"
#undef EXPORT
    {"report --format tsv --view instructions --thread main", ALONE},
    {"report --view tree --from 0.5 --to 1.7 --ignore Math", ALONE},
    {"report --view calls --focus *a*", ALONE},
    {"annotate *", ALONE},
    {"annotate --show code *", ALONE},
    {"diff --format html --view methods", ITSELF},
    {"diff --format html --view methods", FIXTURE},
    {"diff --format json --view tree", ITSELF},
    {"merge -o /dev/null", ITSELF},
    {"merge -o /dev/null", FIXTURE},
    {"report --view summary", FIXTURE},
};

static const char *fixture_file(void)
{
    static struct memory_file file;
    if (!*file.path) {
        struct profile profile = fixture_timed(PROFILE_CPU_TIMES);
        struct hprof_bytes dump = {0};
        fixture_add_extras(&profile);
        if (hprof_encode(&profile, &(struct hprof_style){0}, &dump))
            abort();
        fill_file(&file, dump.bytes, dump.size);
        free(dump.bytes);
        arena_release(&profile.arena);
    }
    return file.path;
}

void run_verbs(const char *path, uint64_t choice)
{
    const char *const partners[] = {[ALONE] = "", [ITSELF] = path, [FIXTURE] = fixture_file()};
    for (size_t i = 0; i < (is_thorough ? LENGTH(lines) : VERBS_PER_INPUT); i++) {
        size_t line = is_thorough ? i : choice % LENGTH(lines);
        const char *partner = partners[lines[line].partner];
        char paths[2 * sizeof(struct memory_file)];
        (void)snprintf(paths, sizeof paths, "%s%s%s", partner, *partner ? " " : "", path);
        run_verb(lines[line].words, paths);
        choice /= LENGTH(lines);
    }
}
