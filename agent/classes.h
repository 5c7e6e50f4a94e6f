/* Every class that we have rewritten or left alone. Records outlive their classes, and are never
 * freed. Nothing here calls the VM. */
#ifndef BPROF_CLASSES_H
#define BPROF_CLASSES_H
#include "crw.h"
#include "hash.h"
#include "profile.h"

/* One class file under one recipe. Loaders that define the same bytes share its counters. */
struct version {
    struct version *prev, *next; /* of the same name; the one installed last comes first */
    const uint8_t *bytes;
    size_t size;
    struct crw_options options;
    uint32_t recipe;
    struct version *sibling; /* the same bytes under another recipe */
    struct crw_slots first, taken;
    int64_t *loaders;
    size_t loader_count;
    UT_hash_handle hh; /* by its bytes */
};

struct method {
    const struct version *version;
    const int32_t *weights; /* per value */
    struct crw_probed probed;
    uint16_t index;     /* in its class */
    bool starts_thread; /* it is among the first frames of a virtual thread */
};

static inline uint32_t method_id(const struct method *method)
{
    return method->probed.first.methods;
}

static inline uint32_t method_values(const struct method *method)
{
    return method->probed.counters + method->probed.throws;
}

static inline bool any_nonzero(const uint64_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i])
            return true;
    return false;
}

/* Sets how many slots classes may take. Unless it is NULL, `weights` gets the weight of each, and
 * counters and throws add up to a power of two. */
void classes_start(struct crw_slots end, int64_t *weights);

/* A recipe is a number for the options that shape probes. Frames that still run the probes of
 * another recipe are not measured. Each call also begins a new round for classes_seen. */
void classes_follow(uint32_t recipe, bool with_tree);
uint32_t classes_recipe(void);
bool classes_have_tree(void);
bool classes_have_stale_probes(void);

static inline bool classes_is_current(const struct version *version)
{
    return version->recipe == classes_recipe();
}

/* Rewrites a class for the loader with this id, into `out`. Equal bytes give equal output.
 * Whatever is left alone is listed, and false means all of it. */
bool classes_rewrite(struct arena *arena, const struct crw_class *cls,
                     const struct crw_options *crw_options, int64_t loader, struct writer *out);

/* Ids are below the count. A method that did not fit has no record. */
uint32_t classes_method_count(void);
const struct method *classes_method(uint32_t id);

/* Whether a class of this name has been rewritten or listed: ever, and in this round. */
bool classes_known(struct crw_text name);
bool classes_seen(struct crw_text name);

/* The versions that `loader` has defined under the name `text`, latest first, in `arena`. */
size_t classes_versions(struct arena *arena, struct crw_text text, int64_t loader,
                        const struct version ***out);

/* Lists a class as not measured. */
void classes_skip(struct crw_text name, const char *reason);

/* Lists a method as not wholly measured, because a call found no memory for its counters. */
void classes_lose_calls(const struct method *method);

#endif
