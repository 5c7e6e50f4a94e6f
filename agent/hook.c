#include "hook.h"

#include <pthread.h>

#include "classes.h"
#include "cvm.h"
#include "heap/sizes.h"
#include "options.h"
#include "roles.h"
#include "store.h"
#include "threads.h"

/* A loader's JVMTI tag is its id if it reaches the runtime class, and else one of these. */
enum { LOADER_UNKNOWN = 0, LOADER_BOOT = 0, LOADER_BLIND = -1, BATCH = 2048 };

static jclass class_class, vm_error;
static jmethodID for_name;
static jstring runtime_name;
static bool can_retransform;

/* Options may change once the hook is off. Nobody calls the VM with this lock. */
static pthread_rwlock_t options_lock = PTHREAD_RWLOCK_INITIALIZER;
static bool is_on;

int64_t hook_loader_id(jobject loader)
{
    jlong tag = LOADER_BOOT;
    if (loader)
        (*jvmti)->GetTag(jvmti, loader, &tag);
    return tag;
}

/* CVM's GetObjectHashCode succeeds without an answer. */
static uint32_t hash_of(JNIEnv *env, jobject object)
{
    jint hash = 0;
    (*jvmti)->GetObjectHashCode(jvmti, object, &hash);
    if (cvm_is_here()) {
        jclass system = (*env)->FindClass(env, "java/lang/System");
        hash = (*env)->CallStaticIntMethod(
            env, system,
            (*env)->GetStaticMethodID(env, system, "identityHashCode", "(Ljava/lang/Object;)I"),
            object);
    }
    return (uint32_t)hash;
}

/* The VM would ask the loader for the runtime class at the first probe, where a refusal is fatal
 * and the loader's work would be counted. So we ask first, once. The loader is about to be asked
 * for a superclass, so it is ready for this. Classes that it defines meanwhile are left alone.
 * Threads may race here, so the id comes from the loader's hash, on which they agree. */
static int64_t admit_loader(JNIEnv *env, jobject loader)
{
    static _Thread_local bool asking;
    int64_t id = hook_loader_id(loader);
    if (!loader || id != LOADER_UNKNOWN)
        return id;
    if (asking || (*env)->ExceptionCheck(env))
        return LOADER_BLIND;

    asking = true;
    bool was_muted = threads_mute(env, true);
    jobject found =
        (*env)->CallStaticObjectMethod(env, class_class, for_name, runtime_name, JNI_FALSE, loader);
    jthrowable error = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    threads_mute(env, was_muted);
    asking = false;
    if (error && (*env)->IsInstanceOf(env, error, vm_error))
        return LOADER_BLIND; /* for now: stack or memory was short */

    id = found && !error ? (int64_t)hash_of(env, loader) + 1 : LOADER_BLIND;
    (*jvmti)->SetTag(jvmti, loader, id);
    return id;
}

static bool calls_runtime(const struct crw_class *cls, const struct crw_method *method)
{
    struct insn insn;
    for (uint32_t bci = 0; insn_decode(method->code, method->code_size, bci, &insn);
         bci += insn.length)
        if (insn.opcode == OP_INVOKESTATIC &&
            crw_text_is(crw_class_name(cls, crw_member(cls, insn.index).owner), CRW_RUNTIME))
            return true;
    return false;
}

/* Another agent may hand back bytes that we have rewritten. Their probes go on counting. The
 * constant alone proves nothing, as the VM keeps the constants of a class's earlier versions. */
static bool has_probes(const struct crw_class *cls)
{
    bool names_runtime = false;
    for (uint32_t i = 1; i < cls->pool_count; i++)
        names_runtime |= crw_constant_tag(cls, i) == CONSTANT_CLASS &&
                         crw_text_is(crw_class_name(cls, i), CRW_RUNTIME);
    for (uint32_t m = 0; names_runtime && m < cls->method_count; m++)
        if (calls_runtime(cls, &cls->methods[m]))
            return true;
    return false;
}

