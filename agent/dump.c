/* Saves a profile where the options say. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "control/control.h"
#include "heap/heap_dump.h"
#include "hprof.h"
#include "paths.h"

enum { MOST_FREE_NAMES = 1000 };

static unsigned sequence = 1;
static char *folder; /* where the VM started: native code may move the process elsewhere */

static struct hprof_style style_of(const struct options *o)
{
    return (struct hprof_style){o->text, o->cutoff, o->force, o->old};
}

static char *absolute(struct arena *arena, const char *name)
{
    return name[0] == '/' || !folder ? arena_strdup(arena, name)
                                     : arena_printf(arena, "%s/%s", folder, name);
}

__attribute__((weak)) const char *control_check(struct arena *arena, const struct options *o)
{
    folder = folder ? folder : getcwd(NULL, 0);
    struct hprof_style style = style_of(o);
    const char *name = hprof_expand(arena, o->file, getpid(), sequence);
    char *path = name ? absolute(arena, name) : NULL;
    int error = path ? hprof_writable(path, &style) : ENOMEM;
    return error ? arena_printf(arena, "cannot write file=%s: %s", name, strerror(error)) : NULL;
}

static const char *save(JNIEnv *env, struct arena *arena, const struct profile *profile, void *no)
{
    (void)no;
    struct hprof_style style = style_of(&options);
    const char *first = hprof_expand(arena, options.file, getpid(), sequence++), *name = first;
    const char *path = NULL;
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < MOST_FREE_NAMES; attempt++) {
        name = attempt ? hprof_numbered(arena, first, attempt) : first;
        path = name ? absolute(arena, name) : NULL;
        error = path ? hprof_save(profile, path, &style) : ENOMEM;
    }
    if (error)
        return arena_printf(arena, "cannot write %s: %s", name, strerror(error));
    if (options.verbose)
        say("wrote %s", name);
    heap_dump_beside(env, path);
    return NULL;
}

__attribute__((weak)) void control_open(JNIEnv *env)
{
    (void)env;
}

__attribute__((weak)) void control_follow(void)
{
}

void control_close(JNIEnv *env);
__attribute__((weak)) void control_close(JNIEnv *env)
{
    session_close(env, options.doe ? save : NULL);
}
