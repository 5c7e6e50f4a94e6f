#include "hprof_support.h"

#include <dirent.h>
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
    int status = run_between(name, add_tests, set_up, tear_down);
    (void)nftw(top_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}
