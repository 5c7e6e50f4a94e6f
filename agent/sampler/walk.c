/* AsyncGetCallTrace gives up where the innermost frame is not whole: in a prologue, a stub or a
 * call into the VM. There we take that frame off ourselves, and ask again. */
#include "walk.h"

#include "../hotspot.h"
#include "arch.h"
#include "code_cache.h"

struct call_trace {
    JNIEnv *env;
    jint count;
    struct raw_frame *frames;
};

/* Counts that stand for failures, from the VM's forte.cpp. */
enum { UNKNOWN_NOT_JAVA = -3, UNWALKABLE_NOT_JAVA = -4, UNKNOWN_JAVA = -5, UNWALKABLE_JAVA = -6 };
enum { THREAD_IN_VM = 6, THREAD_IN_JAVA = 8, MOST_C_FRAMES = 16 };

static void (*async_get_call_trace)(struct call_trace *trace, jint room, void *context);
static bool can_recover;
static struct {
    long env, state, stack_base, last_sp, last_pc, mounted, os_thread;
    long id; /* in its OSThread */
} at;        /* in a JavaThread */

struct walk {
    JNIEnv *env;
    char *thread;
    ucontext_t context;
    struct registers top;
    struct raw_frame *frames;
    int room;
};

static char *java_thread(JNIEnv *env, jthread thread)
{
    jclass klass = (*env)->GetObjectClass(env, thread);
    jfieldID field = (*env)->GetFieldID(env, klass, "eetop", "J");
    (*env)->DeleteLocalRef(env, klass);
    return vm_failed(env) ? NULL : (char *)(uintptr_t)(*env)->GetLongField(env, thread, field);
}

static long thread_field(const char *name)
{
    long offset = hotspot_offset("JavaThread", name);
    return offset < 0 ? hotspot_offset("Thread", name) : offset;
}

bool walk_identifies(void)
{
    hotspot_detect();
    if (!hotspot_symbol("gHotSpotVMStructs"))
        return false;
    at.os_thread = thread_field("_osthread");
    at.id = hotspot_offset("OSThread", "_thread_id");
    return at.os_thread >= 0 && at.id >= 0;
}

/* The VM clears `eetop` before it frees a thread, so what was read in between was whole. */
int walk_identify(JNIEnv *env, jthread thread)
{
    const char *found = java_thread(env, thread);
    const char *os_thread =
        found ? *(char *const volatile *)(const void *)(found + at.os_thread) : NULL;
    if (!os_thread || java_thread(env, thread) != found)
        return 0;
    int id = *(const volatile int *)(const void *)(os_thread + at.id);
    return java_thread(env, thread) == found ? id : 0;
}

bool walk_start(JNIEnv *env)
{
    jthread current = NULL;
    void *function = hotspot_detect() ? hotspot_symbol("AsyncGetCallTrace") : NULL;
    if (function)
        (*jvmti)->GetCurrentThread(jvmti, &current);
    char *thread = current ? java_thread(env, current) : NULL;
    if (!thread)
        return false;
    memcpy(&async_get_call_trace, &function, sizeof function);
    bool *maps_every_instruction = hotspot_flag("DebugNonSafepoints");
    if (maps_every_instruction)
        *maps_every_instruction = true;

    long anchor = thread_field("_anchor");
    long sp = hotspot_offset("JavaFrameAnchor", "_last_Java_sp");
    long pc = hotspot_offset("JavaFrameAnchor", "_last_Java_pc");
    at.env = (char *)env - thread;
    at.state = thread_field("_thread_state");
    at.stack_base = thread_field("_stack_base");
    at.mounted = thread_field("_vthread");
    at.last_sp = anchor + sp;
    at.last_pc = anchor + pc;
    can_recover = code_cache_start() && ARCH_UNWINDS && anchor >= 0 && sp >= 0 && pc >= 0 &&
                  at.state >= 0 && at.stack_base >= 0;
    return true;
}

const void *const volatile *walk_mount(JNIEnv *env)
{
    return at.mounted < 0 ? NULL : *(void **)(void *)((char *)env - at.env + at.mounted);
}

void walk_prepare_class(jclass klass)
{
    jint count;
    jmethodID *methods = NULL;
    (*jvmti)->GetClassMethods(jvmti, klass, &count, &methods);
    vm_free(methods);
}

