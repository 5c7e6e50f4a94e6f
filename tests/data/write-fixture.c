/* Saves the unit tests' profile for the command's tests, which need marks, names and figures that
 * a real VM does not produce on demand. */
#include <stdio.h>
#include <string.h>

#include "../unit/hprof_fixture.h"
#include "hprof.h"

enum { LARGE_METHODS = 50000, LARGE_PATHS = 1000000, LARGE_SAMPLES = 100000, DEEP = 100000 };

static bool has(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

/* Copies of `sum`, ten to a class. */
static void add_methods(struct profile *profile, uint32_t count)
{
    struct arena *arena = &profile->arena;
    struct profile_method *methods = ARENA_NEW(arena, struct profile_method, count);
    struct profile_class *classes = ARENA_NEW(arena, struct profile_class, count / 10 + 1);
    for (uint32_t i = 0; i < count; i++) {
        methods[i] = profile->methods[FIXTURE_SUM];
        methods[i].name = arena_printf(arena, "method%u", i);
        methods[i].class_index = i / 10;
        classes[i / 10] = profile->classes[0];
        classes[i / 10].name = arena_printf(arena, "com.acme.part%u.Class%u", i / 500, i / 10);
    }
    profile->methods = methods;
    profile->method_count = count;
    profile->classes = classes;
    profile->class_count = (count + 9) / 10;
    profile->per_thread = false;
    profile->threads[0].share_count = profile->threads[1].share_count = 0;
}

/* A tree of one thread in which each node has `fan` children, as paths and as sampled frames. */
static void add_tree(struct profile *profile, uint32_t count, uint32_t fan)
{
    struct profile_timing *timing = &profile->timing;
    timing->paths = ARENA_NEW(&profile->arena, struct profile_path, count);
    timing->frames = ARENA_NEW(&profile->arena, struct profile_frame, LARGE_SAMPLES);
    timing->samples = ARENA_NEW(&profile->arena, struct profile_sample, LARGE_SAMPLES);
    timing->path_count = timing->cpu == PROFILE_CPU_TIMES ? count : 0;
    timing->frame_count = timing->sample_count = LARGE_SAMPLES;
    timing->trace_count = timing->call_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = i ? (i - 1) / fan : PROFILE_NONE, mixed = i * 2654435761U >> 8;
        uint32_t method = (fan > 1 ? mixed : i) % profile->method_count;
        uint64_t weight = fan > 1 ? mixed : 1000;
        timing->paths[i] = (struct profile_path){parent, 0, method, 1, weight, weight};
        if (i < LARGE_SAMPLES) {
            timing->frames[i] = (struct profile_frame){parent, method, 8};
            timing->samples[i] = (struct profile_sample){i * UINT64_C(1000), weight, 1, 0, i};
        }
    }
}

/* As if the trees had been full before the inner call of sum called max. */
static void fold(struct profile *profile)
{
    uint32_t label = profile->method_count++;
    struct profile_method *methods = ARENA_NEW(&profile->arena, struct profile_method, label + 1);
    profile->methods = memcpy(methods, profile->methods, label * sizeof *methods);
    methods[label] = methods[FIXTURE_LOST];
    methods[label].name = PROFILE_FOLDED;
    if (!profile->timing.path_count) {
        struct profile_timing *timing = &profile->timing;
        timing->frames = arena_copy(&profile->arena, timing->frames,
                                    timing->frame_count * sizeof *timing->frames);
        timing->frames[2] = (struct profile_frame){1, label, PROFILE_NONE};
        return;
    }
    struct profile_path *old = profile->timing.paths,
                        paths[] = {old[0],
                                   old[1],
                                   old[3],
                                   {PROFILE_NONE, .method_index = label},
                                   {3, .method_index = FIXTURE_SUM},
                                   old[2]};
    paths[5].parent = 4;
    profile->timing.paths = arena_copy(&profile->arena, paths, sizeof paths);
    profile->timing.path_count = sizeof paths / sizeof *paths;
}

static void uncount(struct profile *profile)
{
    for (uint32_t i = FIXTURE_SUM; i <= FIXTURE_MAX; i++) {
        profile->methods[i].flags = PROFILE_UNCOUNTED;
        profile->methods[i].counts = (struct counts){0};
    }
    for (uint32_t i = 0; i < profile->thread_count; i++)
        profile->threads[i].bytecodes = profile->threads[i].share_count = 0;
    profile->options = "count=n";
    profile->per_thread = false;
    profile->skip_count = 0;
}

static void vary(struct profile *profile, char **words)
{
    if (has(words, "extras"))
        fixture_add_extras(profile);
    if (has(words, "edited"))
        ((uint8_t *)profile->methods[FIXTURE_SUM].code)[0] = OP_ICONST_1;
    if (has(words, "faults"))
        profile->timing.event = "page-faults";
    if (has(words, "short"))
        profile->timing.sample_count = 0;
    if (has(words, "pooled")) {
        profile->per_thread = false;
        profile->threads[0].share_count = profile->threads[1].share_count = 0;
    }
    if (has(words, "uncounted"))
        uncount(profile);
    if (has(words, "folded"))
        fold(profile);
    bool deep = has(words, "deep");
    if (deep || has(words, "large")) {
        add_methods(profile, deep ? 2 : LARGE_METHODS);
        add_tree(profile, deep ? DEEP : LARGE_PATHS, deep ? 1 : 3);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: write-fixture FILE [samples|times] [text|old] [VARIANT]...\n", stderr);
        return 2;
    }
    char **words = argv + 2;
    struct profile profile = has(words, "times")     ? fixture_timed(PROFILE_CPU_TIMES)
                             : has(words, "samples") ? fixture_timed(PROFILE_CPU_SAMPLES)
                                                     : fixture_profile();
    vary(&profile, words);
    bool old = has(words, "old");
    struct hprof_style style = {.text = old || has(words, "text"), .replace = true, .old = old};
    int error = hprof_save(&profile, argv[1], &style);
    arena_release(&profile.arena);
    return error != 0;
}
