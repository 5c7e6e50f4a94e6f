/* Buffered output to a descriptor, and the two formats that are written through it. */
#ifndef BPROF_SINK_H
#define BPROF_SINK_H
#include <stddef.h>
#include <stdint.h>

#include "hprof.h"

enum { SINK_BATCH = 64 * 1024 };
enum { SINK_MEMORY = -1 }; /* in place of a descriptor: all bytes stay in the buffer */

/* Bytes stay in the buffer until sink_flush. The first error sticks, and drops all later output. */
struct sink {
    int fd, error;
    uint8_t *bytes;
    size_t size, capacity;
};

/* Appends `size` bytes for the caller to fill before its next call. NULL after an error. */
uint8_t *sink_append(struct sink *sink, uint64_t size);
void sink_flush(struct sink *sink);

void hprof_write_binary(struct sink *sink, const struct profile *profile);
void hprof_write_text(struct sink *sink, const struct profile *profile,
                      const struct hprof_style *style);
#endif
