/* Puts a dump in its place without harming what is there. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "hprof.h"
#include "sink.h"

enum { MOST_LINKS = 40, MOST_TEMPORARIES = 1000 };

struct target {
    struct arena *arena;
    const char *path; /* after symbolic links, unless `in_place` */
    int stream;       /* stdout or stderr if the path leads there, or -1 */
    bool exists, in_place;
    mode_t mode;
};

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The length of the path up to and with its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(struct target *target)
{
    char link[PATH_MAX];
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        const char *path = target->path;
        ssize_t size = readlink(path, link, sizeof link);
        if (size <= 0)
            return 0;
        target->path =
            arena_printf(target->arena, "%.*s%.*s", link[0] == '/' ? 0 : folder_length(path), path,
                         (int)size, link);
        if (!target->path)
            return ENOMEM;
    }
    return ELOOP;
}

static int find_target(struct target *target, struct arena *arena, const char *path, bool replace)
{
    *target = (struct target){arena, path, .stream = -1};
    struct stat file, other;
    if (stat(path, &file))
        return errno == ENOENT && *path ? follow_links(target) : errno;
    if (S_ISDIR(file.st_mode))
        return EISDIR;
    target->exists = true;
    target->mode = file.st_mode & 0777;
    for (int fd = STDERR_FILENO; fd >= STDOUT_FILENO; fd--)
        if (!fstat(fd, &other) && same_file(&file, &other))
            target->stream = fd;
    /* A file with no name left can still be reached through /dev/fd. */
    target->in_place = target->stream >= 0 || !S_ISREG(file.st_mode) || !file.st_nlink;
    /* A rename would get past a read-only file. */
    if (target->stream < 0 && (target->in_place || replace) &&
        faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
        return errno;
    return target->in_place ? 0 : follow_links(target);
}

static int pour(struct sink *sink, const struct profile *profile, const struct hprof_style *style)
{
    if (style->text)
        hprof_write_text(sink, profile, style);
    else
        hprof_write_binary(sink, profile);
    sink_flush(sink);
    return sink->error;
}

int hprof_write(int fd, const struct profile *profile, const struct hprof_style *style)
{
    struct sink sink = {.fd = fd};
    int error = pour(&sink, profile, style);
    free(sink.bytes);
    return error;
}

int hprof_encode(const struct profile *profile, const struct hprof_style *style,
                 struct hprof_bytes *out)
{
    struct sink sink = {.fd = SINK_MEMORY};
    if (pour(&sink, profile, style))
        free(sink.bytes);
    else
        *out = (struct hprof_bytes){sink.bytes, sink.size};
    return sink.error;
}

static int open_in_place(const struct target *target, int *fd)
{
    /* O_NONBLOCK makes a pipe without a reader an error instead of a hang. */
    *fd = target->stream >= 0
              ? fcntl(target->stream, F_DUPFD_CLOEXEC, 0)
              : open(target->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return *fd < 0 || (target->stream < 0 && fcntl(*fd, F_SETFL, O_APPEND)) ? errno : 0;
}

static int create(const char *path, mode_t mode, int *fd)
{
    *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return *fd < 0 ? errno : 0;
}

/* mkstemp would ignore the umask. A replaced file is never opened up to more readers. */
static int create_temporary(struct target *target, const char **name, int *fd)
{
    int error = EEXIST;
    for (int n = 0; error == EEXIST && n < MOST_TEMPORARIES; n++) {
        *name = arena_printf(target->arena, "%.*s.bprof-%ld-%d.tmp", folder_length(target->path),
                             target->path, (long)getpid(), n);
        error = *name ? create(*name, target->exists ? target->mode : 0666, fd) : ENOMEM;
    }
    return error == EEXIST ? EBUSY : error;
}

/* Without `replace`, the name is claimed first, which works where hard links do not. */
static int move_into_place(const char *temporary, const char *path, bool replace)
{
    int fd, error = replace ? 0 : create(path, 0600, &fd);
    if (error)
        return error;
    if (!replace)
        (void)close(fd);
    error = rename(temporary, path) ? errno : 0;
    if (error && !replace)
        (void)unlink(path);
    return error;
}

int hprof_output_open(struct hprof_output *output, const char *path, bool replace)
{
    *output = (struct hprof_output){.fd = -1, .replace = replace};
    struct target target;
    int error = find_target(&target, &output->arena, path, replace);
    output->path = target.path;
    if (error)
        return error;
    if (target.in_place)
        return open_in_place(&target, &output->fd);
    if (target.exists && !replace)
        return EEXIST;
    return create_temporary(&target, &output->temporary, &output->fd);
}

int hprof_output_close(struct hprof_output *output, int error)
{
    bool created = output->fd >= 0 && output->temporary;
    if (output->fd >= 0 && close(output->fd) && !error && errno != EINTR)
        error = errno;
    if (created && !error)
        error = move_into_place(output->temporary, output->path, output->replace);
    if (created && error)
        (void)unlink(output->temporary);
    arena_release(&output->arena);
    return error;
}

int hprof_save(const struct profile *profile, const char *path, const struct hprof_style *style)
{
    struct hprof_output output;
    int error = hprof_output_open(&output, path, style->replace);
    return hprof_output_close(&output, error ? error : hprof_write(output.fd, profile, style));
}

int hprof_save_bytes(struct hprof_bytes dump, const char *path, bool replace)
{
    struct hprof_output output;
    int error = hprof_output_open(&output, path, replace);
    struct sink sink = {output.fd, error, dump.bytes, dump.size, dump.size};
    sink_flush(&sink);
    return hprof_output_close(&output, sink.error);
}

int hprof_writable(const char *path, const struct hprof_style *style)
{
    struct hprof_output output = {.fd = -1};
    struct target target;
    int error = find_target(&target, &output.arena, path, style->replace);
    if (!error && !target.in_place)
        error = create_temporary(&target, &output.temporary, &output.fd);
    (void)hprof_output_close(&output, ECANCELED);
    return error;
}

char *hprof_expand(struct arena *arena, const char *pattern, long pid, unsigned sequence)
{
    enum { LONGEST_FIELD = 24 };
    char *path = arena_alloc(arena, strlen(pattern) + 1, LONGEST_FIELD);
    time_t now = time(NULL);
    struct tm local = {0};
    for (char *at = path; path && *pattern; pattern++) {
        if (*pattern != '%' || !pattern[1] || !strchr("ptn%", pattern[1]))
            *at++ = *pattern;
        else if (*++pattern == 'p')
            at += snprintf(at, LONGEST_FIELD, "%ld", pid);
        else if (*pattern == 'n')
            at += snprintf(at, LONGEST_FIELD, "%u", sequence);
        else if (*pattern == '%')
            *at++ = '%';
        else if (localtime_r(&now, &local))
            at += strftime(at, LONGEST_FIELD, "%Y%m%d-%H%M%S", &local);
    }
    return path;
}

char *hprof_numbered(struct arena *arena, const char *path, unsigned number)
{
    const char *dot = strrchr(path + folder_length(path), '.');
    if (!dot)
        dot = path + strlen(path);
    return arena_printf(arena, "%.*s.%u%s", (int)(dot - path), path, number, dot);
}

char *hprof_heap_name(struct arena *arena, const char *path)
{
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strcmp(dot, ".hprof") ? (size_t)(dot - path) : strlen(path);
    return arena_printf(arena, "%.*s.heap.hprof", (int)stem, path);
}
