#include "timeline.h"

#include <pthread.h>
#include <stdlib.h>

#include "budget.h"
#include "meter.h"
#include "sampler/ticks.h"
#include "skips.h"
#include "step/steps.h"
#include "threads.h"

enum { SHORTEST_PERIOD_NS = 50000000, THRIFT = 400 }; /* a period lasts this many readings */
enum { FIRST_ROOM = 64, MOST_PERIODS = 1024, MOST_MOMENTS = 16384, LONGEST_MARK = 200 };

/* Times are those of monotonic_ns until they go into a profile. */
struct list {
    void *items;
    uint32_t count, room;
    bool thinned;
};

/* Nobody calls the VM with this lock, so the garbage collector can wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list marks, pauses;
static uint64_t pause_began;
static atomic_bool measuring;
static atomic_uint classes;

/* Held while counters are read. */
static pthread_mutex_t period_lock = PTHREAD_MUTEX_INITIALIZER;
static struct list periods;
static struct profile_period began; /* the readings as the current period did */
static struct profile_period held;
static uint64_t usual_length, reading_cost;

static bool has_room(struct list *list, size_t size, uint32_t most)
{
    uint32_t larger = list->room ? 2 * list->room : FIRST_ROOM;
    if (list->count < list->room)
        return true;
    if (larger > most || !budget_take(BUDGET_DETAIL, (larger - list->room) * size))
        return false;
    void *items = realloc(list->items, larger * size);
    if (!items) {
        budget_return(BUDGET_DETAIL, (larger - list->room) * size);
        return false;
    }
    list->items = items;
    list->room = larger;
    return true;
}

static void empty(struct list *list, size_t size)
{
    budget_return(BUDGET_DETAIL, list->room * size);
    free(list->items);
    *list = (struct list){0};
}

struct mark {
    uint64_t time_ns;
    char name[LONGEST_MARK + 1];
};

/* Cuts between characters. */
static size_t kept_length(const char *name)
{
    size_t length = strnlen(name, LONGEST_MARK);
    while (length && ((unsigned char)name[length] & 0xC0) == 0x80)
        length--;
    return length;
}

void timeline_mark(const char *name)
{
    pthread_mutex_lock(&lock);
    if (measuring && !has_room(&marks, sizeof(struct mark), MOST_MOMENTS) && marks.count) {
        marks.count /= 2;
        memcpy(marks.items, (struct mark *)marks.items + marks.count,
               marks.count * sizeof(struct mark));
        marks.thinned = true;
    }
    if (measuring && marks.count < marks.room) {
        struct mark *mark = (struct mark *)marks.items + marks.count++;
        *mark = (struct mark){.time_ns = monotonic_ns()};
        memcpy(mark->name, name, kept_length(name));
    }
    pthread_mutex_unlock(&lock);
}

static void JNICALL on_pause(jvmtiEnv *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    pause_began = monotonic_ns();
    pthread_mutex_unlock(&lock);
}

/* Joins the older half two by two, which keeps the sum of their durations. */
static void join_pauses(void)
{
    struct profile_moment *all = pauses.items;
    size_t pairs = pauses.count / 4;
    for (size_t i = 0; i < pairs; i++) {
        all[i] = all[2 * i];
        all[i].duration_ns += all[2 * i + 1].duration_ns;
    }
    memmove(all + pairs, all + 2 * pairs, (pauses.count - 2 * pairs) * sizeof *all);
    pauses.count -= (uint32_t)pairs;
    pauses.thinned = true;
}

static void JNICALL on_pause_end(jvmtiEnv *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    bool counts = measuring && pause_began;
    if (counts && !has_room(&pauses, sizeof(struct profile_moment), MOST_MOMENTS) && pauses.count)
        join_pauses();
    if (counts && pauses.count < pauses.room)
        ((struct profile_moment *)pauses.items)[pauses.count++] = (struct profile_moment){
            pause_began, monotonic_ns() - pause_began, PROFILE_COLLECTION, ""};
    pause_began = 0;
    pthread_mutex_unlock(&lock);
}

static void class_prepare(JNIEnv *env, jclass klass)
{
    (void)env, (void)klass;
    classes++;
}

static struct profile_period read_now(JNIEnv *env)
{
    uint64_t bytecodes =
        options.step ? steps_estimate_bytecodes() : threads_estimate_bytecodes(env);
    return (struct profile_period){monotonic_ns(), 0, bytecodes, classes};
}

static struct profile_period period_until(struct profile_period now)
{
    return (struct profile_period){began.time_ns, now.time_ns - began.time_ns,
                                   now.bytecodes > began.bytecodes ? now.bytecodes - began.bytecodes
                                                                   : 0,
                                   (uint32_t)(now.classes_loaded - began.classes_loaded)};
}

