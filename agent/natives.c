/* Names each JNI method as the VM binds it, and swaps its address for a closure's. */
#include "natives.h"

#include <pthread.h>

#include "hash.h"
#include "meter.h"
#include "native_closure.h"
#include "native_rules.h"
#include "options.h"
#include "skips.h"
#include "stopwatch.h"
#include "table.h"
#include "virtual.h"

#define CRC "java/util/zip/CRC32"
enum { EARLY_START_BIT = 41 }; /* can_generate_early_vmstart, which JDK 8's header lacks */

/* A method by name, whichever loaders define it. The key is its name in reports. */
struct native {
    const char *class_name, *name, *descriptor;
    uint32_t access;
    struct native_rule rule;
    struct closures closures;
    bool is_bare;     /* a binding may have no wrapper, as nobody wanted one then */
    bool is_selected; /* by the latest options */
    struct stopwatch_reading kept, base; /* until the last stop; the watches' at the last start */
    UT_hash_handle hh;
};

/* A method as the VM names it. */
struct names {
    jclass klass;
    char *signature, *name, *descriptor;
    jint access;
};

struct early_binding {
    jmethodID method;
    void *function;
};

/* Nobody calls the VM with this lock, so nobody can be suspended with it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena records;
static struct native *by_name;
static struct table by_number;
static bool overflowed, listening, measuring;
static struct options chosen; /* a copy, as methods are bound while the options change too */
static struct early_binding *early;
static size_t early_count;

static bool find_names(jmethodID method, struct names *out)
{
    *out = (struct names){0};
    return !(*jvmti)->GetMethodName(jvmti, method, &out->name, &out->descriptor, NULL) &&
           !(*jvmti)->GetMethodModifiers(jvmti, method, &out->access) &&
           !(*jvmti)->GetMethodDeclaringClass(jvmti, method, &out->klass) &&
           !(*jvmti)->GetClassSignature(jvmti, out->klass, &out->signature, NULL);
}

static void release_names(JNIEnv *env, const struct names *names)
{
    vm_free(names->signature);
    vm_free(names->name);
    vm_free(names->descriptor);
    if (names->klass)
        (*env)->DeleteLocalRef(env, names->klass);
}

static struct crw_text owner_of(const struct names *names)
{
    return (struct crw_text){names->signature + 1, (uint32_t)strlen(names->signature) - 2};
}

/* Fills in a record in scratch memory, and returns its key. NULL when memory is short. */
static const char *describe(struct arena *scratch, const struct names *names, struct native *out)
{
    *out = (struct native){.class_name = crw_readable_class(scratch, owner_of(names)),
                           .name = crw_readable(scratch, crw_text(names->name)),
                           .descriptor = crw_readable(scratch, crw_text(names->descriptor)),
                           .access = (uint32_t)names->access};
    if (scratch->failed)
        return NULL;
    out->rule = native_rule(out->class_name, out->name);
    return arena_printf(scratch, "%s.%s%s", out->class_name, out->name, out->descriptor);
}

static struct native *find(const char *key)
{
    struct native *native;
    HASH_FIND(hh, by_name, key, (unsigned)strlen(key), native);
    return native;
}

/* NULL when the table is full or memory is short. */
static struct native *intern(const char *key, const struct native *found)
{
    struct native *native = find(key);
    uint32_t number = HASH_COUNT(by_name);
    if (native || number == MOST_NATIVES_TIMED)
        return native;
    native = arena_copy(&records, found, sizeof *found);
    key = arena_strdup(&records, key);
    if (!native || !key || !(native->class_name = arena_strdup(&records, found->class_name)) ||
        !(native->name = arena_strdup(&records, found->name)) ||
        !table_set(&by_number, &records, number, native))
        return NULL;
    native->descriptor = key + strlen(key) - strlen(found->descriptor);
    native->closures.native = number;
    HASH_ADD_KEYPTR(hh, by_name, key, (unsigned)strlen(key), native);
    return native->hh.tbl ? native : NULL;
}

static void *closure_for(struct native *native, const struct names *names, void *function)
{
    static bool warned;
    void *entry = closures_wrap(&native->closures, &records, names->descriptor, function);
    if (entry)
        return entry;
    native->closures.lost_calls = true;
    if (!warned)
        say("libffi has no executable memory for wrappers; some native methods are not timed");
    warned = true;
    return function;
}

