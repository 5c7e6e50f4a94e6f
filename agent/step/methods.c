#include "methods.h"

#include <pthread.h>

#include "../budget.h"
#include "../options.h"
#include "../roles.h"
#include "shape.h"

/* ART has several ids for a default method. */
struct alias {
    jmethodID id;
    struct step_method *method;
    UT_hash_handle hh;
};

enum step_vm step_vm;
bool step_blind;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena, scratch;
static struct alias *aliases;
static struct step_class *by_name, *classes, **classes_end = &classes;
static struct step_loader boot_loader;
static uint32_t method_count;
static atomic_bool found_within;

static struct step_loader *loader_of(JNIEnv *env, jclass klass)
{
    jobject object = NULL;
    (*jvmti)->GetClassLoader(jvmti, klass, &object);
    if (!object)
        return &boot_loader;
    struct step_loader *loader = boot_loader.next;
    while (loader && !(*env)->IsSameObject(env, loader->object, object))
        loader = loader->next;
    if (!loader && (loader = ARENA_NEW(&arena, struct step_loader, 1))) {
        *loader =
            (struct step_loader){(*env)->NewWeakGlobalRef(env, object), NULL, boot_loader.next};
        boot_loader.next = loader;
    }
    (*env)->DeleteLocalRef(env, object);
    return loader;
}

/* The parser stops at the end of the constants, as nothing follows them here. */
static void read_pool(jclass klass, struct crw_class *pool)
{
    jint count = 0, size = 0;
    unsigned char *bytes = NULL;
    if (step_vm != STEP_HOTSPOT || (*jvmti)->GetConstantPool(jvmti, klass, &count, &size, &bytes))
        return;
    enum { HEADER = 10 };
    size_t total = HEADER + (size_t)size;
    uint8_t *file = budget_take(BUDGET_CLASSES, total + (size_t)count * sizeof(void *))
                        ? ARENA_NEW(&arena, uint8_t, total)
                        : NULL;
    if (file) {
        store_be(file, CLASS_MAGIC, 4);
        store_be(file + HEADER - 2, (uint64_t)count, 2);
        memcpy(file + HEADER, bytes, (size_t)size);
        (void)crw_class_parse(&arena, file, total, pool);
    }
    if (!pool->pool_end)
        *pool = (struct crw_class){0};
    vm_free(bytes);
}

/* The rewriter never gets to see these, and their names differ from run to run. */
static bool is_hidden(const char *name)
{
    return step_vm == STEP_HOTSPOT && crw_is_hidden(name);
}

static struct step_class *add_class(JNIEnv *env, jclass klass, const char *name, bool hidden)
{
    struct step_class *owner = ARENA_NEW(&arena, struct step_class, 1);
    char *source = NULL;
    if (!owner || !(owner->name = arena_strdup(&arena, name)) ||
        !(owner->loader = loader_of(env, klass)))
        return NULL;
    (*jvmti)->GetSourceFileName(jvmti, klass, &source);
    owner->source = vm_text(&arena, source);
    owner->object = (*env)->NewWeakGlobalRef(env, klass);
    owner->hidden = hidden;
    read_pool(klass, &owner->pool);
    HASH_REPLACE_STR(by_name, name, owner, owner->namesake);
    *classes_end = owner;
    classes_end = &owner->next;
    return owner;
}

static struct step_class *find_class(JNIEnv *env, jclass klass, bool add)
{
    arena_reset(&scratch);
    const char *internal = vm_class_name(&scratch, klass);
    const char *name = internal ? crw_readable_class(&scratch, crw_text(internal)) : NULL;
    struct step_class *owner = NULL;
    if (name)
        HASH_FIND_STR(by_name, name, owner);
    while (owner && (owner->replaced || !(*env)->IsSameObject(env, owner->object, klass)))
        owner = owner->namesake;
    return owner || !name || !add ? owner : add_class(env, klass, name, is_hidden(internal));
}

static bool selects(const char *name)
{
    struct arena temporary = {0};
    bool selected = options_select(&options, &temporary, crw_text(name));
    arena_release(&temporary);
    return selected;
}

bool methods_selects_class(const char *name)
{
    return !is_hidden(name) && selects(name);
}

static void select_method(struct step_method *method)
{
    method->within = !method->owner->hidden &&
                     options_match_method(&options.within, method->owner->name, method->data.name);
    method->selected = method->within || selects(method->owner->name);
    if (method->within)
        found_within = true;
}

bool methods_found_within(void)
{
    return found_within;
}

static void read_lines(jmethodID id, struct profile_method *to)
{
    jvmtiLineNumberEntry *table = NULL;
    jint count = 0;
    if ((*jvmti)->GetLineNumberTable(jvmti, id, &count, &table))
        return;
    to->lines = ARENA_NEW(&arena, struct profile_line, (size_t)count);
    for (jint i = 0; to->lines && i < count; i++)
        to->lines[to->line_count++] = (struct profile_line){(uint32_t)table[i].start_location,
                                                            (uint32_t)table[i].line_number};
    vm_free(table);
}

