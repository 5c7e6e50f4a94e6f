#include "trace_log.h"

#include <pthread.h>
#include <stdlib.h>

#include "budget.h"
#include "hash.h"
#include "table.h"
#include "threads.h"
#include "timeline.h"

enum {
    MOST_CALLS = 1 << 17,
    MOST_PER_METHOD = 1 << 14,
    LEAST_PER_METHOD = 8, /* even when the log is full */
    MOST_NAMES = 1 << 14,
    NAME_LIFE_NS = 100000,
};

struct call {
    uint64_t start, duration;
    const char *thread;
    bool thrown;
};

/* One method's calls, as a heap with the fastest on top. */
struct log {
    atomic_uint floor_ns; /* once it is full: calls below this need not take the lock */
    uint32_t count;
    struct call *calls;
};

struct name {
    UT_hash_handle hh;
};

/* Nobody calls the VM with this lock, so nobody can be suspended with it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena records;
static struct table logs;
static uint32_t kept;
static struct name *names;
static size_t booked;
static atomic_uint era = 1;

/* Others draw on the same share, and the histograms matter more. */
static bool afford(size_t size)
{
    bool granted =
        booked + size <= budget_share(BUDGET_DETAIL) / 4 && budget_take(BUDGET_DETAIL, size);
    if (granted)
        booked += size;
    else
        budget_reached(BUDGET_DETAIL);
    return granted;
}

static const char *intern(const char *text)
{
    struct name *name;
    HASH_FIND(hh, names, text, (unsigned)strlen(text), name);
    if (!name && HASH_COUNT(names) < MOST_NAMES && afford(sizeof *name + strlen(text)) &&
        (text = arena_strdup(&records, text)) && (name = ARENA_NEW(&records, struct name, 1)))
        HASH_ADD_KEYPTR(hh, names, text, (unsigned)strlen(text), name);
    return name ? name->hh.key : OTHER_THREADS;
}

/* Asking for every call would slow the traced calls around it, and asking once would miss a new
 * name. Virtual threads and their carriers have one name, so it may be kept per OS thread. */
static const char *thread_name(JNIEnv *env, unsigned ticket, uint64_t now)
{
    static _Thread_local const char *name;
    static _Thread_local uint64_t expires;
    static _Thread_local unsigned named_in;
    if (now < expires && named_in == ticket)
        return name;
    struct arena scratch = {0};
    const struct thread *thread = threads_current();
    const char *text =
        thread && thread->object ? threads_name(env, &scratch, thread) : OTHER_THREADS;
    pthread_mutex_lock(&lock);
    name = intern(text);
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
    named_in = ticket;
    expires = now + NAME_LIFE_NS;
    return name;
}

static void push(struct log *log, const struct call *call)
{
    struct call *calls = arena_grow(&records, log->calls, log->count, sizeof *calls);
    if (!calls)
        return;
    uint32_t at = log->count++;
    for (; at && calls[(at - 1) / 2].duration > call->duration; at = (at - 1) / 2)
        calls[at] = calls[(at - 1) / 2];
    calls[at] = *call;
    log->calls = calls;
    kept++;
}

static void replace_fastest(struct log *log, const struct call *call)
{
    struct call *calls = log->calls;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < log->count; at = child) {
        child += child + 1 < log->count && calls[child + 1].duration < calls[child].duration;
        if (calls[child].duration >= call->duration)
            break;
        calls[at] = calls[child];
    }
    calls[at] = *call;
}

static void keep(uint32_t id, const struct call *call)
{
    struct log *log = table_get(&logs, id);
    if (!log &&
        !((log = ARENA_NEW(&records, struct log, 1)) && table_set(&logs, &records, id, log)))
        return;
    if (log->count < LEAST_PER_METHOD ||
        (kept < MOST_CALLS && log->count < MOST_PER_METHOD && afford(3 * sizeof *call))) {
        push(log, call);
        return;
    }
    if (call->duration > log->calls[0].duration)
        replace_fastest(log, call);
    uint64_t fastest = log->calls[0].duration;
    log->floor_ns = fastest < UINT32_MAX ? (uint32_t)fastest + 1 : UINT32_MAX;
}

unsigned trace_log_ticket(uint32_t id, uint64_t duration)
{
    const struct log *log = table_get(&logs, id);
    return log && duration < atomic_load_explicit(&log->floor_ns, memory_order_relaxed) ? 0 : era;
}

void trace_log_reset(void)
{
    pthread_mutex_lock(&lock);
    HASH_CLEAR(hh, names);
    arena_release(&records);
    memset(&logs, 0, sizeof logs);
    budget_return(BUDGET_DETAIL, booked);
    booked = kept = 0;
    era += 2;
    pthread_mutex_unlock(&lock);
}

void trace_log_offer(JNIEnv *env, unsigned ticket, uint32_t id, uint64_t start, uint64_t end,
                     bool thrown)
{
    const struct call call = {start, end - start, thread_name(env, ticket, end), thrown};
    pthread_mutex_lock(&lock);
    if (ticket == era)
        keep(id, &call);
    pthread_mutex_unlock(&lock);
}

static int by_start(const void *left, const void *right)
{
    const struct profile_call *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void trace_log_add_to(struct catalog *catalog)
{
    struct profile *profile = catalog_profile(catalog);
    struct profile_timing *timing = &profile->timing;
    pthread_mutex_lock(&lock);
    timing->calls = ARENA_NEW(&profile->arena, struct profile_call, kept);
    for (uint32_t id = 0, count = classes_method_count(); id < count && timing->calls; id++) {
        const struct log *log = table_get(&logs, id);
        uint32_t method = log ? catalog_method(catalog, classes_method(id)) : PROFILE_NONE;
        for (uint32_t i = 0; method != PROFILE_NONE && i < log->count; i++) {
            const struct call *call = &log->calls[i];
            timing->calls[timing->call_count++] =
                (struct profile_call){timeline_place(call->start), call->duration,
                                      catalog_thread(catalog, call->thread), method, call->thrown};
        }
    }
    pthread_mutex_unlock(&lock);
    if (timing->call_count)
        qsort(timing->calls, timing->call_count, sizeof *timing->calls, by_start);
}
