#include "meters.h"

#include "budget.h"
#include "meter.h"
#include "skips.h"

static const struct meter *const meters[] = {
#define METER(name) &name##_meter,
#include "meters.def"
#undef METER
};
enum { METER_COUNT = sizeof meters / sizeof *meters };

/* Sets of meters, a bit each: those that were ever wanted, that have started since the last reset
 * or run now, and that run now. */
static atomic_uint listening;
static unsigned used, running;

/* Calls a function of each meter of the set that has it. */
#define EACH(set, function, arguments)                                                             \
    for (int i = 0; i < METER_COUNT; i++)                                                          \
        if ((set) >> i & 1 && meters[i]->function)                                                 \
    meters[i]->function arguments

static unsigned wanted_now(void)
{
    unsigned set = 0;
    for (int i = 0; i < METER_COUNT; i++)
        if (meters[i]->wanted && meters[i]->wanted())
            set |= 1U << i;
    return set;
}

static void JNICALL on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    (void)unused;
    if (!vm_on_our_thread() && !vm_is_our_thread(env, thread))
        EACH(listening, thread_start, (env, thread));
}

/* In reverse, so that the probes' record of the thread is the last to go. */
static void JNICALL on_thread_end(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    (void)unused;
    for (int i = METER_COUNT; i-- > 0 && !vm_on_our_thread();)
        if (listening >> i & 1 && meters[i]->thread_end)
            meters[i]->thread_end(env, thread);
}

static void JNICALL on_class_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass)
{
    (void)unused, (void)thread;
    EACH(listening, class_prepare, (env, klass));
}

void meters_load(void)
{
    EACH(~0U, load, ());
}

void meters_listen(void)
{
    listening |= wanted_now();
    vm_listen(JVMTI_EVENT_THREAD_END, (vm_callback)on_thread_end);
    vm_listen(JVMTI_EVENT_THREAD_START, (vm_callback)on_thread_start);
}

void meters_start(JNIEnv *env)
{
    unsigned wanted = wanted_now();
    meters_listen();
    for (int i = 0; i < METER_COUNT; i++) {
        if (!(wanted >> i & 1))
            continue;
        if (meters[i]->class_prepare)
            vm_listen(JVMTI_EVENT_CLASS_PREPARE, (vm_callback)on_class_prepare);
        if (!meters[i]->start || meters[i]->start(env))
            running |= 1U << i;
    }
    used |= running;
}

void meters_stop(JNIEnv *env)
{
    for (int i = METER_COUNT; i-- > 0;)
        if (running >> i & 1 && meters[i]->stop)
            meters[i]->stop(env);
    running = 0;
    vm_listen(JVMTI_EVENT_CLASS_PREPARE, NULL);
}

void meters_reset(JNIEnv *env)
{
    budget_reset();
    EACH(used, reset, (env));
    used = running;
}

void meters_dying(void)
{
    EACH(listening, dying, ());
}

void meters_finish(void)
{
    EACH(listening, finish, ());
}

static void name_what_was_folded(struct profile *profile)
{
    for (enum budget_part part = 0; part < BUDGET_PARTS; part++)
        if (budget_complaint(part))
            skips_append(profile, budget_complaint(part), "the cap of memory= was reached");
}

/* The others hold first: the probes' meter stops threads, and that is no time of the program's. */
bool meters_gather(JNIEnv *env, struct profile *profile, void (*describe)(struct profile *profile))
{
    struct catalog *catalog = catalog_open(profile);
    if (!catalog)
        return false;
    EACH(used & ~1U, hold, (env));
    describe(profile);
    EACH(used & 1U, hold, (env));
    EACH(profile->arena.failed ? 0 : used, add_to, (env, catalog));
    EACH(profile->arena.failed ? 0 : used, complete, (catalog));
    name_what_was_folded(profile);
    bool whole = catalog_close(catalog);
    EACH(used, release, ());
    return whole;
}

bool meters_gather_counts(JNIEnv *env, struct profile *all, struct profile *own)
{
    unsigned counters = 0;
    for (int i = 0; i < METER_COUNT; i++)
        counters |= meters[i]->add_own ? used & 1U << i : 0;
    struct catalog *of_all = catalog_open(all), *of_own = catalog_open(own);
    counters = of_all && of_own ? counters : 0;
    EACH(counters, hold, (env));
    EACH(counters, add_to, (env, of_all));
    EACH(counters, add_own, (env, of_own));
    bool all_whole = of_all && catalog_close(of_all), own_whole = of_own && catalog_close(of_own);
    EACH(counters, release, ());
    return all_whole && own_whole;
}
