/* monitor=y. The VM posts these events only on its slow path, so a free monitor costs nothing. The
 * work is done before a thread blocks, and not once it holds the monitor. No call is made into the
 * VM under the lock, where a thread could be suspended with it. */
#include <pthread.h>
#include <stdlib.h>

#include "../meter.h"
#include "../options.h"
#include "../origin.h"
#include "../routine.h"
#include "../threads.h"
#include "labels.h"
#include "registry.h"

enum { MOST_FRAMES = 2048, WAITER_LISTS = 256 };

/* A method's id with one version of its code. These outlast resets. */
struct known_routine {
    struct routine_key {
        jmethodID id;
        uintptr_t code_size;
    } key;
    struct routine routine;
};

/* The stacks form a tree. A frame without a routine is a label. */
struct frame {
    struct frame_key {
        const struct frame *parent;
        const struct routine *routine;
        const char *label;
        uintptr_t offset;
    } key;
    uint32_t index; /* in the profile that is being made */
};

struct contention {
    struct contention_key {
        const char *class_name, *thread;
        const struct frame *frame;
    } key;
    uint64_t entries, wait_ns;
};

struct waiter {
    struct waiter *next;
    struct contention *contention;
    uint64_t thread, since_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry routines, frames, contentions;
static struct waiter *waiters[WAITER_LISTS];
static bool measuring;
static jfieldID thread_id;

/* A virtual thread can block on one carrier, and get the monitor on another. */
static uint64_t identify(JNIEnv *env, jthread thread)
{
    jlong id = thread_id && thread ? (*env)->GetLongField(env, thread, thread_id) : 0;
    return id ? (uint64_t)id : (uintptr_t)pthread_self();
}

/* Returns a copy in the registry, or NULL. */
static struct known_routine *keep_routine(const struct routine_key *key, const struct routine *from)
{
    struct known_routine *known = registry_add(&routines, key, sizeof *key, sizeof *known, false);
    struct arena *arena = &routines.arena;
    if (!known)
        return NULL;
    struct routine *to = &known->routine;
    *to = *from;
    if (!from->method) {
        to->class_name = arena_strdup(arena, from->class_name);
        to->name = arena_strdup(arena, from->name);
        to->descriptor = arena_strdup(arena, from->descriptor);
        to->source = arena_strdup(arena, from->source);
    }
    if (from->line_count)
        to->lines = arena_copy(arena, from->lines, from->line_count * sizeof *from->lines);
    return known;
}

static const struct routine *find_routine(JNIEnv *env, jmethodID id)
{
    const struct routine_key key = {id, origin_code_size(id)};
    struct arena scratch = {0};
    struct routine fresh;
    pthread_mutex_lock(&lock);
    struct known_routine *known = registry_find(&routines, &key, sizeof key);
    if (!known) {
        pthread_mutex_unlock(&lock);
        bool named = routine_describe(env, &scratch, id, &fresh);
        pthread_mutex_lock(&lock);
        known = registry_find(&routines, &key, sizeof key);
        known = known || !named ? known : keep_routine(&key, &fresh);
    }
    bool whole = known && !routines.arena.failed;
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
    return whole ? &known->routine : NULL;
}

/* Returns the current thread's frames, innermost first, to be freed. */
static struct frame_key *read_stack(JNIEnv *env, jint *depth)
{
    jint most = options.depth && options.depth < MOST_FRAMES ? (jint)options.depth : MOST_FRAMES;
    jvmtiFrameInfo *found = malloc((size_t)most * sizeof *found);
    *depth = 0;
    if (found)
        (*jvmti)->GetStackTrace(jvmti, NULL, 0, most, found, depth);
    struct frame_key *stack = calloc((size_t)*depth + 1, sizeof *stack);
    for (jint i = 0; stack && i < *depth; i++) {
        stack[i].routine = find_routine(env, found[i].method);
        stack[i].label = stack[i].routine ? NULL : "[unknown method]";
        stack[i].offset = stack[i].routine ? (uint32_t)found[i].location : 0;
    }
    if (stack && (!*depth || *depth == MOST_FRAMES))
        stack[*depth].label = *depth ? "[truncated]" : "[outside Java]";
    *depth += stack && stack[*depth].label;
    free(found);
    return stack;
}

static const struct frame *intern_frame(struct frame_key key, const struct frame *parent,
                                        bool essential)
{
    key.parent = parent;
    return registry_intern(&frames, &key, sizeof key, sizeof(struct frame), essential);
}

/* Without memory, a contention keeps only its class and its innermost frame. */
static struct contention *file(struct contention_key key, const struct frame_key *stack, jint depth)
{
    do
        key.frame = intern_frame(stack[--depth], key.frame, false);
    while (key.frame && depth);
    struct contention *found =
        key.frame ? registry_intern(&contentions, &key, sizeof key, sizeof *found, false) : NULL;
    if (found)
        return found;
    key.frame = intern_frame((struct frame_key){.label = PROFILE_FOLDED}, NULL, true);
    key.frame = intern_frame(stack[0], key.frame, true);
    key.thread = OTHER_THREADS;
    return key.frame ? registry_intern(&contentions, &key, sizeof key, sizeof *found, true) : NULL;
}

static struct waiter **list_of(uint64_t thread)
{
    return &waiters[(thread ^ thread >> 12 ^ thread >> 20) % WAITER_LISTS];
}

/* Under the lock. */
static void end_wait(uint64_t thread, uint64_t now)
{
    for (struct waiter **at = list_of(thread), *waiter; (waiter = *at); at = &waiter->next) {
        if (waiter->thread == thread) {
            waiter->contention->wait_ns += now - waiter->since_ns;
            *at = waiter->next;
            free(waiter);
            return;
        }
    }
}

static void JNICALL on_contended(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)unused;
    if (threads_muted() || vm_is_our_thread(env, thread))
        return;
    jclass klass = (*env)->GetObjectClass(env, monitor);
    const struct contention_key key = {labels_class(klass), labels_thread(env), NULL};
    jint depth;
    struct frame_key *stack = read_stack(env, &depth);
    struct waiter *waiter = stack ? malloc(sizeof *waiter) : NULL;
    uint64_t id = identify(env, thread);

