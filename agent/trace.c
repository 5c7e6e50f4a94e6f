/* Chooses the traced methods, and sums up the durations of their calls. */
#include "trace.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "durations.h"
#include "meter.h"
#include "options.h"
#include "table.h"
#include "threads.h"
#include "trace_log.h"

enum { STRIPES = 16 };

/* A call is booked by the core that it ends on, so threads seldom meet at a lock, and memory does
 * not grow with their number. Nobody calls the VM with a lock. */
static struct stripe {
    pthread_mutex_t lock;
    struct arena arena;
    struct table traces; /* by method id */
} stripes[STRIPES];

static atomic_bool *matched; /* per pattern */
static atomic_bool lost_calls;
static pthread_once_t prepared = PTHREAD_ONCE_INIT;

static void prepare(void)
{
    matched = calloc(options.trace.count, sizeof *matched);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&stripes[i].lock, NULL);
}

bool trace_selects(const struct crw_class *cls, const struct crw_method *method)
{
    if (!options.trace.count || !method->code)
        return false;
    pthread_once(&prepared, prepare);
    struct arena scratch = {0};
    const char *owner = crw_readable_class(&scratch, cls->name);
    const char *member = crw_readable(&scratch, method->name);
    const char *name = scratch.failed ? NULL : arena_printf(&scratch, "%s.%s", owner, member);
    bool selected = false;
    for (size_t i = 0; i < options.trace.count && name; i++) {
        if (fnmatch(options.trace.items[i], name, FNM_NOESCAPE) == 0) {
            selected = true;
            if (matched)
                matched[i] = true;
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

static void book(uint32_t id, uint64_t duration)
{
    struct stripe *stripe = &stripes[(unsigned)sched_getcpu() % STRIPES];
    pthread_mutex_lock(&stripe->lock);
    struct profile_trace *trace = table_get(&stripe->traces, id);
    if (!trace && (trace = ARENA_NEW(&stripe->arena, struct profile_trace, 1)) &&
        !table_set(&stripe->traces, &stripe->arena, id, trace))
        trace = NULL;
    if (!trace || !durations_add(&stripe->arena, trace, duration))
        lost_calls = true;
    pthread_mutex_unlock(&stripe->lock);
}

/* Any code can call this, with any arguments. */
JNIEXPORT void JNICALL Java_java_lang_Bprof_traced(JNIEnv *env, jclass runtime, jint id,
                                                   jlong start, jboolean thrown)
{
    (void)runtime;
    uint64_t end = monotonic_ns(), began = (uint64_t)start;
    int error = errno;
    if (options.trace.count && classes_method((uint32_t)id) && began >= started_ns &&
        began <= end && !threads_muted()) {
        pthread_once(&prepared, prepare);
        book((uint32_t)id, end - began);
        trace_log_offer(env, (uint32_t)id, began, end, thrown);
    }
    errno = error;
}

static void add_trace(struct catalog *catalog, uint32_t id)
{
    struct profile *profile = catalog_profile(catalog);
    struct profile_timing *timing = &profile->timing;
    struct profile_trace sum = {0};
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        const struct profile_trace *part = table_get(&stripe->traces, id);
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

/* A call is booked before it is logged, so with the stripes held every logged call is booked. */
void trace_add_to(struct catalog *catalog)
{
    if (!options.trace.count)
        return;
    pthread_once(&prepared, prepare);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_lock(&stripes[i].lock);
    for (uint32_t id = 0, count = classes_method_count(); id < count; id++)
        add_trace(catalog, id);
    trace_log_add_to(catalog);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_unlock(&stripes[i].lock);

    for (size_t i = 0; i < options.trace.count && matched; i++)
        if (!matched[i])
            say("trace=%s matched no method with bytecode in a counted class; write Class.method",
                options.trace.items[i]);
    if (lost_calls)
        say("some traced calls found no memory, and are missing");
}

static bool wanted(void)
{
    return options.trace.count;
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    trace_add_to(catalog);
}

const struct meter trace_meter = {.wanted = wanted, .add_to = add_to};
