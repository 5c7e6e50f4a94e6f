#include "stillness.h"

#include <stdlib.h>
#include <time.h>

#include "cvm.h"
#include "virtual.h"

/* How long threads get to leave a probe or a loop that counts in locals, and how long the others
 * wait for them. */
#define PATIENCE_NS 1500000000U
#define SOLIDARITY_NS 10000000U
enum { SHORTEST_RUN_NS = 20000, LONGEST_RUN_NS = 2000000, FEWEST_ROUNDS = 40 };

struct stillness {
    JNIEnv *env;
    struct arena arena;
    struct frame_map frames;
    const struct thread *threads, *self;
    struct subject *subjects; /* plain threads, then carriers, then virtual threads */
    size_t plain_count, platform_count, count;
    bool can_suspend, virtual_suspended;
    group_visitor *visit;
    void *context;
    struct tally scratch;
};

/* The capability has one owner at a time, and a debugger needs it. */
static bool hold_can_suspend(bool hold)
{
    const jvmtiCapabilities capability = {.can_suspend = 1};
    return (hold ? (*jvmti)->AddCapabilities
                 : (*jvmti)->RelinquishCapabilities)(jvmti, &capability) == JVMTI_ERROR_NONE;
}

static void add_subject(struct stillness *s, struct subject subject)
{
    struct subject *subjects = arena_grow(&s->arena, s->subjects, s->count, sizeof *subjects);
    if (subjects) {
        subjects[s->count++] = subject;
        s->subjects = subjects;
    }
}

