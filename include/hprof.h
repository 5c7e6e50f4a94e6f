/* Dumps: a profile as binary HPROF or as hprof's text. docs/dump-format.md has the layout. */
#ifndef BPROF_HPROF_H
#define BPROF_HPROF_H
#include <stdbool.h>

#include "profile.h"

struct hprof_style {
    bool text;     /* format=a */
    double cutoff; /* text leaves out rows below this share of the total */
    bool replace;  /* whether a file already at the path may be replaced */
    bool old;      /* cpu=old: text in the old layout */
};

/* Writes under a temporary name beside `path` and renames, so `path` is whole or untouched.
 * A symbolic link is followed. A device, a pipe, or the file behind stdout or stderr is written in
 * place. Returns 0 or an errno value, EEXIST if the file exists and may not be replaced. */
int hprof_save(const struct profile *profile, const char *path, const struct hprof_style *style);

/* The steps of hprof_save, for files of any kind. Each returns 0 or an errno value. */
struct hprof_output {
    int fd;
    const char *temporary; /* the name that it has for now, or NULL if it is written in place */
    const char *path;
    bool replace;
    struct arena arena;
};
/* Whatever it returns, hprof_output_close must follow. */
int hprof_output_open(struct hprof_output *output, const char *path, bool replace);
int hprof_write(int fd, const struct profile *profile, const struct hprof_style *style);
/* Puts the file in its place, or with an `error` discards it and returns that. */
int hprof_output_close(struct hprof_output *output, int error);

/* A dump in memory. Its owner frees `bytes`. Both return 0 or an errno value. */
struct hprof_bytes {
    uint8_t *bytes;
    size_t size;
};
int hprof_encode(const struct profile *profile, const struct hprof_style *style,
                 struct hprof_bytes *out);
int hprof_save_bytes(struct hprof_bytes dump, const char *path, bool replace);

/* Returns 0 if hprof_save could write to `path` now, or beside it if it may not be replaced, or
 * else an errno value. Changes nothing. */
int hprof_writable(const char *path, const struct hprof_style *style);

/* The path that a `file=` pattern stands for now: %p is `pid`, %t the local time, %n `sequence` and
 * %% a percent sign. NULL when memory is short. */
char *hprof_expand(struct arena *arena, const char *pattern, long pid, unsigned sequence);

/* The name to try after EEXIST: x.hprof gives way to x.1.hprof, and so on. NULL when memory is
 * short. */
char *hprof_numbered(struct arena *arena, const char *path, unsigned number);

/* The name of the application's heap beside a dump: x.hprof has x.heap.hprof. NULL when memory is
 * short. */
char *hprof_heap_name(struct arena *arena, const char *path);

enum hprof_status {
    HPROF_OK,
    HPROF_UNREADABLE,
    HPROF_FOREIGN, /* not HPROF, or HPROF that another program wrote */
    HPROF_TEXT,
    HPROF_TRUNCATED,
    HPROF_DAMAGED,
    HPROF_NEWER,
    HPROF_NO_MEMORY,
};

/* `message` reads well after a file name and a colon. */
struct hprof_result {
    enum hprof_status status;
    const char *message;
};

/* Reads a binary dump into `*out`, which then passes profile_check and whose arena the caller
 * releases. After a failure `*out` is {0}. */
struct hprof_result hprof_load(const char *path, struct profile *out);
/* The same from memory. `*out` does not borrow `bytes`. */
struct hprof_result hprof_parse(const uint8_t *bytes, size_t size, struct profile *out);
/* Judges a file by its first bytes alone. */
struct hprof_result hprof_identify(const char *path);
/* The start time in the header of a binary dump, or 0. Dumps of one series have the same. */
uint64_t hprof_started_ms(const char *path);
#endif
