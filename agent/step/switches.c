#include "switches.h"

#include <pthread.h>
#include <stdlib.h>

#include "../options.h"

struct breakpoint {
    struct location location;
    uint32_t users;
    jclass gate; /* if it wakes threads: its class, which must not be unloaded meanwhile */
    UT_hash_handle hh;
};

/* Held over each change of events, or a thread that dozes could undo a start. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool running, gated;
static struct breakpoint *breakpoints;

static void set_event(jthread thread, jvmtiEvent event, bool on)
{
    (*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, thread);
}

static void set_stepping(jthread thread, bool on)
{
    set_event(thread, JVMTI_EVENT_EXCEPTION, on);
    set_event(thread, JVMTI_EVENT_EXCEPTION_CATCH, on);
    set_event(thread, JVMTI_EVENT_SINGLE_STEP, on);
}

static void set_off(jthread thread)
{
    set_stepping(thread, false);
    set_event(thread, JVMTI_EVENT_FRAME_POP, false);
    set_event(thread, JVMTI_EVENT_METHOD_ENTRY, false);
}

static struct breakpoint *find_breakpoint(struct location location, bool add)
{
    struct breakpoint *found;
    struct location key;
    memset(&key, 0, sizeof key); /* it is hashed as bytes */
    key.id = location.id;
    key.bci = location.bci;
    HASH_FIND(hh, breakpoints, &key, sizeof key, found);
    if (!found && add && (found = calloc(1, sizeof *found))) {
        memcpy(&found->location, &key, sizeof key);
        if (!(*jvmti)->SetBreakpoint(jvmti, key.id, key.bci))
            HASH_ADD(hh, breakpoints, location, sizeof key, found);
        if (!found->hh.tbl) {
            free(found);
            return NULL;
        }
    }
    if (found && add)
        found->users++;
    return found;
}

static void release_breakpoint(struct breakpoint *breakpoint)
{
    if (!breakpoint || --breakpoint->users)
        return;
    (*jvmti)->ClearBreakpoint(jvmti, breakpoint->location.id, breakpoint->location.bci);
    HASH_DEL(breakpoints, breakpoint);
    free(breakpoint);
}

bool switches_set_breakpoint(struct location location)
{
    pthread_mutex_lock(&lock);
    bool set = find_breakpoint(location, true);
    pthread_mutex_unlock(&lock);
    return set;
}

void switches_clear_breakpoint(struct location location)
{
    pthread_mutex_lock(&lock);
    release_breakpoint(find_breakpoint(location, false));
    pthread_mutex_unlock(&lock);
}

static bool is_gate(struct arena *arena, const char *class_name, jmethodID id)
{
    enum { ACC_WITHOUT_CODE = ACC_NATIVE | 0x400 };
    char *name = NULL;
    jint access = 0;
    if ((*jvmti)->GetMethodModifiers(jvmti, id, &access) || access & ACC_WITHOUT_CODE)
        return false;
    return !options.within.count ||
           (!(*jvmti)->GetMethodName(jvmti, id, &name, NULL, NULL) &&
            options_match_method(&options.within, class_name, vm_text(arena, name)));
}

static bool add_gate(JNIEnv *env, jclass klass, jmethodID id)
{
    struct breakpoint *breakpoint = find_breakpoint((struct location){id, 0}, true);
    if (breakpoint && breakpoint->gate)
        breakpoint->users--;
    else if (breakpoint)
        breakpoint->gate = (*env)->NewGlobalRef(env, klass);
    return breakpoint;
}

static bool add_gates(JNIEnv *env, jclass klass)
{
    struct arena arena = {0};
    const char *name = vm_class_name(&arena, klass);
    jmethodID *ids = NULL;
    jint count = 0;
    if (name && (options.within.count || methods_selects_class(name)))
        (*jvmti)->GetClassMethods(jvmti, klass, &count, &ids);
    name = count ? crw_readable_class(&arena, crw_text(name)) : "";
    bool whole = name;
    for (jint i = 0; i < count && whole; i++)
        whole = !is_gate(&arena, name, ids[i]) || add_gate(env, klass, ids[i]);
    vm_free(ids);
    arena_release(&arena);
    return whole;
}

