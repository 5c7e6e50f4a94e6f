/* The ground truth for the tests: a JVMTI agent that single-steps the unmodified program.
 *
 *     -agentpath:libstep.so=OUT,PATTERN:PATTERN...
 *
 * For the classes that match, OUT gets tab-separated rows when the VM ends:
 *     insn METHOD BCI OPCODE COUNT | pair FIRST SECOND COUNT | calls METHOD COUNT | unseen METHOD
 *     path ID PARENT METHOD CALLS BYTECODES, for all threads together; 0 is no parent
 *
 * HotSpot withholds two kinds of step, and each is made up for by another event:
 * - A step at the location of the one before it, as when a recursion returns twice in a row.
 *   Method entry, method exit and exception catch events supply those locations.
 * - Every step of the code that resolving a field or a call runs, such as a class initialiser.
 *   Such a method gets a breakpoint on each instruction. Should one slip by, it is `unseen`. */
#include <fnmatch.h>
#include <inttypes.h>
#include <jvmti.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "arena.h"
#include "opcodes.h"

enum { MAX_DEPTH = 1 << 14, ACC_NATIVE = 0x100 };

struct method {
    jmethodID id;
    const char *name;
    unsigned char *code;
    jint size;
    uint64_t calls, *counts; /* by bci; NULL unless the method is chosen */
    bool native, initialiser, armed, unseen;
    UT_hash_handle hh;
};

/* A chain of calls, without the methods that are not chosen. */
struct path {
    struct path_key {
        const struct path *parent;
        const struct method *method;
    } key;
    unsigned id;
    uint64_t calls, bytecodes;
    UT_hash_handle hh;
};

struct frame {
    struct method *method;
    struct path *path;
    jlocation bci;
    bool stepped; /* for a native method: whether its caller was */
    bool seen;    /* by a step or by a breakpoint */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct method *methods;
static struct path *paths;
static uint64_t pairs[OPCODE_COUNT][OPCODE_COUNT];
static const char *patterns[64];
static FILE *out;
static bool started;
static _Thread_local struct frame *frames;
static _Thread_local int depth;

static void require(bool condition, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "step: %s failed\n", what);
        _Exit(70);
    }
}

/* Threads outlive the VM's death, and then every call is refused. */
static bool check(jvmtiError error, const char *what)
{
    require(error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE, what);
    return error == JVMTI_ERROR_NONE;
}
#define CALL(function, ...) check((*jvmti)->function(jvmti, __VA_ARGS__), #function)

/* Returns the dotted name of a chosen class, or NULL. Lambda proxies have no class file. */
static const char *chosen_name(jvmtiEnv *jvmti, jclass class)
{
    char *signature = NULL;
    if (!CALL(GetClassSignature, class, &signature, NULL) || *signature != 'L')
        return NULL;
    char *name = arena_copy(&arena, signature + 1, strlen(signature) - 2);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    for (const char **pattern = patterns; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0 && !strstr(name, "$$Lambda"))
            return name;
    return NULL;
}

static struct method *method_of(jvmtiEnv *jvmti, jmethodID id)
{
    struct method *method = NULL;
    HASH_FIND_PTR(methods, &id, method);
    if (method)
        return method;
    method = ARENA_NEW(&arena, struct method, 1);
    method->id = id;
    HASH_ADD_PTR(methods, id, method);

    char *name = NULL, *descriptor = NULL;
    jclass class = NULL;
    jint access = 0;
    if (!CALL(GetMethodName, id, &name, &descriptor, NULL) ||
        !CALL(GetMethodDeclaringClass, id, &class) || !CALL(GetMethodModifiers, id, &access))
        return method;
    method->native = access & ACC_NATIVE;
    method->initialiser = strcmp(name, "<clinit>") == 0;
    const char *owner = chosen_name(jvmti, class);
    if (owner && !method->native && CALL(GetBytecodes, id, &method->size, &method->code)) {
        method->name = arena_printf(&arena, "%s.%s%s", owner, name, descriptor);
        method->counts = ARENA_NEW(&arena, uint64_t, (size_t)method->size);
    }
    return method;
}

static struct path *enter(struct path *parent, const struct method *method)
{
    if (!method->counts)
        return parent;
    struct path *path = NULL;
    struct path_key key;
    memset(&key, 0, sizeof key); /* it is hashed as bytes */
    key.parent = parent;
    key.method = method;
    HASH_FIND(hh, paths, &key, sizeof key, path);
    if (!path) {
        path = ARENA_NEW(&arena, struct path, 1);
        *path = (struct path){.key = key, .id = HASH_COUNT(paths) + 1};
        HASH_ADD(hh, paths, key, sizeof key, path);
    }
    path->calls++;
    return path;
}

static void arm(jvmtiEnv *jvmti, struct method *method)
{
    struct insn insn;
    uint32_t size = (uint32_t)method->size;
    for (uint32_t bci = 0; bci < size; bci += insn.length) {
        require(insn_decode(method->code, size, bci, &insn), "decoding");
        CALL(SetBreakpoint, method->id, bci);
    }
    method->armed = true;
}

/* Several events may tell of one execution. No instruction of a program that ends follows itself
 * in one frame, so a repeated location is such an echo. */
static void visit(struct frame *frame, jlocation bci)
{
    struct method *method = frame->method;
    if (!method->counts || bci == frame->bci)
        return;
    pthread_mutex_lock(&lock);
    method->counts[bci]++;
    frame->path->bytecodes++;
    if (frame->bci >= 0)
        pairs[method->code[frame->bci]][method->code[bci]]++;
    pthread_mutex_unlock(&lock);
    frame->bci = bci;
}

