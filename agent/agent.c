/* The entry points. Nothing is freed at the end, because daemon threads still run probes then. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "control/control.h"
#include "cvm.h"
#include "hotspot.h"

static struct arena first_options;

static void JNICALL on_death(jvmtiEnv *unused, JNIEnv *env)
{
    (void)unused;
    control_close(env);
}

static void JNICALL on_init(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    (void)unused, (void)thread;
    cvm_detect();
    if (session_open(env))
        vm_listen(JVMTI_EVENT_VM_DEATH, (vm_callback)on_death);
}

/* CVM offers only JVMTI 1.0 by number. */
static bool connect_to(JavaVM *vm, const struct options *given)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_1) != JNI_OK &&
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK) {
        jvmti = NULL;
        return false;
    }
    java_vm = vm;
    hotspot_detect();
    session_load(given);
    return true;
}

/* Exits by itself, as VMs either ignore an error from here or bury it under messages of their own.
 */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *given, void *reserved)
{
    (void)reserved;
    struct options parsed;
    const char *error = options_parse(&first_options, given, &parsed);
    if (!error && parsed.help) {
        options_print_help();
        exit(EXIT_SUCCESS);
    }
    if (!error && jvmti) {
        say("already loaded in this VM; the copy with options '%s' does nothing", parsed.given);
        return JNI_OK;
    }
    error = error ? error : control_check(&first_options, &parsed);
    if (error || !connect_to(vm, &parsed)) {
        say("%s", error ? error : "this VM has no JVMTI; on ART, add -Xplugin:libopenjdkjvmti.so");
        exit(EXIT_FAILURE);
    }
    vm_listen(JVMTI_EVENT_VM_INIT, (vm_callback)on_init);
    return JNI_OK;
}

/* A VM looks for natives in an agent only once Agent_OnAttach has returned, but the runtime class
 * needs its own before that. So this also makes the agent a library of the boot loader. */
static void offer_natives(JNIEnv *env)
{
    Dl_info self;
    jclass runtime = (*env)->FindClass(env, "java/lang/Runtime");
    jmethodID load =
        runtime && dladdr(&first_options, &self)
            ? (*env)->GetMethodID(env, runtime, "load0", "(Ljava/lang/Class;Ljava/lang/String;)V")
            : NULL;
    jobject receiver = load ? (*env)->AllocObject(env, runtime) : NULL;
    char *path = receiver ? realpath(self.dli_fname, NULL) : NULL;
    jstring name = path ? (*env)->NewStringUTF(env, path) : NULL;
    if (name)
        (*env)->CallVoidMethod(env, receiver, load, runtime, name);
    free(path);
    vm_failed(env);
}

static const char *attach(JavaVM *vm, struct arena *arena, const char *given)
{
    struct options parsed, defaults;
    const char *error = options_parse(arena, given, &parsed);
    if (!error && !jvmti) {
        attached_late = true;
        error = options_parse(&first_options, NULL, &defaults);
        if (!error && !connect_to(vm, &defaults))
            return "this VM has no JVMTI";
        if (!error && parsed.start)
            offer_natives(vm_env());
        if (!error)
            on_init(jvmti, vm_env(), NULL);
    }
    return error || !parsed.start ? error : session_start(arena, given);
}

/* The program's output is not ours to write to, so an error shows only in the result. The library
 * is linked so that the VM cannot unload it then. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *given, void *reserved)
{
    (void)reserved;
    struct arena scratch = {0};
    const char *error = attach(vm, &scratch, given);
    arena_release(&scratch);
    return error ? JNI_ERR : JNI_OK;
}
