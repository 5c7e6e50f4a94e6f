#include "origin.h"

#include "cvm.h"
#include "hook.h"

static const struct method *find_method(const struct version *version, const struct crw_class *cls,
                                        const struct origin *who)
{
    for (uint32_t n = 0; n < version->taken.methods; n++) {
        const struct method *method = classes_method(version->first.methods + n);
        if (method && crw_text_is(cls->methods[method->index].name, who->name) &&
            crw_text_is(cls->methods[method->index].descriptor, who->descriptor))
            return method;
    }
    return NULL;
}

/* A frame keeps the code that it started with, so its size tells which version it runs. */
static void match(struct arena *arena, jmethodID id, int64_t loader, struct origin *out)
{
    const struct version **versions;
    size_t count = classes_versions(arena, crw_text(out->class_name), loader, &versions);
    for (size_t v = 0; v < count; v++) {
        if (crw_class_parse(arena, versions[v]->bytes, versions[v]->size, &out->cls))
            return;
        const struct method *method = find_method(versions[v], &out->cls, out);
        if (!method)
            continue;
        out->prologue = cvm_prologue(id, &method->probed, out->code_size);
        if (out->prologue + method->probed.code_size == out->code_size) {
            out->method = method;
            out->moved = false;
            return;
        }
        if (out->cls.methods[method->index].code_size == out->code_size) {
            out->method = NULL;
            out->unchanged = &out->cls.methods[method->index];
            return;
        }
        out->method = out->method ? out->method : method;
        out->moved = true;
    }
}

static const char *keep(struct arena *arena, char *text)
{
    const char *copy = text ? arena_strdup(arena, text) : NULL;
    vm_free(text);
    return copy;
}

uint32_t origin_code_size(jmethodID id)
{
    jlocation start, end;
    return (*jvmti)->GetMethodLocation(jvmti, id, &start, &end) ? 0 : (uint32_t)(end + 1);
}

bool origin_find(JNIEnv *env, struct arena *arena, jmethodID id, struct origin *out)
{
    jclass klass = NULL;
    jobject loader = NULL;
    char *name = NULL, *descriptor = NULL, *source = NULL;
    *out = (struct origin){0};
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass) != JVMTI_ERROR_NONE || !klass)
        return false;
    (*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL);
    (*jvmti)->GetSourceFileName(jvmti, klass, &source);
    out->class_name = vm_class_name(arena, klass);
    out->name = keep(arena, name);
    out->descriptor = keep(arena, descriptor);
    out->source = keep(arena, source);
    out->code_size = origin_code_size(id);
    bool named = out->class_name && out->name && out->descriptor;
    out->is_runtime = named && strcmp(out->class_name, CRW_RUNTIME) == 0;
    if (named && out->code_size && classes_known(crw_text(out->class_name))) {
        (*jvmti)->GetClassLoader(jvmti, klass, &loader);
        match(arena, id, hook_loader_id(loader), out);
    }
    (*env)->DeleteLocalRef(env, loader);
    (*env)->DeleteLocalRef(env, klass);
    return named;
}
