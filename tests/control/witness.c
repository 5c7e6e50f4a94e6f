/* A second agent, which tells the tests what the VM really holds. With the option "stall" it keeps
 * the VM from starting until a byte comes on stdin. */
#include <jvmti.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

JNIEXPORT jint JNICALL Java_Witness_codeSize(JNIEnv *env, jclass witness, jclass klass);
JNIEXPORT jlong JNICALL Java_Witness_allocated(JNIEnv *env, jclass witness);

static jvmtiEnv *jvmti;

/* Makes the VM refuse every new version of one class. */
static void JNICALL spoil(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                          const char *name, jobject domain, jint size, const unsigned char *bytes,
                          jint *new_size, unsigned char **new_bytes)
{
    (void)unused, (void)env, (void)loader, (void)domain;
    if (!redefined || !name || strcmp(name, "Witness$Stubborn") != 0 ||
        (*jvmti)->Allocate(jvmti, size, new_bytes))
        return;
    memcpy(*new_bytes, bytes, (size_t)size);
    (*new_bytes)[0] = 0;
    *new_size = size;
}

jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    char byte;
    if (options && !strcmp(options, "stall") &&
        (write(STDOUT_FILENO, "stalled\n", 8) < 0 || read(STDIN_FILENO, &byte, 1) < 0))
        return JNI_ERR;
    const jvmtiCapabilities wanted = {.can_get_bytecodes = 1, .can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = spoil};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_1) ||
           (*jvmti)->AddCapabilities(jvmti, &wanted) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                              NULL);
}

jint JNICALL Java_Witness_codeSize(JNIEnv *env, jclass witness, jclass klass)
{
    (void)env, (void)witness;
    jmethodID *methods = NULL;
    jint count = 0, total = 0;
    (*jvmti)->GetClassMethods(jvmti, klass, &count, &methods);
    for (jint i = 0; i < count; i++) {
        unsigned char *code = NULL;
        jint size = 0;
        (*jvmti)->GetBytecodes(jvmti, methods[i], &size, &code);
        (*jvmti)->Deallocate(jvmti, code);
        total += size;
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
    return total;
}

jlong JNICALL Java_Witness_allocated(JNIEnv *env, jclass witness)
{
    (void)env, (void)witness;
    struct mallinfo2 heap = mallinfo2();
    return (jlong)(heap.uordblks + heap.hblkhd);
}
