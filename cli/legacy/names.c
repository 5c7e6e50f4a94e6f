/* Turns the names in hprof's stack traces into a profile's classes, methods, frames and threads.
 * hprof has lines and no bcis, so a frame's bci is its line, and line tables say just that. */
#include <string.h>

#include "classfile.h"
#include "sections.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

#define NONE PROFILE_NONE

struct name {
    UT_hash_handle hh;
    uint32_t number;
};

uint32_t legacy_file(struct triple_map *map, uint32_t a, uint32_t b, uint32_t c, uint32_t value)
{
    uint32_t filed = triple_map_put(map, a, b, c, value);
    if (map->arena->failed)
        out_of_memory();
    return filed;
}

uint32_t legacy_text(struct legacy *legacy, const char *text, size_t size)
{
    struct name *name;
    size = size < UINT16_MAX ? size : UINT16_MAX; /* no class file has a longer name */
    HASH_FIND(hh, legacy->names, text, (unsigned)size, name);
    if (!name) {
        name = must(ARENA_NEW(&legacy->arena, struct name, 1));
        name->number = (uint32_t)legacy->texts.count;
        const char *key = must(arena_copy(&legacy->arena, text, size));
        HASH_ADD_KEYPTR(hh, legacy->names, key, (unsigned)size, name);
        list_add(&legacy->texts, must(crw_readable(&legacy->profile->arena,
                                                   (struct crw_text){key, (uint32_t)size})));
    }
    return name->number;
}

uint32_t legacy_method(struct legacy *legacy, struct frame_name name)
{
    struct profile *profile = legacy->profile;
    const char *const *texts = legacy->texts.items;
    uint32_t owner = legacy_file(&legacy->classes, name.owner, 0, 0, profile->class_count);
    if (owner == profile->class_count)
        *APPEND(&profile->arena, profile->classes, profile->class_count) =
            (struct profile_class){.name = texts[name.owner], .source = texts[name.source]};
    uint32_t index =
        legacy_file(&legacy->methods, owner, name.name, name.descriptor, profile->method_count);
    if (index == profile->method_count)
        *APPEND(&profile->arena, profile->methods, profile->method_count) = (struct profile_method){
            owner, texts[name.name], texts[name.descriptor], .flags = PROFILE_UNCOUNTED};
    if (name.line == LEGACY_NATIVE)
        profile->methods[index].access |= ACC_NATIVE;
    return index;
}

uint32_t legacy_label(struct legacy *legacy, const char *label)
{
    uint32_t empty = legacy_text(legacy, "", 0), name = legacy_text(legacy, label, strlen(label));
    uint32_t owner = legacy_text(legacy, PROFILE_VM_CLASS, strlen(PROFILE_VM_CLASS));
    uint32_t index = legacy_method(legacy, (struct frame_name){owner, empty, name, empty, 0});
    legacy->profile->methods[index].flags |= PROFILE_SYMBOL;
    return index;
}

uint32_t legacy_frame(struct legacy *legacy, uint32_t parent, uint32_t method, uint32_t line)
{
    struct profile *profile = legacy->profile;
    struct profile_timing *timing = &profile->timing;
    uint32_t known = legacy->lines.count;
    if (line != NONE && legacy_file(&legacy->lines, method, line, 0, known) == known)
        *APPEND(&profile->arena, profile->methods[method].lines,
                profile->methods[method].line_count) = (struct profile_line){line, line};
    uint32_t index = legacy_file(&legacy->frames, parent, method, line, timing->frame_count);
    if (index == timing->frame_count)
        *APPEND(&profile->arena, timing->frames, timing->frame_count) =
            (struct profile_frame){parent, method, line};
    return index;
}

void legacy_trace(struct legacy *legacy, uint32_t serial, uint32_t thread,
                  const struct frame_name *frames, uint32_t count)
{
    uint32_t frame =
        count ? NONE : legacy_frame(legacy, NONE, legacy_label(legacy, PROFILE_LOST), NONE);
    while (count--) {
        int32_t line = frames[count].line;
        frame = legacy_frame(legacy, frame, legacy_method(legacy, frames[count]),
                             line > 0 ? (uint32_t)line : NONE);
    }
    legacy_file(&legacy->trace_frames, serial, 0, 0, frame);
    legacy_file(&legacy->trace_threads, serial, 0, 0, thread);
}

/* Without thread=y, a trace's thread is 0. */
uint32_t legacy_thread(struct legacy *legacy, uint32_t serial)
{
    struct profile *profile = legacy->profile;
    uint32_t name = serial ? legacy_file(&legacy->thread_names, serial, 0, 0, NONE) : NONE;
    uint32_t index =
        legacy_file(&legacy->threads, name == NONE ? 0 : serial, 0, 0, profile->thread_count);
    if (index == profile->thread_count)
        *APPEND(&profile->arena, profile->threads, profile->thread_count) = (struct profile_thread){
            name == NONE ? "(any thread)" : legacy->texts.items[name], .members = 1};
    return index;
}

struct row *legacy_row(struct legacy *legacy, struct section *section)
{
    return APPEND(&legacy->arena, section->rows, section->count);
}

void legacy_release(struct legacy *legacy)
{
    HASH_CLEAR(hh, legacy->names);
    arena_release(&legacy->arena);
}
