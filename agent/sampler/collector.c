#include "collector.h"

#include <stdlib.h>

#include "../options.h"
#include "../threads.h"
#include "journal.h"
#include "parked.h"
#include "stacks.h"

enum { LONGEST_KERNEL_TICK_NS = 10000000 };

static struct ticks_settings settings;
static bool counts_waiting;
static uint64_t total, overhead;
static struct arena scratch;

void collector_start(const struct ticks_settings *given, bool wall)
{
    settings = *given;
    counts_waiting = wall;
}

uint64_t collector_total(void)
{
    return total;
}

uint64_t collector_overhead(void)
{
    return overhead;
}

const char *collector_name(JNIEnv *env, struct arena *arena, const struct task *task)
{
    const struct thread thread = {.object = task->object, .is_carrier = task->is_carrier};
    return threads_name(env, arena, &thread);
}

static const char *name_of(JNIEnv *env, struct arena *arena, struct task *task)
{
    if (!task->ended && task->object) {
        const char *name = collector_name(env, arena, task);
        if (!task->ended)
            return name;
    }
    const char *name = tasks_copy_name(task, arena);
    return name ? name : "";
}

static void add(struct task *task, uint64_t time_ns, uint64_t weight, uint32_t count, uint32_t node)
{
    task->row = task->row ? task->row : calloc(1, sizeof *task->row);
    journal_add((struct entry){time_ns - started_ns, weight, task->row, count, node});
}

static void book(struct task *task, uint64_t weight)
{
    task->booked += weight;
    total += weight;
}

/* A thread's first sample also stands for those of its kind that ended without any. */
static void add_sample(JNIEnv *env, struct task *task, uint64_t time_ns, uint64_t weight,
                       uint32_t node)
{
    if (task->last_frame == PROFILE_NONE && task->object && journal_families()) {
        arena_reset(&scratch);
        struct row *family = journal_family(name_of(env, &scratch, task), false);
        if (family) {
            weight += family->unsampled;
            family->unsampled = 0;
        }
    }
    if (task->last_frame == PROFILE_NONE && !task->object && !task->ended)
        tasks_read_status(task, true); /* a new thread may not have had its name yet */
    task->last_frame = node;
    add(task, time_ns, weight, 1, node);
}

static void take_tick(JNIEnv *env, struct tick *tick)
{
    book(tick->task, tick->weight + tick->overhead);
    overhead += tick->overhead;
    if (tick->in_agent && !settings.event) {
        overhead += tick->weight;
        return;
    }
    int count = tick->count;
    struct raw_frame *frames = tick->mount ? parked_complete(env, tick, &count) : tick->frames;
    add_sample(env, tick->task, tick->time_ns, tick->weight, stacks_add(env, frames, count));
}

/* What a thread has used since its last sample goes to that sample's stack, unless that is too much
 * to be the gap between two ticks. */
static void book_rest(struct task *task, uint64_t meter, const char *name)
{
    uint64_t rest = meter > task->booked ? meter - task->booked : 0;
    uint64_t gap = 2 * settings.interval + (settings.event ? 0 : LONGEST_KERNEL_TICK_NS);
    uint32_t dropped = atomic_exchange(&task->dropped, 0);
    uint32_t node = dropped ? NODE_LOST : rest > gap ? NODE_UNSAMPLED : task->last_frame;
    if (!rest)
        return;
    book(task, rest);
    struct row *family =
        node == PROFILE_NONE && task->ended && task->object ? journal_family(name, true) : NULL;
    if (family)
        family->unsampled += rest;
    else
        add(task, monotonic_ns(), rest, dropped, node == PROFILE_NONE ? NODE_UNSAMPLED : node);
}

