/* An export writes a selection in another tool's format. */
#ifndef BPROF_EXPORT_H
#define BPROF_EXPORT_H
#include "../selection.h"

struct export_job {
    FILE *out;        /* the verb renames it into place, or reports a failed write */
    const char *path; /* its final name, or "-" for stdout */
    const struct selection *selection;
    const struct list *sources; /* --source */
    const struct list *inputs;  /* files that must not be overwritten, or NULL */
    const char *metric;         /* --metric, or NULL */
    const void *context;        /* for a format's second file */
    bool in_place;              /* `out` is a stream or a device, and nothing will be renamed */
};

struct export_format {
    const char *name, *purpose;
    const char *extensions; /* with their dots, between spaces */
    void (*write)(const struct export_job *job);
};

#define EXPORT(name) extern const struct export_format name##_export;
#include "formats.def"
#undef EXPORT

/* The format that a file's extension stands for, or NULL. */
const struct export_format *export_format_of(const char *path);
/* Writes `job`, whose `out` is not yet set, so that its path is whole or untouched, even if the
 * format ends the command. A format may call it for a second file. */
void export_save(const struct export_format *format, struct export_job job);
#endif
