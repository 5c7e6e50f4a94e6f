#include "input.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "code/classpath.h"
#include "hprof.h"
#include "legacy/legacy.h"
#include "text.h"

struct list list_folder(const char *folder, const char *pattern)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        die("%s: %s", folder, strerror(errno));
    struct list paths = {0};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = strcmp(folder, ".") ? FORMAT("%s/%s", folder, name) : FORMAT("%s", name);
        struct stat status;
        if (!fnmatch(pattern, name, 0) && !stat(path, &status) && S_ISREG(status.st_mode))
            list_add(&paths, path);
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

/* A dump may have any name, but a hidden file may be one that is still being written. A *.hprof
 * file that is unreadable or cut short is kept, so that it is reported and not passed over. */
static struct list find_dumps(const char *folder)
{
    struct list files = list_folder(folder, "[!.]*"), dumps = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        struct hprof_result result = hprof_identify(path);
        bool named = !fnmatch("*.hprof", path, 0);
        if (named && (result.status == HPROF_FOREIGN || result.status == HPROF_TEXT))
            say("leaving out %s: %s", path, result.message);
        else if (named || result.status == HPROF_OK)
            list_add(&dumps, path);
    }
    return dumps;
}

static const char *newest_dump(void)
{
    struct list dumps = find_dumps(".");
    const char *newest = NULL;
    struct timespec latest = {0};
    for (size_t i = 0; i < dumps.count; i++) {
        struct stat status;
        if (stat(dumps.items[i], &status))
            continue;
        struct timespec time = status.st_mtim;
        if (time.tv_sec != latest.tv_sec ? time.tv_sec > latest.tv_sec
                                         : time.tv_nsec >= latest.tv_nsec) {
            newest = dumps.items[i];
            latest = time;
        }
    }
    if (!newest)
        die("no dump in this folder; name one, or make one with: bprof run -- java ...");
    say("reading %s", newest);
    return newest;
}

/* What is not bprof's may be hprof's, which is read from its start again. */
static bool load(const char *path, struct profile *out)
{
    struct hprof_result result = hprof_load(path, out);
    const char *fault = result.status == HPROF_OK ? NULL : result.message;
#ifdef HOST_TOOLS
    struct stat status;
    if ((result.status == HPROF_FOREIGN || result.status == HPROF_TEXT) && !stat(path, &status))
        fault = S_ISREG(status.st_mode)
                    ? legacy_load(path, out)
                    : FORMAT("%s; a pipe must carry a binary dump of bprof's", fault);
#endif
    if (fault)
        say("%s: %s", path, fault);
    else
        classpath_complete(out);
    return !fault;
}

static const char *merge_error(int error)
{
    if (error == EXDEV)
        return "files of hprof add up only with others of the same kind";
    if (error == EOVERFLOW)
        return "the sum would not fit in 64 bits";
    return error == ENOEXEC ? "JVM and Dalvik instructions do not add up" : strerror(error);
}

static bool merge(struct profile_merger *merger, const char *path)
{
    struct profile part;
    if (!load(path, &part))
        return false;
    int error = profile_merge_add(merger, &part);
    arena_release(&part.arena);
    if (error)
        say("cannot merge %s: %s", path, merge_error(error));
    return !error;
}

struct part {
    const char *path;
    size_t place; /* among the paths */
    uint64_t started_ms, series, elapsed_ns;
};

static int by_start(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (a->started_ms != b->started_ms)
        return ORDER(a->started_ms, b->started_ms);
    return a->series != b->series ? ORDER(a->series, b->series)
                                  : ORDER(b->elapsed_ns, a->elapsed_ns);
}

/* Only dumps that began together can be of one series, so only those are read an extra time. */
static struct part *list_parts(const struct list *paths)
{
    struct part *parts = NEW(struct part, paths->count + 1);
    for (size_t i = 0; i < paths->count; i++)
        parts[i] =
            (struct part){paths->items[i], i, .started_ms = hprof_started_ms(paths->items[i])};
    qsort(parts, paths->count, sizeof *parts, by_start);
    for (struct part *part = parts; part < parts + paths->count; part++) {
        bool together = part[1].started_ms == part->started_ms ||
                        (part > parts && part[-1].started_ms == part->started_ms);
        struct profile profile;
        if (part->started_ms && together && hprof_load(part->path, &profile).status == HPROF_OK) {
            part->series = profile.series;
            part->elapsed_ns = profile.elapsed_ns;
            arena_release(&profile.arena);
        }
    }
    qsort(parts, paths->count, sizeof *parts, by_start);
    return parts;
}

/* A later dump of a VM holds all that its earlier ones do, so adding them up would count twice. */
static struct list latest_of_each_series(const struct list *paths)
{
    const struct part *parts = list_parts(paths);
    bool *outdated = NEW(bool, paths->count);
    for (size_t first = 0, end; first < paths->count; first = end) {
        uint64_t count = 0;
        for (end = first + 1;
             end < paths->count && parts[first].series && parts[end].series == parts[first].series;
             end++)
            count += outdated[parts[end].place] = parts[end].elapsed_ns < parts[first].elapsed_ns;
        if (count)
            say("leaving out %s of the run in %s", quantity(count, "earlier dump"),
                parts[first].path);
    }
    struct list latest = {0};
    for (size_t i = 0; i < paths->count; i++)
        if (!outdated[i])
            list_add(&latest, paths->items[i]);
    return latest;
}

const struct profile *load_dumps(const struct list *paths)
{
    struct list parts = paths->count > 1 ? latest_of_each_series(paths) : *paths;
    struct profile *profile = NEW(struct profile, 1);
    if (parts.count == 1)
        return load(parts.items[0], profile) ? profile : NULL;
    struct profile_merger *merger = must(profile_merge_begin(profile));
    bool whole = true;
    for (size_t i = 0; whole && i < parts.count; i++)
        whole = merge(merger, parts.items[i]);
    profile_merge_end(merger);
    return whole ? profile : NULL;
}

struct list find_arguments(int count, char **arguments)
{
    struct list paths = {0};
    if (!count)
        list_add(&paths, newest_dump());
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (stat(arguments[i], &status) || !S_ISDIR(status.st_mode)) {
            list_add(&paths, arguments[i]);
            continue;
        }
        struct list dumps = find_dumps(arguments[i]);
        if (!dumps.count)
            die("%s: no dump in this folder", arguments[i]);
        for (size_t j = 0; j < dumps.count; j++)
            list_add(&paths, dumps.items[j]);
    }
    return paths;
}

const struct profile *load_arguments(int count, char **arguments)
{
    struct list paths = find_arguments(count, arguments);
    const struct profile *profile = load_dumps(&paths);
    if (!profile)
        give_up();
    return profile;
}
