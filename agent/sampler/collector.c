#include "collector.h"

#include <stdlib.h>

#include "../options.h"
#include "../threads.h"
#include "../virtual.h"
#include "parked.h"
#include "stacks.h"

enum { LONGEST_KERNEL_TICK_NS = 10000000 };

static struct ticks_settings settings;
static bool counts_waiting;
static uint64_t origin, total, overhead;
static struct arena scratch;

void collector_start(const struct ticks_settings *given, bool wall, uint64_t origin_ns)
{
    settings = *given;
    counts_waiting = wall;
    origin = origin_ns;
}

void collector_reset(JNIEnv *env)
{
    journal_reset();
    for (struct task *task = tasks_first(); task; task = task->next) {
        if (task->object && !task->retired)
            (*env)->DeleteWeakGlobalRef(env, task->object);
        free(task->row);
    }
    tasks_forget();
    stacks_reset(env);
    ticks_forget();
    arena_release(&scratch);
    total = overhead = 0;
}

const char *collector_name(JNIEnv *env, struct arena *arena, jthread object)
{
    const struct thread thread = {.object = object, .is_carrier = virtual_is_carrier(env, object)};
    return threads_name(env, arena, &thread);
}

static const char *name_of(JNIEnv *env, struct arena *arena, struct task *task)
{
    jthread thread = !task->ended && task->object ? (*env)->NewLocalRef(env, task->object) : NULL;
    const char *name = thread ? collector_name(env, arena, thread) : NULL;
    (*env)->DeleteLocalRef(env, thread);
    if (!name || task->ended)
        name = tasks_copy_name(task, arena);
    return name ? name : task->object ? OTHER_THREADS : "";
}

static struct entry entry_for(struct task *task, uint64_t time_ns, uint64_t weight, uint32_t count,
                              uint32_t node)
{
    task->row = task->row ? task->row : calloc(1, sizeof *task->row);
    return (struct entry){time_ns - origin, weight, task->row, count, node};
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
    journal_add(entry_for(task, time_ns, weight, 1, node));
}

static void take_tick(JNIEnv *env, struct tick *tick)
{
    book(tick->task, tick->weight + tick->overhead);
    overhead += tick->overhead;
    if (tick->task->is_ours || !tick->count || (tick->in_agent && !settings.event)) {
        overhead += tick->weight;
        return;
    }
    int count = tick->count;
    struct raw_frame *frames = tick->mount ? parked_complete(env, tick, &count) : tick->frames;
    add_sample(env, tick->task, tick->time_ns, tick->weight, stacks_add(env, frames, count));
}

/* What a thread has used that no sample covers. With within= that lies outside, unless ticks were
 * dropped, and then they stand for an interval each. */
static uint64_t rest_of(const struct task *task)
{
    uint64_t meter = tasks_meter(task), rest = meter > task->booked ? meter - task->booked : 0;
    uint64_t lost = task->dropped * settings.interval;
    return settings.scoped && !task->is_ours && rest > lost ? lost : rest;
}

static uint64_t longest_gap(void)
{
    return 2 * settings.interval + (settings.event ? 0 : LONGEST_KERNEL_TICK_NS);
}

/* It goes to the last sample's stack, unless it is too much to be the gap between two ticks. */
static struct entry rest_entry(struct task *task, uint64_t rest)
{

    uint32_t dropped = task->dropped;
    uint32_t node = dropped                                                    ? NODE_LOST
                    : rest > longest_gap() || task->last_frame == PROFILE_NONE ? NODE_UNSAMPLED
                                                                               : task->last_frame;
    return entry_for(task, monotonic_ns(), rest, dropped, node);
}

/* With a family, the rest of a thread that has no sample waits there for that of a later one. */
static void book_rest(struct task *task, struct row *family)
{
    uint64_t rest = rest_of(task);
    book(task, rest);
    if (task->is_ours)
        overhead += rest;
    else if (family && task->last_frame == PROFILE_NONE && !task->dropped && rest <= longest_gap())
        family->unsampled += rest;
    else if (rest)
        journal_add(rest_entry(task, rest));
    task->dropped = 0;
}

