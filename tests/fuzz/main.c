/* libFuzzer's entry points. It ignores options with two dashes, so those are ours. */
#include <err.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../cli/cli.h"
#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

static const struct target {
    const char *option;
    void (*test)(const uint8_t *bytes, size_t size);
} targets[] = {{"--class", fuzz_class},   {"--dump", fuzz_dump},       {"--legacy", fuzz_legacy},
               {"--dalvik", fuzz_dalvik}, {"--options", fuzz_options}, {"--control", fuzz_control}};

static const struct target *target;
bool is_thorough;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    for (int i = 1; i < *argc; i++) {
        is_thorough |= !strcmp((*argv)[i], "--thorough");
        for (size_t t = 0; t < LENGTH(targets); t++)
            target = strcmp((*argv)[i], targets[t].option) ? target : &targets[t];
    }
    if (!target)
        errx(2, "name a target, as in --class");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->test(bytes, size);
    return 0;
}

/* Nearly any change to a dump's layout gets it refused, so most changes keep the layout. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    if (target->test == fuzz_dump && seed % 4 && mutate_dump(bytes, size, seed))
        return size;
    return LLVMFuzzerMutate(bytes, size, most);
}

const char *fill_file(struct memory_file *file, const void *bytes, size_t size)
{
    if (!*file->path) {
        file->fd = memfd_create("input", 0);
        (void)snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    }
    if (ftruncate(file->fd, (off_t)size) || pwrite(file->fd, bytes, size, 0) != (ssize_t)size)
        err(2, "cannot write the input");
    return file->path;
}

const char *file_of(const void *bytes, size_t size)
{
    static struct memory_file file;
    return fill_file(&file, bytes, size);
}
