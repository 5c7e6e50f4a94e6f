/* Counters in the Java heap: a long[] per thread and method, made at the method's first call.
 * This needs nothing of the VM but JNI. */
#include "arrays.h"

#include <stdlib.h>

#include "cvm.h"
#include "runtime/runtime.h"
#include "store.h"
#include "table.h"
#include "threads.h"

/* CVM has 50,000 global references for the whole VM, and crashes when they run out. */
enum { MOST_ON_CVM = 30000 };

struct counters {
    struct table arrays; /* global references */
    struct arena arena;
    uint32_t column; /* see arrays.h */
};

static struct store arrays;
static struct counters muted;
static jlongArray spare;
static atomic_int arrays_left = INT32_MAX;

static struct counters *open_arrays(void)
{
    struct counters *counters = calloc(1, sizeof *counters);
    if (counters)
        counters->column = rows_take_column();
    return counters;
}

static void close_arrays(struct counters *counters)
{
    rows_return_column(counters->column);
    arena_release(&counters->arena);
    free(counters);
}

static void bind_arrays(JNIEnv *env, jthread thread, struct counters *counters)
{
    rows_bind(env, thread, counters ? counters->column : NO_COLUMN);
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
    jlongArray array = table_get(&counters->arrays, method_id(method));
    if (array) {
        rows_clear(env, method_id(method), counters->column);
        (*env)->DeleteGlobalRef(env, array);
        arrays_left++;
    }
}

/* A full heap is the program's affair, and must not surface in a probe. */
static jlongArray new_array(JNIEnv *env, uint32_t length)
{
    jlongArray local = arrays_left > 0 ? (*env)->NewLongArray(env, (jsize)length) : NULL;
    jlongArray global = vm_failed(env) ? NULL : (*env)->NewGlobalRef(env, local);
    (*env)->DeleteLocalRef(env, local);
    arrays_left -= global != NULL;
    return global;
}

/* What is counted in the spare array is lost. It is long enough for any method. */
static jlongArray array_in(const struct counters *counters, uint32_t id)
{
    if (!counters || id >= TABLE_CAPACITY)
        return NULL;
    return counters == &muted ? spare : table_get(&counters->arrays, id);
}

static jlongArray known_array(uint32_t id)
{
    return array_in(threads_bound(), id);
}

/* Allocating can run Java, which must not come back here for an array of its own. */
static jlongArray provide(JNIEnv *env, struct counters *counters, const struct method *method)
{
    bool was_muted = threads_mute(env, true);
    jlongArray array = array_in(counters, method_id(method));
    if (!array) {
        array = new_array(env, method_values(method));
        if (array && !table_set(&counters->arrays, &counters->arena, method_id(method), array))
            array = NULL;
    }
    if (array)
        rows_put(env, method_id(method), counters->column, array);
    threads_mute(env, was_muted);
    return array;
}

JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_find(JNIEnv *env, jclass runtime, jint id)
{
    (void)runtime;
    const struct method *method = classes_method((uint32_t)id);
    struct counters *counters = method ? threads_own_counters() : NULL;
    jlongArray array = counters ? provide(env, counters, method) : NULL;
    if (method && !array)
        classes_lose_calls(method);
    return array ? array : spare;
}

JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_counters(JNIEnv *env, jclass runtime, jint id)
{
    jlongArray array = known_array((uint32_t)id);
    return array ? array : Java_java_lang_Bprof_find(env, runtime, id);
}

static bool define_runtime(JNIEnv *env)
{
    struct arrays_shape shape = {.has_cni = cvm_is_here() && sizeof(void *) == sizeof(jint)};
    rows_plan(env, &shape);
    jclass runtime = arrays_class_define(env, &shape);
    if (!runtime)
        return false;
    rows_start(env, runtime);
    zero_shortcut(env, runtime, spare, known_array);
    muted.column = rows_take_column();
    return true;
}

bool arrays_start(JNIEnv *env)
{
    if (cvm_is_here())
        arrays_left = MOST_ON_CVM;
    spare = new_array(env, CRW_MAX_VALUES);
    if (!spare || !define_runtime(env))
        return false;
    classes_start((struct crw_slots){TABLE_CAPACITY, 0, 0}, NULL);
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