    pthread_mutex_lock(&lock);
    struct contention *contention = measuring && waiter ? file(key, stack, depth) : NULL;
    if (contention) {
        uint64_t now = monotonic_ns();
        end_wait(id, now);
        contention->entries++;
        *waiter = (struct waiter){*list_of(id), contention, id, now};
        *list_of(id) = waiter;
    } else {
        free(waiter);
    }
    pthread_mutex_unlock(&lock);
    free(stack);
}

static void JNICALL on_entered(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)unused, (void)monitor;
    uint64_t id = identify(env, thread);
    pthread_mutex_lock(&lock);
    end_wait(id, monotonic_ns());
    pthread_mutex_unlock(&lock);
}

/* Under the lock. Books the waits so far, so that a deadlock shows, and may forget them. */
static void book_waits(bool forget)
{
    uint64_t now = monotonic_ns();
    for (struct waiter **list = waiters; list < waiters + WAITER_LISTS; list++) {
        while (forget && *list)
            end_wait((*list)->thread, now);
        for (struct waiter *waiter = *list; waiter; waiter = waiter->next) {
            waiter->contention->wait_ns += now - waiter->since_ns;
            waiter->since_ns = now;
        }
    }
}

static bool wanted(void)
{
    return options.monitor;
}

static void set_measuring(bool on)
{
    pthread_mutex_lock(&lock);
    measuring = on;
    book_waits(true);
    pthread_mutex_unlock(&lock);
}

static bool start(JNIEnv *env)
{
    thread_id = (*env)->GetFieldID(env, vm_loaded_class(env, "java/lang/Thread"), "tid", "J");
    vm_failed(env);
    vm_request((jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_source_file_name = 1});
    set_measuring(true);
    if (vm_request((jvmtiCapabilities){.can_generate_monitor_events = 1}) &&
        vm_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, (vm_callback)on_entered) &&
        vm_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, (vm_callback)on_contended))
        return true;
    say("monitor=y: this VM does not report contended monitors");
    return false;
}

static void stop(JNIEnv *env)
{
    (void)env;
    vm_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, NULL);
    vm_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, NULL);
    set_measuring(false);
}

static void reset(JNIEnv *env)
{
    (void)env;
    pthread_mutex_lock(&lock);
    book_waits(true);
    registry_clear(&contentions);
    registry_clear(&frames);
    pthread_mutex_unlock(&lock);
}

/* Interpreters report the offset after a monitorenter, and compiled code its own. Of code that we
 * have not seen, only the line is right. No frame but the innermost can stand just after one. */
static uint32_t find_bci(const struct routine_map *map, uint32_t offset, bool innermost)
{
    uint32_t before = innermost && offset && offset < map->routine->code_size
                          ? routine_bci(map, offset - 1)
                          : PROFILE_NONE;
    const uint8_t *code = map->method->code;
    bool locks = before != PROFILE_NONE && (!code || code[before] == OP_MONITORENTER);
    return locks ? before : routine_bci(map, offset);
}

static struct profile_frame publish_frame(struct catalog *catalog, const struct frame_key *key,
                                          bool innermost)
{
    struct profile_frame frame = {key->parent ? key->parent->index : PROFILE_NONE,
                                  key->routine ? routine_publish(catalog, key->routine)
                                               : catalog_label(catalog, key->label),
                                  PROFILE_NONE};
    if (key->routine && frame.method_index != PROFILE_NONE) {
        struct arena scratch = {0};
        struct routine_map map = routine_map(catalog, &scratch, key->routine, frame.method_index);
        frame.bci = find_bci(&map, (uint32_t)key->offset, innermost);
        arena_release(&scratch);
    }
    return frame;
}

static bool add_frames(struct catalog *catalog)
{
    struct profile *profile = catalog_profile(catalog);
    struct profile_timing *timing = &profile->timing;
    struct profile_frame *all =
        ARENA_NEW(&profile->arena, struct profile_frame, timing->frame_count + frames.count);
    if (!all)
        return false;
    if (timing->frame_count)
        memcpy(all, timing->frames, timing->frame_count * sizeof *all);
    timing->frames = all;
    for (struct frame *frame = NULL; (frame = registry_next(&frames, frame));) {
        frame->index = timing->frame_count++;
        if (frame->key.parent)
            all[frame->key.parent->index].bci = 1; /* for now: it has a callee */
    }
    for (struct frame *frame = NULL; (frame = registry_next(&frames, frame));)
        all[frame->index] = publish_frame(catalog, &frame->key, !all[frame->index].bci);
    return true;
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    struct profile *p = catalog_profile(catalog);
    p->extras |= PROFILE_MONITORS;
    pthread_mutex_lock(&lock);
    book_waits(false);
    p->contentions = ARENA_NEW(&p->arena, struct profile_contention, contentions.count);
    if (p->contentions && add_frames(catalog))
        for (const struct contention *c = NULL; (c = registry_next(&contentions, c));)
            p->contentions[p->contention_count++] = (struct profile_contention){
                c->key.class_name, catalog_thread(catalog, c->key.thread), c->key.frame->index,
                c->entries, c->wait_ns};
    pthread_mutex_unlock(&lock);
}

const struct meter monitors_meter = {
    .wanted = wanted, .start = start, .stop = stop, .reset = reset, .add_to = add_to};