static void choose(struct arena *scratch, struct native *native)
{
    native->is_selected = options_select(&chosen, scratch, crw_text(native->class_name));
    native->closures.timed = measuring && native->is_selected;
}

/* Returns the address that the VM is to call. Without a `function`, the method is only noted, as
 * one that may have been bound before we listened. */
static void *wrap(struct arena *scratch, const struct names *names, void *function)
{
    if (crw_text_is(owner_of(names), CRW_RUNTIME))
        return function;
    struct native found;
    const char *key = describe(scratch, names, &found);
    pthread_mutex_lock(&lock);
    struct native *native = key ? intern(key, &found) : NULL;
    overflowed |= !native;
    if (native) {
        choose(scratch, native);
        native->is_bare = !function || !native->is_selected;
    }
    if (native && !native->is_bare && native->rule.cover != NATIVE_UNWRAPPED)
        function = closure_for(native, names, function);
    pthread_mutex_unlock(&lock);
    return function;
}

static void postpone(jmethodID method, void *function)
{
    pthread_mutex_lock(&lock);
    struct early_binding *grown = arena_grow(&records, early, early_count, sizeof *early);
    overflowed |= !grown;
    if (grown) {
        early = grown;
        early[early_count++] = (struct early_binding){method, function};
    }
    pthread_mutex_unlock(&lock);
}

/* Binds the postponed methods anew. This runs under the JDK's own start-up code, at the first
 * binding that has a name: with any other caller, HotSpot would print a warning. */
static void wrap_early(JNIEnv *env, struct arena *scratch)
{
    pthread_mutex_lock(&lock);
    const struct early_binding *bindings = early;
    size_t count = early_count;
    early = NULL;
    early_count = 0;
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < count; i++) {
        struct names names;
        if (find_names(bindings[i].method, &names)) {
            const JNINativeMethod binding = {names.name, names.descriptor,
                                             wrap(scratch, &names, bindings[i].function)};
            (*env)->RegisterNatives(env, names.klass, &binding, 1);
            vm_failed(env);
        }
        release_names(env, &names);
    }
}

static void JNICALL on_bind(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method,
                            void *function, void **replacement)
{
    (void)unused, (void)thread;
    struct names names;
    struct arena scratch = {0};
    if (env && find_names(method, &names)) {
        wrap_early(env, &scratch);
        *replacement = wrap(&scratch, &names, function);
    } else {
        postpone(method, function);
    }
    if (env)
        release_names(env, &names);
    arena_release(&scratch);
}

static bool listen_to_bindings(void)
{
    pthread_mutex_lock(&lock);
    chosen = options;
    pthread_mutex_unlock(&lock);
    listening =
        listening ||
        (vm_request((jvmtiCapabilities){.can_generate_native_method_bind_events = 1}) &&
         stopwatch_prepare() && vm_listen(JVMTI_EVENT_NATIVE_METHOD_BIND, (vm_callback)on_bind));
    return listening;
}

static bool wanted(void)
{
    return options.natives;
}

/* With an early start, methods have names before any Java code runs. */
static void load(void)
{
    if (wanted() && !attached_late && listen_to_bindings())
        vm_request(vm_capability(EARLY_START_BIT));
}

static void note_methods(JNIEnv *env, struct arena *scratch, jclass klass)
{
    jint count = 0;
    jmethodID *methods = NULL;
    (*jvmti)->GetClassMethods(jvmti, klass, &count, &methods);
    for (jint i = 0; i < count; i++) {
        struct names names = {0};
        jboolean is_native = JNI_FALSE;
        (*jvmti)->IsMethodNative(jvmti, methods[i], &is_native);
        if (is_native && find_names(methods[i], &names))
            wrap(scratch, &names, NULL);
        release_names(env, &names);
        arena_reset(scratch);
    }
    vm_free(methods);
}

/* JVMTI does not tell what a method is bound to, and unbinding would break those that a library
 * has registered. So they stay as they are, and are named. One that turns out to be unbound is
 * wrapped at its first call. */
static void note_loaded(JNIEnv *env)
{
    struct arena scratch = {0};
    jint count = 0;
    jclass *classes = NULL;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        note_methods(env, &scratch, classes[i]);
        (*env)->DeleteLocalRef(env, classes[i]);
    }
    vm_free(classes);
    arena_release(&scratch);
}

