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

/* The flags' type is JVMFlag, or Flag before JDK 11. */
static bool is_flag_type(const char *name)
{
    return strcmp(name, "JVMFlag") == 0 || strcmp(name, "Flag") == 0;
}

/* Finds the row for a field of the flags' type in gHotSpotVMStructs, or with no field the type's
 * own row in gHotSpotVMTypes. Returns the address of the row's `column`. */
static const char *flag_row(const char *field, const char *column)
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
        if (is_flag_type(pointer_at(row, type_at)) &&
            (!field || strcmp(pointer_at(row, field_at), field) == 0))
            return row + exported_number(column);
    return NULL;
}

static uint64_t number_at(const char *at)
{
    uint64_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

/* The address of a flag's value, or NULL. */
static void *find_flag(const char *name)
{
    const char *flags = flag_row("flags", "gHotSpotVMStructEntryAddressOffset");
    const char *count = flag_row("numFlags", "gHotSpotVMStructEntryAddressOffset");
    const char *name_at = flag_row("_name", "gHotSpotVMStructEntryOffsetOffset");
    const char *value_at = flag_row("_addr", "gHotSpotVMStructEntryOffsetOffset");
    const char *size = flag_row(NULL, "gHotSpotVMTypeEntrySizeOffset");
    if (!flags || !count || !name_at || !value_at || !size)
        return NULL;
    size_t left;
    memcpy(&left, pointer_at(count, 0), sizeof left);
    for (const char *flag = pointer_at(pointer_at(flags, 0), 0); left-- > 0;
         flag += number_at(size)) {
        const char *flag_name = pointer_at(flag, number_at(name_at));
        if (flag_name && strcmp(flag_name, name) == 0)
            return (void *)pointer_at(flag, number_at(value_at));
    }
    return NULL;
}

bool hotspot_detect(void)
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

bool hotspot_binds_virtual_threads(void)
{
    const bool *has_continuations = libjvm ? find_flag("VMContinuations") : NULL;
    return has_continuations && !*has_continuations;
}

/* Probes can push a method past the 8,000 bytes above which the JIT would leave it interpreted. */
void hotspot_make_room(void)
{
    bool *spares_huge_methods = find_flag("DontCompileHugeMethods");
    if (spares_huge_methods)
        *spares_huge_methods = false;
}
