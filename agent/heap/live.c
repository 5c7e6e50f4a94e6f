/* The dead are dropped whenever the number of references has doubled. At the cap, a collection is
 * forced. If the live alone would fill it, a sample stands for them, in which an object smaller
 * than the grain survives with the chance size / grain. */
#include "live.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "../budget.h"
#include "../hotspot.h"
#include "collect.h"

enum { BATCH_SIZE = 510, FEWEST_TO_SWEEP = 1 << 16, FIRST_GRAIN = 32, PATIENCE_S = 30 };
enum { FOLLOWED = 1, REACHED = 2 }; /* tags, in an environment of their own */

struct batch {
    struct batch *next;
    uint32_t count, generation, grain;
    struct followed {
        jweak reference;
        struct made *made;
    } items[BATCH_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t swept = PTHREAD_COND_INITIALIZER;
static struct batch *queue;
static size_t total; /* in the queue and in the hands of the sweeper */
static size_t threshold = FEWEST_TO_SWEEP;
static uint32_t grain;
static bool sweeping;
static atomic_uint generation;
static atomic_bool stalled, lost;

/* A reference also takes a slot in the VM, and a little for its upkeep. */
static size_t cap(void)
{
    return budget_share(BUDGET_OBJECTS) / (sizeof(struct followed) + sizeof(void *) + 2);
}

void live_close(struct batch **open)
{
    struct batch *batch = *open;
    if (!batch)
        return;
    *open = NULL;
    pthread_mutex_lock(&lock);
    batch->next = queue;
    queue = batch;
    total += batch->count;
    pthread_mutex_unlock(&lock);
}

bool live_append(struct batch **open, jweak reference, struct made *made)
{
    struct batch *batch = *open;
    if (!batch && !stalled && (*open = batch = malloc(sizeof *batch))) {
        batch->count = batch->grain = 0;
        batch->generation = generation;
    }
    if (!batch)
        return false;
    batch->items[batch->count++] = (struct followed){reference, made};
    if (batch->count == BATCH_SIZE)
        live_close(open);
    return true;
}

void live_lose(JNIEnv *env, jweak reference)
{
    vm_failed(env);
    if (reference)
        (*env)->DeleteWeakGlobalRef(env, reference);
    lost = true;
}

/* Under the lock. A debugger may have suspended the sweeper, so this gives up in the end. */
static bool await_sweeper(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    while (sweeping && !stalled)
        stalled = pthread_cond_timedwait(&swept, &lock, &deadline) != 0 && sweeping;
    return !sweeping;
}

/* One pass over the batches that were queued when it began. */
struct sweep {
    JNIEnv *env;
    struct batch *batches;
    size_t taken;
    uint32_t generation, grain;
    bool is_census;
    jvmtiEnv *tags; /* if not NULL, these tell the live from the dead */
};

static struct sweep begin_sweep(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    struct sweep s = {env, queue, total, generation, grain, false, NULL};
    queue = NULL;
    pthread_mutex_unlock(&lock);
    return s;
}

static uint32_t random_below(uint32_t bound)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((state >> 32) * bound >> 32);
}

static bool survives(const struct sweep *s, struct followed item, uint32_t old_grain)
{
    jlong size = 0, tag = 0;
    if ((*s->env)->IsSameObject(s->env, item.reference, NULL))
        return false;
    if (!s->is_census && old_grain == s->grain)
        return true;
    if (s->tags && ((*s->tags)->GetTag(s->tags, item.reference, &tag) || tag != REACHED))
        return false;
    if ((*jvmti)->GetObjectSize(jvmti, item.reference, &size) != JVMTI_ERROR_NONE || !size)
        return false;
    jlong weight = size > old_grain ? size : old_grain;
    if (weight < s->grain && random_below(s->grain) >= weight)
        return false;
    if (s->is_census) {
        weight = size > s->grain ? size : s->grain;
        item.made->live_bytes += (uint64_t)weight;
        item.made->live_objects +=
            weight == size ? 1 : (s->grain + random_below((uint32_t)size)) / (uint32_t)size;
    }
    return true;
}

static void free_batches(struct batch *batch)
{
    for (struct batch *next; batch; batch = next) {
        next = batch->next;
        free(batch);
    }
}

/* Moves the survivors up, and queues them again. Returns their number. */
static size_t finish_sweep(const struct sweep *s)
{
    struct batch *out = s->batches;
    size_t kept = 0;
    uint32_t at = 0;
    for (struct batch *in = s->batches; in; in = in->next) {
        const uint32_t count = in->count, old_grain = in->grain;
        const bool is_current = in->generation == s->generation;
        in->count = BATCH_SIZE;
        in->generation = s->generation;
        in->grain = s->grain;
        for (uint32_t i = 0; i < count; i++) {
            if (!is_current || !survives(s, in->items[i], old_grain)) {
                (*s->env)->DeleteWeakGlobalRef(s->env, in->items[i].reference);
                continue;
            }
            if (at == BATCH_SIZE) {
                out = out->next;
                at = 0;
            }
            out->items[at++] = in->items[i];
            kept++;
        }
    }
    if (!out)
        return 0;
    out->count = at;
    free_batches(out->next);
    pthread_mutex_lock(&lock);
    out->next = queue;
    queue = s->batches;
    total -= s->taken - kept;
    pthread_mutex_unlock(&lock);
    return kept;
}

static size_t sweep(JNIEnv *env)
{
    struct sweep s = begin_sweep(env);
    return finish_sweep(&s);
}

static bool become_sweeper(void)
{
    pthread_mutex_lock(&lock);
    bool is_free = await_sweeper();
    sweeping = true;
    pthread_mutex_unlock(&lock);
    return is_free;
}

static void resign(size_t kept)
{
    pthread_mutex_lock(&lock);
    threshold = 2 * kept > FEWEST_TO_SWEEP ? 2 * kept : FEWEST_TO_SWEEP;
    sweeping = false;
    stalled = false;
    pthread_cond_broadcast(&swept);
    pthread_mutex_unlock(&lock);
}

static size_t make_room(JNIEnv *env)
{
    size_t kept = sweep(env), crowd = cap() / 4 * 3;
    if (kept > crowd) {
        (*jvmti)->ForceGarbageCollection(jvmti);
        kept = sweep(env);
    }
    for (bool coarser = true; kept > crowd && coarser; kept = sweep(env)) {
        budget_reached(BUDGET_OBJECTS);
        pthread_mutex_lock(&lock);
        coarser = grain < INT32_MAX;
        grain = !grain ? FIRST_GRAIN : coarser ? 2 * grain : grain;
        pthread_mutex_unlock(&lock);
    }
    return kept;
}

void live_tend(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    if (total >= cap())
        await_sweeper();
    bool sweeps = !sweeping && (total >= threshold || total >= cap());
    sweeping |= sweeps;
    pthread_mutex_unlock(&lock);
    if (sweeps)
        resign(make_room(env));
}

void live_disown(void)
{
    pthread_mutex_lock(&lock);
    generation++;
    grain = 0;
    lost = false;
    pthread_mutex_unlock(&lock);
}

void live_clean(JNIEnv *env)
{
    if (become_sweeper())
        resign(sweep(env));
}

/* NOLINTBEGIN(readability-non-const-parameter): JVMTI sets the types */
static jint JNICALL reach(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                          jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                          jlong *referrer_tag, jint length, void *unused)
{
    (void)kind, (void)info, (void)class_tag, (void)referrer_class_tag, (void)size;
    (void)referrer_tag, (void)length, (void)unused;
    *tag = REACHED;
    return JVMTI_VISIT_OBJECTS;
}
/* NOLINTEND(readability-non-const-parameter) */

/* In place of a collection. Only HotSpot is known to bear a second environment. */
static bool walk_heap(struct sweep *s)
{
    const jvmtiCapabilities capability = {.can_tag_objects = 1};
    const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = reach};
    jvmtiEnv *tags = NULL;
    if (!hotspot_symbol("gHotSpotVMStructs") ||
        (*java_vm)->GetEnv(java_vm, (void **)&tags, JVMTI_VERSION_1_1) != JNI_OK)
        return false;
    bool done = (*tags)->AddCapabilities(tags, &capability) == JVMTI_ERROR_NONE;
    for (const struct batch *batch = s->batches; batch && done; batch = batch->next)
        for (uint32_t i = 0; i < batch->count; i++)
            (*tags)->SetTag(tags, batch->items[i].reference, FOLLOWED);
    done = done && (*tags)->FollowReferences(tags, JVMTI_HEAP_FILTER_UNTAGGED, NULL, NULL,
                                             &callbacks, NULL) == JVMTI_ERROR_NONE;
    if (done)
        s->tags = tags;
    else
        (*tags)->DisposeEnvironment(tags);
    return done;
}

bool live_census(JNIEnv *env)
{
    if (!become_sweeper())
        return false;
    struct sweep s = begin_sweep(env);
    bool known =
        (collect_prepare(env) && !(*jvmti)->ForceGarbageCollection(jvmti)) || walk_heap(&s);
    s.is_census = known;
    resign(finish_sweep(&s));
    if (s.tags)
        (*s.tags)->DisposeEnvironment(s.tags);
    return known && !lost;
}