/* The running frame, or NULL if it is older than the first event. */
static struct frame *top(jmethodID id)
{
    return depth && frames[depth - 1].method->id == id ? &frames[depth - 1] : NULL;
}

static void JNICALL on_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id)
{
    (void)jni, (void)thread;
    if (!frames)
        frames = calloc(MAX_DEPTH, sizeof *frames);
    require(frames && depth < MAX_DEPTH, "growing the stack");
    const struct frame *caller = depth ? &frames[depth - 1] : NULL;

    pthread_mutex_lock(&lock);
    struct method *method = method_of(jvmti, id);
    bool resolving = method->initialiser && !(caller && caller->method->native);
    bool hidden = resolving || (caller && !caller->stepped);
    if (hidden && method->counts && !method->armed)
        arm(jvmti, method);
    method->calls++;
    struct path *path = enter(caller ? caller->path : NULL, method);
    pthread_mutex_unlock(&lock);

    frames[depth] = (struct frame){method, path, -1, method->native && !hidden, false};
    visit(&frames[depth++], 0);
}

static void JNICALL on_exit_method(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id,
                                   jboolean thrown, jvalue result)
{
    (void)jni, (void)thread, (void)thrown, (void)result;
    struct frame *frame = top(id);
    jlocation bci = 0;
    if (!frame)
        return;
    if (frame->method->counts && CALL(GetFrameLocation, NULL, 0, &id, &bci)) {
        visit(frame, bci);
        if (!frame->seen && bci > 0)
            frame->method->unseen = true;
    }
    depth--;
}

static void JNICALL on_breakpoint(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id,
                                  jlocation bci)
{
    (void)jvmti, (void)jni, (void)thread;
    struct frame *frame = top(id);
    if (frame) {
        frame->seen = true;
        visit(frame, bci);
    }
}

static void JNICALL on_step(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id,
                            jlocation bci)
{
    struct frame *frame = top(id);
    if (frame)
        frame->stepped = true;
    on_breakpoint(jvmti, jni, thread, id, bci);
}

static void JNICALL on_catch(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id,
                             jlocation bci, jobject exception)
{
    (void)exception;
    on_breakpoint(jvmti, jni, thread, id, bci);
}

/* Stepping is slow, so it waits for the first chosen class. */
static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_EXCEPTION_CATCH,
                                        JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_SINGLE_STEP,
                                        JVMTI_EVENT_METHOD_ENTRY};
    (void)jni, (void)thread;
    pthread_mutex_lock(&lock);
    if (!started && chosen_name(jvmti, class)) {
        started = true;
        for (size_t i = 0; i < sizeof events / sizeof *events; i++)
            CALL(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
    }
    pthread_mutex_unlock(&lock);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jint count = 0;
    jclass *classes = NULL;
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
    CALL(GetLoadedClasses, &count, &classes);
    for (jint i = 0; i < count; i++)
        on_class(jvmti, jni, thread, classes[i]);
}

static void print_method(const struct method *method)
{
    (void)fprintf(out, "calls\t%s\t%" PRIu64 "\n", method->name, method->calls);
    if (method->unseen)
        (void)fprintf(out, "unseen\t%s\n", method->name);
    for (jint bci = 0; bci < method->size; bci++)
        if (method->counts[bci])
            (void)fprintf(out, "insn\t%s\t%d\t%s\t%" PRIu64 "\n", method->name, bci,
                          opcodes[method->code[bci]].name, method->counts[bci]);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    pthread_mutex_lock(&lock);
    for (const struct method *method = methods; method; method = method->hh.next)
        if (method->counts)
            print_method(method);
    for (const struct path *path = paths; path; path = path->hh.next)
        (void)fprintf(out, "path\t%u\t%u\t%s\t%" PRIu64 "\t%" PRIu64 "\n", path->id,
                      path->key.parent ? path->key.parent->id : 0, path->key.method->name,
                      path->calls, path->bytecodes);
    for (int first = 0; first < OPCODE_COUNT; first++)
        for (int second = 0; second < OPCODE_COUNT; second++)
            if (pairs[first][second])
                (void)fprintf(out, "pair\t%s\t%s\t%" PRIu64 "\n", opcodes[first].name,
                              opcodes[second].name, pairs[first][second]);
    require(!ferror(out) && fclose(out) == 0, "writing");
    pthread_mutex_unlock(&lock);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    static const jvmtiCapabilities capabilities = {
        .can_generate_single_step_events = 1,
        .can_generate_breakpoint_events = 1,
        .can_generate_method_entry_events = 1,
        .can_generate_method_exit_events = 1,
        .can_generate_exception_events = 1,
        .can_get_bytecodes = 1,
    };
    static const jvmtiEventCallbacks callbacks = {
        .VMInit = on_init,
        .VMDeath = on_death,
        .ClassPrepare = on_class,
        .MethodEntry = on_entry,
        .MethodExit = on_exit_method,
        .ExceptionCatch = on_catch,
        .SingleStep = on_step,
        .Breakpoint = on_breakpoint,
    };
    (void)reserved;
    char *rest = NULL;
    require(options && strchr(options, ','), "reading OUT,PATTERNS");
    out = fopen(strtok_r(arena_strdup(&arena, options), ",", &rest), "w");
    require(out, "opening OUT");
    for (size_t i = 0; (patterns[i] = strtok_r(NULL, ":", &rest)); i++)
        require(i + 1 < sizeof patterns / sizeof *patterns, "keeping so many patterns");

    jvmtiEnv *jvmti = NULL;
    require((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK, "GetEnv");
    CALL(AddCapabilities, &capabilities);
    CALL(SetEventCallbacks, &callbacks, sizeof callbacks);
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    return JNI_OK;
}