static void add_all_gates(JNIEnv *env)
{
    jclass *classes = NULL;
    jint count = 0;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        gated = gated && add_gates(env, classes[i]);
        (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
}

static void remove_gates(JNIEnv *env)
{
    for (struct breakpoint *breakpoint = breakpoints, *next; breakpoint; breakpoint = next) {
        jclass klass = breakpoint->gate;
        next = breakpoint->hh.next;
        if (!klass)
            continue;
        breakpoint->gate = NULL;
        release_breakpoint(breakpoint);
        (*env)->DeleteGlobalRef(env, klass);
    }
}

static bool is_past_gate(jthread thread)
{
    jvmtiFrameInfo *trace = NULL;
    jint size = 0;
    bool found = false;
    for (jint i = stepper_read_stack(thread, &trace, &size); i-- && !found;) {
        const struct breakpoint *at = find_breakpoint((struct location){trace[i].method, 0}, false);
        found = at && at->gate;
    }
    free(trace);
    return found;
}

static void set_all_threads(JNIEnv *env)
{
    jthread *threads = NULL;
    jint count = 0;
    (*jvmti)->GetAllThreads(jvmti, &count, &threads);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        if (!running)
            set_off(threads[i]);
        else if (!vm_is_our_thread(env, threads[i]) && (!gated || is_past_gate(threads[i])))
            set_stepping(threads[i], true);
        (*env)->DeleteLocalRef(env, threads[i]);
    }
    vm_free(threads);
}

void switches_start(JNIEnv *env, bool has_breakpoints)
{
    pthread_mutex_lock(&lock);
    running = true;
    gated = has_breakpoints && (options.within.count || options.include.count);
    if (gated)
        add_all_gates(env);
    set_all_threads(env);
    pthread_mutex_unlock(&lock);
}

void switches_stop(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    running = gated = false;
    set_all_threads(env);
    remove_gates(env);
    pthread_mutex_unlock(&lock);
}

bool switches_running(void)
{
    return running;
}

bool switches_can_doze(void)
{
    return gated;
}

void switches_stay_awake(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    if (atomic_exchange(&gated, false))
        set_all_threads(env);
    pthread_mutex_unlock(&lock);
}

void JNICALL switches_on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    (void)unused, (void)env;
    pthread_mutex_lock(&lock);
    if (running && !gated)
        set_stepping(thread, true);
    pthread_mutex_unlock(&lock);
}

void switches_on_prepare(JNIEnv *env, jclass klass)
{
    if (!running)
        return;
    pthread_mutex_lock(&lock);
    bool whole = !gated || add_gates(env, klass);
    pthread_mutex_unlock(&lock);
    if (!whole)
        switches_stay_awake(env);
}

bool switches_wake(jthread thread)
{
    pthread_mutex_lock(&lock);
    bool woken = running;
    if (woken)
        set_stepping(thread, true);
    pthread_mutex_unlock(&lock);
    return woken;
}

void switches_off(jthread thread)
{
    pthread_mutex_lock(&lock);
    set_off(thread);
    pthread_mutex_unlock(&lock);
}

bool switches_doze(const struct stepper *stepper, jthread thread, jint depth)
{
    pthread_mutex_lock(&lock);
    bool dozes = gated && !stepper->outdated;
    if (dozes && depth >= 0) {
        jvmtiError error = (*jvmti)->NotifyFramePop(jvmti, thread, depth);
        dozes = !error || error == JVMTI_ERROR_DUPLICATE;
    }
    if (dozes) {
        set_event(thread, JVMTI_EVENT_FRAME_POP, depth >= 0);
        set_event(thread, JVMTI_EVENT_EXCEPTION, false);
        /* ART loses the pop of a frame whose loop goes on in compiled code. This event keeps it
         * from using any. */
        set_event(thread, JVMTI_EVENT_EXCEPTION_CATCH, depth >= 0 && step_vm == STEP_ART);
        set_event(thread, JVMTI_EVENT_SINGLE_STEP, false);
    }
    pthread_mutex_unlock(&lock);
    return dozes;
}

/* One of the two is on throughout, which keeps the thread in the interpreter. */
void switches_await_entry(jthread thread, bool await)
{
    pthread_mutex_lock(&lock);
    set_event(thread, await ? JVMTI_EVENT_METHOD_ENTRY : JVMTI_EVENT_SINGLE_STEP, running);
    set_event(thread, await ? JVMTI_EVENT_SINGLE_STEP : JVMTI_EVENT_METHOD_ENTRY, false);
    pthread_mutex_unlock(&lock);
}
