#include "skips.h"

#include <pthread.h>

#include "hash.h"

/* A program can generate classes without end. */
enum { MOST_SKIPS = 20000 };

/* Its key is the name, a NUL and the reason. */
struct skip {
    UT_hash_handle hh;
};

static struct set {
    struct arena arena;
    struct skip *skips;
    bool lost_some;
} lasting, running;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool insert(struct set *set, const char *key, size_t size)
{
    struct skip *skip;
    HASH_FIND(hh, set->skips, key, (unsigned)size, skip);
    if (skip || HASH_COUNT(set->skips) == MOST_SKIPS)
        return skip != NULL;
    skip = ARENA_NEW(&set->arena, struct skip, 1);
    key = arena_copy(&set->arena, key, size);
    if (!skip || !key)
        return false;
    HASH_ADD_KEYPTR(hh, set->skips, key, (unsigned)size, skip);
    return skip->hh.tbl != NULL;
}

static void add(struct set *set, struct crw_text name, const struct crw_method *method,
                const char *reason)
{
    struct arena scratch = {0};
    const char *text = name.size ? crw_readable_class(&scratch, name) : "(unnamed class)";
    const char *member = method ? crw_readable(&scratch, method->name) : "";
    const char *type = method ? crw_readable(&scratch, method->descriptor) : "";
    const char *key = scratch.failed ? NULL
                                     : arena_printf(&scratch, "%s%s%s%s%c%s", text,
                                                    method ? "." : "", member, type, 0, reason);
    pthread_mutex_lock(&lock);
    set->lost_some |= !key || !insert(set, key, strlen(key) + 1 + strlen(reason));
    pthread_mutex_unlock(&lock);
    arena_release(&scratch);
}

void skips_add(struct crw_text name, const struct crw_method *method, const char *reason)
{
    add(&lasting, name, method, reason);
}

void skips_add_running(struct crw_text name, const struct crw_method *method)
{
    add(&running, name, method, "already running when counting began");
}

static void forget(struct set *set)
{
    pthread_mutex_lock(&lock);
    HASH_CLEAR(hh, set->skips);
    arena_release(&set->arena);
    set->lost_some = false;
    pthread_mutex_unlock(&lock);
}

void skips_forget_running(void)
{
    forget(&running);
}

void skips_forget_all(void)
{
    forget(&running);
    forget(&lasting);
}

void skips_append(struct profile *profile, const char *name, const char *reason)
{
    struct arena *arena = &profile->arena;
    struct profile_skip skip = {arena_strdup(arena, name), arena_strdup(arena, reason)};
    struct profile_skip *skips =
        arena_grow(arena, profile->skips, profile->skip_count, sizeof skip);
    if (skips && skip.name && skip.reason) {
        skips[profile->skip_count++] = skip;
        profile->skips = skips;
    }
}

static void copy_set(const struct set *set, struct profile *profile)
{
    for (const struct skip *skip = set->skips; skip; skip = skip->hh.next) {
        const char *name = skip->hh.key;
        skips_append(profile, name, name + strlen(name) + 1);
    }
}

void skips_copy_to(struct profile *profile)
{
    pthread_mutex_lock(&lock);
    copy_set(&lasting, profile);
    copy_set(&running, profile);
    if (lasting.lost_some || running.lost_some)
        skips_append(profile, "(more classes)", "too many to list");
    pthread_mutex_unlock(&lock);
}
