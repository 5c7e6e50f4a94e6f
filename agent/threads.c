#include "threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "budget.h"
#include "options.h"
#include "readout.h"
#include "scope.h"
#include "virtual.h"

/* So that memory does not grow with the number of threads that have ended. */
enum { MOST_ENDED_ROWS = 200, MOST_ENDED_PATHS = 1 << 19, DETAILED_ROW_BYTES = 256 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct census census;
static uint64_t retired_bytecodes;

/* Threads that start or end wait here while the running ones are being taken on. */
static pthread_rwlock_t taking_on = PTHREAD_RWLOCK_INITIALIZER;
static atomic_bool tracking;

/* With this model an access never allocates, which a signal handler must not. */
static _Thread_local struct thread *current STATIC_TLS;

static struct thread *record_of(jthread object)
{
    void *record = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, object, &record);
    return record;
}

/* A thread that was running before us finds its record through JVMTI, once. */
struct thread *threads_current(void)
{
    if (!current && tracking && !vm_on_our_thread())
        current = virtual_carrier_storage();
    return current;
}

struct census *threads_lock(void)
{
    pthread_mutex_lock(&lock);
    return &census;
}

void threads_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct thread *create(void)
{
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    thread->counters = store->open();
    thread->state = thread->at_rest = scope_at_rest(NULL, NULL);
    if (thread->counters && store->cells)
        thread->walker.flat = store->cells(thread->counters);
    return thread;
}

/* Threads that shared their scratch counters would fight over cache lines. */
static struct counters *counters_now(struct thread *thread)
{
    unsigned state = thread->state;
    if (!state)
        return thread->counters;
    if (state & THREAD_SCOPE && !thread->scratch && store->discard)
        thread->scratch = store->open();
    return thread->scratch ? thread->scratch : store->muted;
}

static void enlist(JNIEnv *env, struct thread *thread, jthread object)
{
    thread->object = (*env)->NewGlobalRef(env, object);
    thread->is_carrier = virtual_is_carrier(env, object);
    thread->state = thread->at_rest = scope_at_rest(env, object);
    (*jvmti)->SetThreadLocalStorage(jvmti, object, thread);
    pthread_mutex_lock(&lock);
    thread->was_measured = census.measuring;
    DL_APPEND(census.live, thread);
    pthread_mutex_unlock(&lock);
}

/* A thread that got no record as it started would never be read, so it must get none later. */
static atomic_bool one_was_left_out;

static bool wait_for_census(void)
{
    if (!tracking)
        return false;
    pthread_rwlock_rdlock(&taking_on);
    pthread_rwlock_unlock(&taking_on);
    return true;
}

void threads_on_start(JNIEnv *env, jthread object)
{
    if (!wait_for_census())
        return;
    if (!threads_current())
        current = create();
    if (!current)
        one_was_left_out = true;
    else if (!current->object)
        enlist(env, current, object);
    store->bind(env, object, current ? counters_now(current) : NULL);
}

static void take_on(JNIEnv *env, jthread object)
{
    struct thread *thread = create();
    if (thread)
        enlist(env, thread, object);
    else
        one_was_left_out = true;
    store->bind(env, object, thread ? counters_now(thread) : NULL);
}

void threads_start(JNIEnv *env)
{
    jint count = 0;
    jthread *objects = NULL;
    pthread_rwlock_wrlock(&taking_on);
    tracking = true;
    (*jvmti)->GetAllThreads(jvmti, &count, &objects);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        if (!vm_is_our_thread(env, objects[i]))
            take_on(env, objects[i]);
        (*env)->DeleteLocalRef(env, objects[i]);
    }
    vm_free(objects);
    pthread_rwlock_unlock(&taking_on);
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
    if (!tracking || (current && current->object) || (*jvmti)->GetCurrentThread(jvmti, &object) ||
        !object)
        return;
    if (vm_on_our_thread())
        store->bind(env, object, store->muted);
    else if (!current && is_attaching(env, object))
        current = create();
    if (current)
        store->bind(env, object, counters_now(current));
}

struct counters *threads_own_counters(void)
{
    if (vm_on_our_thread())
        return store->muted;
    if (!threads_current() && !one_was_left_out)
        current = create();
    return current ? counters_now(current) : NULL;
}

struct counters *threads_bound(void)
{
    if (!current)
        return store && vm_on_our_thread() ? store->muted : NULL;
    return PEEK(current->state) ? store->muted : current->counters;
}

bool threads_muted(void)
{
    return current ? current->state != 0 : options.within.count || vm_on_our_thread();
}

bool threads_hidden(void)
{
    return current && current->state == THREAD_HIDDEN;
}

struct walker *threads_walker(void)
{
    bool walks =
        options.cpu == PROFILE_CPU_TIMES && current && current->counters && !PEEK(current->state);
    return walks ? &current->walker : NULL;
}

bool threads_is_outside(JNIEnv *env, jthread object)
{
    (void)env;
    if (!options.within.count)
        return false;
    pthread_mutex_lock(&lock); /* so that the record is not freed meanwhile */
    const struct thread *thread = tracking ? record_of(object) : NULL;
    bool outside = !thread || thread->state & THREAD_OUTSIDE;
    pthread_mutex_unlock(&lock);
    return outside;
}

