#include "files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"

enum { LARGEST_FILE = 64 << 20 };

zip_t *open_archive(const char *option, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        die("%s %s: %s", option, path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return NULL;
    int code;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        die("%s %s: not a folder or a readable jar: %s", option, path, zip_error_strerror(&error));
    }
    return archive;
}

/* libzip reads plain files too, which leaves one way to read either kind. */
char *read_whole(zip_t *archive, const char *path, size_t *size)
{
    zip_source_t *file = archive ? NULL : zip_source_file_create(path, 0, -1, NULL);
    zip_file_t *entry = archive ? zip_fopen(archive, path, 0) : NULL;
    zip_stat_t status = {0};
    bool open = entry ? !zip_stat(archive, path, 0, &status)
                      : file && !zip_source_stat(file, &status) && !zip_source_open(file);
    char *text = NULL;
    if (open && status.size <= LARGEST_FILE) {
        *size = (size_t)status.size;
        text = NEW(char, *size + 1);
        /* Asking for one byte more makes libzip reach the end, where it checks the CRC. */
        zip_int64_t got =
            entry ? zip_fread(entry, text, *size + 1) : zip_source_read(file, text, *size);
        text = got == (zip_int64_t)*size && !text[*size] ? text : NULL;
    }
    if (entry)
        zip_fclose(entry);
    zip_source_free(file);
    return text;
}