void walk_prepare_all(JNIEnv *env)
{
    jint count = 0;
    jclass *classes = NULL;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        walk_prepare_class(classes[i]);
        (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
}

static volatile uintptr_t *field(const struct walk *w, long offset)
{
    return (volatile uintptr_t *)(void *)(w->thread + offset);
}

/* 0 outside the live part of the stack. */
static uintptr_t stack_word(const struct walk *w, uintptr_t address)
{
    bool live =
        address >= w->top.sp && address < *field(w, at.stack_base) && address % sizeof address == 0;
    return live && address ? *(const uintptr_t *)address : 0;
}

static int ask(struct walk *w, struct registers from, int known)
{
    struct call_trace trace = {w->env, 0, w->frames + known};
    arch_set(&w->context, from);
    async_get_call_trace(&trace, w->room - known, &w->context);
    return trace.count > 0 ? trace.count + known : trace.count;
}

static bool is_java(uintptr_t pc)
{
    enum code_kind kind = code_cache_find(pc).kind;
    return kind == CODE_COMPILED || kind == CODE_INTERPRETER;
}

/* The caller of a frame of `words`, the last of which is the return address. */
static struct registers pop(const struct walk *w, uintptr_t sp, size_t words, bool saved_fp)
{
    sp += words * sizeof sp;
    return (struct registers){stack_word(w, sp - sizeof sp), sp,
                              saved_fp ? stack_word(w, sp - 2 * sizeof sp) : w->top.fp};
}

static int ask_caller(struct walk *w, struct registers caller, int known)
{
    return is_java(caller.pc) ? ask(w, caller, known) : UNKNOWN_JAVA;
}

static int from_compiled(struct walk *w, struct code code, enum arch_frame frame)
{
    size_t words = frame == ARCH_NO_FRAME ? 1 : frame == ARCH_FP_ONLY ? 2 : code.frame_words;
    w->frames[0] = (struct raw_frame){RAW_NO_OFFSET, code_cache_method(code)};
    return ask_caller(w, pop(w, w->top.sp, words, frame == ARCH_FP_ONLY || frame == ARCH_WHOLE), 1);
}

/* Stubs, and C functions that compiled code calls directly, have no frame or a frame pointer. */
static int from_leaf(struct walk *w)
{
    int count = ask_caller(w, pop(w, w->top.sp, 1, false), 0);
    struct registers caller = w->top;
    for (int i = 0; count <= 0 && i < MOST_C_FRAMES && caller.fp >= caller.sp; i++) {
        caller = pop(w, caller.fp, 2, true);
        if (code_cache_holds(caller.pc))
            return ask_caller(w, caller, 0);
    }
    return count;
}

/* A thread that calls into the VM notes its last Java frame, but leaves out the pc until somebody
 * needs it, and the frame may be a stub's. No other thread reads the note in these two states. */
static int from_anchor(struct walk *w)
{
    int state = *(volatile int *)(void *)(w->thread + at.state);
    uintptr_t sp = *field(w, at.last_sp), pc = *field(w, at.last_pc);
    if (state != THREAD_IN_VM && state != THREAD_IN_JAVA)
        return UNKNOWN_JAVA;
    struct registers last = {pc ? pc : stack_word(w, sp - sizeof sp), sp, 0};
    struct code code = code_cache_find(last.pc);
    if (code.kind == CODE_STUB && code.frame_words) {
        last = pop(w, sp, code.frame_words, false);
        if (code_cache_find(last.pc).kind != CODE_COMPILED)
            return UNKNOWN_JAVA;
    }
    if (!is_java(last.pc))
        return UNKNOWN_JAVA;
    *field(w, at.last_sp) = last.sp;
    *field(w, at.last_pc) = last.pc;
    int count = ask(w, w->top, 0);
    *field(w, at.last_sp) = sp;
    *field(w, at.last_pc) = pc;
    return count;
}

static int walk_with_care(struct walk *w)
{
    struct code code = code_cache_find(w->top.pc);
    const uint8_t *pc = (const uint8_t *)w->top.pc;
    bool anchored = *field(w, at.last_sp) != 0;
    if (!anchored && code.kind == CODE_COMPILED && arch_epilogue(pc) != ARCH_WHOLE)
        return from_compiled(w, code, arch_epilogue(pc));
    int count = ask(w, w->top, 0);
    if (count > UNKNOWN_NOT_JAVA || count < UNWALKABLE_JAVA)
        return count;
    if (anchored)
        return from_anchor(w);
    if (count >= UNWALKABLE_NOT_JAVA)
        return 0; /* it has not called any Java */
    if (code.kind == CODE_COMPILED)
        return from_compiled(w, code, arch_prologue(pc));
    return code.kind == CODE_STUB || !code_cache_holds(w->top.pc) ? from_leaf(w) : count;
}

int walk_stack(JNIEnv *env, const ucontext_t *context, struct raw_frame *frames, int room)
{
    struct walk w = {env, (char *)env - at.env, .top = arch_get(context), frames, room};
    w.context.uc_mcontext = context->uc_mcontext;
    int count = can_recover ? walk_with_care(&w) : ask(&w, w.top, 0);
    return count < 0 ? -1 : count;
}
