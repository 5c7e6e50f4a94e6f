#include "parked.h"

#include "stacks.h"

typedef jvmtiError(JNICALL *get_mounted)(jvmtiEnv *, ...);

/* The carrier calls enterSpecial, and a virtual thread's outermost frame is enter. */
static jmethodID enter_special, enter;
static get_mounted get_virtual_thread;

static void free_description(const jvmtiExtensionFunctionInfo *function)
{
    for (jint i = 0; i < function->param_count; i++)
        vm_free(function->params[i].name);
    vm_free(function->id);
    vm_free(function->short_description);
    vm_free(function->params);
    vm_free(function->errors);
}

static void look_up(JNIEnv *env)
{
    jint count = 0;
    jvmtiExtensionFunctionInfo *functions = NULL;
    (*jvmti)->GetExtensionFunctions(jvmti, &count, &functions);
    for (jint i = 0; i < count; i++) {
        if (strcmp(functions[i].id, "com.sun.hotspot.functions.GetVirtualThread") == 0)
            get_virtual_thread = functions[i].func;
        free_description(&functions[i]);
    }
    vm_free(functions);
    jmethodID *methods = NULL;
    jclass klass = vm_loaded_class(env, "jdk/internal/vm/Continuation");
    if (!klass || (*jvmti)->GetClassMethods(jvmti, klass, &count, &methods))
        count = 0;
    for (jint i = 0; i < count; i++) {
        char *name = NULL;
        (*jvmti)->GetMethodName(jvmti, methods[i], &name, NULL, NULL);
        enter = name && strcmp(name, "enter") == 0 ? methods[i] : enter;
        enter_special = name && strcmp(name, "enterSpecial") == 0 ? methods[i] : enter_special;
        vm_free(name);
    }
    vm_free(methods);
    (*env)->DeleteLocalRef(env, klass);
}

static bool is_still_mounted(const struct tick *tick)
{
    return !tick->task->ended && tick->mount && *tick->mount == tick->mounted;
}

static int read_mounted(JNIEnv *env, const struct tick *tick, struct raw_frame **frames)
{
    jthread carrier = (*env)->NewLocalRef(env, tick->task->object), thread = NULL;
    if (carrier && get_virtual_thread && is_still_mounted(tick))
        get_virtual_thread(jvmti, carrier, &thread);
    int count = thread && is_still_mounted(tick) ? stacks_read(thread, frames) : 0;
    (*env)->DeleteLocalRef(env, thread);
    (*env)->DeleteLocalRef(env, carrier);
    return count;
}

/* Finds the outermost of the `walked` frames in the thread's present stack, and returns the index
 * of its caller. Under recursion, it is as many calls away from the innermost as it was. */
static int find_seam(const struct raw_frame *walked, int walked_count, const struct raw_frame *now,
                     int count)
{
    const void *method = walked[walked_count - 1].what;
    int calls = 0;
    for (int i = 0; i < walked_count; i++)
        calls += walked[i].what == method;
    for (int i = 0; i < count; i++)
        if (now[i].what == method && --calls == 0)
            return i + 1;
    return count;
}

struct raw_frame *parked_complete(JNIEnv *env, struct tick *tick, int *count)
{
    static struct raw_frame whole[MOST_FRAMES];
    struct raw_frame label = {RAW_LABEL, "[parked frames]"}, *now = NULL;
    int cut = 0;
    if (!enter_special)
        look_up(env);
    while (cut < tick->count && tick->frames[cut].what != enter_special)
        cut++;
    *count = tick->count;
    if (cut == tick->count || !cut || !raw_is_java(tick->frames[cut - 1]) ||
        tick->frames[cut - 1].what == enter)
        return tick->frames;
    int depth = read_mounted(env, tick, &now), seam = find_seam(tick->frames, cut, now, depth);
    bool found = now && seam < depth;
    int parked = found ? depth - seam : 1;
    if (tick->count + parked > MOST_FRAMES)
        return tick->frames;
    memcpy(whole, tick->frames, (size_t)cut * sizeof *whole);
    memcpy(whole + cut, found ? now + seam : &label, (size_t)parked * sizeof *whole);
    memcpy(whole + cut + parked, tick->frames + cut, (size_t)(tick->count - cut) * sizeof *whole);
    *count += parked;
    return whole;
}
