#include "hotspot.h"

#include <dlfcn.h>
#include <string.h>

#include "agent.h"

static void *libjvm;

static uint64_t exported_number(const char *name)
{
    const uint64_t *number = dlsym(libjvm, name);
    return number ? *number : 0;
}

static const char *pointer_at(const char *base, uint64_t offset)
{
    const char *pointer;
    memcpy(&pointer, base + offset, sizeof pointer);
    return pointer;
}

/* Finds a field's row in gHotSpotVMStructs, or with no field the type's own row in gHotSpotVMTypes.
 * Returns the address of the row's `column`. */
static const char *find_row(const char *type, const char *field, const char *column)
{
    const char *const *table = dlsym(libjvm, field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    uint64_t stride = exported_number(field ? "gHotSpotVMStructEntryArrayStride"
                                            : "gHotSpotVMTypeEntryArrayStride");
    uint64_t type_at = exported_number(field ? "gHotSpotVMStructEntryTypeNameOffset"
                                             : "gHotSpotVMTypeEntryTypeNameOffset");
    uint64_t field_at = exported_number("gHotSpotVMStructEntryFieldNameOffset");
    if (!table || !stride)
        return NULL;
    for (const char *row = *table; pointer_at(row, type_at); row += stride)
        if (strcmp(pointer_at(row, type_at), type) == 0 &&
            (!field || strcmp(pointer_at(row, field_at), field) == 0))
            return row + exported_number(column);
    return NULL;
}

long hotspot_offset(const char *type, const char *field)
{
    const char *at = find_row(
        type, field, field ? "gHotSpotVMStructEntryOffsetOffset" : "gHotSpotVMTypeEntrySizeOffset");
    int64_t number = -1;
    if (at)
        memcpy(&number, at, sizeof number);
    return (long)number;
}

const void *hotspot_static(const char *type, const char *field)
{
    const char *at = find_row(type, field, "gHotSpotVMStructEntryAddressOffset");
    return at ? pointer_at(at, 0) : NULL;
}

void *hotspot_symbol(const char *name)
{
    return dlsym(libjvm, name);
}

void *hotspot_flag(const char *name)
{
    const char *type = hotspot_offset("JVMFlag", NULL) > 0 ? "JVMFlag" : "Flag"; /* before 11 */
    const char *const *flags = hotspot_static(type, "flags");
    const size_t *count = hotspot_static(type, "numFlags");
    long name_at = hotspot_offset(type, "_name"), value_at = hotspot_offset(type, "_addr");
    long size = hotspot_offset(type, NULL);
    if (!flags || !count || name_at < 0 || value_at < 0 || size < 0)
        return NULL;
    const char *flag = *flags;
    for (size_t left = *count; left-- > 0; flag += size) {
        const char *flag_name = pointer_at(flag, (uint64_t)name_at);
        if (flag_name && strcmp(flag_name, name) == 0)
            return (void *)pointer_at(flag, (uint64_t)value_at);
    }
    return NULL;
}

static bool detect(void)
{
    Dl_info info;
    if (dladdr(*jvmti, &info) && info.dli_fname)
        libjvm = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!libjvm || !dlsym(libjvm, "gHotSpotVMStructs"))
        return false;
    struct arena scratch = {0};
    bool interprets_only = strstr(vm_property(&scratch, "java.vm.name"), "Zero") != NULL;
    arena_release(&scratch);
    return !interprets_only;
}

bool hotspot_detect(void)
{
    static bool asked, answer;
    if (!asked)
        answer = detect();
    asked = true;
    return answer;
}

bool hotspot_has_c2(void)
{
    enum { C2_LEVEL = 4 };
    const intptr_t *last_level = hotspot_flag("TieredStopAtLevel");
    return last_level && *last_level >= C2_LEVEL;
}

bool hotspot_binds_virtual_threads(void)
{
    const bool *has_continuations = libjvm ? hotspot_flag("VMContinuations") : NULL;
    return has_continuations && !*has_continuations;
}

/* Probes can push a method past the 8,000 bytes above which the JIT would leave it interpreted. */
void hotspot_make_room(bool needed)
{
    static bool cleared;
    bool *spares_huge_methods = hotspot_flag("DontCompileHugeMethods");
    if (spares_huge_methods && (needed ? *spares_huge_methods : cleared)) {
        *spares_huge_methods = !needed;
        cleared = needed;
    }
}
