#include "hprof_support.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct profile fixture;
const struct hprof_style binary = {.replace = true};

struct file read_whole(const char *path)
{
    struct stat status;
    FILE *stream = fopen(path, "rb");
    ck_assert(stream && !fstat(fileno(stream), &status));
    struct file file = {.size = (size_t)status.st_size};
    file.bytes = ARENA_NEW(&fixture.arena, uint8_t, file.size + 1);
    ck_assert_uint_eq(fread(file.bytes, 1, file.size, stream), file.size);
    (void)fclose(stream);
    return file;
}

void write_whole(const char *path, const char *text)
{
    FILE *stream = fopen(path, "w");
    ck_assert(stream && fputs(text, stream) >= 0 && !fclose(stream));
}

struct file dump_of(const struct profile *profile)
{
    ck_assert_int_eq(hprof_save(profile, "dump", &binary), 0);
    return read_whole("dump");
}

int count_files(void)
{
    int count = -2;
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    while (readdir(folder))
        count++;
    (void)closedir(folder);
    return count;
}

static int countdown = -1;
static bool has_failed;

void fail_allocation_after(int count)
{
    countdown = count;
    has_failed = false;
}

bool allocation_failed(void)
{
    countdown = -1;
    return has_failed;
}

static bool fails_now(struct arena *arena)
{
    if (countdown < 0 || countdown--)
        return false;
    if (arena)
        arena->failed = true;
    errno = ENOMEM;
    return has_failed = true;
}

/* The linker's --wrap sends calls here. An arena seldom needs the heap, so its own functions are
 * wrapped too. */
#define WRAP(name, arena, parameters, arguments)                                                   \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrap_##name parameters __asm__("__wrap_" #name);                                         \
    void *wrap_##name parameters                                                                   \
    {                                                                                              \
        return fails_now(arena) ? NULL : real_##name arguments;                                    \
    }
/* clang-format off */
WRAP(malloc, NULL, (size_t size), (size))
WRAP(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, NULL, (void *old, size_t size), (old, size))
WRAP(arena_alloc, a, (struct arena *a, size_t count, size_t size), (a, count, size))
WRAP(arena_copy, a, (struct arena *a, const void *bytes, size_t size), (a, bytes, size))
WRAP(arena_strdup, a, (struct arena *a, const char *text), (a, text))
WRAP(arena_grow, a, (struct arena *a, void *old, size_t count, size_t size), (a, old, count, size))
/* clang-format on */

static char top_folder[] = P_tmpdir "/bprof-check-XXXXXX";

static void set_up(void)
{
    char folder[] = "XXXXXX";
    ck_assert(!chdir(top_folder) && mkdtemp(folder) && !chdir(folder));
    fixture = fixture_profile();
}

void use_timed_fixture(void)
{
    arena_release(&fixture.arena);
    fixture = fixture_timed(PROFILE_CPU_TIMES);
}

static void tear_down(void)
{
    arena_release(&fixture.arena);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return status && kind >= 0 && place ? remove(path) : -1;
}

int run_suite(const char *name, void (*add_tests)(TCase *tests))
{
    if (!mkdtemp(top_folder))
        return EXIT_FAILURE;
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    (void)nftw(top_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
