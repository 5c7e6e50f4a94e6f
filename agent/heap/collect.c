#include "collect.h"

#include <string.h>
#include <time.h>

#include "../hotspot.h"
#include "../session.h"
#include "labels.h"

enum { MOST_ATTEMPTS = 200, PAUSE_NS = 5000000 };

static bool flag_is_set(const char *name)
{
    const bool *flag = hotspot_flag(name);
    return flag && *flag;
}

/* Elsewhere it may hold a lock that the collector needs. */
static bool is_idle(jthread thread)
{
    struct arena scratch = {0};
    jmethodID method;
    jlocation location;
    char *name = NULL;
    if ((*jvmti)->GetFrameLocation(jvmti, thread, 0, &method, &location) == JVMTI_ERROR_NONE)
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    bool waits = strncmp(vm_text(&scratch, name), "wait", strlen("wait")) == 0;
    arena_release(&scratch);
    return waits;
}

static bool suspend_idle(jthread thread)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if ((*jvmti)->SuspendThread(jvmti, thread) != JVMTI_ERROR_NONE)
            return false;
        if (is_idle(thread))
            return true;
        (*jvmti)->ResumeThread(jvmti, thread);
        nanosleep(&(struct timespec){0, PAUSE_NS}, NULL);
    }
    return false;
}

static bool stop_reference_handler(JNIEnv *env)
{
    const jvmtiCapabilities capability = {.can_suspend = 1};
    struct arena scratch = {0};
    jthread *threads = NULL;
    jint count = 0;
    bool stopped = false;
    if (!vm_request(capability))
        return false;
    (*jvmti)->GetAllThreads(jvmti, &count, &threads);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        if (!stopped && !strcmp(labels_thread_name(env, &scratch, threads[i]), "Reference Handler"))
            stopped = suspend_idle(threads[i]);
        (*env)->DeleteLocalRef(env, threads[i]);
    }
    (*jvmti)->RelinquishCapabilities(jvmti, &capability);
    vm_free(threads);
    arena_release(&scratch);
    return stopped;
}

/* The threads of concurrent collectors end before the VM tells us that it dies, and a request would
 * then wait for ever. */
bool collect_prepare(JNIEnv *env)
{
    static bool handler_stopped;
    if (flag_is_set("UseZGC") || flag_is_set("UseShenandoahGC") || flag_is_set("UseEpsilonGC"))
        return false;
    if (!session_is_closing())
        return true;
    handler_stopped = handler_stopped || stop_reference_handler(env);
    return handler_stopped;
}
