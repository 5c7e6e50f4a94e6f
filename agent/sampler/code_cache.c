#include "code_cache.h"

#include <string.h>

#include "../hotspot.h"
#include "symbols.h"

enum { MOST_HEAPS = 8, FREE_SEGMENT = 0xff };

/* A heap is cut into segments. Its map says for each how many to go back towards its block. */
static struct heap {
    const char *memory, *map; /* VirtualSpaces */
    int segment_bits;
} heaps[MOST_HEAPS];
static int heap_count;
static struct library libjvm; /* a blob whose name is elsewhere is not whole */

static struct {
    long low, high, header, used, name, frame_size, method;
    long const_method, constants, number, holder, ids;
} at;
static bool complete = true;

static long offset(const char *type, const char *field)
{
    long found = hotspot_offset(type, field);
    complete &= found >= 0;
    return found;
}

static const char *pointer(const char *base, long field)
{
    return *(const char *const *)(const void *)(base + field);
}

static int integer(const char *base, long field)
{
    return *(const int *)(const void *)(base + field);
}

static void find_offsets(void)
{
    at.low = offset("VirtualSpace", "_low");
    at.high = offset("VirtualSpace", "_high");
    at.header = offset("HeapBlock", NULL);
    at.used = offset("HeapBlock::Header", "_used");
    at.name = offset("CodeBlob", "_name");
    at.frame_size = offset("CodeBlob", "_frame_size");
    at.method = hotspot_offset("CompiledMethod", "_method");
    at.method = at.method < 0 ? offset("nmethod", "_method") : at.method;
    at.const_method = offset("Method", "_constMethod");
    at.constants = offset("ConstMethod", "_constants");
    at.number = offset("ConstMethod", "_method_idnum");
    at.holder = offset("ConstantPool", "_pool_holder");
    at.ids = offset("InstanceKlass", "_methods_jmethod_ids");
}

bool code_cache_start(void)
{
    find_offsets();
    library_find((uintptr_t)*jvmti, &libjvm);
    long memory = offset("CodeHeap", "_memory"), map = offset("CodeHeap", "_segmap");
    long bits = offset("CodeHeap", "_log2_segment_size");
    long data = offset("GrowableArray<int>", "_data");
    const char *many = hotspot_static("CodeCache", "_heaps");
    const char *list = hotspot_static("CodeCache", "_heap"); /* JDK 8 has one */
    if (!complete || (!many && !list))
        return false;
    int count = many ? integer(pointer(many, 0), 0) : 1;
    list = many ? pointer(pointer(many, 0), data) : list;
    for (; heap_count < count && heap_count < MOST_HEAPS; list += sizeof list) {
        const char *heap = pointer(list, 0);
        heaps[heap_count++] = (struct heap){heap + memory, heap + map, integer(heap, bits)};
    }
    return true;
}

static const struct heap *find_heap(uintptr_t pc)
{
    for (const struct heap *heap = heaps; heap < heaps + heap_count; heap++)
        if (pc >= (uintptr_t)pointer(heap->memory, at.low) &&
            pc < (uintptr_t)pointer(heap->memory, at.high))
            return heap;
    return NULL;
}

bool code_cache_holds(uintptr_t pc)
{
    return find_heap(pc) != NULL;
}

static const char *find_blob(uintptr_t pc)
{
    const struct heap *heap = find_heap(pc);
    if (!heap)
        return NULL;
    const char *low = pointer(heap->memory, at.low);
    const volatile uint8_t *map = (const uint8_t *)pointer(heap->map, at.low);
    size_t segment = (pc - (uintptr_t)low) >> heap->segment_bits;
    for (uint8_t back; (back = map[segment]) != 0; segment -= back)
        if (back == FREE_SEGMENT || back > segment)
            return NULL;
    const char *block = low + (segment << heap->segment_bits);
    return block[at.used] ? block + at.header : NULL;
}

struct code code_cache_find(uintptr_t pc)
{
    const char *blob = find_blob(pc), *name = blob ? pointer(blob, at.name) : NULL;
    if (!name || !library_holds(&libjvm, (uintptr_t)name))
        return (struct code){CODE_UNKNOWN, 0, NULL};
    int words = integer(blob, at.frame_size);
    enum code_kind kind = strstr(name, "nmethod")            ? CODE_COMPILED
                          : strcmp(name, "Interpreter") == 0 ? CODE_INTERPRETER
                          : strstr(name, "adapters")         ? CODE_ADAPTER
                                                             : CODE_STUB;
    return (struct code){kind, words > 0 ? (size_t)words : 0, blob};
}

/* A class keeps its method ids in an array, after their number. */
jmethodID code_cache_method(struct code code)
{
    const char *method = pointer(code.blob, at.method);
    if (!method)
        return NULL;
    const char *constant = pointer(method, at.const_method);
    const char *holder = pointer(pointer(constant, at.constants), at.holder);
    const jmethodID *ids = (const void *)pointer(holder, at.ids);
    uint16_t number;
    memcpy(&number, constant + at.number, sizeof number);
    return ids && number < (uintptr_t)ids[0] ? ids[number + 1] : NULL;
}
