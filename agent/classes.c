#include "classes.h"

#include <pthread.h>
#include <utlist.h>

#include "table.h"

/* A program can generate classes without end. */
enum { MAX_SKIPS = 20000, MAX_KEPT_BYTES = 512 << 20, BYTES_PER_METHOD = 128 };

struct name {
    struct version *versions;
    UT_hash_handle hh;
};

/* Its key is the name, a NUL and the reason. */
struct skip {
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena records;
static struct name *names;
static struct version *versions;
static struct skip *skips;
static bool skips_lost;
static size_t kept_bytes;
static struct table methods;
static int64_t *slot_weights;
static struct crw_slots next_slots, end_slots;

void classes_start(struct crw_slots first, struct crw_slots end, int64_t *weights)
{
    slot_weights = weights;
    next_slots = first;
    end_slots = end;
}

static struct name *find_name(struct crw_text text)
{
    struct name *name;
    HASH_FIND(hh, names, text.bytes, text.size, name);
    return name;
}

static struct name *add_name(struct crw_text text)
{
    struct name *name = find_name(text);
    if (name)
        return name;
    name = ARENA_NEW(&records, struct name, 1);
    const char *key = arena_copy(&records, text.bytes, text.size);
    if (!name || !key)
        return NULL;
    HASH_ADD_KEYPTR(hh, names, key, text.size, name);
    return name->hh.tbl ? name : NULL;
}

static bool add_skip(const char *key, size_t size)
{
    struct skip *skip;
    HASH_FIND(hh, skips, key, (unsigned)size, skip);
    if (skip)
        return true;
    skip = ARENA_NEW(&records, struct skip, 1);
    key = arena_copy(&records, key, size);
    if (!skip || !key)
        return false;
    HASH_ADD_KEYPTR(hh, skips, key, (unsigned)size, skip);
    return skip->hh.tbl != NULL;
}

static void skip_locked(struct crw_text name, const struct crw_method *method, const char *reason)
{
    if (HASH_COUNT(skips) == MAX_SKIPS) {
        skips_lost = true;
        return;
    }
    struct arena scratch = {0};
    const char *text = name.size ? crw_readable_class(&scratch, name) : "(unnamed class)";
    const char *member = method ? crw_readable(&scratch, method->name) : "";
    const char *type = method ? crw_readable(&scratch, method->descriptor) : "";
    const char *key = scratch.failed ? NULL
                                     : arena_printf(&scratch, "%s%s%s%s%c%s", text,
                                                    method ? "." : "", member, type, 0, reason);
    skips_lost |= !key || !add_name(name) || !add_skip(key, strlen(key) + 1 + strlen(reason));
    arena_release(&scratch);
}

void classes_skip(struct crw_text name, const struct crw_method *method, const char *reason)
{
    pthread_mutex_lock(&lock);
    skip_locked(name, method, reason);
    pthread_mutex_unlock(&lock);
}

void classes_lose_calls(const struct method *method)
{
    struct arena scratch = {0};
    struct crw_class cls;
    if (crw_class_parse(&scratch, method->version->bytes, method->version->size, &cls) == CRW_OK)
        classes_skip(cls.name, &cls.methods[method->index],
                     "some calls found no memory for counters");
    arena_release(&scratch);
}

void classes_list_skips(struct profile *profile)
{
    pthread_mutex_lock(&lock);
    profile->skips = ARENA_NEW(&profile->arena, struct profile_skip, HASH_COUNT(skips) + 1);
    for (const struct skip *skip = skips; skip && profile->skips; skip = skip->hh.next) {
        const char *name = skip->hh.key;
        profile->skips[profile->skip_count++] =
            (struct profile_skip){name, name + strlen(name) + 1};
    }
    if (skips_lost && profile->skips)
        profile->skips[profile->skip_count++] =
            (struct profile_skip){"(more classes)", "too many to list"};
    pthread_mutex_unlock(&lock);
}

/* About what a version's record takes. It is kept for its counts, even once it is unloaded. */
static size_t size_of(const struct crw_rewrite *rewrite)
{
    return rewrite->cls->size + BYTES_PER_METHOD * (rewrite->needed.methods + (size_t)2);
}

static bool has_room(const struct crw_rewrite *rewrite)
{
    struct crw_slots needed = rewrite->needed;
    return kept_bytes + size_of(rewrite) <= MAX_KEPT_BYTES &&
           needed.methods <= end_slots.methods - next_slots.methods &&
           needed.counters <= end_slots.counters - next_slots.counters &&
           needed.throws <= end_slots.throws - next_slots.throws;
}

static bool starts_thread(const struct crw_class *cls, const struct crw_method *method)
{
    return crw_text_is(method->name, "run") &&
           (crw_text_is(cls->name, "java/lang/VirtualThread$VThreadContinuation$1") ||
            (crw_text_is(cls->name, "java/lang/VirtualThread") && method->access & ACC_PRIVATE));
}

static bool add_method(const struct version *version, const struct crw_rewrite *rewrite,
                       uint16_t index)
{
    const struct crw_probed *probed = &rewrite->probed[index];
    struct method *method = ARENA_NEW(&records, struct method, 1);
    int32_t *weights = ARENA_NEW(&records, int32_t, probed->counters + probed->throws);
    if (!method || !weights)
        return false;
    crw_plan_weights(rewrite->plans[index], weights);
    for (uint32_t i = 0; slot_weights && i < probed->counters; i++)
        slot_weights[probed->first.counters + i] = weights[i];
    for (uint32_t i = 0; slot_weights && i < probed->throws; i++)
        slot_weights[probed->first.throws + i] = weights[probed->counters + i];
    *method = (struct method){version, weights, *probed, index,
                              starts_thread(rewrite->cls, &rewrite->cls->methods[index])};
    return table_set(&methods, &records, method_id(method), method);
}

static struct version *add_version(const struct crw_rewrite *rewrite)
{
    const struct crw_class *cls = rewrite->cls;
    struct version *version = ARENA_NEW(&records, struct version, 1);
    const uint8_t *bytes = arena_copy(&records, cls->bytes, cls->size);
    if (!version || !bytes)
        return NULL;
    *version = (struct version){.bytes = bytes,
                                .size = cls->size,
                                .options = rewrite->options,
                                .first = next_slots,
                                .taken = rewrite->needed};
    kept_bytes += size_of(rewrite);
    next_slots.methods += rewrite->needed.methods;
    next_slots.counters += rewrite->needed.counters;
    next_slots.throws += rewrite->needed.throws;
    for (uint16_t m = 0; m < cls->method_count; m++)
        if (rewrite->probed[m].status == CRW_OK && !add_method(version, rewrite, m))
            return NULL;
    HASH_ADD_KEYPTR(hh, versions, bytes, (unsigned)cls->size, version);
    return version;
}

static bool has_loader(const struct version *version, int64_t loader)
{
    for (size_t i = version->loader_count; i-- > 0;)
        if (version->loaders[i] == loader)
            return true;
    return false;
}

static void install(struct name *name, struct version *version, int64_t loader)
{
    if (version->prev)
        DL_DELETE(name->versions, version);
    DL_PREPEND(name->versions, version);
    if (version->loader_count && version->loaders[version->loader_count - 1] == loader)
        return;
    int64_t *loaders =
        arena_grow(&records, version->loaders, version->loader_count, sizeof *loaders);
    if (loaders) {
        loaders[version->loader_count++] = loader;
        version->loaders = loaders;
    }
}

static void skip_methods(const struct crw_rewrite *rewrite)
{
    for (uint32_t m = 0; m < rewrite->cls->method_count; m++) {
        enum crw_status status = rewrite->probed[m].status;
        if (status != CRW_OK && status != CRW_NO_CODE)
            skip_locked(rewrite->cls->name, &rewrite->cls->methods[m], crw_status_text(status));
    }
}

static enum crw_status emit_locked(struct arena *arena, struct crw_rewrite *rewrite, int64_t loader,
                                   struct writer *out)
{
    struct version *version;
    HASH_FIND(hh, versions, rewrite->cls->bytes, (unsigned)rewrite->cls->size, version);
    if (!version && !has_room(rewrite))
        return CRW_NO_SLOTS;
    struct name *name = add_name(rewrite->cls->name);
    if (!name)
        return CRW_NO_MEMORY;
    enum crw_status status =
        crw_emit_class(arena, rewrite, version ? version->first : next_slots, out);
    if (!version && (status == CRW_OK || status == CRW_NO_CODE))
        skip_methods(rewrite);
    if (!version && status == CRW_OK)
        version = add_version(rewrite);
    if (version)
        install(name, version, loader);
    return version || status != CRW_OK ? status : CRW_NO_MEMORY;
}

bool classes_rewrite(struct arena *arena, const struct crw_class *cls,
                     const struct crw_options *crw_options, int64_t loader, struct writer *out)
{
    struct crw_rewrite rewrite;
    enum crw_status status = crw_plan_class(arena, cls, crw_options, &rewrite);
    pthread_mutex_lock(&lock);
    if (status == CRW_OK)
        status = emit_locked(arena, &rewrite, loader, out);
    if (status != CRW_OK && status != CRW_NO_CODE)
        skip_locked(cls->name, NULL, crw_status_text(status));
    pthread_mutex_unlock(&lock);
    return status == CRW_OK;
}

uint32_t classes_method_count(void)
{
    pthread_mutex_lock(&lock);
    uint32_t count = next_slots.methods;
    pthread_mutex_unlock(&lock);
    return count;
}

const struct method *classes_method(uint32_t id)
{
    return id < TABLE_CAPACITY ? table_get(&methods, id) : NULL;
}

bool classes_known(struct crw_text name)
{
    pthread_mutex_lock(&lock);
    bool known = find_name(name) != NULL;
    pthread_mutex_unlock(&lock);
    return known;
}

size_t classes_versions(struct arena *arena, struct crw_text text, int64_t loader,
                        const struct version ***out)
{
    size_t count = 0;
    *out = NULL;
    pthread_mutex_lock(&lock);
    const struct name *name = find_name(text);
    for (const struct version *v = name ? name->versions : NULL; v; v = v->next) {
        if (!has_loader(v, loader))
            continue;
        *out = arena_grow(arena, *out, count, sizeof(const struct version *));
        if (!*out)
            break;
        (*out)[count++] = v;
    }
    pthread_mutex_unlock(&lock);
    return *out ? count : 0;
}
