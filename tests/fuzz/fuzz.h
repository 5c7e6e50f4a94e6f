/* The targets for libFuzzer, and what they share. run.py builds, seeds and runs them. */
#ifndef BPROF_FUZZ_H
#define BPROF_FUZZ_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void fuzz_class(const uint8_t *bytes, size_t size);
void fuzz_dump(const uint8_t *bytes, size_t size);
void fuzz_legacy(const uint8_t *bytes, size_t size);
void fuzz_dalvik(const uint8_t *bytes, size_t size);
void fuzz_options(const uint8_t *bytes, size_t size);
void fuzz_control(const uint8_t *bytes, size_t size);

/* Changes the contents of one object of a dump. False if the dump has none. */
bool mutate_dump(uint8_t *bytes, size_t size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

/* --thorough: an input goes through every variant of its target, and not just a few. */
extern bool is_thorough;

/* Starts as {0}. */
struct memory_file {
    int fd;
    char path[32];
};
/* Each returns the path of a file that holds these bytes; the second, until its next call. */
const char *fill_file(struct memory_file *file, const void *bytes, size_t size);
const char *file_of(const void *bytes, size_t size);

/* Runs a part of the command, which may give up, and frees what it leaves for the exit to free. */
void as_command(void (*part)(const void *context), const void *context);

/* Runs views, exports and comparisons on a file that loads. */
void run_verbs(const char *path, uint64_t choice);
/* Runs `bprof WORDS PATH`. */
void run_verb(const char *words, const char *path);
#endif
