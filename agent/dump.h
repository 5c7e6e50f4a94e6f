/* Saves dumps in files: their names, and which of them are kept. Any thread may call these. */
#ifndef BPROF_DUMP_H
#define BPROF_DUMP_H
#include "hprof.h"
#include "options.h"

struct dump {
    struct options options;        /* as they were when it was taken */
    const struct profile *profile; /* or NULL if it is encoded */
    struct hprof_bytes encoded;
    uint64_t started_ms; /* tells a later state of a profile from another profile */
    bool periodic;
};

struct saved {
    const char *error;    /* a whole message, or NULL */
    const char *name;     /* as the user would write it */
    const char *path;     /* absolute */
    bool is_out_of_sight; /* in a temporary folder, as the VM's own cannot be written */
};

/* Whether an option string has NAME=. */
bool dump_is_given(const char *given, const char *name);
struct hprof_style dump_style(const struct options *o);

/* Where the next dump would go. */
const char *dump_path(struct arena *arena, const struct options *o);
/* NULL, or why a file= that the user gave cannot be written. The first call notes the folder that
 * relative names start from. */
const char *dump_check(struct arena *arena, const struct options *o);
/* Whether there is any folder for a dump with no file=. */
bool dump_has_a_place(struct arena *arena, const struct options *o);

struct saved dump_save(struct arena *arena, const struct dump *dump);
/* Tells the user on stderr, as verbose= has it. Of periodic dumps, only a change is told. */
void dump_tell(const struct dump *dump, const struct saved *saved);
#endif
