/* Small conveniences over JVMTI and JNI. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"
#include "classfile.h"

enum { LONGEST_LINE = 4600 };

JavaVM *java_vm;
jvmtiEnv *jvmti;
bool attached_late;

void say(const char *format, ...)
{
    char line[LONGEST_LINE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    (void)dprintf(STDERR_FILENO, "bprof: %s\n", line);
}

uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* One capability that the VM lacks would fail the whole request. */
bool vm_request(jvmtiCapabilities wanted)
{
    jvmtiCapabilities offered = {0};
    unsigned char *asked = (unsigned char *)&wanted, *granted = (unsigned char *)&offered;
    (*jvmti)->GetPotentialCapabilities(jvmti, &offered);
    for (size_t i = 0; i < sizeof offered; i++)
        granted[i] &= asked[i];
    return (*jvmti)->AddCapabilities(jvmti, &offered) == JVMTI_ERROR_NONE &&
           memcmp(asked, granted, sizeof offered) == 0;
}

/* jvmtiEventCallbacks has a pointer per event, in the order of their numbers. */
void vm_set_callback(jvmtiEvent event, vm_callback callback)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    enum { LAST_EVENT = 88 }; /* of JVMTI 21, which older headers lack */
    static union {
        jvmtiEventCallbacks named;
        vm_callback numbered[LAST_EVENT + 1 - JVMTI_MIN_EVENT_TYPE_VAL];
    } callbacks;
    pthread_mutex_lock(&lock);
    if (callbacks.numbered[event - JVMTI_MIN_EVENT_TYPE_VAL] != callback) {
        callbacks.numbered[event - JVMTI_MIN_EVENT_TYPE_VAL] = callback;
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks.named, sizeof callbacks);
    }
    pthread_mutex_unlock(&lock);
}

bool vm_listen(jvmtiEvent event, vm_callback callback)
{
    if (callback)
        vm_set_callback(event, callback);
    return (*jvmti)->SetEventNotificationMode(jvmti, callback ? JVMTI_ENABLE : JVMTI_DISABLE, event,
                                              NULL) == JVMTI_ERROR_NONE;
}

JNIEnv *vm_env(void)
{
    JNIEnv *env = NULL;
    return (*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_2) == JNI_OK ? env : NULL;
}

jvmtiCapabilities vm_capability(unsigned bit)
{
    jvmtiCapabilities capability = {0};
    unsigned place = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bit % 8 : 7 - bit % 8;
    ((unsigned char *)&capability)[bit / 8] = (unsigned char)(1U << place);
    return capability;
}

void vm_free(void *memory)
{
    if (memory)
        (*jvmti)->Deallocate(jvmti, memory);
}

const char *vm_text(struct arena *arena, char *text)
{
    const char *copy = text ? crw_readable(arena, crw_text(text)) : NULL;
    vm_free(text);
    return copy ? copy : "";
}

const char *vm_property(struct arena *arena, const char *name)
{
    char *value = NULL;
    (*jvmti)->GetSystemProperty(jvmti, name, &value);
    return vm_text(arena, value);
}

bool vm_failed(JNIEnv *env)
{
    bool failed = (*env)->ExceptionCheck(env);
    if (failed)
        (*env)->ExceptionClear(env);
    return failed;
}

void vm_expect_references(JNIEnv *env, jint count)
{
    enum { SPARE = 64 };
    if ((*env)->EnsureLocalCapacity(env, count + SPARE) != JNI_OK)
        vm_failed(env);
}

char *vm_class_name(struct arena *arena, jclass klass)
{
    char *signature = NULL, *name = NULL;
    (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL);
    if (signature && signature[0] == 'L')
        name = arena_copy(arena, signature + 1, strlen(signature) - 2);
    vm_free(signature);
    return name;
}

jclass vm_loaded_class(JNIEnv *env, const char *name)
{
    struct arena scratch = {0};
    jclass *classes = NULL, found = NULL;
    jint count = 0;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        const char *candidate = found ? NULL : vm_class_name(&scratch, classes[i]);
        if (candidate && strcmp(candidate, name) == 0)
            found = classes[i];
        else
            (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
    arena_release(&scratch);
    return found;
}
