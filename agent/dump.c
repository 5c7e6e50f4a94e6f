#include "dump.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "assemble.h"
#include "hook.h"
#include "hprof.h"
#include "options.h"
#include "snapshot.h"

enum { MOST_FREE_NAMES = 1000 };

static uint64_t started_ns, started_ms;
static unsigned sequence = 1;
static char *folder; /* where the VM started: native code may move the process elsewhere */

static const char *expand_field(struct arena *arena, char field)
{
    char stamp[32];
    struct tm local;
    time_t now = time(NULL);
    switch (field) {
    case 'p':
        return arena_printf(arena, "%ld", (long)getpid());
    case 'n':
        return arena_printf(arena, "%u", sequence);
    case 't':
        (void)strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
        return arena_strdup(arena, stamp);
    default:
        return field == '%' ? "%" : NULL;
    }
}

/* The file's name as the user gave it. A percent sign that starts no field stands for itself. */
static char *expand_name(struct arena *arena)
{
    struct writer name = {.arena = arena};
    for (const char *at = options.file; *at; at++) {
        const char *field = *at == '%' ? expand_field(arena, at[1]) : NULL;
        write_bytes(&name, field ? field : at, field ? strlen(field) : 1);
        at += field != NULL;
    }
    write_u1(&name, 0);
    return arena->failed ? NULL : (char *)name.bytes;
}

static char *absolute(struct arena *arena, const char *name)
{
    return name[0] == '/' || !folder ? arena_strdup(arena, name)
                                     : arena_printf(arena, "%s/%s", folder, name);
}

/* Returns 0 or an errno value. A device or pipe is written in place; a file needs its folder. */
static int check_path(struct arena *arena, char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return EISDIR;
        if (options.force && eaccess(path, W_OK) != 0)
            return errno;
        if (!S_ISREG(status.st_mode))
            return 0;
    } else if (errno != ENOENT || path[strlen(path) - 1] == '/') {
        return errno;
    }
    char *trial = arena_printf(arena, "%s/.bprof-XXXXXX", dirname(path));
    int file = trial ? mkstemp(trial) : -1;
    if (file < 0)
        return errno;
    unlink(trial);
    close(file);
    return 0;
}

bool dump_prepare(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    started_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    started_ns = monotonic_ns();
    folder = getcwd(NULL, 0);

    struct arena scratch = {0};
    const char *name = expand_name(&scratch);
    char *path = name ? absolute(&scratch, name) : NULL;
    int error = path ? check_path(&scratch, path) : ENOMEM;
    if (error)
        say("cannot write file=%s: %s", name ? name : options.file, strerror(error));
    arena_release(&scratch);
    return !error;
}

/* With force=n, x.hprof gives way to x.1.hprof, and so on. */
static const char *alternative(struct arena *arena, const char *name, unsigned attempt)
{
    const char *dot = strrchr(name, '.');
    if (!dot || strchr(dot, '/'))
        dot = name + strlen(name);
    return arena_printf(arena, "%.*s.%u%s", (int)(dot - name), name, attempt, dot);
}

static void save(struct profile *profile)
{
    const struct hprof_style style = {options.text, options.cutoff, options.force};
    struct arena *arena = &profile->arena;
    const char *first = expand_name(arena), *name = first;
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < MOST_FREE_NAMES; attempt++) {
        name = attempt ? alternative(arena, first, attempt) : first;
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

void dump_write(JNIEnv *env)
{
    struct profile profile = {.isa = PROFILE_ISA_JVM};
    struct ledger *ledger = ARENA_NEW(&profile.arena, struct ledger, 1);
    describe(&profile);
    if (ledger && options.count) {
        snapshot_take(env, ledger);
        hook_list_unseen(env);
        classes_list_skips(&profile);
    }
    if (ledger && assemble_profile(ledger, &profile))
        save(&profile);
    else
        say("cannot write %s: %s", options.file, strerror(ENOMEM));
    if (ledger)
        ledger_release(ledger);
    arena_release(&profile.arena);
}
