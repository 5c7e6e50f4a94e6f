/* Threads are spread over a few shards. No call is made into the VM under a shard's lock, where a
 * thread could be suspended with it. */
#include "made.h"

#include <pthread.h>
#include <stdlib.h>

#include "../budget.h"
#include "../options.h"
#include "../runtime/runtime.h"
#include "../threads.h"
#include "labels.h"
#include "live.h"
#include "registry.h"

enum { SHARDS = 8, CACHE_LINE = 64, KIND_LISTS = 1024 };

static struct shard {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    struct registry records;
    struct batch *open;
} shards[SHARDS]; /* all zero is an unlocked mutex on Linux */

static atomic_bool measuring;

/* A class whose objects turned up where the instruction does not tell it. Never freed. */
struct kind {
    struct kind *next;
    jweak klass;
    const char *name;
    jint hash;
    uint32_t size;     /* 0 for arrays */
    atomic_int clones; /* 1 if it inherits Object.clone, -1 if not, and 0 until that matters */
};
static struct kind *_Atomic kinds[KIND_LISTS];

static _Thread_local struct shard *own_shard;

static uint64_t size_of(jobject object)
{
    jlong size = 0;
    (*jvmti)->GetObjectSize(jvmti, object, &size);
    return (uint64_t)size;
}

/* Returns a lasting record of the class, or else `spare`. */
static struct kind *find_kind(JNIEnv *env, jclass klass, jobject object, struct kind *spare)
{
    *spare = (struct kind){0};
    (*jvmti)->GetObjectHashCode(jvmti, klass, &spare->hash);
    struct kind *_Atomic *list = &kinds[(uint32_t)spare->hash % KIND_LISTS], *kind;
    for (kind = *list; kind; kind = kind->next)
        if (kind->hash == spare->hash && (*env)->IsSameObject(env, kind->klass, klass))
            return kind;
    jboolean is_array = JNI_TRUE;
    (*jvmti)->IsArrayClass(jvmti, klass, &is_array);
    spare->name = labels_class(klass);
    spare->size = is_array ? 0 : (uint32_t)size_of(object);
    spare->clones = is_array;
    kind = budget_take(BUDGET_DETAIL, sizeof *kind) ? malloc(sizeof *kind) : NULL;
    if (!kind)
        return spare;
    memcpy(kind, spare, sizeof *kind);
    kind->klass = (*env)->NewWeakGlobalRef(env, klass);
    vm_failed(env);
    while (!atomic_compare_exchange_weak(list, &kind->next, kind))
        continue;
    return kind;
}

/* An override has a site of its own for what it returns. */
static bool inherits_clone(JNIEnv *env, jclass klass, struct kind *kind)
{
    if (!kind->clones) {
        jclass owner = NULL;
        jmethodID clone = (*env)->GetMethodID(env, klass, "clone", "()Ljava/lang/Object;");
        if (!vm_failed(env))
            (*jvmti)->GetMethodDeclaringClass(jvmti, clone, &owner);
        kind->clones = owner && !(*env)->GetSuperclass(env, owner) ? 1 : -1;
    }
    return kind->clones > 0;
}

/* Without memory, a record keeps only its instruction. */
static struct made *find_record(struct shard *shard, const struct made_key *key)
{
    struct registry *records = &shard->records;
    struct made *made = registry_intern(records, key, sizeof *key, sizeof *made, false);
    if (made)
        return made;
    const struct made_key folded = {key->class_name ? OTHER_CLASSES : NULL, NULL, key->method,
                                    key->site, 0};
    return registry_intern(records, &folded, sizeof folded, sizeof *made, true);
}

/* With a `size` of 0, all objects of the record are alike, and only the first is measured. */
static void add(JNIEnv *env, jobject object, const struct made_key *key, uint64_t size)
{
    struct shard *shard = own_shard;
    jweak reference = options.live ? (*env)->NewWeakGlobalRef(env, object) : NULL;
    pthread_mutex_lock(&shard->lock);
    struct made *made = find_record(shard, key);
    if (made && !size && !made->size) {
        pthread_mutex_unlock(&shard->lock);
        size = size_of(object);
        pthread_mutex_lock(&shard->lock);
        if ((made = find_record(shard, key)))
            made->size = (uint32_t)size;
    }
    if (made) {
        made->objects++;
        made->bytes += size ? size : made->size;
    }
    bool tracked = made && reference && live_append(&shard->open, reference, made);
    bool filled = tracked && !shard->open;
    pthread_mutex_unlock(&shard->lock);
    if (filled)
        live_tend(env);
    else if (options.live && !tracked)
        live_lose(env, reference);
}

