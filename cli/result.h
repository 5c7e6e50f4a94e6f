/* What becomes of a profile that the command has got: a dump or an export, and a summary. */
#ifndef BPROF_RESULT_H
#define BPROF_RESULT_H
#include <sys/types.h>

#include "settings.h"

/* The file that the settings name for this process's profile; "-" is stdout. */
const char *result_path(const struct settings *settings, pid_t pid);
/* Ends the command if nothing could be saved there. */
void result_check(const struct settings *settings, const char *path);

struct result {
    const struct profile *profile; /* or NULL until it is needed, if there are bytes */
    struct hprof_bytes bytes;      /* a binary dump, or {0} */
    const char *path;              /* where it went, or NULL */
    bool is_readable;              /* by bprof report */
    bool is_as_asked;
};

/* Says what goes wrong. If an export fails, the dump is saved beside its place. */
void result_save(struct result *result, const struct settings *settings, const char *path);
/* Prints the summary on stderr, where this build has one, and names the file. */
void result_present(struct result *result, const struct settings *settings);
#endif
