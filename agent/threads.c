#include "threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "options.h"
#include "virtual.h"

/* So that memory does not grow with the number of threads that have ended. */
enum { ENDED_ROWS = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *live;
static struct ledger ended;
/* With this model an access never allocates, which a signal handler must not. */
static _Thread_local struct thread *current __attribute__((tls_model("initial-exec")));

/* A thread that was running before us finds its record through JVMTI, once. */
static struct thread *find_current(void)
{
    if (!current)
        (*jvmti)->GetThreadLocalStorage(jvmti, NULL, (void **)&current);
    return current;
}

struct thread *threads_lock(const struct thread **self, const struct ledger **ended_threads)
{
    *self = find_current();
    pthread_mutex_lock(&lock);
    *ended_threads = &ended;
    return live;
}

void threads_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct thread *create(void)
{
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread)
        thread->counters = store->open();
    if (thread && thread->counters && store->cells && options.cpu == PROFILE_CPU_TIMES)
        thread->walker.flat = store->cells(thread->counters);
    return thread;
}

static void enlist(JNIEnv *env, struct thread *thread, jthread object)
{
    thread->object = (*env)->NewGlobalRef(env, object);
    thread->is_carrier = virtual_is_carrier(env, object);
    pthread_mutex_lock(&lock);
    DL_APPEND(live, thread);
    pthread_mutex_unlock(&lock);
}

void JNICALL threads_on_start(jvmtiEnv *unused, JNIEnv *env, jthread object)
{
    (void)unused;
    if (!find_current())
        current = create();
    if (current && !current->object)
        enlist(env, current, object);
    store->bind(env, object, current ? current->counters : NULL);
}

void threads_start(JNIEnv *env)
{
    jint count = 0;
    jthread *objects = NULL;
    if (options.cpu == PROFILE_CPU_TIMES)
        virtual_watch(paths_on_mount, paths_on_unmount);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL);
    (*jvmti)->GetAllThreads(jvmti, &count, &objects);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        struct thread *thread = create();
        store->bind(env, objects[i], thread ? thread->counters : NULL);
        if (thread) {
            enlist(env, thread, objects[i]);
            (*jvmti)->SetThreadLocalStorage(jvmti, objects[i], thread);
        }
        (*env)->DeleteLocalRef(env, objects[i]);
    }
    vm_free(objects);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
}

/* The VM's own threads are never announced either, but they have had a name from the start. */
static bool is_attaching(JNIEnv *env, jthread object)
{
    jclass klass = (*env)->GetObjectClass(env, object);
    jfieldID name = (*env)->GetFieldID(env, klass, "name", "Ljava/lang/String;");
    return !vm_failed(env) && !(*env)->GetObjectField(env, object, name);
}

void threads_adopt(JNIEnv *env)
{
    jthread object = NULL;
    if ((current && current->object) || (*jvmti)->GetCurrentThread(jvmti, &object) || !object)
        return;
    if (!current && is_attaching(env, object))
        current = create();
    if (current)
        store->bind(env, object, current->counters);
}

struct counters *threads_own_counters(void)
{
    if (!find_current())
        current = create();
    return !current ? NULL : current->muted ? store->muted : current->counters;
}

const struct thread *threads_current(void)
{
    return find_current();
}

bool threads_muted(void)
{
    return current && current->muted;
}

struct walker *threads_walker(void)
{
    bool walks =
        options.cpu == PROFILE_CPU_TIMES && current && current->counters && !current->muted;
    return walks ? &current->walker : NULL;
}

bool threads_mute(JNIEnv *env, bool muted)
{
    struct thread *thread = find_current();
    if (!thread)
        return false;
    bool was_muted = atomic_exchange(&thread->muted, muted);
    if (thread->object)
        store->bind(env, thread->object, muted ? store->muted : thread->counters);
    return was_muted;
}

static void read_class(JNIEnv *env, struct counters *counters, const struct version *version,
                       bool migrates, struct tally *tally)
{
    for (uint32_t n = 0; n < version->taken.methods; n++) {
        const struct method *method = classes_method(version->first.methods + n);
        uint64_t *values = method ? tally_scratch(tally, method) : NULL;
        if (values && store->read(env, counters, method, migrates, values))
            tally_add(tally, method, values);
    }
}

void threads_read(JNIEnv *env, struct counters *counters, bool migrates, struct tally *tally)
{
    for (uint32_t id = 0, count = classes_method_count(); id < count && counters;) {
        const struct method *method = classes_method(id++);
        if (!method)
            continue;
        if (migrates || store->touched(counters, method->version))
            read_class(env, counters, method->version, migrates, tally);
        id = method->version->first.methods + method->version->taken.methods;
    }
    if (migrates && (counters == store->strays || store->style == CRW_ARRAYS))
        tally_doubt_all(tally);
}

void threads_read_all(JNIEnv *env, const struct thread *thread, struct tally *tally)
{
    threads_read(env, thread->counters, thread->is_carrier, tally);
    if (options.cpu == PROFILE_CPU_TIMES)
        paths_read(&thread->walker, thread->is_carrier, tally);
}

const char *threads_name(JNIEnv *env, struct arena *arena, const struct thread *thread)
{
    jvmtiThreadInfo info = {0};
    if (thread->is_carrier)
        return CARRIERS;
    (*jvmti)->GetThreadInfo(jvmti, thread->object, &info);
    (*env)->DeleteLocalRef(env, info.thread_group);
    (*env)->DeleteLocalRef(env, info.context_class_loader);
    return vm_text(arena, info.name);
}

static void retire(JNIEnv *env, struct thread *thread, struct tally *tally)
{
    const char *name = threads_name(env, &tally->arena, thread);
    pthread_mutex_lock(&lock);
    ledger_add(&ended, name, tally, ENDED_ROWS);
    DL_DELETE(live, thread);
    pthread_mutex_unlock(&lock);

    current = NULL;
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL);
    store->bind(env, thread->object, NULL);
    for (const struct tally_entry *entry = tally->entries; entry; entry = entry->next)
        store->clear(env, thread->counters, entry->method);
    paths_clear(&thread->walker, tally);
    if (thread->counters)
        store->close(thread->counters);
    (*env)->DeleteGlobalRef(env, thread->object);
    free(thread);
}

/* The thread that calls System.exit gets this event with its frames still open. It stays on the
 * list for the dump, and so does one whose counts we have no memory to move. */
void JNICALL threads_on_end(jvmtiEnv *unused, JNIEnv *env, jthread object)
{
    (void)unused;
    jint frames = 0;
    struct thread *thread = find_current();
    (*jvmti)->GetFrameCount(jvmti, object, &frames);
    struct tally *tally = thread && thread->object && !frames ? calloc(1, sizeof *tally) : NULL;
    if (!tally)
        return;
    threads_read_all(env, thread, tally);
    if (!tally->arena.failed)
        retire(env, thread, tally);
    tally_release(tally);
    free(tally);
}