static void retire(JNIEnv *env, struct task *task)
{
    arena_reset(&scratch);
    const char *name = name_of(env, &scratch, task);
    enum profile_thread_kind kind = task->object ? PROFILE_PROGRAM : tasks_classify(&name);
    book_rest(task, task->last_meter, name);
    struct row *row =
        task->object || task->row ? journal_retire(task->row, name, kind, task->object) : NULL;
    struct row *family = task->object ? journal_family(name, true) : NULL;
    if (family && row)
        family->heir = row;
    if (task->object)
        (*env)->DeleteWeakGlobalRef(env, task->object);
    task->row = NULL;
    task->retired = true;
}

/* A task that had ended before the drain has no tick left after it. */
void collector_drain(JNIEnv *env)
{
    struct task *first = tasks_first();
    for (struct task *task = first; task; task = task->next)
        task->closing = task->ended && !task->retired;
    ticks_drain(take_tick, env);
    for (struct task *task = first; task; task = task->next)
        if (task->closing)
            retire(env, task);
}

/* PROFILE_NONE if the thread has no Java frame. */
static uint32_t read_stack(JNIEnv *env, const struct task *task)
{
    struct raw_frame *frames = NULL;
    jthread thread = (*env)->NewLocalRef(env, task->object);
    int count = thread ? stacks_read(thread, &frames) : 0;
    (*env)->DeleteLocalRef(env, thread);
    return count ? stacks_add(env, frames, count) : PROFILE_NONE;
}

/* A thread that JVMTI calls runnable may be blocked in a system call, so the kernel is asked. What
 * a thread used before it blocked waits for its next sample. */
static void poll_running(JNIEnv *env, struct task *task, uint64_t now)
{
    uint64_t meter = ticks_meter(task), weight = meter - task->booked;
    bool is_due = task->last_frame == PROFILE_NONE || weight >= settings.interval / 2;
    if (meter <= task->booked || !is_due || !tasks_read_status(task, false))
        return;
    uint32_t node = read_stack(env, task);
    if (node == PROFILE_NONE)
        return;
    book(task, weight);
    add_sample(env, task, now, weight, node);
}

/* A thread that has not run since the last poll still has the same stack. */
static void poll_waiting(JNIEnv *env, struct task *task, uint64_t now)
{
    uint64_t cpu = ticks_cpu_ns(task->tid), ran = cpu - task->polled_cpu;
    if (now < task->polled_ns + ran + settings.interval / 2 || cpu < task->polled_cpu)
        return;
    if (ran || task->waiting_frame == PROFILE_NONE)
        task->waiting_frame = read_stack(env, task);
    if (task->waiting_frame != PROFILE_NONE)
        add(task, now, now - task->polled_ns - ran, 1, task->waiting_frame);
    task->polled_ns = now;
    task->polled_cpu = cpu;
}

void collector_poll(JNIEnv *env)
{
    for (struct task *task = tasks_first(); task; task = task->next) {
        if (task->ended || !task->object)
            continue;
        if (!settings.walks)
            poll_running(env, task, monotonic_ns());
        if (counts_waiting && !task->serves_vm)
            poll_waiting(env, task, monotonic_ns());
    }
}

void collector_settle(JNIEnv *env, struct arena *arena)
{
    collector_drain(env);
    for (struct task *task = tasks_first(); task; task = task->next) {
        if (task->retired)
            continue;
        if (!task->object)
            tasks_read_status(task, true);
        const char *name = name_of(env, arena, task);
        uint64_t meter = ticks_meter(task);
        book_rest(task, task->ended ? task->last_meter : meter, name);
        if (!task->row)
            continue;
        task->row->is_java = task->object != NULL;
        task->row->kind = task->object ? PROFILE_PROGRAM : tasks_classify(&name);
        task->row->name = name;
        task->row->members = 1;
    }
    for (struct row *family = journal_families(); family; family = family->hh.next) {
        if (family->unsampled)
            journal_add((struct entry){monotonic_ns() - started_ns, family->unsampled, family->heir,
                                       0, NODE_UNSAMPLED});
        family->unsampled = 0;
    }
}
