/* Names each JNI method as the VM binds it, and swaps its address for a closure's. */
#include "natives.h"

#include <pthread.h>

#include "hash.h"
#include "meter.h"
#include "native_closure.h"
#include "native_meter.h"
#include "native_rules.h"
#include "options.h"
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

/* An environment of our own, for which the start phase begins before any Java code runs. */
static jvmtiEnv *binder;
static JavaVM *java;

/* Nobody calls the VM with this lock, so nobody can be suspended with it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena records;
static struct native *by_name;
static struct table by_number;
static bool overflowed;
static struct early_binding *early;
static size_t early_count;

static bool find_names(jmethodID method, struct names *out)
{
    *out = (struct names){0};
    return !(*binder)->GetMethodName(binder, method, &out->name, &out->descriptor, NULL) &&
           !(*binder)->GetMethodModifiers(binder, method, &out->access) &&
           !(*binder)->GetMethodDeclaringClass(binder, method, &out->klass) &&
           !(*binder)->GetClassSignature(binder, out->klass, &out->signature, NULL);
}

static void release_names(JNIEnv *env, const struct names *names)
{
    (*binder)->Deallocate(binder, (unsigned char *)names->signature);
    (*binder)->Deallocate(binder, (unsigned char *)names->name);
    (*binder)->Deallocate(binder, (unsigned char *)names->descriptor);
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
    if (native || number == METER_CAPACITY)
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

/* Returns the address that the VM is to call. */
static void *wrap(struct arena *scratch, const struct names *names, void *function)
{
    struct crw_text owner = owner_of(names);
    if (crw_text_is(owner, CRW_RUNTIME) || !options_select(&options, scratch, owner))
        return function;
    struct native found;
    const char *key = describe(scratch, names, &found);
    pthread_mutex_lock(&lock);
    struct native *native = key ? intern(key, &found) : NULL;
    overflowed |= !native;
    if (native && native->rule.cover != NATIVE_UNWRAPPED)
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

void natives_load(JavaVM *vm)
{
    if (!options.natives)
        return;
    java = vm;
    const jvmtiCapabilities binding = {.can_generate_native_method_bind_events = 1};
    const jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    if (!meter_prepare() || (*vm)->GetEnv(vm, (void **)&binder, JVMTI_VERSION_1_0) != JNI_OK ||
        (*binder)->AddCapabilities(binder, &binding) ||
        (*binder)->SetEventCallbacks(binder, &callbacks, sizeof callbacks) ||
        (*binder)->SetEventNotificationMode(binder, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                            NULL)) {
        say("this VM does not let native methods be wrapped; they are not timed");
        return;
    }
    const jvmtiCapabilities early_start = vm_capability(EARLY_START_BIT);
    (*binder)->AddCapabilities(binder, &early_start);
}

void natives_start(void)
{
    closures_start();
}

/* NULL unless natives are wrapped. */
static JNIEnv *current_env(void)
{
    JNIEnv *env = NULL;
    if (binder)
        (*java)->GetEnv(java, (void **)&env, JNI_VERSION_1_2);
    return env;
}

uint32_t natives_number(jmethodID method)
{
    JNIEnv *env = current_env();
    if (!env)
        return UINT32_MAX;
    struct names names;
    struct native found;
    struct arena scratch = {0};
    const char *key = find_names(method, &names) ? describe(&scratch, &names, &found) : NULL;
    release_names(env, &names);
    pthread_mutex_lock(&lock);
    const struct native *native = key ? find(key) : NULL;
    uint32_t number = native && native->closures.list ? native->closures.native : UINT32_MAX;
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
    struct meter_reading reading = meter_read(native->closures.native);
    uint32_t index =
        reading.calls ? natives_method(catalog, native->closures.native) : PROFILE_NONE;
    if (index == PROFILE_NONE)
        return;
    bool partial = native->closures.lost_calls || native->rule.cover == NATIVE_BYPASSED ||
                   (native->rule.cover == NATIVE_PREEMPTED && virtual_threads);
    struct profile_method *method = &catalog_profile(catalog)->methods[index];
    method->flags |= PROFILE_WRAPPED | (partial ? PROFILE_PARTIAL : 0U);
    method->counts.calls = reading.calls;
    method->native_ns = reading.ns;
}

/* Even HotSpot's interpreter has its own CRC32, so those natives need never be announced. */
static void add_skips(struct profile *profile, bool has_crc)
{
    struct profile_skip *skips = ARENA_NEW(&profile->arena, struct profile_skip,
                                           profile->skip_count + HASH_COUNT(by_name) + 2);
    if (!skips)
        return;
    for (uint32_t i = 0; i < profile->skip_count; i++)
        skips[i] = profile->skips[i];
    profile->skips = skips;
    for (const struct native *native = by_name; native; native = native->hh.next) {
        const char *reason = native->closures.lost_calls ? "native without memory for a wrapper"
                                                         : native->rule.reason;
        if (reason)
            skips[profile->skip_count++] = (struct profile_skip){native->hh.key, reason};
    }
    if (has_crc)
        skips[profile->skip_count++] =
            (struct profile_skip){"java.util.zip.CRC32.update*", NATIVE_INTRINSIC_REASON};
    if (overflowed || early_count)
        skips[profile->skip_count++] =
            (struct profile_skip){"(more natives)", "too many to wrap, or never named"};
}

void natives_add_to(struct catalog *catalog)
{
    JNIEnv *env = current_env();
    if (!env)
        return;
    bool virtual_threads = virtual_in_use();
    bool has_crc = options_select(&options, &catalog_profile(catalog)->arena, crw_text(CRC)) &&
                   vm_loaded_class(env, CRC);
    pthread_mutex_lock(&lock);
    for (const struct native *native = by_name; native; native = native->hh.next)
        add_calls(catalog, native, virtual_threads);
    add_skips(catalog_profile(catalog), has_crc);
    pthread_mutex_unlock(&lock);
}

static bool wanted(void)
{
    return options.natives;
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    natives_add_to(catalog);
}

const struct meter natives_meter = {.wanted = wanted, .add_to = add_to};
