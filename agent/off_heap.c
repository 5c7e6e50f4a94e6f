/* Counters outside the Java heap. Each thread has a region of one address range, and only touched
 * pages take memory. Thread.stackSize is dead once a thread runs, and its top bits, which no real
 * stack size has, hold the region's number. From JDK 19 on that field is out of cheap reach, and
 * the thread's interrupt lock leads to the region instead.
 *
 * The range is far from where the kernel puts things, but is not reserved: an emulator such as qemu
 * spends memory on every reserved page. A region that something else has taken is passed over. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "hotspot.h"
#include "options.h"
#include "runtime/runtime.h"
#include "runtime/unsafe.h"
#include "store.h"
#include "table.h"
#include "threads.h"

enum {
    MOST_SLOT_BITS = 23,
    FEWEST_SLOT_BITS = 20,
    MOST_REGION_BITS = 15,
    AMPLE_REGION_BITS = 10, /* what fits in the 39-bit addresses of many ARM kernels */
    FEWEST_REGION_BITS = 7,
    PLACES = 31, /* where the range may begin, in multiples of its size */
    STRAYS = 0,  /* what a new Thread object selects; a negative stack size selects the last */
    MUTED = 1,
    WEIGHTS = 2, /* these two hold what the probes of cpu=times share */
    PATH_CACHE = 3,
    WARM_REGIONS = 8, /* free ones that keep their pages */
};

#define LOW_ADDRESSES (UINT64_C(64) << 30) /* where HotSpot puts its heap and its classes */

static struct store off_heap;
static struct off_heap_shape shape;

static jfieldID thread_field, lock_region; /* the latter only where locks are used */
static jclass runtime_class;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t fresh_region = PATH_CACHE + 1, free_count, cold_count;
static uint16_t free_regions[1 << MOST_REGION_BITS]; /* a stack, cold at the bottom */

static size_t region_size(void)
{
    return (size_t)1 << shape.region_shift;
}

static uint32_t last_region(void)
{
    return (1U << shape.region_bits) - 1;
}

static struct counters *region_at(uint32_t region)
{
    return (struct counters *)(shape.base + region * region_size());
}

static uint32_t region_of(const struct counters *counters)
{
    return counters ? (uint32_t)((size_t)((const char *)counters - shape.base) / region_size())
                    : STRAYS;
}

static uint64_t *slots_of(const struct counters *counters)
{
    return (uint64_t *)counters;
}

enum claim { CLAIMED, TAKEN, NO_MEMORY };

