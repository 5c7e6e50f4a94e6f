#include "virtual.h"

#include <string.h>

#include "hotspot.h"

enum {
    CAPABILITY_BIT = 44, /* can_support_virtual_threads */
    SUSPEND_ALL_SLOT = 118,
    RESUME_ALL_SLOT = 119,
    FIRST_MAJOR = 19,
    FOUND = -2, /* a tag that no class loader has */
};

typedef jvmtiError(JNICALL *for_all_but)(jvmtiEnv *, jint, const jthread *);

static bool enabled;
static jclass virtual_class;
static jint mount_event, unmount_event;

/* Without it, virtual threads that are bound are announced and treated like any other thread. */
void virtual_enable(void)
{
    if (hotspot_binds_virtual_threads())
        return;
    jint version = 0;
    const jvmtiCapabilities wanted = vm_capability(CAPABILITY_BIT);
    (*jvmti)->GetVersionNumber(jvmti, &version);
    enabled = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= FIRST_MAJOR &&
              (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE;
}

/* Asked once, so the few descriptions are not worth freeing. */
static void find_events(void)
{
    jvmtiExtensionEventInfo *events = NULL;
    jint count = 0;
    (*jvmti)->GetExtensionEvents(jvmti, &count, &events);
    for (jint i = 0; i < count; i++) {
        if (strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadMount") == 0)
            mount_event = events[i].extension_event_index;
        else if (strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadUnmount") == 0)
            unmount_event = events[i].extension_event_index;
    }
}

/* The VM loads the class as it starts, and initialises it for the first virtual thread. */
void virtual_start(JNIEnv *env)
{
    if (!enabled)
        return;
    virtual_class = (*env)->NewGlobalRef(env, vm_loaded_class(env, "java/lang/VirtualThread"));
    find_events();
}

static void watch(jint event, jvmtiEventThreadStart callback)
{
    (*jvmti)->SetExtensionEventCallback(jvmti, event,
                                        (jvmtiExtensionEvent)(void (*)(void))callback);
    (*jvmti)->SetEventNotificationMode(jvmti, callback ? JVMTI_ENABLE : JVMTI_DISABLE,
                                       (jvmtiEvent)event, NULL);
}

void virtual_watch(jvmtiEventThreadStart on_mount, jvmtiEventThreadStart on_unmount)
{
    if (mount_event && unmount_event) {
        watch(mount_event, on_mount);
        watch(unmount_event, on_unmount);
    }
}

/* NULL unless the current thread is virtual. */
static jthread find_carrier(JNIEnv *env)
{
    jthread self = NULL, carrier = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &self);
    if (self && (*env)->IsInstanceOf(env, self, virtual_class))
        carrier = (*env)->GetObjectField(
            env, self,
            (*env)->GetFieldID(env, virtual_class, "carrierThread", "Ljava/lang/Thread;"));
    (*env)->DeleteLocalRef(env, self);
    return carrier;
}

void *virtual_carrier_storage(void)
{
    JNIEnv *env = virtual_in_use() ? vm_env() : NULL;
    jthread carrier = env && !(*env)->ExceptionCheck(env) ? find_carrier(env) : NULL;
    void *storage = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, carrier, &storage);
    if (carrier)
        (*env)->DeleteLocalRef(env, carrier);
    return (uintptr_t)storage & 1 ? NULL : storage;
}

bool virtual_in_use(void)
{
    jint status = 0;
    if (virtual_class)
        (*jvmti)->GetClassStatus(jvmti, virtual_class, &status);
    return status & JVMTI_CLASS_STATUS_INITIALIZED;
}

bool virtual_is_carrier(JNIEnv *env, jthread thread)
{
    if (!virtual_class)
        return false;
    char *signature = NULL;
    jclass klass = (*env)->GetObjectClass(env, thread);
    (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL);
    bool carries = signature && strcmp(signature, "Ljdk/internal/misc/CarrierThread;") == 0;
    vm_free(signature);
    (*env)->DeleteLocalRef(env, klass);
    return carries;
}

bool virtual_suspend_all(JNIEnv *env, bool suspend)
{
    jthread self = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &self);
    for_all_but function;
    memcpy(&function, (void *const *)*jvmti + (suspend ? SUSPEND_ALL_SLOT : RESUME_ALL_SLOT) - 1,
           sizeof function);
    jint exceptions = self && (*env)->IsInstanceOf(env, self, virtual_class);
    return function(jvmti, exceptions, &self) == JVMTI_ERROR_NONE;
}

static jint JNICALL mark(jlong class_tag, jlong size, jlong *tag, jint length, void *unused)
{
    (void)class_tag, (void)size, (void)length, (void)unused;
    *tag = FOUND;
    return 0;
}

/* A thread's constructor may still be running, and JVMTI crashes on one that has no continuation
 * yet. Its state is 0 until it is started. */
static jint keep_started(JNIEnv *env, jthread *threads, jint count)
{
    vm_expect_references(env, count);
    jfieldID state = (*env)->GetFieldID(env, virtual_class, "state", "I");
    if (vm_failed(env))
        return 0;
    jint kept = 0;
    for (jint i = 0; i < count; i++) {
        if ((*env)->GetIntField(env, threads[i], state))
            threads[kept++] = threads[i];
        else
            (*env)->DeleteLocalRef(env, threads[i]);
    }
    return kept;
}

jint virtual_list(JNIEnv *env, jthread **threads)
{
    const jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = mark};
    const jlong tag = FOUND;
    jint count = 0;
    *threads = NULL;
    if (virtual_in_use() &&
        (*jvmti)->IterateThroughHeap(jvmti, 0, virtual_class, &callbacks, NULL) == JVMTI_ERROR_NONE)
        (*jvmti)->GetObjectsWithTags(jvmti, 1, &tag, &count, threads, NULL);
    return count ? keep_started(env, *threads, count) : 0;
}
