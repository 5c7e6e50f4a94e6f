#include "dump.h"

#include <errno.h>

#include <time.h>
#include <unistd.h>

#include "assemble.h"
#include "hook.h"
#include "hprof.h"
#include "natives.h"
#include "options.h"
#include "paths.h"
#include "sampler/sampler.h"
#include "snapshot.h"
#include "trace.h"

enum { MOST_FREE_NAMES = 1000 };

uint64_t started_ns;
static uint64_t started_ms;
static unsigned sequence = 1;
static char *folder; /* where the VM started: native code may move the process elsewhere */

static struct hprof_style style;

static char *absolute(struct arena *arena, const char *name)
{
    return name[0] == '/' || !folder ? arena_strdup(arena, name)
                                     : arena_printf(arena, "%s/%s", folder, name);
}

bool dump_prepare(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    started_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    started_ns = monotonic_ns();
    folder = getcwd(NULL, 0);
    style = (struct hprof_style){options.text, options.cutoff, options.force, options.old};

    struct arena scratch = {0};
    const char *name = hprof_expand(&scratch, options.file, getpid(), sequence);
    char *path = name ? absolute(&scratch, name) : NULL;
    int error = path ? hprof_writable(path, &style) : ENOMEM;
    if (error)
        say("cannot write file=%s: %s", name ? name : options.file, strerror(error));
    arena_release(&scratch);
    return !error;
}

static void save(struct profile *profile)
{
    struct arena *arena = &profile->arena;
    const char *first = hprof_expand(arena, options.file, getpid(), sequence), *name = first;
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < MOST_FREE_NAMES; attempt++) {
        name = attempt ? hprof_numbered(arena, first, attempt) : first;
        const char *path = name ? absolute(arena, name) : NULL;
        error = path ? hprof_save(profile, path, &style) : ENOMEM;
    }
    if (error)
        say("cannot write %s: %s", name ? name : options.file, strerror(error));
    else if (options.verbose)
        say("wrote %s", name);
    sequence++;
}

static void describe(struct profile *profile)
{
    struct arena *arena = &profile->arena;
    profile->vm = arena_printf(arena, "%s %s", vm_property(arena, "java.vm.name"),
                               vm_property(arena, "java.vm.version"));
    profile->command = vm_property(arena, "sun.java.command");
    profile->options = crw_readable(arena, crw_text(options.given));
    profile->started_ms = started_ms;
    profile->elapsed_ns = monotonic_ns() - started_ns;
    profile->runs = 1;
}

static bool fill(struct profile *profile, const struct ledger *ledger)
{
    struct catalog *catalog = catalog_open(profile);
    if (!catalog)
        return false;
    bool whole = assemble_counts(ledger, catalog);
    if (whole && options.cpu == PROFILE_CPU_TIMES)
        paths_add_to(catalog, ledger, natives_method);
    if (whole) {
        sampler_add_to(catalog);
        natives_add_to(catalog);
        trace_add_to(catalog);
    }
    if (whole && options.cpu == PROFILE_CPU_TIMES)
        paths_complete_times(catalog);
    return catalog_close(catalog) && whole;
}

void dump_write(JNIEnv *env)
{
    struct profile profile = {.isa = PROFILE_ISA_JVM};
    struct ledger *ledger = ARENA_NEW(&profile.arena, struct ledger, 1);
    sampler_hold(env);
    describe(&profile);
    if (ledger && options.count) {
        snapshot_take(env, ledger);
        hook_list_unseen(env);
        classes_list_skips(&profile);
    }
    bool whole = ledger && fill(&profile, ledger);
    sampler_release();
    if (whole)
        save(&profile);
    else
        say("cannot write %s: %s", options.file, strerror(ENOMEM));
    if (ledger)
        ledger_release(ledger);
    arena_release(&profile.arena);
}