static void add_by_class(JNIEnv *env, jobject object, struct made_key key)
{
    enum crw_made how = key.site % CRW_MADE_KINDS;
    struct kind spare;
    jclass klass = (*env)->GetObjectClass(env, object);
    struct kind *kind = find_kind(env, klass, object, &spare);
    bool is_new = how != CRW_MADE_CLONE || inherits_clone(env, klass, kind);
    if (how == CRW_MADE_NEST)
        (*env)->DeleteLocalRef(env, klass);
    key.class_name = kind->name;
    if (is_new)
        add(env, object, &key, kind->size ? kind->size : size_of(object));
    bool nests = how == CRW_MADE_NEST && !kind->size && strstr(kind->name, "[][]");
    for (jsize i = 0, n = nests ? (*env)->GetArrayLength(env, object) : 0; i < n; i++) {
        jobject inner = (*env)->GetObjectArrayElement(env, object, i);
        if (!inner)
            break;
        vm_expect_references(env, 0);
        add_by_class(env, inner, key);
        (*env)->DeleteLocalRef(env, inner);
    }
}

static uint32_t current_node(void)
{
    const struct walker *walker = threads_walker();
    uint64_t position = !walker        ? CONTEXT_ROOT
                        : walker->flat ? walker->flat[CONTEXT_ROOT].current
                                       : walker->current;
    return position & ((1U << CONTEXT_BITS) - 1);
}

/* For a thread that has a node, and so a record. */
static const char *own_label(JNIEnv *env)
{
    struct thread *own = threads_current();
    if (!own->label)
        own->label = labels_thread(env);
    return own->label;
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_made(JNIEnv *env, jclass runtime, jobject object,
                                                 jint id, jint site)
{
    (void)runtime;
    static atomic_uint next_shard;
    if (!object || !measuring)
        return;
    if (!own_shard) {
        threads_current(); /* so that threads_muted knows a thread that is older than we are */
        own_shard = &shards[next_shard++ % SHARDS];
    }
    const struct method *method = classes_method((uint32_t)id);
    if (!method || threads_muted() || !classes_is_current(method->version) ||
        (uint32_t)site / CRW_MADE_KINDS > UINT16_MAX)
        return;
    struct made_key key = {.method = (uint32_t)id, .site = (uint32_t)site, .node = current_node()};
    if (key.node)
        key.thread = own_label(env);
    enum crw_made how = key.site % CRW_MADE_KINDS;
    if (how >= CRW_MADE_ANY)
        add_by_class(env, object, key);
    else
        add(env, object, &key, how == CRW_MADE_ARRAY ? size_of(object) : 0);
}

void made_measure(bool on)
{
    measuring = on;
}

static void lock_all(bool lock)
{
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
        (lock ? pthread_mutex_lock : pthread_mutex_unlock)(&shard->lock);
}

/* Under all locks. */
static void close_batches(void)
{
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
        live_close(&shard->open);
}

void made_reset(JNIEnv *env)
{
    lock_all(true);
    close_batches();
    live_disown();
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
        registry_clear(&shard->records);
    lock_all(false);
    live_clean(env);
}

bool made_take_census(JNIEnv *env)
{
    lock_all(true);
    close_batches();
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
        for (struct made *made = NULL; (made = registry_next(&shard->records, made));)
            made->live_objects = made->live_bytes = 0;
    lock_all(false);
    return live_census(env);
}

struct made *made_copy(struct arena *arena, size_t *count)
{
    size_t total = 0;
    lock_all(true);
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
        total += shard->records.count;
    struct made *copies = ARENA_NEW(arena, struct made, total);
    *count = 0;
    for (struct shard *shard = shards; copies && shard < shards + SHARDS; shard++)
        for (const struct made *made = NULL; (made = registry_next(&shard->records, made));)
            copies[(*count)++] = *made;
    lock_all(false);
    return copies;
}
