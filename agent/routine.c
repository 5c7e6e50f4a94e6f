#include "routine.h"

#include "isa.h"
#include "options.h"
#include "origin.h"

static void copy_details(struct arena *names, jmethodID id, const struct origin *origin,
                         struct routine *routine)
{
    jint access = 0, count = 0;
    jvmtiLineNumberEntry *table = NULL;
    routine->class_name = crw_readable_class(names, crw_text(origin->class_name));
    routine->name = crw_readable(names, crw_text(origin->name));
    routine->descriptor = crw_readable(names, crw_text(origin->descriptor));
    routine->source = crw_readable(names, crw_text(origin->source ? origin->source : ""));
    (*jvmti)->GetMethodModifiers(jvmti, id, &access);
    routine->access = (uint16_t)access;
    if (options.lineno && (*jvmti)->GetLineNumberTable(jvmti, id, &count, &table) == 0)
        routine->lines = ARENA_NEW(names, struct profile_line, (size_t)count);
    for (jint i = 0; i < count && routine->lines; i++)
        routine->lines[routine->line_count++] = (struct profile_line){
            (uint32_t)table[i].start_location, (uint32_t)table[i].line_number};
    vm_free(table);
}

bool routine_describe(JNIEnv *env, struct arena *names, jmethodID id, struct routine *out)
{
    struct arena scratch = {0};
    struct origin origin;
    bool named = origin_find(env, &scratch, id, &origin);
    *out = (struct routine){.method = origin.method,
                            .code_size = origin.code_size,
                            .prologue = origin.prologue,
                            .moved = origin.moved,
                            .is_runtime = origin.is_runtime};
    if (named && !origin.method)
        copy_details(names, id, &origin, out);
    arena_release(&scratch);
    return named && !names->failed;
}

uint32_t routine_publish(struct catalog *catalog, const struct routine *routine)
{
    if (routine->method)
        return catalog_method(catalog, routine->method);
    struct profile *profile = catalog_profile(catalog);
    uint32_t index = catalog_uncounted(catalog, routine->class_name, routine->name,
                                       routine->descriptor, routine->access);
    if (index == PROFILE_NONE || profile->methods[index].code)
        return index;
    struct profile_class *owner = &profile->classes[profile->methods[index].class_index];
    owner->source = *owner->source ? owner->source : routine->source;
    catalog_set_lines(catalog, index, routine->lines, routine->line_count);
    return index;
}

struct routine_map routine_map(struct catalog *catalog, struct arena *arena,
                               const struct routine *routine, uint32_t index)
{
    bool probed = routine->method && !routine->moved;
    return (struct routine_map){routine, &catalog_profile(catalog)->methods[index],
                                probed ? catalog_plan(catalog, arena, routine->method) : NULL,
                                arena};
}

static bool starts_instruction(const struct profile_method *method, uint32_t bci)
{
    for (struct profile_walk walk = {.method = method}; profile_walk_next(&walk);)
        if (walk.insn.bci == bci)
            return true;
    return false;
}

uint32_t routine_bci(const struct routine_map *map, uint32_t offset)
{
    const struct profile_method *method = map->method;
    if (offset >= map->routine->code_size || offset < map->routine->prologue)
        return PROFILE_NONE;
    offset -= map->routine->prologue;
    if (map->routine->method)
        return map->plan ? crw_original_bci(map->arena, map->plan, offset) : PROFILE_NONE;
    bool fits = !method->code || (isa_length(method) == map->routine->code_size &&
                                  starts_instruction(method, offset));
    return fits ? offset : PROFILE_NONE;
}