static void retire(JNIEnv *env, struct task *task)
{
    arena_reset(&scratch);
    const char *name = name_of(env, &scratch, task);
    enum profile_thread_kind kind = task->object ? PROFILE_PROGRAM : tasks_classify(&name);
    struct row *family = task->object ? journal_family(name, true) : NULL;
    book_rest(task, family);
    struct row *row =
        task->object || task->row ? journal_retire(task->row, name, kind, task->object) : NULL;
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

/* PROFILE_NONE if the thread has no Java frame, and OUTSIDE if within= leaves it out just now. */
#define OUTSIDE (PROFILE_NONE - 1)
static uint32_t read_stack(JNIEnv *env, const struct task *task)
{
    struct raw_frame *frames = NULL;
    jthread thread = (*env)->NewLocalRef(env, task->object);
    bool is_outside = thread && settings.scoped && threads_is_outside(env, thread);
    int count = thread && !is_outside ? stacks_read(thread, &frames) : 0;
    is_outside |= count && settings.scoped && threads_is_outside(env, thread);
    (*env)->DeleteLocalRef(env, thread);
    return is_outside ? OUTSIDE : count ? stacks_add(env, frames, count) : PROFILE_NONE;
}

/* A thread that JVMTI calls runnable may be blocked in a system call, so the kernel is asked. What
 * a thread used before it blocked waits for its next sample. What it uses on its way to the
 * safepoint belongs to this one: Zero stops only as a method returns. */
static void poll_running(JNIEnv *env, struct task *task, uint64_t now)
{
    uint64_t meter = ticks_meter(task), weight = meter - task->booked;
    bool is_due = task->last_frame == PROFILE_NONE || weight >= settings.interval / 2;
    if (meter <= task->booked || !is_due || !tasks_read_status(task, false))
        return;
    uint32_t node = read_stack(env, task);
    if (node == PROFILE_NONE)
        return;
    uint64_t later = ticks_meter(task);
    weight += later > meter ? later - meter : 0;
    book(task, weight);
    if (node != OUTSIDE)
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
    if (task->waiting_frame < OUTSIDE)
        journal_add(entry_for(task, now, now - task->polled_ns - ran, 1, task->waiting_frame));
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

void collector_close(JNIEnv *env)
{
    collector_drain(env);
    for (struct task *task = tasks_first(); task; task = task->next)
        if (!task->retired)
            book_rest(task, NULL);
}

void collector_append(struct settlement *settlement, struct arena *arena, struct entry entry)
{
    struct entry *entries = entry.weight && entry.row ? arena_grow(arena, settlement->entries,
                                                                   settlement->count, sizeof entry)
                                                      : NULL;
    if (entries) {
        entries[settlement->count++] = entry;
        settlement->entries = entries;
    }
}

static void name_row(JNIEnv *env, struct arena *arena, struct task *task)
{
    const char *name = name_of(env, arena, task);
    task->row->is_java = task->object != NULL;
    task->row->kind = task->object ? PROFILE_PROGRAM : tasks_classify(&name);
    task->row->name = name;
    task->row->members = 1;
}

struct settlement collector_settle(JNIEnv *env, struct arena *arena)
{
    collector_drain(env);
    struct settlement settlement = {.total = total, .overhead = overhead};
    for (struct task *task = tasks_first(); task; task = task->next) {
        if (task->retired)
            continue;
        uint64_t rest = rest_of(task);
        if (!task->object && (rest || task->row))
            tasks_read_status(task, true);
        settlement.total += rest;
        if (task->is_ours)
            settlement.overhead += rest;
        else if (rest)
            collector_append(&settlement, arena, rest_entry(task, rest));
        if (task->row)
            name_row(env, arena, task);
    }
    for (struct row *family = journal_families(); family; family = family->hh.next)
        collector_append(&settlement, arena,
                         (struct entry){monotonic_ns() - origin, family->unsampled, family->heir, 0,
                                        NODE_UNSAMPLED});
    return settlement;
}
