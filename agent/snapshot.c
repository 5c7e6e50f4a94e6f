#include "snapshot.h"

#include <stdlib.h>

#include "options.h"
#include "readout.h"
#include "scope.h"
#include "stillness.h"

enum { LIVE_ROWS = 2000 };

/* Like a thread's offset: for the virtual threads with their carriers, and for the strays. */
static struct tally *carried_offset, *stray_offset;
static bool lost_offset; /* for want of memory, and so no profile can be right until a reset */

struct snapshot {
    JNIEnv *env;
    struct ledger *all, *own; /* NULL if the offsets are to move instead */
    int sign;                 /* of that move */
    bool saw_carried;
    struct tally group, again; /* scratch */
};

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

static void read_group(struct snapshot *s, struct frame_map *frames, const struct subject *group,
                       const struct subject *end)
{
    const struct subject *subject;
    bool still = true;
    for (subject = group; subject < end && subject->record; subject++) {
        threads_read_all(s->env, subject->record, &s->group);
        still &= subject->suspended || subject->record == threads_current();
    }
    for (subject = group; subject < end; subject++)
        frames_add(frames, subject->object,
                   subject->record ? subject->record->at_rest : scope_at_rest(s->env, NULL),
                   subject->loop_is_new, &s->group);
    for (subject = group; subject < end && subject->record && !still; subject++)
        readout_add(s->env, subject->record->counters, subject->record->is_carrier, &s->again);
    mark_movement(&s->group, &s->again);
    tally_release(&s->again);
}

/* Takes what has been read of a group, which may be nothing. Returns whether a ledger wants it. */
static bool apply_offset(struct snapshot *s, struct tally **offset)
{
    if (s->all) {
        if (*offset)
            tally_fold(&s->group, *offset, 1);
        return true;
    }
    if (s->group.entries && !*offset)
        *offset = calloc(1, sizeof **offset);
    if (*offset)
        tally_fold(*offset, &s->group, s->sign);
    lost_offset |= s->group.entries && !*offset;
    return false;
}

static void book_thread(struct snapshot *s, struct thread *thread)
{
    if (apply_offset(s, &thread->offset) && thread->was_measured) {
        const char *name = threads_name(s->env, &s->group.arena, thread);
        ledger_add(s->all, name, &s->group, LIVE_ROWS);
        if (thread == threads_current())
            ledger_add(s->own, name, &s->group, LIVE_ROWS);
    }
    tally_release(&s->group);
}

static void book_carried(struct snapshot *s)
{
    if (apply_offset(s, &carried_offset) && s->group.entries) {
        if (threads_carriers_race())
            tally_doubt_all(&s->group);
        ledger_add(s->all, CARRIERS, &s->group, LIVE_ROWS);
    }
    s->saw_carried = true;
    tally_release(&s->group);
}

/* These threads share their counters and hide their frames, so any of their counts may be off. */
static void book_strays(struct snapshot *s, bool live)
{
    if (live && !options.stable && !options.within.count)
        readout_add(s->env, store->strays, true, &s->group);
    if (apply_offset(s, &stray_offset) && !tally_is_idle(&s->group)) {
        tally_doubt_all(&s->group);
        ledger_add(s->all, "(threads unknown to JVMTI)", &s->group, UINT32_MAX);
    }
    tally_release(&s->group);
}

static void visit(void *context, struct frame_map *frames, const struct subject *group,
                  size_t count)
{
    struct snapshot *s = context;
    read_group(s, frames, group, group + count);
    if (group->record && !group->record->is_carrier)
        book_thread(s, group->record);
    else
        book_carried(s);
}

/* Unless `live`, only the offsets are read. False when memory is short. */
static bool sweep(JNIEnv *env, struct census *census, bool live, struct ledger *all,
                  struct ledger *own, int sign)
{
    struct snapshot *s = calloc(1, sizeof *s);
    if (!s)
        return false;
    s->env = env;
    s->all = all;
    s->own = own;
    s->sign = sign;
    bool whole = !live || stillness_visit(env, census->live, visit, s);
    for (struct thread *thread = census->live; thread && !live; thread = thread->next)
        if (!thread->is_carrier)
            book_thread(s, thread);
    if (!s->saw_carried)
        book_carried(s);
    book_strays(s, live);
    free(s);
    return whole;
}

static void begin(JNIEnv *env, struct census *census, bool has_history)
{
    for (struct thread *thread = census->live; thread; thread = thread->next)
        thread->was_measured = true;
    lost_offset |= has_history && !sweep(env, census, true, NULL, NULL, -1);
    census->measuring = true;
}

void snapshot_begin(JNIEnv *env, bool has_history)
{
    begin(env, threads_lock(), has_history);
    threads_unlock();
}

void snapshot_end(JNIEnv *env)
{
    struct census *census = threads_lock();
    lost_offset |= !sweep(env, census, true, NULL, NULL, 1);
    census->measuring = false;
    threads_unlock();
}

static void drop(struct tally **offset)
{
    tally_free(*offset);
    *offset = NULL;
}

void snapshot_reset(JNIEnv *env)
{
    struct census *census = threads_lock();
    for (struct thread *thread = census->live; thread; thread = thread->next) {
        drop(&thread->offset);
        thread->was_measured = census->measuring;
    }
    drop(&carried_offset);
    drop(&stray_offset);
    ledger_release(&census->ended);
    lost_offset = false;
    if (census->measuring)
        begin(env, census, true);
    threads_unlock();
}

void snapshot_take(JNIEnv *env, struct ledger *all, struct ledger *own)
{
    struct census *census = threads_lock();
    ledger_merge(all, &census->ended);
    all->total.arena.failed |= !sweep(env, census, census->measuring, all, own, 0) || lost_offset;
    threads_unlock();
}
