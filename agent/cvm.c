#include "cvm.h"

#include <string.h>

static bool is_here;

void cvm_detect(void)
{
    struct arena scratch = {0};
    is_here = strcmp(vm_property(&scratch, "java.vm.name"), "CVM") == 0;
    arena_release(&scratch);
}

bool cvm_is_here(void)
{
    return is_here;
}

bool cvm_may_hold_locks(jthread suspended)
{
    enum { IDLE = JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER };
    jvmtiFrameInfo top;
    jint count = 0, state = 0;
    jboolean is_native = JNI_TRUE;
    if (!is_here)
        return false;
    (*jvmti)->GetThreadState(jvmti, suspended, &state);
    if ((*jvmti)->GetStackTrace(jvmti, suspended, 0, 1, &top, &count) == JVMTI_ERROR_NONE && count)
        (*jvmti)->IsMethodNative(jvmti, top.method, &is_native);
    return is_native && !(state & IDLE);
}

uint32_t cvm_prologue(jmethodID id, const struct crw_probed *given, uint32_t code_size)
{
    jint max_locals = 0;
    if (!is_here || code_size <= given->code_size)
        return 0;
    (*jvmti)->GetMaxLocals(jvmti, id, &max_locals);
    return max_locals == given->max_locals ? code_size - given->code_size : 0;
}
