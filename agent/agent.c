/* The entry points, and the agent's life from the VM's start to its death. Nothing is freed at the
 * end, because daemon threads still run probes then. */
#include <stdio.h>
#include <stdlib.h>

#include "dump.h"
#include "hook.h"
#include "hotspot.h"
#include "natives.h"
#include "options.h"
#include "sampler/sampler.h"
#include "threads.h"
#include "virtual.h"

const struct store *store;
static bool can_retransform;
static atomic_bool counting;

static void decline(const char *given)
{
    say("already loaded in this VM; the copy with options '%s' does nothing", given);
}

static bool start_counting(JNIEnv *env)
{
    if (vm_loaded_class(env, CRW_RUNTIME)) {
        decline(options.given);
        return false;
    }
    bool hotspot = hotspot_detect();
    if (!(hotspot && off_heap_start(env)) && !arrays_start(env)) {
        say("cannot define java.lang.Bprof in this VM; the program runs without a profile");
        return false;
    }
    if (hotspot)
        hotspot_make_room();
    counting = true;
    threads_start(env);
    threads_mute(env, true);
    hook_start(env, can_retransform);
    threads_mute(env, false);
    return true;
}

static void JNICALL on_init(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    (void)unused;
    sampler_prepare(env, thread);
    virtual_start(env);
    if (options.count && !start_counting(env))
        return;
    sampler_start(env, thread);
    natives_start();
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}

static void JNICALL on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    if (sampler_owns(env, thread))
        return;
    sampler_on_thread_start(env, thread);
    if (counting)
        threads_on_start(unused, env, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    if (counting)
        threads_on_end(unused, env, thread);
    sampler_on_thread_end(env);
}

static void JNICALL on_death(jvmtiEnv *unused, JNIEnv *env)
{
    (void)unused;
    sampler_on_death();
    if (options.doe)
        dump_write(env);
    sampler_finish();
}

/* One capability that the VM lacks would fail the whole request. */
static void add_capabilities(void)
{
    jvmtiCapabilities offered = {0};
    (*jvmti)->GetPotentialCapabilities(jvmti, &offered);
    const jvmtiCapabilities wanted = {
        .can_tag_objects = offered.can_tag_objects,
        .can_retransform_classes = offered.can_retransform_classes,
    };
    can_retransform = (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE &&
                      wanted.can_retransform_classes;
}

/* CVM offers only JVMTI 1.0 by number, and ignores what Agent_OnLoad returns. */
static bool connect_to(JavaVM *vm)
{
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_init,
        .VMDeath = on_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassLoad = sampler_on_class_load,
        .ClassPrepare = sampler_on_class_prepare,
        .ClassFileLoadHook = hook_class_file,
    };
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_1) != JNI_OK &&
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK) {
        say("this VM has no JVMTI");
        return false;
    }
    if (options.count)
        add_capabilities();
    virtual_enable();
    sampler_load();
    natives_load(vm);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    return true;
}

/* Exits by itself, as VMs either ignore an error from here or bury it under messages of their own.
 */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *given, void *reserved)
{
    (void)reserved;
    static struct arena arena;
    struct options parsed;
    const char *error = options_parse(&arena, given, &parsed);
    if (error) {
        say("%s", error);
        exit(EXIT_FAILURE);
    }
    if (parsed.help) {
        options_print_help();
        exit(EXIT_SUCCESS);
    }
    if (jvmti) {
        decline(parsed.given);
        return JNI_OK;
    }
    options = parsed;
    if (!dump_prepare() || !connect_to(vm))
        exit(EXIT_FAILURE);
    return JNI_OK;
}
