/* HPROF's own record of allocation sites, for older readers. Its traces have one frame. */
#ifndef BPROF_HPROF_SITES_H
#define BPROF_HPROF_SITES_H
#include "sink.h"

struct hprof_sites {
    struct hprof_site {
        struct profile_allocation sums; /* of all paths */
        uint32_t class_number;
    } * rows; /* by live bytes, and then by all */
    const char **classes;
    uint32_t count, class_count;
};

/* Empty when memory is short. */
struct hprof_sites hprof_list_sites(struct arena *arena, const struct profile *profile);

/* Appends the record's body. Classes and traces have consecutive serial numbers. */
void hprof_put_sites(struct sink *sink, const struct hprof_sites *sites, uint32_t first_class,
                     uint32_t first_trace);
#endif
