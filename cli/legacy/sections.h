/* What the readers of hprof's two formats gather. */
#ifndef BPROF_SECTIONS_H
#define BPROF_SECTIONS_H
#include "../cli.h"
#include "call_tree.h"

#define LEGACY_HEAP_DUMP                                                                           \
    "a heap dump, which holds objects and no profile; open it in VisualVM or Eclipse MAT"
#define LEGACY_OLD_HEADING "count callee caller time"
#define LEGACY_CUT_SHORT "the file is cut short"

enum { LEGACY_NATIVE = -3 }; /* in place of a line */

struct row {
    uint32_t trace;          /* its serial number */
    uint32_t caller, callee; /* methods, in place of a trace in the old layout */
    const char *class_name;  /* of a site */
    uint64_t count, amount;  /* samples; calls and nanoseconds; or objects and bytes */
    uint64_t live_count, live_amount;
};

/* A file may hold several dumps. Each has all that the one before it has, so the last is kept. */
struct section {
    bool present;
    uint64_t total; /* samples or nanoseconds, with those of the rows below hprof's cutoff */
    struct row *rows;
    uint32_t count;
};

struct legacy {
    struct profile *profile;
    struct arena arena; /* lasts while the file is read */
    struct section samples, times, arcs, sites;
    bool has_heap;
    struct name *names;
    struct triple_map classes, methods, lines, frames, paths, threads;
    struct triple_map thread_names, trace_frames, trace_threads; /* by serial number */
    struct list texts;
};

/* Each returns NULL or what is wrong. `file` is at its start. */
const char *legacy_read_text(struct legacy *legacy, FILE *file);
const char *legacy_read_binary(struct legacy *legacy, FILE *file);

/* These end the command when memory is short. */
/* As triple_map_put. */
uint32_t legacy_file(struct triple_map *map, uint32_t a, uint32_t b, uint32_t c, uint32_t value);
/* A number that stands for the text, and its place in `texts`. */
uint32_t legacy_text(struct legacy *legacy, const char *text, size_t size);
/* All but `line` are such numbers. `line` is not positive if it is unknown. */
struct frame_name {
    uint32_t owner, source, name, descriptor;
    int32_t line;
};
uint32_t legacy_method(struct legacy *legacy, struct frame_name name);
/* `frames` has the innermost first. */
void legacy_trace(struct legacy *legacy, uint32_t serial, uint32_t thread,
                  const struct frame_name *frames, uint32_t count);
struct row *legacy_row(struct legacy *legacy, struct section *section);

/* What turning sections into a profile needs beside those. */
uint32_t legacy_label(struct legacy *legacy, const char *label);
uint32_t legacy_frame(struct legacy *legacy, uint32_t parent, uint32_t method, uint32_t line);
uint32_t legacy_thread(struct legacy *legacy, uint32_t serial);
void legacy_release(struct legacy *legacy);

/* Appends a zeroed item to an array that grows in `arena`, and yields its address. */
#define APPEND(arena, array, count)                                                                \
    ((array) = must(arena_grow(arena, array, count, sizeof *(array))), &(array)[(count)++])
#endif
