#include "heap_dump.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../options.h"
#include "collect.h"
#include "heap_writer.h"
#include "hprof.h"

enum { MOST_FREE_NAMES = 1000 };

typedef jint(JNICALL *library_start)(JavaVM *, void *);
typedef void(JNICALL *dumper)(JNIEnv *, jobject, jstring path, jboolean collect);

/* The native method behind HotSpotDiagnosticMXBean.dumpHeap. Called directly, it loads no class
 * into the heap that it dumps. */
static dumper find_dumper(struct arena *arena)
{
    static const char *const places[][2] = {
        {"management_ext", "Java_com_sun_management_internal_HotSpotDiagnostic_dumpHeap0"},
        {"management", "Java_sun_management_HotSpotDiagnostic_dumpHeap0"},
    };
    const char *folders = vm_property(arena, "sun.boot.library.path");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *path =
            arena_printf(arena, "%.*s/lib%s.so", (int)strcspn(folders, ":"), folders, places[i][0]);
        void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
        library_start start = library ? (library_start)dlsym(library, "JNI_OnLoad") : NULL;
        dumper dump = start ? (dumper)dlsym(library, places[i][1]) : NULL;
        if (dump && start(java_vm, NULL) > 0)
            return dump;
    }
    return NULL;
}

/* The VM wants to create the file itself. It takes the name as a string, which cannot hold every
 * path in every locale, so it reaches the folder through a descriptor. */
static bool dump_by_vm(JNIEnv *env, struct hprof_output *output, bool collect)
{
    struct arena *arena = &output->arena;
    dumper dump = output->temporary ? find_dumper(arena) : NULL;
    char *copy = dump ? arena_strdup(arena, output->temporary) : NULL;
    if (!copy)
        return false;
    const char *name = arena_printf(arena, "%s.heap", basename(copy));
    int folder = open(dirname(copy), O_PATH | O_DIRECTORY | O_CLOEXEC);
    const char *path = name ? arena_printf(arena, "/proc/self/fd/%d/%s", folder, name) : NULL;
    jstring text = path ? (*env)->NewStringUTF(env, path) : NULL;
    if (text)
        dump(env, NULL, text, collect);
    bool done = !vm_failed(env) && text && rename(path, output->temporary) == 0;
    if (!done && path)
        (void)unlink(path);
    (*env)->DeleteLocalRef(env, text);
    (void)close(folder);
    return done;
}

/* A heap holds secrets, so the file is for its owner alone, as HotSpot's is. */
static int save(JNIEnv *env, const char *path, bool replace)
{
    struct hprof_output output;
    int error = hprof_output_open(&output, path, replace);
    if (!error && output.temporary)
        (void)fchmod(output.fd, S_IRUSR | S_IWUSR);
    bool collect = !error && collect_prepare(env);
    if (!error && !dump_by_vm(env, &output, collect)) {
        if (collect)
            (*jvmti)->ForceGarbageCollection(jvmti);
        error = heap_write(env, output.fd);
    }
    return hprof_output_close(&output, error);
}

/* /dev/stdout and /proc/self/fd/1 may lead to a plain file, but nothing belongs beside them. */
static bool is_stream(const char *path)
{
    struct stat file;
    bool is_special =
        !strncmp(path, "/dev/", strlen("/dev/")) || !strncmp(path, "/proc/", strlen("/proc/"));
    return (is_special ? lstat : stat)(path, &file) == 0 && !S_ISREG(file.st_mode);
}

/* Even with force=n, a profile's later state replaces its file, and so the heap beside that. */
static struct {
    struct arena arena;
    const char *wanted, *path;
} latest;

static int save_as(JNIEnv *env, struct arena *arena, const char *wanted, const char **path)
{
    if (latest.wanted && latest.path && strcmp(latest.wanted, wanted) == 0)
        return save(env, *path = latest.path, true);
    int error = save(env, *path = wanted, options.force);
    for (unsigned number = 1; error == EEXIST && number < MOST_FREE_NAMES; number++) {
        *path = hprof_numbered(arena, wanted, number);
        error = *path ? save(env, *path, false) : ENOMEM;
    }
    arena_reset(&latest.arena);
    latest.wanted = error ? NULL : arena_strdup(&latest.arena, wanted);
    latest.path = error ? NULL : arena_strdup(&latest.arena, *path);
    return error;
}

void heap_dump_beside(JNIEnv *env, const char *profile_path)
{
    if (!options.heap_dump)
        return;
    struct arena arena = {0};
    if (!profile_path || is_stream(profile_path)) {
        latest.wanted = NULL;
        profile_path = hprof_expand(&arena, "bprof-%p", getpid(), 0);
    }
    const char *path = profile_path ? hprof_heap_name(&arena, profile_path) : NULL;
    int error = path ? save_as(env, &arena, path, &path) : ENOMEM;
    if (error)
        say("cannot write the heap to %s: %s", path ? path : "a file", strerror(error));
    else if (options.verbose)
        say("wrote the heap to %s", path);
    arena_release(&arena);
}
