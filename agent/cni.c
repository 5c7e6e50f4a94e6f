/* The probes of cpu=times for CVM, in its own native interface. A CNI function works on the operand
 * stack, and the thread stays in Java meanwhile. So a call costs a fraction of one through JNI, and
 * no thread is ever suspended inside one. It must not call into the VM. */
#include <string.h>

#include "arrays.h"
#include "paths.h"
#include "runtime/runtime.h"

/* A function returns how many slots its result takes. */
enum { NO_RESULT = 0, LONG_RESULT = 2 };

static jlong long_at(const jint *slots)
{
    jlong value;
    memcpy(&value, slots, sizeof value);
    return value;
}

int CNIjava_lang_Bprof_cniEnter(void *thread, jint *slots, void *method)
{
    (void)thread, (void)method;
    jlong frame = paths_enter_unless_unsure(slots[0]);
    memcpy(slots, &frame, sizeof frame);
    return LONG_RESULT;
}

int CNIjava_lang_Bprof_cniMove(void *thread, const jint *slots, void *method)
{
    (void)thread, (void)method;
    Java_java_lang_Bprof_move(NULL, NULL, long_at(slots), slots[2]);
    return NO_RESULT;
}

int CNIjava_lang_Bprof_cniCharge(void *thread, const jint *slots, void *method)
{
    (void)thread, (void)method;
    Java_java_lang_Bprof_charge(NULL, NULL, slots[0], long_at(slots + 1), long_at(slots + 3));
    return NO_RESULT;
}

jlong JNICALL Java_java_lang_Bprof_jniEnter(JNIEnv *env, jclass runtime, jint id)
{
    return Java_java_lang_Bprof_enter(env, runtime, id, 0);
}
