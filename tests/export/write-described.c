/* Saves the profile that stdin describes, for figures and names at the limits of other formats.
 * Every word ends in a NUL:
 *     class NAME SOURCE
 *     method NAME DESCRIPTOR                       of the last class; its code is one `return`
 *     symbol NAME                                  native code, in the library of the last class
 *     thread NAME
 *     path PARENT THREAD METHOD CALLS NANOSECONDS  and a sample on that stack, if it took time
 *     call THREAD METHOD START DURATION THROWN
 * With the argument `samples`, the paths are dropped. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hprof.h"

#define ADD(items, count)                                                                          \
    ((items) = arena_grow(&profile.arena, items, count, sizeof *(items)), &(items)[(count)++])

static struct profile profile = {.vm = "Test VM",
                                 .command = "Described",
                                 .options = "",
                                 .runs = 1,
                                 .timing = {PROFILE_CPU_TIMES, "cpu", "a test", .interval = 1000}};

static const char *word(void)
{
    static char *text;
    static size_t size;
    return getdelim(&text, &size, '\0', stdin) > 0 ? arena_strdup(&profile.arena, text) : "";
}

static void read_numbers(uint64_t numbers[5])
{
    for (int i = 0; i < 5; i++)
        numbers[i] = strtoull(word(), NULL, 10);
}

static void add_method(const char *name)
{
    static const uint8_t code[] = {OP_RETURN};
    struct profile_line line = {0, 1 + profile.method_count % 100};
    struct profile_method *method = ADD(profile.methods, profile.method_count);
    *method = (struct profile_method){
        profile.class_count - 1,
        name,
        word(),
        .code = code,
        .code_size = sizeof code,
        .lines = arena_copy(&profile.arena, &line, sizeof line),
        .line_count = 1,
        .counts = {.insns = ARENA_NEW(&profile.arena, uint64_t, 1), .insn_count = 1}};
}

static void add_symbol(const char *name)
{
    *ADD(profile.methods, profile.method_count) = (struct profile_method){
        profile.class_count - 1, name, "", .flags = PROFILE_UNCOUNTED | PROFILE_SYMBOL};
}

static void add_path(void)
{
    struct profile_timing *timing = &profile.timing;
    uint64_t n[5];
    read_numbers(n);
    struct profile_path path = {(uint32_t)n[0], (uint32_t)n[1], (uint32_t)n[2], n[3], n[3], n[4]};
    if (path.self_ns)
        *ADD(timing->samples, timing->sample_count) =
            (struct profile_sample){0, path.self_ns, 1, path.thread_index, timing->frame_count};
    *ADD(timing->frames, timing->frame_count) =
        (struct profile_frame){path.parent, path.method_index, 0};
    *ADD(timing->paths, timing->path_count) = path;
    assert(profile.methods);
    struct counts *counts = &profile.methods[path.method_index].counts;
    if (counts->insns)
        counts->insns[0] = counts->calls += path.calls;
}

static void add_call(void)
{
    uint64_t n[5];
    read_numbers(n);
    *ADD(profile.timing.calls, profile.timing.call_count) =
        (struct profile_call){n[2], n[3], (uint32_t)n[0], (uint32_t)n[1], (uint32_t)n[4]};
}

static void add(const char *kind)
{
    if (!strcmp(kind, "class")) {
        const char *name = word();
        *ADD(profile.classes, profile.class_count) = (struct profile_class){name, .source = word()};
    } else if (!strcmp(kind, "method")) {
        add_method(word());
    } else if (!strcmp(kind, "symbol")) {
        add_symbol(word());
    } else if (!strcmp(kind, "thread")) {
        *ADD(profile.threads, profile.thread_count) = (struct profile_thread){word(), .members = 1};
    } else if (!strcmp(kind, "path")) {
        add_path();
    } else {
        add_call();
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: write-described FILE [samples]\n", stderr);
        return 2;
    }
    for (const char *kind; *(kind = word());)
        add(kind);
    if (argc > 2) {
        profile.timing.cpu = PROFILE_CPU_SAMPLES;
        profile.timing.path_count = 0;
    }
    int error = hprof_save(&profile, argv[1], &(struct hprof_style){.replace = true});
    arena_release(&profile.arena);
    return error != 0;
}
