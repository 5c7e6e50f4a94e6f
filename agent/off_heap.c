/* Counters outside the Java heap. Each thread has a region of one address range, reserved at the
 * start, of which only touched pages take memory. Thread.stackSize, which is dead once a thread
 * runs, holds the region's number. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/runtime.h"
#include "store.h"
#include "table.h"
#include "threads.h"

enum {
    SLOT_BITS = 24,
    FIRST_THROW = 1 << (SLOT_BITS - 2),
    MOST_REGION_BITS = 15,
    FEWEST_REGION_BITS = 7,
    STRAYS = 0, /* what a new Thread object holds */
    MUTED = 1,
    WARM_REGIONS = 8, /* free ones that keep their pages */
};

struct counters {
    uint64_t slots[1 << SLOT_BITS];
};

static struct store off_heap;
static struct counters *regions;
static jfieldID stack_size, holder; /* from JDK 19 on, the former is in the latter */
static jclass holder_class;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t region_count, fresh_region = MUTED + 1, free_count;
static uint16_t free_regions[1 << MOST_REGION_BITS];

static struct counters *open_region(void)
{
    pthread_mutex_lock(&lock);
    uint32_t region = free_count                    ? free_regions[--free_count]
                      : fresh_region < region_count ? fresh_region++
                                                    : STRAYS;
    pthread_mutex_unlock(&lock);
    return region == STRAYS ? NULL : &regions[region];
}

static void close_region(struct counters *counters)
{
    pthread_mutex_lock(&lock);
    if (free_count >= WARM_REGIONS)
        madvise(counters, sizeof *counters, MADV_DONTNEED);
    free_regions[free_count++] = (uint16_t)(counters - regions);
    pthread_mutex_unlock(&lock);
}

/* A thread that is attaching itself has no holder yet. It borrows an empty one until its
 * constructor makes the real one. */
static void bind_region(JNIEnv *env, jthread thread, struct counters *counters)
{
    jobject owner = holder ? (*env)->GetObjectField(env, thread, holder) : thread;
    if (!owner) {
        owner = (*env)->AllocObject(env, holder_class);
        if (vm_failed(env))
            return;
        (*env)->SetObjectField(env, thread, holder, owner);
    }
    (*env)->SetLongField(env, owner, stack_size, counters ? counters - regions : STRAYS);
    if (holder)
        (*env)->DeleteLocalRef(env, owner);
}

static bool read_region(JNIEnv *env, struct counters *counters, const struct method *method,
                        bool thorough, uint64_t *values)
{
    (void)env;
    const struct crw_probed *probed = &method->probed;
    if (!thorough && !counters->slots[probed->first.counters])
        return false;
    memcpy(values, counters->slots + probed->first.counters, probed->counters * sizeof *values);
    memcpy(values + probed->counters, counters->slots + probed->first.throws,
           probed->throws * sizeof *values);
    return any_nonzero(values, method_values(method));
}

/* Writing a zero over a zero would give an untouched page memory. */
static void clear_slots(uint64_t *slots, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (slots[i])
            slots[i] = 0;
}

static void clear_region(JNIEnv *env, struct counters *counters, const struct method *method)
{
    (void)env;
    clear_slots(counters->slots + method->probed.first.counters, method->probed.counters);
    clear_slots(counters->slots + method->probed.first.throws, method->probed.throws);
}

/* Aligns the range to its size, so that probes can form an address without adding. Under a limit
 * on address space, the program keeps nearly all of it. */
static bool reserve(uint32_t bits)
{
    size_t size = sizeof *regions << bits;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 16 < size)
        return false;
    char *wide =
        mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (wide == MAP_FAILED)
        return false;
    size_t before = size - (uintptr_t)wide % size;
    munmap(wide, before);
    munmap(wide + before + size, size - before);
    if (mprotect(wide + before, size, PROT_READ | PROT_WRITE) != 0) {
        munmap(wide + before, size);
        return false;
    }
    regions = (void *)(wide + before);
    region_count = 1U << bits;
    madvise(regions, size, MADV_NOHUGEPAGE);
    madvise(regions, size, MADV_DONTDUMP);
    return true;
}

/* Returns 0 on failure. */
static jlong field_offset(JNIEnv *env, const char *unsafe_name, jclass owner, jfieldID field)
{
    char type[64];
    (void)snprintf(type, sizeof type, "L%s;", unsafe_name);
    jclass unsafe = (*env)->FindClass(env, unsafe_name);
    jfieldID instance = unsafe ? (*env)->GetStaticFieldID(env, unsafe, "theUnsafe", type) : NULL;
    jmethodID offset_of = instance ? (*env)->GetMethodID(env, unsafe, "objectFieldOffset",
                                                         "(Ljava/lang/reflect/Field;)J")
                                   : NULL;
    jobject reflected = offset_of ? (*env)->ToReflectedField(env, owner, field, JNI_FALSE) : NULL;
    jobject receiver = reflected ? (*env)->GetStaticObjectField(env, unsafe, instance) : NULL;
    jlong offset = receiver ? (*env)->CallLongMethod(env, receiver, offset_of, reflected) : 0;
    return vm_failed(env) ? 0 : offset;
}

static bool find_fields(JNIEnv *env, struct off_heap_shape *shape)
{
    shape->modular = vm_loaded_class(env, "java/lang/Module") != NULL;
    const char *unsafe = runtime_unsafe(shape);
    jclass owner = (*env)->FindClass(env, "java/lang/Thread");
    holder = (*env)->GetFieldID(env, owner, "holder", "Ljava/lang/Thread$FieldHolder;");
    if (!vm_failed(env)) {
        shape->holder_offset = field_offset(env, unsafe, owner, holder);
        owner = (*env)->FindClass(env, "java/lang/Thread$FieldHolder");
        if (vm_failed(env) || !shape->holder_offset)
            return false;
        holder_class = (*env)->NewGlobalRef(env, owner);
    }
    stack_size = (*env)->GetFieldID(env, owner, "stackSize", "J");
    if (!vm_failed(env))
        shape->region_offset = field_offset(env, unsafe, owner, stack_size);
    return shape->region_offset != 0;
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_adopt(JNIEnv *env, jclass runtime)
{
    (void)runtime;
    threads_adopt(env);
}

bool off_heap_start(JNIEnv *env)
{
    struct off_heap_shape shape = {.slot_bits = SLOT_BITS, .region_bits = MOST_REGION_BITS};
    if (sizeof(void *) < sizeof(uint64_t) || !find_fields(env, &shape))
        return false;
    while (!reserve(shape.region_bits))
        if (shape.region_bits-- == FEWEST_REGION_BITS)
            return false;
    shape.base = (uintptr_t)regions;
    if (!runtime_define_off_heap(env, &shape))
        return false;

    classes_start((struct crw_slots){0, 0, FIRST_THROW},
                  (struct crw_slots){TABLE_CAPACITY, FIRST_THROW, 1 << SLOT_BITS});
    off_heap = (struct store){
        .style = CRW_OFF_HEAP,
        .thread_field = holder ? "holder" : "stackSize",
        .open = open_region,
        .bind = bind_region,
        .read = read_region,
        .clear = clear_region,
        .close = close_region,
        .muted = &regions[MUTED],
        .strays = &regions[STRAYS],
    };
    store = &off_heap;
    return true;
}
