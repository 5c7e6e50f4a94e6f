#include "counters.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* Offsets in PerfDataPrologue and PerfDataEntry of HotSpot's perfMemory.hpp. */
enum { FIRST_ENTRY_AT = 24, PROLOGUE_SIZE = 32 };
enum { LENGTH_AT = 0, NAME_AT = 4, DATA_AT = 16, ENTRY_SIZE = 20 };
enum { MOST_BYTES = 128 * 1024 };

/* Zeros follow the file, so that any text or number in it ends inside. */
static char file[MOST_BYTES + sizeof(int64_t)];
static size_t file_size;

bool counters_read(const struct target *target)
{
    int fd = openat(target->folder, target->counters, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    ssize_t size = fd < 0 ? 0 : read(fd, file, MOST_BYTES);
    if (fd >= 0)
        (void)close(fd);
    file_size = size >= PROLOGUE_SIZE ? (size_t)size : 0;
    memset(file + file_size, 0, sizeof(int64_t));
    return file_size;
}

/* Where the offset at `entry + field` leads. That is at most the file's end. */
static size_t follow(size_t entry, size_t field)
{
    uint32_t offset;
    memcpy(&offset, file + entry + field, sizeof offset);
    return offset && offset < file_size - entry ? entry + offset : file_size;
}

const char *counters_text(const char *name)
{
    size_t entry = file_size ? follow(0, FIRST_ENTRY_AT) : 0;
    for (; entry + ENTRY_SIZE <= file_size; entry = follow(entry, LENGTH_AT))
        if (!strcmp(file + follow(entry, NAME_AT), name))
            return file + follow(entry, DATA_AT);
    return file + file_size;
}

long long counters_number(const char *name)
{
    int64_t number;
    memcpy(&number, counters_text(name), sizeof number);
    return number;
}
