#include "objects.h"

#include <stdlib.h>

#include "../cvm.h"

enum { FIRST_ROOM = 4096 };
enum { ROOT_TAG = -3, LOADER_CLASS_TAG = -4 }; /* hook.c and virtual.c have the tags from -2 up */

static uint32_t *find_slot(const struct objects *o, jobject object)
{
    jint hash = 0;
    (*jvmti)->GetObjectHashCode(jvmti, object, &hash);
    for (uint32_t at = (uint32_t)((uint32_t)hash * UINT64_C(0x9E3779B97F4A7C15) >> 32);; at++) {
        uint32_t *slot = &o->slots[at & (2 * o->room - 1)];
        if (!*slot || (*o->env)->IsSameObject(o->env, o->by_id[*slot], object))
            return slot;
    }
}

static bool grow(struct objects *o)
{
    uint32_t room = o->room ? 2 * o->room : FIRST_ROOM;
    uint32_t *slots = room < INT32_MAX ? calloc(room, 2 * sizeof *slots) : NULL;
    jobject *by_id = slots ? realloc(o->by_id, room * sizeof(jobject)) : NULL;
    free(by_id ? o->slots : slots);
    if (!by_id)
        return false;
    o->by_id = by_id;
    o->slots = slots;
    o->room = room;
    for (uint32_t id = 1; id <= o->count; id++) {
        jobject alive = (*o->env)->NewLocalRef(o->env, by_id[id]);
        if (alive)
            *find_slot(o, alive) = id;
        (*o->env)->DeleteLocalRef(o->env, alive);
    }
    return true;
}

uint32_t objects_find(struct objects *o, jobject object)
{
    return object && o->room ? *find_slot(o, object) : 0;
}

/* CVM crashes when its 50,000 global references run out. It has 800,000 weak ones, and then throws.
 */
static jobject hold(JNIEnv *env, jobject object)
{
    jobject held = (cvm_is_here() ? (*env)->NewWeakGlobalRef : (*env)->NewGlobalRef)(env, object);
    return vm_failed(env) ? NULL : held;
}

uint32_t objects_add(struct objects *o, jobject object)
{
    o->failed = o->failed || (o->count + 1 >= o->room && !grow(o));
    if (!object || o->failed)
        return 0;
    uint32_t *slot = find_slot(o, object);
    if (!*slot && (o->by_id[o->count + 1] = hold(o->env, object)))
        *slot = ++o->count;
    o->failed = !*slot;
    return *slot;
}

void objects_release(struct objects *o)
{
    JNIEnv *env = o->env;
    for (uint32_t id = 1; id <= o->count; id++)
        (cvm_is_here() ? (*env)->DeleteWeakGlobalRef : (*env)->DeleteGlobalRef)(env, o->by_id[id]);
    free(o->by_id);
    free(o->slots);
}

/* NOLINTBEGIN(readability-non-const-parameter): JVMTI sets the types */
static jint JNICALL tag_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                             jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                             jlong *referrer_tag, jint length, void *unused)
{
    (void)kind, (void)info, (void)referrer_class_tag, (void)size, (void)length, (void)unused;
    if (!referrer_tag && !*tag && class_tag != LOADER_CLASS_TAG)
        *tag = ROOT_TAG;
    return 0;
}
/* NOLINTEND(readability-non-const-parameter) */

static void tag_loader_classes(JNIEnv *env)
{
    jclass *classes = NULL, loader = vm_loaded_class(env, "java/lang/ClassLoader");
    jint count = 0;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        if (loader && (*env)->IsAssignableFrom(env, classes[i], loader))
            (*jvmti)->SetTag(jvmti, classes[i], LOADER_CLASS_TAG);
        (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
}

jint objects_roots(JNIEnv *env, jobject **roots)
{
    const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = tag_root};
    const jlong tags[] = {ROOT_TAG, LOADER_CLASS_TAG};
    jint count = 0;
    *roots = NULL;
    vm_request((jvmtiCapabilities){.can_tag_objects = 1});
    tag_loader_classes(env);
    (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, NULL);
    (*jvmti)->GetObjectsWithTags(jvmti, 2, tags, &count, roots, NULL);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++)
        (*jvmti)->SetTag(jvmti, (*roots)[i], 0);
    return count;
}