static void add_virtual_subjects(struct stillness *s)
{
    jthread *objects, self = NULL;
    jint count = virtual_list(s->env, &objects);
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

/* On CVM, a thread that is about to stop can wipe out the note that it is suspended. */
void stillness_resume(struct subject *subject)
{
    while (subject->suspended &&
           (*jvmti)->ResumeThread(jvmti, subject->object) == JVMTI_ERROR_THREAD_NOT_SUSPENDED &&
           cvm_is_here())
        (*jvmti)->SuspendThread(jvmti, subject->object);
    if (subject->suspended)
        cvm_end_suspension();
    subject->suspended = false;
}

/* One that has to be let go is tried again in later rounds, and in the end read as it runs. */
void stillness_suspend(struct subject *subject)
{
    cvm_begin_suspension();
    subject->suspended = (*jvmti)->SuspendThread(jvmti, subject->object) == JVMTI_ERROR_NONE;
    if (!subject->suspended)
        cvm_end_suspension();
    bool escapes = subject->suspended && cvm_may_hold_locks(subject->object);
    if (escapes)
        stillness_resume(subject);
    subject->escapes = escapes ? subject->escapes + 1 : 0;
}

static void add_platform_subjects(struct stillness *s, struct thread *threads, bool carriers)
{
    for (struct thread *t = threads; t; t = t->next)
        if (t->is_carrier == carriers)
            add_subject(s, (struct subject){.object = t->object, .record = t});
}

static void stop_all(struct stillness *s)
{
    s->can_suspend = hold_can_suspend(true);
    if (s->can_suspend && virtual_in_use())
        s->virtual_suspended = virtual_suspend_all(s->env, true);
    for (size_t i = 0; i < s->platform_count && s->can_suspend; i++)
        if (s->subjects[i].record != s->self)
            stillness_suspend(&s->subjects[i]);
}

static void resume_all(struct stillness *s)
{
    for (size_t i = 0; i < s->platform_count; i++)
        stillness_resume(&s->subjects[i]);
    if (s->virtual_suspended)
        virtual_suspend_all(s->env, false);
    if (s->can_suspend)
        hold_can_suspend(false);
}

/* Changes when the subject leaves a loop of `method`. A virtual thread may count on any carrier. */
static uint64_t progress(struct stillness *s, const struct subject *subject,
                         const struct method *method)
{
    uint64_t sum = 0, *values = tally_scratch(&s->scratch, method);
    for (const struct thread *t = s->threads; t && values; t = t->next)
        if ((subject->record ? t == subject->record : t->is_carrier) && t->counters &&
            store->read(s->env, t->counters, method, true, values))
            for (uint32_t i = 0; i < method_values(method); i++)
                sum += values[i];

    return sum;
}

/* In a loop that counts in locals, the counters show the thread as it was on entering the loop.
 * That will do once it has left the one in which we first found it. */
static bool settle(struct stillness *s, struct subject *subject)
{
    const struct method *method = NULL;
    enum crw_stop_kind kind = frames_top(&s->frames, subject->object, &method);
    if (subject->record && subject->record->state & THREAD_MUTED)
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
static bool nudge(struct stillness *s, struct subject *subjects, size_t count, long run_ns)
{
    size_t unsettled = 0;
    for (struct subject *subject = subjects; subject < subjects + count; subject++) {
        if (!subject->settled && subject->suspended)
            subject->settled = settle(s, subject);
        else if (!subject->settled)
            subject->settled = !subject->escapes || subject->escapes >= FEWEST_ROUNDS;
        unsettled += !subject->settled;
    }
    for (size_t i = 0; i < count && unsettled; i++)
        if (!subjects[i].settled)
            stillness_resume(&subjects[i]);
    if (unsettled)
        nanosleep(&(struct timespec){0, run_ns}, NULL);
    for (size_t i = 0; i < count && unsettled; i++)
        if (!subjects[i].settled)
            stillness_suspend(&subjects[i]);
    return unsettled;
}

/* A plain thread's counters are its own, so it need not wait for the others to settle. */
static void visit_plain(struct stillness *s, bool only_settled)
{
    for (struct subject *subject = s->subjects; subject < s->subjects + s->plain_count; subject++) {
        if (!subject->visited && (subject->settled || !only_settled)) {
            s->visit(s->context, &s->frames, subject, 1);
            subject->visited = true;
            stillness_resume(subject);
        }
    }
}

static void settle_together(struct stillness *s, struct subject *subjects, size_t count,
                            uint64_t began)
{
    long run_ns = SHORTEST_RUN_NS;
    for (int round = 0; nudge(s, subjects, count, run_ns); round++) {
        if (monotonic_ns() - began > SOLIDARITY_NS)
            visit_plain(s, true);
        if (round >= FEWEST_ROUNDS && monotonic_ns() - began > PATIENCE_NS)
            return;
        run_ns += run_ns < LONGEST_RUN_NS ? run_ns / 16 : 0;
    }
}

/* Virtual threads go one at a time, so that any progress on the carriers is that thread's. */
static void visit_all(struct stillness *s)
{
    uint64_t began = monotonic_ns();
    settle_together(s, s->subjects, s->platform_count, began);
    visit_plain(s, false);
    add_virtual_subjects(s);
    for (size_t i = s->platform_count; i < s->count; i++)
        settle_together(s, &s->subjects[i], 1, began);
    if (s->count > s->plain_count)
        s->visit(s->context, &s->frames, s->subjects + s->plain_count, s->count - s->plain_count);
}

bool stillness_visit(JNIEnv *env, struct thread *threads, group_visitor *visit, void *context)
{
    struct stillness *s = calloc(1, sizeof *s);
    if (!s)
        return false;
    s->env = s->frames.env = env;
    s->threads = threads;
    s->self = threads_current();
    s->visit = visit;
    s->context = context;
    add_platform_subjects(s, threads, false);
    s->plain_count = s->count;
    add_platform_subjects(s, threads, true);
    s->platform_count = s->count;

    stop_all(s);
    visit_all(s);
    resume_all(s);

    bool whole = !s->arena.failed;
    frames_release(&s->frames);
    tally_release(&s->scratch);
    arena_release(&s->arena);
    free(s);
    return whole;
}
