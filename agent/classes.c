#include "classes.h"

#include <pthread.h>
#include <utlist.h>

#include "budget.h"
#include "skips.h"
#include "table.h"

enum { BYTES_PER_METHOD = 128, BYTES_PER_NAME = 128 };

/* A program can make loaders without end. A version that has this many passes for any loader's. */
enum { MOST_LOADERS = 1024 };

struct name {
    struct version *versions;
    uint32_t round; /* in which it was last seen */
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena records;
static struct name *names;
static struct version *versions;
static struct table methods;
static int64_t *slot_weights;
static struct crw_slots next_slots, end_slots;
static uint32_t round_now;
static _Atomic uint32_t recipe_now;
static atomic_bool has_tree, has_stale_probes;

void classes_start(struct crw_slots end, int64_t *weights)
{
    slot_weights = weights;
    end_slots = end;
}

void classes_follow(uint32_t recipe, bool with_tree)
{
    pthread_mutex_lock(&lock);
    if (round_now++ && recipe != recipe_now)
        has_stale_probes = true;
    recipe_now = recipe;
    has_tree = with_tree;
    pthread_mutex_unlock(&lock);
}

uint32_t classes_recipe(void)
{
    return recipe_now;
}

bool classes_have_tree(void)
{
    return has_tree;
}

bool classes_have_stale_probes(void)
{
    return has_stale_probes;
}

static struct name *find_name(struct crw_text text)
{
    struct name *name;
    HASH_FIND(hh, names, text.bytes, text.size, name);
    return name;
}

/* A program can generate classes without end. */
static struct name *add_name(struct crw_text text)
{
    if (!budget_take(BUDGET_CLASSES, BYTES_PER_NAME + text.size))
        return NULL;
    struct name *name = ARENA_NEW(&records, struct name, 1);
    const char *key = arena_copy(&records, text.bytes, text.size);
    if (!name || !key)
        return NULL;
    HASH_ADD_KEYPTR(hh, names, key, text.size, name);
    return name->hh.tbl ? name : NULL;
}

static struct name *see_name(struct crw_text text)
{
    struct name *name = find_name(text);
    name = name ? name : add_name(text);
    if (name)
        name->round = round_now;
    return name;
}

void classes_skip(struct crw_text name, const char *reason)
{
    pthread_mutex_lock(&lock);
    bool has_room = see_name(name) != NULL;
    pthread_mutex_unlock(&lock);
    if (has_room)
        skips_add(name, NULL, reason);
}

void classes_lose_calls(const struct method *method)
{
    struct arena scratch = {0};
    struct crw_class cls;
    if (crw_class_parse(&scratch, method->version->bytes, method->version->size, &cls) == CRW_OK)
        skips_add(cls.name, &cls.methods[method->index], "some calls found no memory for counters");
    arena_release(&scratch);
}

/* About what a version's record takes. It is kept for its counts, even once it is unloaded. */
static size_t size_of(const struct crw_rewrite *rewrite, const struct version *sibling)
{
    return (sibling ? 0 : rewrite->cls->size) +
           BYTES_PER_METHOD * (rewrite->needed.methods + (size_t)2);
}

static bool has_slots(const struct crw_rewrite *rewrite)
{
    struct crw_slots needed = rewrite->needed;
    return needed.methods <= end_slots.methods - next_slots.methods &&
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
    bool shares_weights = slot_weights && version->options.tree;
    uint32_t slot_mask = end_slots.counters + end_slots.throws - 1;
    for (uint32_t i = 0; shares_weights && i < probed->counters + probed->throws; i++)
        slot_weights[(uint32_t)crw_slot(probed, i) & slot_mask] = weights[i];
    *method = (struct method){version, weights, *probed, index,
                              starts_thread(rewrite->cls, &rewrite->cls->methods[index])};
    return table_set(&methods, &records, method_id(method), method);
}

/* uthash's own takes a twentieth of the rewriting. This goes by words, and ignores the last bytes.
 */
static unsigned hash_of(const struct crw_class *cls)
{
    uint64_t hash = cls->size;
    for (size_t at = 0; at + sizeof hash <= cls->size; at += sizeof hash)
        hash = (hash ^ hash >> 32 ^ load_u8(cls->bytes + at)) * 0x9E3779B97F4A7C15U;
    return (unsigned)(hash >> 32);
}

static struct version *add_version(const struct crw_rewrite *rewrite, struct version *sibling)
{
    const struct crw_class *cls = rewrite->cls;
    struct version *version = ARENA_NEW(&records, struct version, 1);
    const uint8_t *bytes = sibling ? sibling->bytes : arena_copy(&records, cls->bytes, cls->size);
    if (!version || !bytes)
        return NULL;
    *version = (struct version){.bytes = bytes,
                                .size = cls->size,
                                .options = rewrite->options,
                                .recipe = recipe_now,
                                .sibling = sibling ? sibling->sibling : NULL,
                                .first = next_slots,
                                .taken = rewrite->needed};

