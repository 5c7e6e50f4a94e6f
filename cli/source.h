/* Finding a class's source file in folders and archives. */
#ifndef BPROF_SOURCE_H
#define BPROF_SOURCE_H
#include "selection.h"

struct source_file {
    const char *origin; /* path, or archive!entry */
    struct list lines;  /* without their ends; line 1 is item 0 */
};

struct sources;

/* Searches `roots` in order, or the current folder if there are none, and then the src.zip of an
 * installed JDK of the version that `vm` names. Ends the command if a root cannot be opened. */
struct sources *sources_open(const struct list *roots, const char *vm);
/* NULL if the file is nowhere. */
const struct source_file *sources_find(struct sources *sources, const struct method *method);
/* The same for other programs to open: its path in one of the folders, or NULL. */
const char *sources_locate(struct sources *sources, const struct method *method);
/* java/util/HashMap.java */
const char *source_path(const struct method *method);
#endif
