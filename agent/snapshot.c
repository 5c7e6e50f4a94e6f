#include "snapshot.h"

#include <stdlib.h>
#include <time.h>

#include "frames.h"
#include "threads.h"
#include "virtual.h"

/* How long threads get to leave a probe or a loop that counts in locals. */
#define PATIENCE_NS 1500000000U
enum { SHORTEST_RUN_NS = 20000, LONGEST_RUN_NS = 2000000, FEWEST_ROUNDS = 40, LIVE_ROWS = 2000 };

/* A platform thread, or a virtual one, which has no record. */
struct subject {
    jthread object;
    const struct thread *record;
    const struct method *loop_method; /* where it was last found in a loop */
    uint64_t loop_mark;
    bool suspended, settled, loop_is_new;
};

struct snapshot {
    JNIEnv *env;
    struct arena arena;
    struct frame_map frames;
    const struct thread *threads, *self;
    struct subject *subjects; /* platform threads first */
    size_t platform_count, count;
    bool can_suspend, virtual_suspended;
    struct tally thread, again; /* scratch */
};

/* The capability has one owner at a time, and a debugger needs it. */
static bool hold_can_suspend(bool hold)
{
    const jvmtiCapabilities capability = {.can_suspend = 1};
    return (hold ? (*jvmti)->AddCapabilities
                 : (*jvmti)->RelinquishCapabilities)(jvmti, &capability) == JVMTI_ERROR_NONE;
}

static void add_subject(struct snapshot *s, struct subject subject)
{
    struct subject *subjects = arena_grow(&s->arena, s->subjects, s->count, sizeof *subjects);
    if (subjects) {
        subjects[s->count++] = subject;
        s->subjects = subjects;
    }
}

static void add_virtual_subjects(struct snapshot *s)
{
    jthread *objects, self = NULL;
    jint count = virtual_list(&objects);
    vm_expect_references(s->env, count);
    if (count)
        (*jvmti)->GetCurrentThread(jvmti, &self);
    for (jint i = 0; i < count; i++) {
        jint state = 0;
        (*jvmti)->GetThreadState(jvmti, objects[i], &state);
        bool stopped = s->virtual_suspended && !(*s->env)->IsSameObject(s->env, objects[i], self);
        if (state & JVMTI_THREAD_STATE_ALIVE)
            add_subject(s, (struct subject){.object = objects[i], .suspended = stopped});
    }
    vm_free(objects);
}

static void suspend(struct subject *subject)
{
    subject->suspended = (*jvmti)->SuspendThread(jvmti, subject->object) == JVMTI_ERROR_NONE;
}

static void stop_all(struct snapshot *s)
{
    for (const struct thread *t = s->threads; t; t = t->next)
        add_subject(s, (struct subject){.object = t->object, .record = t});
    s->platform_count = s->count;
    s->can_suspend = hold_can_suspend(true);
    if (s->can_suspend && virtual_in_use())
        s->virtual_suspended = virtual_suspend_all(s->env, true);
    for (size_t i = 0; i < s->platform_count && s->can_suspend; i++)
        if (s->subjects[i].record != s->self)
            suspend(&s->subjects[i]);
}

static void resume_all(struct snapshot *s)
{
    for (size_t i = 0; i < s->platform_count; i++)
        if (s->subjects[i].suspended)
            (*jvmti)->ResumeThread(jvmti, s->subjects[i].object);
    if (s->virtual_suspended)
        virtual_suspend_all(s->env, false);
    if (s->can_suspend)
        hold_can_suspend(false);
}

/* Changes when the subject leaves a loop of `method`. A virtual thread may count on any carrier. */
static uint64_t progress(struct snapshot *s, const struct subject *subject,
                         const struct method *method)
{
    uint64_t sum = 0, *values = tally_scratch(&s->thread, method);
    for (const struct thread *t = s->threads; t && values; t = t->next)
        if ((subject->record ? t == subject->record : t->is_carrier) && t->counters &&
            store->read(s->env, t->counters, method, true, values))
            for (uint32_t i = 0; i < method_values(method); i++)
                sum += values[i];

    return sum;
}

/* In a loop that counts in locals, the counters show the thread as it was on entering the loop.
 * That will do once it has left the one in which we first found it. */
static bool settle(struct snapshot *s, struct subject *subject)
{
    const struct method *method = NULL;
    enum crw_stop_kind kind = frames_top(&s->frames, subject->object, &method);
    if (subject->record && subject->record->muted)
        return false;
    if (kind != CRW_STOP_IN_LOOP)
        return kind != CRW_STOP_IN_PROBE;
    uint64_t mark = progress(s, subject, method);
    subject->loop_is_new =
        subject->loop_method && (subject->loop_method != method || subject->loop_mark != mark);
    subject->loop_method = method;
    subject->loop_mark = mark;
    return subject->loop_is_new;
}

/* Lets the threads that stand where their counters are unclear run on a little, and stops them
 * again. Returns whether there were any. */