/* The watches only ever go forward, and calls in progress count up to the moment. */
static struct stopwatch_reading measured(const struct native *native)
{
    if (!native->closures.timed)
        return native->kept;
    struct stopwatch_reading now = stopwatch_read(native->closures.native);
    return (struct stopwatch_reading){
        native->kept.calls + now.calls - native->base.calls,
        native->kept.ns + (now.ns > native->base.ns ? now.ns - native->base.ns : 0)};
}

/* Ends a stretch of measuring, and perhaps begins the next. */
static void turn(bool measure, bool keep)
{
    struct arena scratch = {0};
    pthread_mutex_lock(&lock);
    measuring = measure;
    for (struct native *native = by_name; native; native = native->hh.next) {
        native->kept = keep ? measured(native) : (struct stopwatch_reading){0, 0};
        native->base = stopwatch_read(native->closures.native);
        choose(&scratch, native);
    }
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
}

static bool start(JNIEnv *env)
{
    bool is_late = !listening;
    if (!listen_to_bindings()) {
        say("this VM does not let native methods be wrapped; they are not timed");
        return false;
    }
    if (is_late)
        note_loaded(env);
    turn(true, true);
    return true;
}

/* Methods that are bound meanwhile still get wrappers, for the next start. */
static void stop(JNIEnv *env)
{
    (void)env;
    turn(false, true);
}

static void reset(JNIEnv *env)
{
    (void)env;
    turn(measuring, false);
}

uint32_t natives_number(jmethodID method)
{
    JNIEnv *env = wanted() ? vm_env() : NULL;
    if (!env)
        return UINT32_MAX;
    struct names names;
    struct native found;
    struct arena scratch = {0};
    const char *key = find_names(method, &names) ? describe(&scratch, &names, &found) : NULL;
    release_names(env, &names);
    pthread_mutex_lock(&lock);
    const struct native *native = key ? find(key) : NULL;
    uint32_t number = native && native->is_selected && native->closures.list
                          ? native->closures.native
                          : UINT32_MAX;
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
    return number;
}

uint32_t natives_method(struct catalog *catalog, uint32_t number)
{
    const struct native *native = table_get(&by_number, number);
    return catalog_uncounted(catalog, native->class_name, native->name, native->descriptor,
                             native->access);
}

static void add_calls(struct catalog *catalog, const struct native *native, bool virtual_threads)
{
    struct stopwatch_reading reading = measured(native);
    uint32_t index =
        reading.calls ? natives_method(catalog, native->closures.native) : PROFILE_NONE;
    if (index == PROFILE_NONE)
        return;
    bool partial = native->closures.lost_calls || native->is_bare ||
                   native->rule.cover == NATIVE_BYPASSED ||
                   (native->rule.cover == NATIVE_PREEMPTED && virtual_threads);
    struct profile_method *method = &catalog_profile(catalog)->methods[index];
    method->flags |= PROFILE_WRAPPED | (partial ? PROFILE_PARTIAL : 0U);
    method->counts.calls = reading.calls;
    method->native_ns = reading.ns;
}

static const char *why_skipped(const struct native *native)
{
    if (native->closures.lost_calls)
        return "native without memory for a wrapper";
    if (native->rule.reason || !native->is_bare)
        return native->rule.reason;
    return "native that may have been bound before natives=y applied to it";
}

/* Even HotSpot's interpreter has its own CRC32, so those natives need never be announced. */
static void add_to(JNIEnv *env, struct catalog *catalog)
{
    if (!listening)
        return;
    bool virtual_threads = virtual_in_use();
    if (options_select(&options, &catalog_profile(catalog)->arena, crw_text(CRC)) &&
        vm_loaded_class(env, CRC))
        skips_append(catalog_profile(catalog), "java.util.zip.CRC32.update*",
                     NATIVE_INTRINSIC_REASON);
    pthread_mutex_lock(&lock);
    for (const struct native *native = by_name; native; native = native->hh.next) {
        add_calls(catalog, native, virtual_threads);
        if (native->is_selected && why_skipped(native))
            skips_append(catalog_profile(catalog), native->hh.key, why_skipped(native));
    }
    if (overflowed || early_count)
        skips_append(catalog_profile(catalog), "(more natives)",
                     "too many to wrap, or never named");
    pthread_mutex_unlock(&lock);
}

const struct meter natives_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .add_to = add_to,
};
