/* Chooses the traced methods, and sums up the durations of their calls. */
#include "trace.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>

#include "budget.h"
#include "durations.h"
#include "hash.h"
#include "meter.h"
#include "options.h"
#include "skips.h"
#include "table.h"
#include "threads.h"
#include "trace_log.h"

enum { STRIPES = 16 };

/* A call is booked by the core that it ends on, so threads seldom meet at a lock, and memory does
 * not grow with their number. Nobody calls the VM with a lock. */
static struct stripe {
    pthread_mutex_t lock;
    struct arena arena;
    struct table *traces; /* by method id */
    size_t booked;
} stripes[STRIPES];

/* Changed with all stripes held. Calls that began earlier do not count. */
static uint64_t since_ns;
static atomic_bool measuring, lost_calls;

/* The patterns that have chosen a method, under any options. */
static pthread_mutex_t match_lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena match_arena;
static struct match {
    UT_hash_handle hh;
} * matches;

static bool has_matched(const char *pattern, bool has_now)
{
    struct match *match;
    pthread_mutex_lock(&match_lock);
    HASH_FIND(hh, matches, pattern, (unsigned)strlen(pattern), match);
    if (!match && has_now && (match = ARENA_NEW(&match_arena, struct match, 1)))
        HASH_ADD_KEYPTR(hh, matches, pattern, (unsigned)strlen(pattern), match);
    pthread_mutex_unlock(&match_lock);
    return match != NULL;
}

bool trace_selects(const struct crw_class *cls, const struct crw_method *method)
{
    const struct patterns all = options.trace;
    if (!all.count || !method->code)
        return false;
    struct arena scratch = {0};
    const char *owner = crw_readable_class(&scratch, cls->name);
    const char *member = crw_readable(&scratch, method->name);
    bool selected = false;
    for (size_t i = 0; i < all.count && !scratch.failed; i++) {
        if (options_match_method(&(struct patterns){&all.items[i], 1}, owner, member)) {
            selected = true;
            has_matched(all.items[i], true);
        }
    }
    arena_release(&scratch);
    return selected;
}

JNIEXPORT jlong JNICALL Java_java_lang_Bprof_clock(JNIEnv *env, jclass runtime)
{
    (void)env, (void)runtime;
    return (jlong)monotonic_ns();
}

static struct profile_trace *find_trace(struct stripe *stripe, uint32_t id)
{
    if (!stripe->traces && !(stripe->traces = ARENA_NEW(&stripe->arena, struct table, 1)))
        return NULL;
    struct profile_trace *trace = table_get(stripe->traces, id);
    if (trace)
        return trace;
    trace = ARENA_NEW(&stripe->arena, struct profile_trace, 1);
    return trace && table_set(stripe->traces, &stripe->arena, id, trace) ? trace : NULL;
}

/* Returns a ticket for the log, or 0. */
static unsigned book(uint32_t id, uint64_t began, uint64_t duration)
{
    struct stripe *stripe = &stripes[(unsigned)sched_getcpu() % STRIPES];
    unsigned ticket = 0;
    pthread_mutex_lock(&stripe->lock);
    if (measuring && began >= since_ns) {
        struct profile_trace *trace = find_trace(stripe, id);
        if (trace && durations_add(&stripe->arena, trace, duration, &stripe->booked))
            ticket = trace_log_ticket(id, duration);
        else
            lost_calls = true;
    }
    pthread_mutex_unlock(&stripe->lock);
    return ticket;
}

/* Any code can call this, with any arguments. */
JNIEXPORT void JNICALL Java_java_lang_Bprof_traced(JNIEnv *env, jclass runtime, jint id,
                                                   jlong start, jboolean thrown)
{
    (void)runtime;
    uint64_t end = monotonic_ns(), began = (uint64_t)start;
    int error = errno;
    bool counts = measuring && classes_method((uint32_t)id) && began <= end && !threads_muted();
    unsigned ticket = counts ? book((uint32_t)id, began, end - began) : 0;
    if (ticket)
        trace_log_offer(env, ticket, (uint32_t)id, began, end, thrown);
    errno = error;
}

static void add_trace(struct catalog *catalog, uint32_t id)
{
    struct profile *profile = catalog_profile(catalog);
    struct profile_timing *timing = &profile->timing;
    struct profile_trace sum = {0};
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        const struct profile_trace *part = stripe->traces ? table_get(stripe->traces, id) : NULL;
        if (part)
            durations_merge(&profile->arena, &sum, part);
    }
    if (!sum.calls)
        return;
    sum.method_index = catalog_method(catalog, classes_method(id));
    struct profile_trace *traces =
        arena_grow(&profile->arena, timing->traces, timing->trace_count, sizeof *traces);
    if (traces) {
        traces[timing->trace_count++] = sum;
        timing->traces = traces;
    }
}

static void hold_stripes(bool hold)
{
    for (size_t i = 0; i < STRIPES; i++)
        (hold ? pthread_mutex_lock : pthread_mutex_unlock)(&stripes[i].lock);
}

/* A call is booked before it is logged, so with the stripes held every logged call is booked. */
static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    hold_stripes(true);
    for (uint32_t id = 0, count = classes_method_count(); id < count; id++)
        add_trace(catalog, id);
    trace_log_add_to(catalog);
    hold_stripes(false);
    for (size_t i = 0; i < options.trace.count; i++)
        if (!has_matched(options.trace.items[i], false))
            skips_append(catalog_profile(catalog), options.trace.items[i],
                         "pattern of trace= that matched no method");
    if (lost_calls)
        skips_append(catalog_profile(catalog), "(some traced calls)", "no memory");
}

static void load(void)
{
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&stripes[i].lock, NULL);
}

static bool wanted(void)
{
    return options.trace.count && !options.step;
}

static void turn(bool measure)
{
    hold_stripes(true);
    measuring = measure;
    since_ns = monotonic_ns();
    hold_stripes(false);
}

static bool start(JNIEnv *env)
{
    (void)env;
    turn(true);
    return true;
}

static void stop(JNIEnv *env)
{
    (void)env;
    turn(false);
}

static void reset(JNIEnv *env)
{
    (void)env;
    hold_stripes(true);
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        arena_release(&stripe->arena);
        budget_return(BUDGET_DETAIL, stripe->booked);
        stripe->traces = NULL;
        stripe->booked = 0;
    }
    trace_log_reset();
    since_ns = monotonic_ns();
    lost_calls = false;
    hold_stripes(false);
}

static void finish(void)
{
    for (size_t i = 0; i < options.trace.count && since_ns; i++)
        if (!has_matched(options.trace.items[i], false))
            say("trace=%s matched no method with bytecode in a counted class; write Class.method",
                options.trace.items[i]);
}

const struct meter trace_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .add_to = add_to,
    .finish = finish,
};
