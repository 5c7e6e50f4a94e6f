#include "sizes.h"

#include <pthread.h>

#include "../hook.h"
#include "../hotspot.h"
#include "../options.h"
#include "../threads.h"
#include "registry.h"

enum { MOST_ALIGNMENT = 256, SIZE_FLAGS = 7 };

/* A key is a loader's id, and a descriptor. The first class of a name is filed under ANY_LOADER,
 * and a later one under its own loader if its size differs. The size follows the key. */
#define ANY_LOADER INT64_MIN
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry sizes;
static atomic_bool missed;

/* HotSpot keeps the size in its own record of the class, to which the Class object points. */
static jobject unsafe;
static jmethodID get_long;
static long klass_at, layout_at;

static struct crw_heap layout;

/* Takes over the reference. */
static jlong size_of(JNIEnv *env, jobject object)
{
    jlong size = 0;
    if (!vm_failed(env) && object)
        (*jvmti)->GetObjectSize(jvmti, object, &size);
    (*env)->DeleteLocalRef(env, object);
    return size;
}

static void measure_arrays(JNIEnv *env)
{
    jclass element = (*env)->GetObjectClass(env, unsafe);
    jlong empty = size_of(env, (*env)->NewByteArray(env, 0)), grown = empty;
    jsize length = 0;
    while (grown == empty && length <= MOST_ALIGNMENT)
        grown = size_of(env, (*env)->NewByteArray(env, ++length));
    jlong references = size_of(env, (*env)->NewObjectArray(env, MOST_ALIGNMENT, element, NULL));
    if (empty && grown > empty && references)
        layout =
            (struct crw_heap){.array_header = (uint8_t)(empty - (length - 1)),
                              .alignment_shift = (uint8_t)__builtin_ctz((unsigned)(grown - empty)),
                              .reference_shift = references > (jlong)MOST_ALIGNMENT * 8 ? 3 : 2};
}

static void examine_vm(JNIEnv *env)
{
    const int *offset = hotspot_static("java_lang_Class", "_klass_offset");
    jclass klass = vm_loaded_class(env, "jdk/internal/misc/Unsafe");
    const char *type = klass ? "Ljdk/internal/misc/Unsafe;" : "Lsun/misc/Unsafe;";
    klass = klass ? klass : vm_loaded_class(env, "sun/misc/Unsafe");
    layout_at = hotspot_offset("Klass", "_layout_helper");
    if (sizeof(void *) != sizeof(jlong) || !offset || !klass || layout_at < 0)
        return;
    klass_at = *offset;
    jfieldID instance = (*env)->GetStaticFieldID(env, klass, "theUnsafe", type);
    get_long =
        instance ? (*env)->GetMethodID(env, klass, "getLong", "(Ljava/lang/Object;J)J") : NULL;
    if (!vm_failed(env))
        unsafe = (*env)->NewGlobalRef(env, (*env)->GetStaticObjectField(env, klass, instance));
    if (unsafe)
        measure_arrays(env);
}

struct crw_heap sizes_heap(JNIEnv *env)
{
    static bool examined;
    if (options.sites && env && !examined) {
        examined = true;
        examine_vm(env);
    }
    struct crw_heap heap = layout;
    bool counts_suffice = layout.array_header && store && store->style == CRW_OFF_HEAP &&
                          !options.live && options.cpu != PROFILE_CPU_TIMES;
    heap.allocations = !options.sites   ? CRW_UNMEASURED
                       : counts_suffice ? CRW_COUNTED
                                        : CRW_REPORTED;
    return heap;
}

/* Returns the size that is filed. If there is none, files `size` unless it is 0. */
static uint32_t file(const char *descriptor, int64_t loader, uint32_t size)
{
    struct arena scratch = {0};
    struct writer key = {.arena = &scratch};
    write_bytes(&key, &loader, sizeof loader);
    write_bytes(&key, descriptor, strlen(descriptor));
    pthread_mutex_lock(&lock);
    uint8_t *entry = scratch.failed ? NULL : registry_find(&sizes, key.bytes, key.size);
    if (entry)
        size = load_u4(entry + key.size);
    else if (size && !scratch.failed &&
             (entry = registry_add(&sizes, key.bytes, key.size, key.size + sizeof size, false)))
        store_be(entry + key.size, size, sizeof size);
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
    return size;
}

static uint32_t instance_size(JNIEnv *env, jclass klass)
{
    bool was_muted = threads_mute(env, true);
    jlong address = (*env)->CallLongMethod(env, unsafe, get_long, klass, (jlong)klass_at);
    int32_t helper = 0;
    if (vm_failed(env))
        missed = true;
    else if (address) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        memcpy(&helper, (const char *)(uintptr_t)address + layout_at, sizeof helper);
    threads_mute(env, was_muted);
    return helper > 0 ? (uint32_t)helper & ~(uint32_t)SIZE_FLAGS : 0;
}

/* No instruction can name a hidden class. */
void sizes_learn(JNIEnv *env, jclass klass)
{
    char *signature = NULL;
    jobject loader = NULL;
    if (unsafe && !(*env)->ExceptionCheck(env))
        (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL);
    bool is_named = signature && *signature == 'L' && !crw_is_hidden(signature);
    uint32_t size = is_named ? instance_size(env, klass) : 0;
    if (size && file(signature, ANY_LOADER, size) != size) {
        (*jvmti)->GetClassLoader(jvmti, klass, &loader);
        file(signature, hook_loader_id(loader), size);
        (*env)->DeleteLocalRef(env, loader);
    }
    vm_free(signature);
}

void sizes_learn_all(JNIEnv *env)
{
    jclass *classes = NULL;
    jint count = 0;
    missed = false;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        sizes_learn(env, classes[i]);
        (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
}

bool sizes_missed(void)
{
    return missed;
}

uint32_t sizes_of(const char *descriptor, const struct version *user)
{
    uint32_t size = user->loader_count ? file(descriptor, user->loaders[0], 0) : 0;
    return size ? size : file(descriptor, ANY_LOADER, 0);
}
