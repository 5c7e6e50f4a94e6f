#include "crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <utlist.h>

#include "../options.h"
#include "../tally.h"
#include "../virtual.h"
#include "reveal.h"
#include "steps.h"
#include "switches.h"

enum { FIRST_FRAMES = 64, ENDED_ROWS = 200 };

_Thread_local struct stepper *crew_own STATIC_TLS;
static _Thread_local bool muted;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stepper *live;
static struct crew_sums ended;
static uint64_t estimate; /* of all bytecodes, before the last reset too */

static bool is_virtual(JNIEnv *env, jthread thread)
{
    struct arena arena = {0};
    const char *name = vm_class_name(&arena, (*env)->GetObjectClass(env, thread));
    bool found = name && strcmp(name, "java/lang/VirtualThread") == 0;
    arena_release(&arena);
    return found;
}

static struct stepper *enlist(JNIEnv *env, jthread thread)
{
    struct stepper *s = calloc(1, sizeof *s);
    struct step_frame *frames = calloc(FIRST_FRAMES, sizeof *frames);
    if (s && frames) {
        s->top = s->frames = frames;
        s->frames_end = frames + FIRST_FRAMES;
        s->top->path = &s->book.root;
        s->unsure = s->book.frugal = true;
        s->object = (*env)->NewGlobalRef(env, thread);
        s->is_carrier = is_virtual(env, thread) || virtual_is_carrier(env, thread);
        s->serves_vm = !s->is_carrier && vm_is_jdk_thread(env, thread);
    } else {
        free(s);
        free(frames);
        s = NULL;
    }
    pthread_mutex_lock(&lock);
    if (s)
        DL_APPEND(live, s);
    ended.total.arena.failed |= !s;
    pthread_mutex_unlock(&lock);
    return s;
}

/* Virtual threads cannot be listed, so each finds out here that stepping has stopped. */
struct stepper *crew_attend(JNIEnv *env, jthread thread)
{
    struct stepper *s = crew_own;
    if (muted)
        return NULL;
    if (!switches_running()) {
        switches_off(thread);
        if (!switches_running() || !switches_wake(thread))
            return NULL;
    }
    if (!s)
        return crew_own = enlist(env, thread);
    pthread_mutex_lock(&lock);
    s->attention = !switches_running();
    bool outdated = atomic_exchange(&s->outdated, false);
    pthread_mutex_unlock(&lock);
    if (outdated && s->revealing.id)
        reveal_end(s, thread, NULL);
    if (outdated) {
        s->top = s->frames;
        s->unsure = true;
        s->echo = false;
    }
    return s;
}

void crew_outdate(void)
{
    pthread_mutex_lock(&lock);
    for (struct stepper *s = live; s; s = s->next)
        s->attention = s->outdated = true;
    pthread_mutex_unlock(&lock);
}

/* Needs the lock, at which the thread will wait before its next step but one. */
static void copy_book(struct stepper *s, struct book *to)
{
    s->attention = true;
    for (;; sched_yield()) {
        unsigned edition = s->edition;
        if (edition % 2)
            continue;
        book_add(to, &s->book, BOOK_ALL);
        atomic_thread_fence(memory_order_acquire);
        if (edition == s->edition)
            return;
        book_release(to);
    }
}

static struct crew_row *find_row(const struct crew_sums *sums, const char *name)
{
    struct crew_row *row = sums->rows;
    while (row && strcmp(row->name, name) != 0)
        row = row->next;
    return row;
}

/* From `limit` rows on, names lose their numbers, and from twice as many they share one row. */
static struct crew_row *choose_row(struct crew_sums *sums, const char *name, uint32_t limit)
{
    char kind[LONGEST_BLURRED];
    if (!find_row(sums, name) && sums->row_count >= limit && strcmp(name, CARRIERS) != 0)
        name = blur_thread_name(name, kind) && (sums->row_count / 2 < limit || find_row(sums, kind))
                   ? kind
                   : OTHER_THREADS;
    struct crew_row *row = find_row(sums, name);
    if (row || !(name = arena_strdup(&sums->total.arena, name)) ||
        !(row = ARENA_NEW(&sums->total.arena, struct crew_row, 1)))
        return row;
    row->name = name;
    LL_APPEND(sums->rows, row);
    sums->row_count++;
    return row;
}