/* Leaves the code in `scratch`. */
static void read_code(jmethodID id, struct profile_method *to)
{
    jlocation first = 0, last = -1;
    unsigned char *code = NULL;
    jint size = 0, registers = 0;
    if (to->access & ACC_NATIVE)
        return;
    if (step_blind && !(*jvmti)->GetMethodLocation(jvmti, id, &first, &last)) {
        to->flags = PROFILE_NO_CODE;
        to->code = ARENA_NEW(&scratch, uint8_t, (size_t)(size = (jint)last + 1));
    } else if (!step_blind && !(*jvmti)->GetBytecodes(jvmti, id, &size, &code) && size) {
        to->code = arena_copy(&scratch, code, (size_t)size);
    }
    vm_free(code);
    to->code_size = to->code ? (uint32_t)size : 0;
    if (step_vm == STEP_ART && to->code_size) {
        (*jvmti)->GetMaxLocals(jvmti, id, &registers);
        to->max_locals = (uint32_t)registers;
        to->flags = PROFILE_DALVIK;
    }
}

static void keep_code(jmethodID id, struct step_method *method)
{
    struct profile_method *data = &method->data;
    if (method->owner->hidden)
        method->trouble = "hidden class (lambda or method handle glue)";
    if (method->length > ISA_LONGEST) {
        method->trouble = "its code is too long";
    } else if (!budget_take(BUDGET_CLASSES,
                            sizeof *method + data->code_size * (1 + sizeof(struct place)))) {
        method->trouble = "past the limit of memory=";
    } else if ((data->code = arena_copy(&arena, data->code, data->code_size)) &&
               shape_method(&arena, method)) {
        read_lines(id, data);
        return;
    } else {
        method->trouble = "its code is not understood";
    }
    data->code = NULL;
    data->code_size = 0;
}

static struct step_method *intern(jmethodID id, struct step_class *owner,
                                  const struct profile_method *data)
{
    struct step_method *method = owner->methods;
    while (method && (method->stale || strcmp(method->data.name, data->name) != 0 ||
                      strcmp(method->data.descriptor, data->descriptor) != 0 ||
                      method->length != isa_length(data)))
        method = method->next;
    if (method || !(method = ARENA_NEW(&arena, struct step_method, 1)))
        return method;
    *method = (struct step_method){*data, owner, owner->methods, .length = isa_length(data)};
    method->data.name = arena_strdup(&arena, data->name);
    method->data.descriptor = arena_strdup(&arena, data->descriptor);
    if (!method->data.name || !method->data.descriptor)
        return NULL;
    if (methods_has_code(method))
        keep_code(id, method);
    select_method(method);
    method->unsteady = roles_is_unsteady(owner->name, data->name);
    method->number = method_count++;
    return owner->methods = method;
}

static struct step_method *describe(JNIEnv *env, jmethodID id)
{
    jclass klass = NULL;
    char *name = NULL, *descriptor = NULL;
    jint access = 0;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass))
        return NULL;
    struct step_class *owner = find_class(env, klass, true);
    (*env)->DeleteLocalRef(env, klass);
    if (!owner || (*jvmti)->GetMethodModifiers(jvmti, id, &access) ||
        (*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL))
        return NULL;
    struct profile_method data = {.name = vm_text(&scratch, name),
                                  .descriptor = vm_text(&scratch, descriptor),
                                  .access = (uint16_t)access};
    read_code(id, &data);
    return scratch.failed ? NULL : intern(id, owner, &data);
}

struct step_method *methods_find(JNIEnv *env, jmethodID id)
{
    struct alias *alias;
    pthread_mutex_lock(&lock);
    HASH_FIND_PTR(aliases, &id, alias);
    if (!alias && (alias = ARENA_NEW(&arena, struct alias, 1))) {
        alias->id = id;
        HASH_ADD_PTR(aliases, id, alias);
    }
    if (alias && (!alias->method || alias->method->stale))
        alias->method = describe(env, id);
    struct step_method *method = alias ? alias->method : NULL;
    pthread_mutex_unlock(&lock);
    return method;
}

void methods_select(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    found_within = false;
    for (const struct step_class *owner = classes; owner; owner = owner->next) {
        bool gone = (*env)->IsSameObject(env, owner->object, NULL);
        for (struct step_method *method = owner->methods; method; method = method->next) {
            select_method(method);
            method->stale = method->stale || gone;
        }
    }
    pthread_mutex_unlock(&lock);
}

/* Outside HotSpot an id is an address, which a later class can get. */
void methods_on_prepare(JNIEnv *env, jclass klass)
{
    jmethodID *ids = NULL;
    jint count = 0;
    if (step_vm == STEP_HOTSPOT || (*jvmti)->GetClassMethods(jvmti, klass, &count, &ids))
        return;
    pthread_mutex_lock(&lock);
    for (jint i = 0; i < count; i++) {
        struct alias *alias;
        HASH_FIND_PTR(aliases, &ids[i], alias);
        if (alias && alias->method &&
            !(*env)->IsSameObject(env, alias->method->owner->object, klass))
            alias->method->stale = true;
    }
    pthread_mutex_unlock(&lock);
    vm_free(ids);
}

void methods_on_redefine(JNIEnv *env, jclass klass)
{
    pthread_mutex_lock(&lock);
    struct step_class *owner = find_class(env, klass, false);
    for (struct step_method *method = owner ? owner->methods : NULL; method; method = method->next)
        method->stale = owner->replaced = true;
    pthread_mutex_unlock(&lock);
}

const struct step_class *methods_lock(uint32_t *count)
{
    pthread_mutex_lock(&lock);
    *count = method_count;
    return classes;
}

void methods_unlock(void)
{
    pthread_mutex_unlock(&lock);
}
