#include "dump.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "control/support.h"

enum { MOST_FREE_NAMES = 100000 };

struct kept {
    struct kept *prev, *next;
    char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned sequence = 1;
static char *home;        /* where the VM started: native code may move the process elsewhere */
static char *refuge;      /* a private temporary folder, once one was needed */
static struct kept *kept; /* periodic dumps, oldest first */
static size_t kept_count;

/* The last file. Even with force=n, a later state of the same profile replaces it. */
static struct {
    struct arena arena;
    const char *wanted, *name;
    uint64_t started_ms;
} latest;

bool dump_is_given(const char *given, const char *name)
{
    for (const char *at = given; (at = strstr(at, name)); at++)
        if ((at == given || at[-1] == ',') && at[strlen(name)] == '=')
            return true;
    return false;
}

struct hprof_style dump_style(const struct options *o)
{
    return (struct hprof_style){o->text, o->cutoff, o->force, o->old};
}

static const char *absolute(struct arena *arena, const char *name)
{
    return !name || name[0] == '/' || !home ? name : arena_printf(arena, "%s/%s", home, name);
}

const char *dump_path(struct arena *arena, const struct options *o)
{
    return absolute(arena, hprof_expand(arena, o->file, getpid(), sequence));
}

static int check_path(const char *path, const struct options *o)
{
    struct hprof_style style = dump_style(o);
    return path ? hprof_writable(path, &style) : ENOMEM;
}

static void note_home(void)
{
    home = getcwd(NULL, 0);
}

const char *dump_check(struct arena *arena, const struct options *o)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_home);
    if (!dump_is_given(o->given, "file"))
        return NULL;
    const char *name = hprof_expand(arena, o->file, getpid(), sequence);
    int error = check_path(absolute(arena, name), o);
    if (!error)
        return NULL;
    return complaint(arena, "cannot write file=%s: %s", name ? name : o->file, strerror(error));
}

static const char *temporary_folder(void)
{
    const char *given = getenv("TMPDIR");
    return given && *given == '/' ? given : P_tmpdir;
}

bool dump_has_a_place(struct arena *arena, const struct options *o)
{
    return !access(temporary_folder(), W_OK) || !check_path(dump_path(arena, o), o);
}

static bool make_refuge(struct arena *arena)
{
    char *pattern = refuge ? NULL : arena_printf(arena, "%s/bprof-XXXXXX", temporary_folder());
    if (pattern && mkdtemp(pattern))
        refuge = strdup(pattern);
    return refuge;
}

static bool names_differ(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'n' || at[1] == 't')
            return true;
    return false;
}

static const char *choose_name(struct arena *arena, const struct dump *dump)
{
    const struct options *o = &dump->options;
    const char *name = hprof_expand(arena, o->file, getpid(), sequence);
    bool needs_number = dump->periodic && o->keep > 1 && !names_differ(o->file);
    return name && needs_number ? hprof_numbered(arena, name, sequence) : name;
}

static int write_file(struct arena *arena, const struct dump *dump, const char *name, bool replace,
                      struct saved *saved)
{
    struct hprof_style style = dump_style(&dump->options);
    style.replace = replace;
    saved->name = name;
    saved->path = absolute(arena, name);
    if (!saved->path)
        return ENOMEM;
    return dump->profile ? hprof_save(dump->profile, saved->path, &style)
                         : hprof_save_bytes(dump->encoded, saved->path, replace);
}

static int write_as(struct arena *arena, const struct dump *dump, const char *wanted,
                    struct saved *saved)
{
    if (!wanted)
        return ENOMEM;
    if (latest.wanted && latest.name && latest.started_ms == dump->started_ms &&
        !strcmp(latest.wanted, wanted))
        return write_file(arena, dump, arena_strdup(arena, latest.name), true, saved);
    const char *given = dump->options.given;
    bool was_asked = dump_is_given(given, "file") || dump_is_given(given, "force");
    int error = write_file(arena, dump, wanted, was_asked && dump->options.force, saved);
    for (unsigned number = 1; error == EEXIST && number < MOST_FREE_NAMES; number++)
        error = write_file(arena, dump, hprof_numbered(arena, wanted, number), false, saved);
    if (!error) {
        arena_reset(&latest.arena);
        latest.wanted = arena_strdup(&latest.arena, wanted);
        latest.name = arena_strdup(&latest.arena, saved->name);
        latest.started_ms = dump->started_ms;
    }
    return error;
}

static void keep(struct arena *arena, const char *path, const struct options *o)
{
    if (kept && !strcmp(kept->prev->path, path))
        return;
    struct kept *entry = malloc(sizeof *entry + strlen(path) + 1);
    if (!entry)
        return;
    memcpy(entry->path, path, strlen(path) + 1);
    DL_APPEND(kept, entry);
    for (kept_count++; kept && kept_count > o->keep; kept_count--) {
        struct kept *oldest = kept;
        DL_DELETE(kept, oldest);
        const char *heap = o->heap_dump ? hprof_heap_name(arena, oldest->path) : NULL;
        if (heap)
            (void)unlink(heap);
        (void)unlink(oldest->path);
        free(oldest);
    }
}

struct saved dump_save(struct arena *arena, const struct dump *dump)
{
    struct saved saved = {0};
    pthread_mutex_lock(&lock);
    const char *name = choose_name(arena, dump);
    int error = write_as(arena, dump, name, &saved);
    const char *refused = saved.name ? saved.name : dump->options.file;
    if (error && name && !dump_is_given(dump->options.given, "file") && make_refuge(arena))
        saved.is_out_of_sight =
            !write_as(arena, dump, arena_printf(arena, "%s/%s", refuge, name), &saved);
    if (error && !saved.is_out_of_sight)
        saved.error = complaint(arena, "cannot write %s: %s", refused, strerror(error));
    else if (dump->periodic && dump->options.keep)
        keep(arena, saved.path, &dump->options);
    sequence++;
    pthread_mutex_unlock(&lock);
    return saved;
}

void dump_tell(const struct dump *dump, const struct saved *saved)
{
    static _Atomic int last_trouble;
    int trouble = saved->error ? 2 : saved->is_out_of_sight;
    if (dump->periodic && (atomic_exchange(&last_trouble, trouble) == trouble || !trouble))
        return;
    if (saved->error)
        say("%s", saved->error);
    else if (saved->is_out_of_sight)
        say("cannot write in the VM's folder; wrote %s", saved->name);
    else if (dump->options.verbose)
        say("wrote %s", saved->name);
}