static const char *row_name(JNIEnv *env, struct arena *arena, const struct stepper *s)
{
    jvmtiThreadInfo info = {0};
    if (s->is_carrier)
        return CARRIERS;
    (*jvmti)->GetThreadInfo(jvmti, s->object, &info);
    (*env)->DeleteLocalRef(env, info.thread_group);
    (*env)->DeleteLocalRef(env, info.context_class_loader);
    return vm_text(arena, info.name);
}

static unsigned row_parts(void)
{
    return options.thread ? BOOK_ALL : BOOK_PATHS;
}

static void add_thread(JNIEnv *env, struct crew_sums *sums, struct stepper *s, uint32_t limit)
{
    struct book book = {0};
    copy_book(s, &book);
    book_add(&book, &s->baseline, BOOK_ALL | BOOK_SUBTRACT);
    uint64_t bytecodes = book_add(&sums->total, &book, BOOK_COUNTS);
    struct crew_row *row = choose_row(sums, row_name(env, &book.arena, s), limit);
    if (row) {
        row->members++;
        row->bytecodes += bytecodes;
        book_add(&row->book, &book, row_parts());
    }
    book_release(&book);
}

/* Each step that is counted moves the edition on by two. */
static void add_to_estimate(struct stepper *s)
{
    unsigned steps = (s->edition - s->edition_estimated) / 2;
    s->edition_estimated += 2 * steps;
    estimate += steps;
}

void crew_on_thread_end(JNIEnv *env)
{
    struct stepper *s = crew_own;
    if (!s)
        return;
    crew_own = NULL;
    pthread_mutex_lock(&lock);
    add_thread(env, &ended, s, ENDED_ROWS);
    add_to_estimate(s);
    DL_DELETE(live, s);
    pthread_mutex_unlock(&lock);
    (*env)->DeleteGlobalRef(env, s->object);
    book_release(&s->book);
    book_release(&s->baseline);
    free(s->frames);
    free(s->trace);
    free(s);
}

void crew_add_up(JNIEnv *env, struct crew_sums *sums)
{
    pthread_mutex_lock(&lock);
    book_add(&sums->total, &ended.total, BOOK_COUNTS);
    for (const struct crew_row *from = ended.rows; from; from = from->next) {
        struct crew_row *row = choose_row(sums, from->name, UINT32_MAX);
        if (!row)
            break;
        row->members = from->members;
        row->bytecodes = from->bytecodes;
        book_add(&row->book, &from->book, row_parts());
    }
    for (struct stepper *s = live; s; s = s->next)
        add_thread(env, sums, s, UINT32_MAX);
    pthread_mutex_unlock(&lock);
}

void crew_release(struct crew_sums *sums)
{
    for (struct crew_row *row = sums->rows; row; row = row->next)
        book_release(&row->book);
    book_release(&sums->total);
    sums->rows = NULL;
    sums->row_count = 0;
}

/* Only its own thread writes to a book, so a reset keeps a copy to subtract. */
void crew_reset(void)
{
    pthread_mutex_lock(&lock);
    crew_release(&ended);
    for (struct stepper *s = live; s; s = s->next) {
        book_release(&s->baseline);
        copy_book(s, &s->baseline);
    }
    pthread_mutex_unlock(&lock);
}

void crew_add_own(JNIEnv *env, struct crew_sums *sums)
{
    pthread_mutex_lock(&lock);
    if (crew_own)
        add_thread(env, sums, crew_own, UINT32_MAX);
    pthread_mutex_unlock(&lock);
}

void steps_mute(bool on)
{
    muted = on;
    if (crew_own)
        crew_own->attention = true;
}

uint64_t steps_estimate_bytecodes(void)
{
    pthread_mutex_lock(&lock);
    for (struct stepper *s = live; s; s = s->next)
        add_to_estimate(s);
    uint64_t sum = estimate;
    pthread_mutex_unlock(&lock);
    return sum;
}