static bool is_ours(struct crw_text name)
{
    const struct crw_text api = crw_text("bprof/");
    return crw_text_is(name, CRW_RUNTIME) ||
           (name.size > api.size && memcmp(name.bytes, api.bytes, api.size) == 0);
}

static bool wanted(struct arena *scratch, struct crw_text name)
{
    return !is_ours(name) &&
           (options_select(&options, scratch, name) || roles_may_switch(scratch, name));
}

static bool is_wanted_now(struct arena *scratch, struct crw_text name)
{
    pthread_rwlock_rdlock(&options_lock);
    bool answer = is_on && wanted(scratch, name);
    pthread_rwlock_unlock(&options_lock);
    return answer;
}

static bool add_probes(struct arena *arena, const struct crw_class *cls, int64_t loader_id,
                       struct writer *out)
{
    pthread_rwlock_rdlock(&options_lock);
    bool is_thread = crw_text_is(cls->name, "java/lang/Thread");
    const struct crw_options crw_options = {.style = store->style,
                                            .thread_field = is_thread ? store->thread_field : NULL,
                                            .tree = options.cpu == PROFILE_CPU_TIMES,
                                            .marks_sites = cvm_is_here(),
                                            .role = roles_of,
                                            .heap = sizes_heap(NULL)};
    bool changed = is_on && classes_rewrite(arena, cls, &crw_options, loader_id, out);
    pthread_rwlock_unlock(&options_lock);
    return changed;
}

static bool rewrite(struct arena *arena, JNIEnv *env, jobject loader, const char *given_name,
                    struct crw_text bytes, struct writer *out)
{
    if (given_name && !is_wanted_now(arena, crw_text(given_name)))
        return false;
    struct crw_class cls;
    enum crw_status status = crw_class_parse(arena, (const uint8_t *)bytes.bytes, bytes.size, &cls);
    struct crw_text name = given_name ? crw_text(given_name) : cls.name;
    if (!given_name) { /* JDK 8 to 14 offer some hidden classes this way */
        const char *terminated = arena_copy(arena, name.bytes, name.size);
        if (!terminated || crw_is_hidden(terminated) || !is_wanted_now(arena, name))
            return false;
    }
    if (status != CRW_OK) {
        classes_skip(name, crw_status_text(status));
        return false;
    }
    if (has_probes(&cls)) {
        classes_skip(name, "a version of it already refers to java.lang.Bprof");
        return false;
    }
    int64_t loader_id = admit_loader(env, loader);
    if (loader_id == LOADER_BLIND) {
        classes_skip(name, "its loader cannot reach java.lang.Bprof");
        return false;
    }
    return add_probes(arena, &cls, loader_id, out);
}

static void JNICALL on_class_file(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)unused, (void)redefined, (void)domain;
    struct arena arena = {0};
    struct writer out;
    if (rewrite(&arena, env, loader, name, (struct crw_text){(const char *)bytes, (uint32_t)size},
                &out) &&
        (*jvmti)->Allocate(jvmti, (jlong)out.size, new_bytes) == JVMTI_ERROR_NONE) {
        memcpy(*new_bytes, out.bytes, out.size);
        *new_size = (jint)out.size;
    }
    arena_release(&arena);
}

/* One class that the VM refuses fails its whole batch, so a failed batch is tried in halves. */
static void retransform(struct arena *scratch, const jclass *classes, jint count)
{
    for (jint at = 0, batch = BATCH; at < count;) {
        batch = batch < count - at ? batch : count - at;
        if ((*jvmti)->RetransformClasses(jvmti, batch, classes + at) == JVMTI_ERROR_NONE) {
            at += batch;
            batch = batch < BATCH ? 2 * batch : batch;
        } else if (batch > 1) {
            batch /= 2;
        } else {
            const char *name = vm_class_name(scratch, classes[at++]);
            classes_skip(crw_text(name ? name : ""), "the VM refused to redefine it");
        }
    }
}

