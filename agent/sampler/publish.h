/* Copies the journal and the stacks into a profile, by name and at original positions. */
#ifndef BPROF_PUBLISH_H
#define BPROF_PUBLISH_H
#include "../catalog.h"
#include "journal.h"

/* `extra` entries go with the journal's. The times of both count from `origin_ns`. */
void publish_samples(struct catalog *catalog, const struct entry *extra, size_t extra_count,
                     uint64_t origin_ns);
#endif
