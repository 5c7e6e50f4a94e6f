#include "scope.h"

#include "options.h"
#include "solo.h"
#include "threads.h"
#include "virtual.h"

/* A frame keeps the scope that it found, and the recipe of its probes. A virtual thread keeps its
 * node too, and a low bit that tells this word from a thread's record. */
enum { SCOPE_BITS = 2, RECIPE_BITS = 7, RECIPE_MASK = (1 << RECIPE_BITS) - 1 };

static uint32_t stamp(unsigned scope)
{
    return (classes_recipe() & RECIPE_MASK) << SCOPE_BITS | (scope & THREAD_SCOPE);
}

static bool is_current(uint32_t stamped)
{
    return (stamped >> SCOPE_BITS & RECIPE_MASK) == (classes_recipe() & RECIPE_MASK);
}

unsigned scope_at_rest(JNIEnv *env, jthread object)
{
    bool hidden = options.stable && object && vm_is_jdk_thread(env, object);
    return (options.within.count ? THREAD_OUTSIDE : 0U) | (hidden ? THREAD_HIDDEN : 0U);
}

unsigned scope_beneath(unsigned scope, unsigned role)
{
    return (role & CRW_REVEALS ? scope & ~(unsigned)THREAD_OUTSIDE : scope) |
           (role & CRW_HIDES ? THREAD_HIDDEN : 0U);
}

void scope_begin_anew(JNIEnv *env)
{
    for (struct thread *thread = threads_lock()->live; thread; thread = thread->next) {
        thread->before_mount = thread->at_rest = scope_at_rest(env, thread->object);
        threads_set_scope(env, thread, thread->at_rest);
    }
    threads_unlock();
}

/* Any code can call these two, with any argument. */
JNIEXPORT jint JNICALL Java_java_lang_Bprof_scope(JNIEnv *env, jclass runtime, jint role)
{
    (void)runtime;
    struct thread *thread = options.within.count || options.stable ? threads_current() : NULL;
    if (!thread || role < 0)
        return -1;
    unsigned former = thread->state;
    threads_set_scope(env, thread, scope_beneath(former, (unsigned)role));
    return (jint)stamp(former);
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_unscope(JNIEnv *env, jclass runtime, jint former)
{
    (void)runtime;
    struct thread *thread = options.within.count || options.stable ? threads_current() : NULL;
    if (thread && former >= 0 && is_current((uint32_t)former))
        threads_set_scope(env, thread, (unsigned)former);
}

static void JNICALL on_mount(jvmtiEnv *unused, JNIEnv *env, jthread object)
{
    (void)unused;
    struct thread *carrier = threads_current();
    void *storage = NULL;
    if (!carrier)
        return;
    solo_switch(env, object, carrier, -1);
    (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &storage);
    uint32_t kept = (uint32_t)((uintptr_t)storage >> 1);
    bool resumes = storage && is_current(kept);
    carrier->before_mount = carrier->state;
    threads_set_scope(env, carrier, resumes ? kept : scope_at_rest(env, NULL));
    if (classes_have_tree())
        paths_mount(&carrier->walker, resumes ? kept >> (RECIPE_BITS + SCOPE_BITS) : CONTEXT_ROOT);
}

static void JNICALL on_unmount(jvmtiEnv *unused, JNIEnv *env, jthread object)
{
    (void)unused;
    struct thread *carrier = threads_current();
    if (!carrier)
        return;
    solo_switch(env, object, carrier, 1);
    uintptr_t node = classes_have_tree() ? paths_unmount(&carrier->walker) : CONTEXT_ROOT;
    uintptr_t kept = node << (RECIPE_BITS + SCOPE_BITS) | stamp(carrier->state);
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)(kept << 1 | 1));
    threads_set_scope(env, carrier, carrier->before_mount);
}

void scope_follow_virtual_threads(bool on)
{
    virtual_watch(on ? on_mount : NULL, on ? on_unmount : NULL);
}
