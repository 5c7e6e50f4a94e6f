/* A Java method that was seen on a stack. It is named at once, while its class is still loaded. */
#ifndef BPROF_ROUTINE_H
#define BPROF_ROUTINE_H
#include "agent.h"
#include "catalog.h"

/* With probes, its names are in its class's bytes. */
struct routine {
    const struct method *method;
    const char *class_name, *name, *descriptor, *source;
    struct profile_line *lines;
    uint32_t line_count, access, code_size, prologue;
    bool moved, is_runtime;
};

/* What *out refers to lives in `names`. False if the VM cannot name the method. */
bool routine_describe(JNIEnv *env, struct arena *names, jmethodID id, struct routine *out);

/* Adds it to the profile, and returns its index there, or PROFILE_NONE. */
uint32_t routine_publish(struct catalog *catalog, const struct routine *routine);

/* Turns offsets in a routine's running code into those of the original. It lives in `arena`, and
 * lasts until the catalog's next call. */
struct routine_map {
    const struct routine *routine;
    const struct profile_method *method;
    struct crw_plan *plan;
    struct arena *arena;
};
struct routine_map routine_map(struct catalog *catalog, struct arena *arena,
                               const struct routine *routine, uint32_t index);
/* PROFILE_NONE if it is unknown. */
uint32_t routine_bci(const struct routine_map *map, uint32_t offset);
#endif
