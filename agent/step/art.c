#include "art.h"

#include "../control/control.h"
#include "dalvik.h"
#include "switches.h"

static struct location exits[2];
static atomic_bool exiting;

bool art_detect(void)
{
    struct arena arena = {0};
    bool found = strcmp(vm_property(&arena, "java.vm.name"), "Dalvik") == 0;
    arena_release(&arena);
    return found;
}

/* Both Runtime.exit and Runtime.halt call nativeExit, and it is their last static call. */
static bool watch(JNIEnv *env, jclass runtime, const char *name, struct location *out)
{
    jmethodID id = runtime ? (*env)->GetMethodID(env, runtime, name, "(I)V") : NULL;
    unsigned char *code = NULL;
    jint size = 0;
    if (vm_failed(env) || !id || (*jvmti)->GetBytecodes(jvmti, id, &size, &code))
        return false;
    struct insn insn;
    for (uint32_t bci = 0; dalvik_decode(code, (uint32_t)size, bci, &insn); bci += insn.length)
        if (insn.opcode == DALVIK_INVOKE_STATIC || insn.opcode == DALVIK_INVOKE_STATIC_RANGE)
            *out = (struct location){id, bci};
    vm_free(code);
    return out->id && switches_set_breakpoint(*out);
}

bool art_watch_exit(JNIEnv *env)
{
    if (exits[0].id)
        return true;
    jclass runtime = vm_loaded_class(env, "java/lang/Runtime");
    bool watched = watch(env, runtime, "exit", &exits[0]) && watch(env, runtime, "halt", &exits[1]);
    (*env)->DeleteLocalRef(env, runtime);
    return watched;
}

void art_check_exit(JNIEnv *env, jmethodID id, jlocation bci)
{
    for (size_t i = 0; i < sizeof exits / sizeof *exits; i++)
        if (exits[i].id == id && exits[i].bci == bci && !atomic_exchange(&exiting, true))
            control_close(env);
}