    next_slots.methods += rewrite->needed.methods;
    next_slots.counters += rewrite->needed.counters;
    next_slots.throws += rewrite->needed.throws;
    for (uint16_t m = 0; m < cls->method_count; m++)
        if (rewrite->probed[m].status == CRW_OK && !add_method(version, rewrite, m))
            return NULL;
    if (sibling)
        sibling->sibling = version;
    else
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, versions, bytes, (unsigned)cls->size, hash_of(cls),
                                    version);
    return version;
}

static bool has_loader(const struct version *version, int64_t loader)
{
    for (size_t i = version->loader_count; i-- > 0;)
        if (version->loaders[i] == loader)
            return true;
    return version->loader_count == MOST_LOADERS;
}

static void install(struct name *name, struct version *version, int64_t loader)
{
    if (version->prev)
        DL_DELETE(name->versions, version);
    DL_PREPEND(name->versions, version);
    if (has_loader(version, loader))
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
    const struct crw_class *cls = rewrite->cls;
    for (uint32_t m = 0; m < cls->method_count; m++) {
        enum crw_status status = rewrite->probed[m].status;
        if (status != CRW_OK && status != CRW_NO_CODE)
            skips_add(cls->name, &cls->methods[m], crw_status_text(status));
        else if (rewrite->probed[m].role & CRW_CANNOT_REVEAL)
            skips_add(cls->name, &cls->methods[m],
                      "within= cannot begin at a constructor that calls another");
    }
}

static enum crw_status emit_locked(struct arena *arena, struct crw_rewrite *rewrite, int64_t loader,
                                   struct writer *out)
{
    struct version *first, *version;
    HASH_FIND_BYHASHVALUE(hh, versions, rewrite->cls->bytes, (unsigned)rewrite->cls->size,
                          hash_of(rewrite->cls), first);
    for (version = first; version && !classes_is_current(version);)
        version = version->sibling;
    struct name *name = see_name(rewrite->cls->name);
    size_t size = version ? 0 : size_of(rewrite, first);
    if (!version && !has_slots(rewrite))
        return CRW_NO_SLOTS;
    if (!name || (size && !budget_take(BUDGET_CLASSES, size)))
        return CRW_OVER_BUDGET;
    enum crw_status status =
        crw_emit_class(arena, rewrite, version ? version->first : next_slots, out);
    if (!version && status == CRW_OK)
        version = add_version(rewrite, first);
    if (version)
        install(name, version, loader);
    else
        budget_return(BUDGET_CLASSES, size);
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
    pthread_mutex_unlock(&lock);
    if (status == CRW_OK || status == CRW_NO_CODE)
        skip_methods(&rewrite);
    else
        classes_skip(cls->name, crw_status_text(status));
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

bool classes_seen(struct crw_text text)
{
    pthread_mutex_lock(&lock);
    const struct name *name = find_name(text);
    bool seen = name && name->round == round_now;
    pthread_mutex_unlock(&lock);
    return seen;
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