static enum claim claim(uint32_t region)
{
    void *got = mmap(region_at(region), region_size(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (got == MAP_FAILED)
        return NO_MEMORY;
    if (got != region_at(region)) {
        munmap(got, region_size());
        return TAKEN;
    }
    madvise(got, region_size(), MADV_NOHUGEPAGE);
    madvise(got, region_size(), MADV_DONTDUMP);
    return CLAIMED;
}

static uint32_t claim_fresh(void)
{
    for (enum claim outcome;
         fresh_region < last_region() && (outcome = claim(fresh_region)) != NO_MEMORY;) {
        uint32_t region = fresh_region++;
        if (outcome == CLAIMED)
            return region;
    }
    return STRAYS;
}

static struct counters *open_region(void)
{
    pthread_mutex_lock(&lock);
    uint32_t region = free_count ? free_regions[--free_count] : claim_fresh();
    cold_count = cold_count < free_count ? cold_count : free_count;
    pthread_mutex_unlock(&lock);
    return region == STRAYS ? NULL : region_at(region);
}

static void close_region(struct counters *counters)
{
    pthread_mutex_lock(&lock);
    free_regions[free_count++] = (uint16_t)region_of(counters);
    if (free_count - cold_count > WARM_REGIONS)
        madvise(region_at(free_regions[cold_count++]), region_size(), MADV_DONTNEED);
    pthread_mutex_unlock(&lock);
}

static void discard_region(struct counters *counters)
{
    madvise(counters, region_size(), MADV_DONTNEED);
    close_region(counters);
}

/* After an attach, the thread may be running: then it must not be holding the old lock. */
static void replace_lock(JNIEnv *env, jthread thread, jobject old, jobject ours)
{
    bool locked = old && (*env)->MonitorEnter(env, old) == JNI_OK;
    (*env)->SetObjectField(env, thread, thread_field, ours);
    if (locked)
        (*env)->MonitorExit(env, old);
}

static void bind_lock(JNIEnv *env, jthread thread, uint32_t region)
{
    jobject old = (*env)->GetObjectField(env, thread, thread_field);
    bool is_ours = old && (*env)->IsInstanceOf(env, old, runtime_class);
    jobject ours = is_ours ? old : (*env)->AllocObject(env, runtime_class);
    if (!is_ours && vm_failed(env))
        return;
    (*env)->SetLongField(env, ours, lock_region, (jlong)(uintptr_t)region_at(region));
    if (!is_ours) {
        replace_lock(env, thread, vm_is_current_thread(env, thread) ? NULL : old, ours);
        (*env)->DeleteLocalRef(env, ours);
    }
    (*env)->DeleteLocalRef(env, old);
}

static void bind_region(JNIEnv *env, jthread thread, struct counters *counters)
{
    uint32_t region = region_of(counters);
    if (lock_region)
        bind_lock(env, thread, region);
    else
        (*env)->SetLongField(env, thread, thread_field,
                             (jlong)((uint64_t)region << (64 - shape.region_bits)));
}

/* They follow the slots. */
static struct cell *cells_of(struct counters *counters)
{
    return (struct cell *)(slots_of(counters) + ((size_t)1 << shape.slot_bits));
}

static bool touched_region(const struct counters *counters, const struct version *version)
{
    return any_nonzero(slots_of(counters) + version->first.counters, version->taken.counters);
}

static uint64_t *slot_of(const struct counters *counters, const struct method *method,
                         uint32_t value)
{
    return slots_of(counters) +
           ((uint32_t)crw_slot(&method->probed, value) & ((1U << shape.slot_bits) - 1));
}

static bool read_region(JNIEnv *env, struct counters *counters, const struct method *method,
                        bool thorough, uint64_t *values)
{
    (void)env;
    if (!thorough && !*slot_of(counters, method, 0))
        return false;
    for (uint32_t i = 0; i < method_values(method); i++)
        values[i] = *slot_of(counters, method, i);
    return any_nonzero(values, method_values(method));
}

/* Writing a zero over a zero would give an untouched page memory. */
static void clear_region(JNIEnv *env, struct counters *counters, const struct method *method)
{
    (void)env;
    for (uint32_t i = 0; i < method_values(method); i++)
        if (*slot_of(counters, method, i))
            *slot_of(counters, method, i) = 0;
}

/* Claims all of the regions that belong to no thread, or none. */
static bool claim_shared(bool with_cells)
{
    const uint32_t shared[] = {STRAYS, MUTED, last_region(), WEIGHTS, PATH_CACHE};
    size_t wanted = with_cells ? 5 : 3, got = 0;
    while (got < wanted && claim(shared[got]) == CLAIMED)
        got++;
    if (got == wanted)
        return true;
    while (got--)
        munmap(region_at(shared[got]), region_size());
    return false;
}

/* Aligns the range to its size, so that probes can form an address without adding. Under a limit
 * on address space, the program keeps nearly all of it. */
static bool try_place(bool with_cells)
{
    size_t needed = sizeof(uint64_t) << shape.slot_bits;
    if (with_cells)
        needed += sizeof(struct cell) << CONTEXT_BITS;
    for (shape.region_shift = 0; region_size() < needed;)
        shape.region_shift++;
    size_t size = region_size() << shape.region_bits;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 8 < size)
        return false;
    for (uintptr_t place = 1; place <= PLACES; place++) {
        shape.base = (char *)(uintptr_t)((LOW_ADDRESSES / size + place) * size);
        if (claim_shared(with_cells)) {
            shape.weights = with_cells ? (int64_t *)region_at(WEIGHTS) : NULL;
            shape.cache = with_cells ? (uint64_t *)region_at(PATH_CACHE) : NULL;
            return true;
        }
    }
    return false;
}

/* Gives up threads that few programs have, then a later cpu=times, more threads, and slots. */
static bool place_range(void)
{
    shape.slot_bits = MOST_SLOT_BITS;
    for (shape.region_bits = MOST_REGION_BITS; shape.region_bits >= AMPLE_REGION_BITS;
         shape.region_bits--)
        if (try_place(true))
            return true;
    shape.region_bits = AMPLE_REGION_BITS;
    while (!try_place(options.cpu == PROFILE_CPU_TIMES)) {
        if (shape.region_bits > FEWEST_REGION_BITS)
            shape.region_bits--;
        else if (shape.slot_bits-- == FEWEST_SLOT_BITS)
            return false;
    }
    return true;
}

static bool find_thread_field(JNIEnv *env)
{
    shape.modular = vm_loaded_class(env, "java/lang/Module") != NULL;
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    thread_field = (*env)->GetFieldID(env, thread, "stackSize", "J");
    if (!vm_failed(env)) {
        shape.stack_size_offset = unsafe_field_offset(env, thread, thread_field);
        return shape.stack_size_offset != 0;
    }
    jint access = ACC_PRIVATE;
    thread_field = (*env)->GetFieldID(env, thread, THREAD_LOCK, "Ljava/lang/Object;");
    if (!vm_failed(env))
        (*jvmti)->GetFieldModifiers(jvmti, thread, thread_field, &access);
    return !(access & ACC_PRIVATE);
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_adopt(JNIEnv *env, jclass runtime)
{
    (void)runtime;
    threads_adopt(env);
}

bool off_heap_start(JNIEnv *env)
{
    if (sizeof(void *) < sizeof(uint64_t) || hotspot_binds_virtual_threads() ||
        !find_thread_field(env) || !place_range())
        return false;
    runtime_class = (*env)->NewGlobalRef(env, runtime_define_off_heap(env, &shape));
    if (!runtime_class)
        return false;
    if (!shape.stack_size_offset)
        lock_region = (*env)->GetFieldID(env, runtime_class, REGION_FIELD, "J");
    uint32_t quarter = 1U << shape.slot_bits >> 2;
    classes_start((struct crw_slots){TABLE_CAPACITY, quarter, 3 * quarter}, shape.weights);
    off_heap = (struct store){
        .style = CRW_OFF_HEAP,
        .thread_field = lock_region ? THREAD_LOCK : "stackSize",
        .open = open_region,
        .bind = bind_region,
        .touched = touched_region,
        .read = read_region,
        .clear = clear_region,
        .close = close_region,
        .discard = discard_region,
        .cells = shape.cache ? cells_of : NULL,
        .path_cache = shape.cache,
        .muted = region_at(MUTED),
        .strays = region_at(STRAYS),
    };
    store = &off_heap;
    return true;
}
