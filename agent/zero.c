/* A shortcut for Zero, HotSpot's portable interpreter. There a JNI call goes through libffi, and
 * costs more than most methods do. But Zero enters every method through a C function that the
 * method points to, so ours can have one that just swaps the id on the operand stack for the array.
 * Where a thread keeps its stack pointer is not published: trial calls find it, and prove all else
 * that this relies on. If they fail, the JNI method stays as it is. */

#include "arrays.h"
#include "crw.h"
#include "hotspot.h"

enum { LAST_KNOWN_JDK = 25 };
enum { TRIALS = 3, FIRST_TRIAL_ID = -0x5B9C0FE1, REFERENCE_TAG = 3, NOT_FOUND = -1 };

union slot {
    int32_t number;
    void *object;
};

struct entry {
    int (*run)(void *method, intptr_t unused, char *thread);
};

static const struct entry *jni_entry;
static jlongArray (*known_array)(uint32_t id);
static long sp_offset = NOT_FOUND;

static struct {
    uintptr_t stack_end;
    long thread_size;
    jlongArray expected;
    jint id;
    int passed;
} trial;

static union slot *top_of_stack(const char *thread, long offset)
{
    return *(union slot *const *)(thread + offset);
}

/* No collection can run while a thread is in the interpreter. */
static void *object_of(jobject global)
{
    return *(void *const *)((const char *)global - ((uintptr_t)global & REFERENCE_TAG));
}

static int run_directly(void *method, intptr_t unused, char *thread)
{
    union slot *top = top_of_stack(thread, sp_offset);
    jlongArray array = known_array((uint32_t)top->number);
    if (!array)
        return jni_entry->run(method, unused, thread);
    top->object = object_of(array);
    return 0;
}

/* Zero keeps its operands on the C stack. Exactly one word of the thread may point to the id. */
static long find_sp(const char *thread)
{
    long found = NOT_FOUND, count = 0;
    for (long offset = 0; offset < trial.thread_size; offset += (long)sizeof(void *)) {
        uintptr_t at = (uintptr_t)top_of_stack(thread, offset);
        if (at > (uintptr_t)__builtin_frame_address(0) && at < trial.stack_end &&
            at % sizeof(void *) == 0 && top_of_stack(thread, offset)->number == trial.id) {
            found = offset;
            count++;
        }
    }
    return count == 1 ? found : NOT_FOUND;
}

/* Passes if the VM's own entry does what run_directly would have done. */
static int run_on_trial(void *method, intptr_t unused, char *thread)
{
    long offset = find_sp(thread);
    const union slot *top = offset == NOT_FOUND ? NULL : top_of_stack(thread, offset);
    int result = jni_entry->run(method, unused, thread);
    trial.passed += top && result == 0 && top == top_of_stack(thread, offset) &&
                    top->object == object_of(trial.expected) &&
                    (!trial.passed || offset == sp_offset);
    sp_offset = offset;
    return result;
}

static bool is_set(const char *flag)
{
    const bool *value = hotspot_flag(flag);
    return value && *value;
}

/* Other collectors move objects while threads run. */
static bool collects_in_pauses(void)
{
    return is_set("UseSerialGC") || is_set("UseParallelGC") || is_set("UseG1GC");
}

/* After JDK 25 a jmethodID no longer points to a pointer to the method. */
static bool is_known_zero(void)
{
    struct arena scratch = {0};
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    bool is_zero = strstr(vm_property(&scratch, "java.vm.name"), "Zero") != NULL;
    arena_release(&scratch);
    return is_zero &&
           (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR <= LAST_KNOWN_JDK;
}

void zero_shortcut(JNIEnv *env, jclass runtime, jlongArray spare, jlongArray (*known)(uint32_t id))
{
    static const struct entry on_trial = {run_on_trial}, direct = {run_directly};
    long entry_offset = hotspot_offset("Method", "_from_interpreted_entry");
    jmethodID method = (*env)->GetStaticMethodID(env, runtime, CRW_COUNTERS, CRW_COUNTERS_TYPE);
    trial.thread_size = hotspot_offset("JavaThread", NULL);
    trial.stack_end = (uintptr_t)__builtin_frame_address(0);
    trial.expected = spare;
    if (entry_offset < 0 || !is_known_zero() || !collects_in_pauses())
        return;

    const struct entry **entry = (const struct entry **)(*(char **)method + entry_offset);
    jni_entry = *entry;
    known_array = known;
    *entry = &on_trial;
    for (trial.id = FIRST_TRIAL_ID; trial.id < FIRST_TRIAL_ID + TRIALS; trial.id++) {
        (*env)->DeleteLocalRef(env, (*env)->CallStaticObjectMethod(env, runtime, method, trial.id));
        vm_failed(env);
    }
    *entry = trial.passed == TRIALS ? &direct : jni_entry;
}
