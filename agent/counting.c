#include "counting.h"

#include <stdlib.h>

#include "assemble.h"
#include "hook.h"
#include "hotspot.h"
#include "meter.h"
#include "natives.h"
#include "roles.h"
#include "scope.h"
#include "session.h"
#include "skips.h"
#include "snapshot.h"
#include "solo.h"
#include "threads.h"

const struct store *store;

static bool can_restore; /* or else the probes stay in for good */
static bool has_probes, is_measuring;

static struct arena recipe_arena;
static const char **recipes;
static uint32_t recipe_count;

/* Between `hold` and `release`. */
static struct ledgers {
    struct ledger all, own;
} * held;

static bool rewrites(const struct options *o)
{
    return o->count && !o->step;
}

static bool wanted(void)
{
    return rewrites(&options);
}

/* Asked for this early, the VM records what its compiled code depends on from the start. */
static void load(void)
{
    if (wanted())
        hook_request_capabilities();
}

static const char *append_patterns(struct arena *arena, const char *text,
                                   const struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count && text; i++)
        text = arena_printf(arena, "%s:%s", text, patterns->items[i]);
    return text ? arena_printf(arena, "%s,", text) : NULL;
}

/* Options that give the same probes get the same number. UINT32_MAX when memory is short. */
static uint32_t find_recipe(const struct options *o)
{
    struct arena scratch = {0};
    const char *text = arena_printf(&scratch, "%d%d%d%d", o->cpu == PROFILE_CPU_TIMES, o->stable,
                                    o->sites, o->live);
    const struct patterns *const lists[] = {&o->include, &o->exclude, &o->trace, &o->within};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        text = append_patterns(&scratch, text, lists[i]);
    uint32_t recipe = 0;
    while (text && recipe < recipe_count && strcmp(recipes[recipe], text) != 0)
        recipe++;
    if (text && recipe == recipe_count) {
        const char **grown = arena_grow(&recipe_arena, recipes, recipe_count, sizeof *grown);
        recipes = grown ? grown : recipes;
        if (grown && (recipes[recipe] = arena_strdup(&recipe_arena, text)))
            recipe_count++;
    }
    arena_release(&scratch);
    return text && recipe < recipe_count ? recipe : UINT32_MAX;
}

const char *counting_obstacle(JNIEnv *env, const struct options *o)
{
    if (!rewrites(o))
        return NULL;
    if (!store && vm_loaded_class(env, CRW_RUNTIME))
        return "another copy of the agent is already loaded in this VM";
    uint32_t recipe = find_recipe(o);
    if (recipe == UINT32_MAX)
        return "out of memory";
    can_restore = hook_request_capabilities();
    if (!can_restore && session_state() != SESSION_BOOTING &&
        (!has_probes || recipe != classes_recipe()))
        return "this VM cannot change loaded classes, so what is counted and traced has to be "
               "chosen as it starts";
    if (o->cpu == PROFILE_CPU_TIMES && store && store->style == CRW_OFF_HEAP && !store->cells)
        return "cpu=times needs more address space than this VM has; choose it as the VM starts";
    return NULL;
}

static bool open_store(JNIEnv *env)
{
    if (!(hotspot_detect() && off_heap_start(env)) && !arrays_start(env)) {
        say("cannot define java.lang.Bprof in this VM; the profile will have no counts");
        return false;
    }
    threads_start(env);
    threads_mute(env, true);
    return true;
}

static bool switches_scope(void)
{
    return options.within.count || options.stable;
}

static bool put_probes_in(JNIEnv *env)
{
    bool with_tree = options.cpu == PROFILE_CPU_TIMES, is_first = !store;
    if (is_first && !open_store(env))
        return false;
    if (with_tree && !contexts_start(store->path_cache)) {
        say("no memory for the call tree; the profile will have no counts");
        return false;
    }
    uint32_t recipe = find_recipe(&options);
    bool is_other = !is_first && recipe != classes_recipe();
    classes_follow(recipe, with_tree);
    if (is_other) {
        skips_forget_all();
        roles_found_within(true);
        scope_begin_anew(env);
    }
    scope_follow_virtual_threads(with_tree || switches_scope());
    if (hotspot_detect())
        hotspot_make_room(true);
    hook_start(env, session_state() != SESSION_BOOTING);
    return has_probes = true;
}

void counting_prepare(JNIEnv *env)
{
    if (wanted() && !counting_obstacle(env, &options) && !can_restore)
        put_probes_in(env);
}

static bool start(JNIEnv *env)
{
    if (!has_probes && !put_probes_in(env))
        return false;
    snapshot_begin(env, session_state() != SESSION_BOOTING);
    return is_measuring = true;
}

/* The frames are read first, while the VM can still tell which code they run. */
static void stop(JNIEnv *env)
{
    snapshot_end(env);
    hook_list_unseen(env);
    solo_forget_all(env);
    is_measuring = false;
    if (!can_restore)
        return;
    hook_stop(env);
    scope_follow_virtual_threads(false);
    if (hotspot_detect())
        hotspot_make_room(false);
    has_probes = false;
}

static void reset(JNIEnv *env)
{
    skips_forget_running();
    if (store)
        snapshot_reset(env);
}

static void hold(JNIEnv *env)
{
    held = calloc(1, sizeof *held);
    if (held && store)
        snapshot_take(env, &held->all, &held->own);
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    struct profile *profile = catalog_profile(catalog);
    if (is_measuring)
        hook_list_unseen(env);
    skips_copy_to(profile);
    if (options.stable)
        skips_append(profile, "(intrinsics, class loading, linking and the VM's threads)",
                     "left out by stable=y");
    if (options.within.count && !roles_found_within(false))
        skips_append(profile, "(everything)", "within= matched no method; write Class.method");
    if (!held || !assemble_counts(&held->all, catalog))
        profile->arena.failed = true;
    else if (options.cpu == PROFILE_CPU_TIMES)
        paths_add_to(catalog, &held->all, natives_method);
}

const uint64_t *counting_values(uint32_t method_id)
{
    const struct tally_entry *entry =
        held ? table_get(&held->all.total.by_method, method_id) : NULL;
    return entry && !tally_entry_is_idle(entry) ? entry->values : NULL;
}

static void complete(struct catalog *catalog)
{
    if (options.cpu == PROFILE_CPU_TIMES)
        paths_complete_times(catalog);
}

static void add_own(JNIEnv *env, struct catalog *catalog)
{
    const struct thread *self = threads_current();
    if (held && is_measuring && self && self->is_carrier)
        solo_read(env, &held->own);
    if (!held || !assemble_counts(&held->own, catalog))
        catalog_profile(catalog)->arena.failed = true;
}

static void release(void)
{
    if (held) {
        ledger_release(&held->all);
        ledger_release(&held->own);
    }
    free(held);
    held = NULL;
}

const struct meter probes_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .hold = hold,
    .add_to = add_to,
    .complete = complete,
    .release = release,
    .add_own = add_own,
    .thread_start = threads_on_start,
    .thread_end = threads_on_end,
};