/* Keeps the loaded classes for which `keep` holds, as local references. */
static jint filter_loaded(JNIEnv *env, struct arena *scratch, jclass **classes,
                          bool (*keep)(jclass klass, char *name))
{
    jint count = 0, kept = 0;
    *classes = NULL;
    (*jvmti)->GetLoadedClasses(jvmti, &count, classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        jclass klass = (*classes)[i];
        char *name = vm_class_name(scratch, klass);
        if (name && wanted(scratch, crw_text(name)) && keep(klass, name))
            (*classes)[kept++] = klass;
        else
            (*env)->DeleteLocalRef(env, klass);
    }
    return kept;
}

static bool is_modifiable(jclass klass)
{
    jboolean modifiable = JNI_FALSE;
    (*jvmti)->IsModifiableClass(jvmti, klass, &modifiable);
    return modifiable;
}

static bool can_be_rewritten(jclass klass, char *name)
{
    return !crw_is_hidden(name) && is_modifiable(klass);
}

static bool was_missed(jclass klass, char *name)
{
    return !classes_seen(crw_text(name)) && can_be_rewritten(klass, name);
}

static bool may_have_probes(jclass klass, char *name)
{
    return classes_known(crw_text(name)) && can_be_rewritten(klass, name);
}

static void retransform_loaded(JNIEnv *env, bool (*choose)(jclass klass, char *name))
{
    struct arena scratch = {0};
    jclass *classes;
    jint count = filter_loaded(env, &scratch, &classes, choose);
    retransform(&scratch, classes, count);
    while (count > 0)
        (*env)->DeleteLocalRef(env, classes[--count]);
    vm_free(classes);
    arena_release(&scratch);
}

bool hook_request_capabilities(void)
{
    vm_request((jvmtiCapabilities){.can_tag_objects = 1});
    return can_retransform = vm_request((jvmtiCapabilities){.can_retransform_classes = 1});
}

static void find_helpers(JNIEnv *env)
{
    class_class = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "java/lang/Class"));
    vm_error = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "java/lang/VirtualMachineError"));
    for_name =
        (*env)->GetStaticMethodID(env, class_class, "forName",
                                  "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    runtime_name = (*env)->NewGlobalRef(env, (*env)->NewStringUTF(env, "java.lang.Bprof"));
}

static void turn(bool on)
{
    pthread_rwlock_wrlock(&options_lock);
    is_on = on;
    pthread_rwlock_unlock(&options_lock);
}

/* A class that was being loaded as the hook came on is in neither the hook nor the first list. */
void hook_start(JNIEnv *env, bool others_run)
{
    if (!class_class)
        find_helpers(env);
    sizes_heap(env);
    turn(true);
    vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, (vm_callback)on_class_file);
    if (can_retransform)
        retransform_loaded(env, can_be_rewritten);
    if (can_retransform && others_run)
        retransform_loaded(env, was_missed);
}

/* If no agent listens, JDK 21 and later drop their copy of the original class file. The next start
 * would get other bytes, which take new counters. */
void hook_stop(JNIEnv *env)
{
    turn(false);
    retransform_loaded(env, may_have_probes);
    vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
}

static const char *why_unseen(jclass klass, const char *name)
{
    if (crw_is_hidden(name))
        return "hidden class (lambda or method handle glue)";
    if (is_modifiable(klass))
        return "loaded without the VM telling agents";
    return cvm_is_here() ? "ROM class (count=step reaches it)"
                         : "the VM does not let it be changed";
}

static bool list_if_unseen(jclass klass, char *name)
{
    if (!classes_seen(crw_text(name)))
        classes_skip(crw_text(name), why_unseen(klass, name));
    return false;
}

void hook_list_unseen(JNIEnv *env)
{
    struct arena scratch = {0};
    jclass *classes;
    filter_loaded(env, &scratch, &classes, list_if_unseen);
    vm_free(classes);
    arena_release(&scratch);
}
