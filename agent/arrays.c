/* Counters in the Java heap: a long[] per thread and method, made at the method's first call.
 * This needs nothing of the VM but JNI. */
#include <stdlib.h>

#include "runtime/runtime.h"
#include "store.h"
#include "table.h"
#include "threads.h"

struct counters {
    struct table arrays; /* global references */
    struct arena arena;
};

static struct store arrays;
static struct counters muted;
static jlongArray spare;

static struct counters *open_arrays(void)
{
    return calloc(1, sizeof(struct counters));
}

static void close_arrays(struct counters *counters)
{
    arena_release(&counters->arena);
    free(counters);
}

/* Probes ask for the current thread's counters on every call. */
static void bind_arrays(JNIEnv *env, jthread thread, struct counters *counters)
{
    (void)env, (void)thread, (void)counters;
}

static bool touched_arrays(const struct counters *counters, const struct version *version)
{
    for (uint32_t n = 0; n < version->taken.methods; n++)
        if (table_get(&counters->arrays, version->first.methods + n))
            return true;
    return false;
}

static bool read_array(JNIEnv *env, struct counters *counters, const struct method *method,
                       bool thorough, uint64_t *values)
{
    (void)thorough;
    jlongArray array = table_get(&counters->arrays, method_id(method));
    if (array)
        (*env)->GetLongArrayRegion(env, array, 0, (jsize)method_values(method), (jlong *)values);
    return array != NULL;
}

static void clear_array(JNIEnv *env, struct counters *counters, const struct method *method)
{
    (*env)->DeleteGlobalRef(env, table_get(&counters->arrays, method_id(method)));
}

/* A full heap is the program's affair, and must not surface in a probe. */
static jlongArray new_array(JNIEnv *env, uint32_t length)
{
    jlongArray local = (*env)->NewLongArray(env, (jsize)length);
    jlongArray global = vm_failed(env) ? NULL : (*env)->NewGlobalRef(env, local);
    (*env)->DeleteLocalRef(env, local);
    return global;
}

/* What is counted in the spare array is lost. It is long enough for any method. */
JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_counters(JNIEnv *env, jclass runtime, jint id)
{
    (void)runtime;
    const struct method *method = classes_method((uint32_t)id);
    struct counters *counters = method ? threads_own_counters() : &muted;
    if (counters == &muted)
        return spare;
    jlongArray array = counters ? table_get(&counters->arrays, method_id(method)) : NULL;
    if (array)
        return array;

    bool was_muted = threads_mute(env, true);
    array = counters ? new_array(env, method_values(method)) : NULL;
    threads_mute(env, was_muted);
    if (array && table_set(&counters->arrays, &counters->arena, method_id(method), array))
        return array;
    classes_lose_calls(method);
    return spare;
}

bool arrays_start(JNIEnv *env)
{
    spare = new_array(env, CRW_MAX_VALUES);
    if (!spare || !runtime_define_arrays(env))
        return false;
    classes_start((struct crw_slots){0}, (struct crw_slots){TABLE_CAPACITY, 0, 0}, NULL);
    arrays = (struct store){
        .style = CRW_ARRAYS,
        .open = open_arrays,
        .bind = bind_arrays,
        .touched = touched_arrays,
        .read = read_array,
        .clear = clear_array,
        .close = close_arrays,
        .muted = &muted,
    };
    store = &arrays;
    return true;
}
