#include "sink.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

uint8_t *sink_append(struct sink *sink, uint64_t size)
{
    if (!sink->error && size > INT32_MAX / 2)
        sink->error = EFBIG;
    if (sink->error)
        return NULL;
    if (!sink->bytes || size > sink->capacity - sink->size) {
        size_t capacity = sink->size + (size_t)size + (size_t)2 * SINK_BATCH;
        uint8_t *bytes = realloc(sink->bytes, capacity);
        if (!bytes) {
            sink->error = ENOMEM;
            return NULL;
        }
        sink->bytes = bytes;
        sink->capacity = capacity;
    }
    sink->size += (size_t)size;
    return sink->bytes + sink->size - size;
}

void sink_flush(struct sink *sink)
{
    if (sink->fd == SINK_MEMORY)
        return;
    for (size_t done = 0; !sink->error && done < sink->size;) {
        ssize_t written = write(sink->fd, sink->bytes + done, sink->size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            sink->error = written ? errno : EIO;
    }
    sink->size = 0;
}