/* Halves their number. Later ones are as long as the joined ones. */
static void join_periods(void)
{
    struct profile_period *all = periods.items;
    uint32_t pairs = periods.count / 2;
    if (!pairs)
        return;
    periods.count = pairs;
    for (size_t i = 0; i < periods.count; i++) {
        const struct profile_period a = all[2 * i], b = all[2 * i + 1];
        all[i] =
            (struct profile_period){a.time_ns, b.time_ns + b.duration_ns - a.time_ns,
                                    a.bytecodes + b.bytecodes, a.classes_loaded + b.classes_loaded};
    }
    usual_length = (began.time_ns - all->time_ns) / pairs;
}

static void end_period(JNIEnv *env)
{
    if (!has_room(&periods, sizeof began, MOST_PERIODS))
        join_periods();
    struct profile_period now = read_now(env);
    if (periods.count < periods.room)
        ((struct profile_period *)periods.items)[periods.count++] = period_until(now);
    began = now;
}

/* Reading takes longer the more threads and classes there are, and then periods get longer. */
void timeline_beat(JNIEnv *env)
{
    pthread_mutex_lock(&period_lock);
    uint64_t length = monotonic_ns() - began.time_ns;
    if (measuring && length >= SHORTEST_PERIOD_NS && length >= usual_length &&
        length >= THRIFT * reading_cost) {
        uint64_t before = ticks_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        end_period(env);
        reading_cost = ticks_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    }
    pthread_mutex_unlock(&period_lock);
}

static void listen_to_pauses(bool on)
{
    vm_listen(JVMTI_EVENT_GARBAGE_COLLECTION_START, on ? (vm_callback)on_pause : NULL);
    vm_listen(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, on ? (vm_callback)on_pause_end : NULL);
}

static bool wanted(void)
{
    return true;
}

static void load(void)
{
    vm_request((jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
}

static bool start(JNIEnv *env)
{
    pthread_mutex_lock(&period_lock);
    began = read_now(env);
    measuring = true;
    pthread_mutex_unlock(&period_lock);
    listen_to_pauses(true);
    return true;
}

static void stop(JNIEnv *env)
{
    listen_to_pauses(false);
    pthread_mutex_lock(&period_lock);
    if (atomic_exchange(&measuring, false))
        end_period(env);
    pthread_mutex_unlock(&period_lock);
}

static void reset(JNIEnv *env)
{
    pthread_mutex_lock(&period_lock);
    empty(&periods, sizeof began);
    usual_length = 0;
    if (measuring)
        began = read_now(env);
    pthread_mutex_unlock(&period_lock);
    pthread_mutex_lock(&lock);
    empty(&marks, sizeof(struct mark));
    empty(&pauses, sizeof(struct profile_moment));
    pthread_mutex_unlock(&lock);
}

/* The period in progress goes into the profile, and goes on. */
static void hold(JNIEnv *env)
{
    pthread_mutex_lock(&period_lock);
    held = measuring ? period_until(read_now(env)) : (struct profile_period){0};
}

static void release(void)
{
    pthread_mutex_unlock(&period_lock);
}

static void add_periods(struct profile *profile)
{
    struct profile_timeline *to = &profile->timeline;
    to->periods = ARENA_NEW(&profile->arena, struct profile_period, periods.count + 1);
    for (uint32_t i = 0; to->periods && i < periods.count + (held.time_ns != 0); i++) {
        struct profile_period period =
            i < periods.count ? ((const struct profile_period *)periods.items)[i] : held;
        period.time_ns = timeline_place(period.time_ns);
        to->periods[to->period_count++] = period;
    }
}

/* Merges the two lists. */
static void add_moments(struct profile *profile)
{
    struct profile_timeline *to = &profile->timeline;
    const struct mark *mark = marks.items;
    const struct profile_moment *pause = pauses.items;
    to->moments = ARENA_NEW(&profile->arena, struct profile_moment, marks.count + pauses.count);
    for (uint32_t m = 0, p = 0; to->moments && m + p < marks.count + pauses.count;) {
        bool is_mark = p == pauses.count || (m < marks.count && mark[m].time_ns < pause[p].time_ns);
        struct profile_moment moment =
            is_mark ? (struct profile_moment){mark[m].time_ns, 0, PROFILE_MARK,
                                              arena_strdup(&profile->arena, mark[m].name)}
                    : pause[p];
        *(is_mark ? &m : &p) += 1;
        moment.time_ns = timeline_place(moment.time_ns);
        to->moments[to->moment_count++] = moment;
    }
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    add_periods(catalog_profile(catalog));
    pthread_mutex_lock(&lock);
    add_moments(catalog_profile(catalog));
    if (marks.thinned)
        skips_append(catalog_profile(catalog), "(earlier marks)", "too many to keep");
    if (pauses.thinned)
        skips_append(catalog_profile(catalog), "(earlier pauses of the collector)",
                     "too many to keep apart");
    pthread_mutex_unlock(&lock);
}

const struct meter timeline_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .hold = hold,
    .add_to = add_to,
    .release = release,
    .class_prepare = class_prepare,
};
