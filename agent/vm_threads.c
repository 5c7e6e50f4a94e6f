/* Tells our threads and the JDK's from the program's. */
#include <stdatomic.h>
#include <string.h>

#include "agent.h"

enum { MOST_THREADS = 8 };

static struct started {
    jthread object;
    jvmtiStartFunction run;
} started[MOST_THREADS];
static atomic_int started_count;

static _Thread_local bool is_ours STATIC_TLS;

bool vm_on_our_thread(void)
{
    return is_ours;
}

bool vm_is_current_thread(JNIEnv *env, jthread thread)
{
    jthread self = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &self);
    bool same = (*env)->IsSameObject(env, self, thread);
    (*env)->DeleteLocalRef(env, self);
    return same;
}

bool vm_is_our_thread(JNIEnv *env, jthread thread)
{
    for (int i = 0; i < started_count; i++)
        if ((*env)->IsSameObject(env, thread, started[i].object))
            return true;
    return is_ours && vm_is_current_thread(env, thread);
}

/* A global reference, so that a thread can use it before it has attached. */
static jthreadGroup top_group;

void vm_prepare_threads(JNIEnv *env)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    if (!(*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) && count)
        top_group = (*env)->NewGlobalRef(env, groups[0]);
    vm_free(groups);
}

static void JNICALL begin(jvmtiEnv *unused, JNIEnv *env, void *thread)
{
    is_ours = true;
    ((struct started *)thread)->run(unused, env, NULL);
}

bool vm_start_thread(JNIEnv *env, const char *name, jvmtiStartFunction run)
{
    jclass klass = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID init =
        (*env)->GetMethodID(env, klass, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring text = vm_failed(env) ? NULL : (*env)->NewStringUTF(env, name);
    jthread object =
        text && top_group ? (*env)->NewObject(env, klass, init, top_group, text) : NULL;
    if (vm_failed(env) || !object || started_count == MOST_THREADS)
        return false;
    struct started *thread = &started[started_count];
    *thread = (struct started){(*env)->NewGlobalRef(env, object), run};
    started_count++;
    return (*jvmti)->RunAgentThread(jvmti, object, begin, thread, JVMTI_THREAD_NORM_PRIORITY) ==
           JVMTI_ERROR_NONE;
}

JNIEnv *vm_attach(void)
{
    static char name[] = "bprof control";
    JavaVMAttachArgs arguments = {JNI_VERSION_1_2, name, top_group};
    JNIEnv *env = NULL;
    is_ours = true;
    is_ours = (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&env, &arguments) == JNI_OK;
    return is_ours ? env : NULL;
}

void vm_detach(void)
{
    (*java_vm)->DetachCurrentThread(java_vm);
    is_ours = false;
}

/* The JDK keeps its helpers in the top group, and in one for threads without permissions. */
bool vm_is_jdk_thread(JNIEnv *env, jthread thread)
{
    jvmtiThreadInfo info = {0};
    jvmtiThreadGroupInfo group = {0};
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) == JVMTI_ERROR_NONE && info.thread_group)
        (*jvmti)->GetThreadGroupInfo(jvmti, info.thread_group, &group);
    bool found = group.name && (!group.parent || strcmp(group.name, "InnocuousThreadGroup") == 0);
    vm_free(info.name);
    vm_free(group.name);
    (*env)->DeleteLocalRef(env, info.thread_group);
    (*env)->DeleteLocalRef(env, info.context_class_loader);
    (*env)->DeleteLocalRef(env, group.parent);
    return found;
}