static unsigned change_state(JNIEnv *env, struct thread *thread, unsigned mask, unsigned bits)
{
    unsigned before = thread->state, after = (before & ~mask) | bits;
    atomic_store_explicit(&thread->state, after, memory_order_release);
    if (thread->object && !before != !after)
        store->bind(env, thread->object, counters_now(thread));
    return before;
}

bool threads_mute(JNIEnv *env, bool muted)
{
    if (vm_on_our_thread()) {
        threads_adopt(env);
        return true;
    }
    struct thread *thread = threads_current();
    return thread &&
           change_state(env, thread, THREAD_MUTED, muted ? THREAD_MUTED : 0) & THREAD_MUTED;
}

void threads_set_scope(JNIEnv *env, struct thread *thread, unsigned scope)
{
    change_state(env, thread, THREAD_SCOPE, scope & THREAD_SCOPE);
}

void threads_read_all(JNIEnv *env, const struct thread *thread, struct tally *tally)
{
    readout_add(env, thread->counters, thread->is_carrier, tally);
    if (classes_have_tree())
        paths_read(&thread->walker, thread->is_carrier, tally);
}

uint64_t threads_estimate_bytecodes(JNIEnv *env)
{
    static uint64_t highest;
    struct tally *sum = tracking ? calloc(1, sizeof *sum) : NULL;
    pthread_mutex_lock(&lock);
    for (const struct thread *thread = census.live; thread && sum; thread = thread->next)
        readout_weigh(env, thread->counters, sum);
    uint64_t total = sum ? retired_bytecodes + sum->bytecodes : 0;
    total = highest = total > highest && total <= INT64_MAX ? total : highest;
    pthread_mutex_unlock(&lock);
    tally_free(sum);
    return total;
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

/* A row has a tree of its own, which can take megabytes. */
static bool ended_trees_are_large(void)
{
    size_t count = 0, affordable = budget_share(BUDGET_PATHS) / 2 / sizeof(struct tally_path);
    for (uint32_t i = 0; i < census.ended.row_count; i++)
        count += census.ended.rows[i].tally ? census.ended.rows[i].tally->path_count : 0;
    return count > affordable || count > MOST_ENDED_PATHS;
}

static uint32_t ended_rows(void)
{
    size_t rows = budget_share(BUDGET_DETAIL) / DETAILED_ROW_BYTES / 2 + 1;
    if (census.ended.row_count < rows && census.ended.row_count < MOST_ENDED_ROWS &&
        ended_trees_are_large())
        return census.ended.row_count;
    if (rows >= MOST_ENDED_ROWS || !ledger_is_detailed())
        return MOST_ENDED_ROWS;
    if (census.ended.row_count >= rows)
        budget_reached(BUDGET_DETAIL);
    return (uint32_t)rows;
}

/* Moves what the thread has counted to the ledger. `tally` is NULL if its counters are of no use.
 */
static void book(struct thread *thread, const char *name, const struct tally *tally)
{
    retired_bytecodes += tally ? tally->bytecodes : 0;
    tally = census.measuring ? tally : NULL;
    if (tally && thread->offset)
        tally_fold(thread->offset, tally, 1);
    tally = thread->offset ? thread->offset : tally;
    if (tally)
        ledger_add(&census.ended, name, tally, ended_rows());
}

static void release(JNIEnv *env, struct thread *thread, const struct tally *tally, bool is_whole)
{
    current = NULL;
    store->bind(env, thread->object, NULL);
    if (classes_have_tree() || thread->walker.paged)
        paths_clear(&thread->walker, tally);
    if (thread->counters)
        readout_give_back(env, thread->counters, is_whole ? tally : NULL);
    if (thread->scratch)
        readout_give_back(env, thread->scratch, NULL);
    (*env)->DeleteGlobalRef(env, thread->object);
    tally_free(thread->offset);
    free(thread);
}

static void retire(JNIEnv *env, struct thread *thread, struct tally *tally)
{
    uint32_t recipe = classes_recipe();
    bool is_read = thread->was_measured;
    if (is_read)
        threads_read_all(env, thread, tally);
    if (thread->is_carrier && threads_carriers_race())
        tally_doubt_all(tally);
    const char *name = threads_name(env, &tally->arena, thread);
    if (tally->arena.failed)
        return;
    (*jvmti)->SetThreadLocalStorage(jvmti, thread->object, NULL);

    pthread_mutex_lock(&lock);
    if (!is_read || recipe != classes_recipe()) {
        is_read = false;
        if (thread->offset && census.measuring)
            tally_release(thread->offset); /* it has run no Java since measuring began */
    }
    book(thread, name, is_read ? tally : NULL);
    DL_DELETE(census.live, thread);
    pthread_mutex_unlock(&lock);
    release(env, thread, tally, is_read && !classes_have_stale_probes());
}

/* The thread that calls System.exit gets this event with its frames still open. It stays on the
 * list for the dump, and so does one whose counts we have no memory to move. */
void threads_on_end(JNIEnv *env, jthread object)
{
    jint frames = 0;
    struct thread *thread = wait_for_census() ? threads_current() : NULL;
    if (!thread || !thread->object)
        return;
    (*jvmti)->GetFrameCount(jvmti, object, &frames);
    struct tally *tally = frames ? NULL : calloc(1, sizeof *tally);
    if (tally)
        retire(env, thread, tally);
    tally_free(tally);
}
