/* Reading files that may lie in a folder or in an archive. */
#ifndef BPROF_FILES_H
#define BPROF_FILES_H
#include <zip.h>

/* NULL for a folder. Ends the command if `path`, the value of `option`, is neither. */
zip_t *open_archive(const char *option, const char *path);

/* An archive's entry, or with no archive a file, and a NUL after it. NULL on failure. */
char *read_whole(zip_t *archive, const char *path, size_t *size);
#endif