static bool nudge(struct snapshot *s, struct subject *subjects, size_t count, long run_ns)
{
    size_t unsettled = 0;
    for (struct subject *subject = subjects; subject < subjects + count; subject++) {
        subject->settled = subject->settled || !subject->suspended || settle(s, subject);
        unsettled += !subject->settled;
    }
    for (size_t i = 0; i < count && unsettled; i++)
        if (!subjects[i].settled)
            (*jvmti)->ResumeThread(jvmti, subjects[i].object);
    if (unsettled)
        nanosleep(&(struct timespec){0, run_ns}, NULL);
    for (size_t i = 0; i < count && unsettled; i++)
        if (!subjects[i].settled)
            suspend(&subjects[i]);
    return unsettled;
}

static void settle_together(struct snapshot *s, struct subject *subjects, size_t count,
                            uint64_t deadline)
{
    long run_ns = SHORTEST_RUN_NS;
    for (int round = 0; nudge(s, subjects, count, run_ns); round++) {
        if (round >= FEWEST_ROUNDS && monotonic_ns() > deadline)
            return;
        run_ns += run_ns < LONGEST_RUN_NS ? run_ns / 16 : 0;
    }
}

/* Virtual threads go one at a time, so that any progress on the carriers is that thread's. */
static void settle_all(struct snapshot *s)
{
    uint64_t deadline = monotonic_ns() + PATIENCE_NS;
    settle_together(s, s->subjects, s->platform_count, deadline);
    add_virtual_subjects(s);
    for (size_t i = s->platform_count; i < s->count; i++)
        settle_together(s, &s->subjects[i], 1, deadline);
}

/* Without suspension the counters are read again after the frames. If any moved, the methods that
 * they belong to are inexact, and so are those with frames. */
static void mark_movement(struct tally *before, const struct tally *after)
{
    bool moved = false;
    for (const struct tally_entry *later = after->entries; later; later = later->next) {
        struct tally_entry *entry = tally_entry(before, later->method);
        for (uint32_t i = 0; entry && i < method_values(later->method); i++) {
            entry->bound += later->values[i] - entry->values[i];
            moved |= later->values[i] != entry->values[i];
        }
    }
    for (struct tally_entry *entry = before->entries; entry && moved; entry = entry->next)
        entry->bound += entry->stop_count > 0 || entry->bound > 0;
}

/* Carriers and virtual threads are read as one. */
static bool in_group(const struct subject *subject, const struct subject *single)
{
    return single ? subject == single : !subject->record || subject->record->is_carrier;
}

/* Reads one platform thread, or with NULL all virtual threads and their carriers. */
static void read_group(struct snapshot *s, const struct subject *single, struct ledger *ledger)
{
    const struct subject *first = single ? single : s->subjects;
    const struct subject *end = single ? single + 1 : s->subjects + s->count, *subject;
    bool still = true;
    for (subject = first; subject < end; subject++) {
        if (in_group(subject, single) && subject->record) {
            threads_read_all(s->env, subject->record, &s->thread);
            still &= subject->suspended || subject->record == s->self;
        }
    }
    for (subject = first; subject < end; subject++)
        if (in_group(subject, single))
            frames_add(&s->frames, subject->object, subject->loop_is_new, &s->thread);
    for (subject = first; subject < end && !still; subject++)
        if (in_group(subject, single) && subject->record)
            threads_read(s->env, subject->record->counters, !single, &s->again);
    mark_movement(&s->thread, &s->again);
    if (single || s->thread.entries)
        ledger_add(ledger, single ? threads_name(s->env, &s->arena, single->record) : CARRIERS,
                   &s->thread, LIVE_ROWS);
    tally_release(&s->thread);
    tally_release(&s->again);
}

/* These threads share their counters and hide their frames, so any of their counts may be off. */
static void read_strays(struct snapshot *s, struct ledger *ledger)
{
    threads_read(s->env, store->strays, true, &s->thread);
    if (s->thread.entries)
        ledger_add(ledger, "(threads unknown to JVMTI)", &s->thread, UINT32_MAX);
    tally_release(&s->thread);
}

void snapshot_take(JNIEnv *env, struct ledger *ledger)
{
    const struct ledger *ended;
    struct snapshot *s = calloc(1, sizeof *s);
    if (!s) {
        ledger->total.arena.failed = true;
        return;
    }
    s->env = s->frames.env = env;
    s->threads = threads_lock(&s->self, &ended);
    stop_all(s);
    settle_all(s);
    ledger_merge(ledger, ended);
    for (size_t i = 0; i < s->platform_count; i++)
        if (!s->subjects[i].record->is_carrier)
            read_group(s, &s->subjects[i], ledger);
    read_group(s, NULL, ledger);
    read_strays(s, ledger);
    resume_all(s);
    threads_unlock();

    ledger->total.arena.failed |= s->arena.failed;
    frames_release(&s->frames);
    arena_release(&s->arena);
    free(s);
}
