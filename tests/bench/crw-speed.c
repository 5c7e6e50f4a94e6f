/* crw-speed PASSES < CLASSES: rewrites class files in memory, and prints each pass's nanoseconds.
 * CLASSES is a series of class files, each after its size in four bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "crw.h"

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static enum crw_status rewrite_class(struct arena *arena, const uint8_t *bytes, size_t size,
                                     struct crw_slots *next)
{
    struct crw_class cls;
    struct crw_rewrite rewrite;
    enum crw_status status = crw_class_parse(arena, bytes, size, &cls);
    if (status == CRW_OK)
        status =
            crw_plan_class(arena, &cls, &(struct crw_options){.style = CRW_OFF_HEAP}, &rewrite);
    if (status != CRW_OK)
        return status;
    status = crw_emit_class(arena, &rewrite, *next, &(struct writer){.arena = arena});
    next->methods += rewrite.needed.methods;
    next->counters += rewrite.needed.counters;
    next->throws += rewrite.needed.throws;
    return status;
}

/* A class that is refused would make the pass look faster, so it ends the pass. */
static enum crw_status rewrite_all(struct reader classes)
{
    struct arena arena = {0};
    struct crw_slots next = {0};
    enum crw_status status = CRW_OK;
    while (classes.at < classes.end && (status == CRW_OK || status == CRW_NO_CODE)) {
        uint32_t size = read_u4(&classes);
        const uint8_t *bytes = read_bytes(&classes, size);
        status = bytes ? rewrite_class(&arena, bytes, size, &next) : CRW_MALFORMED;
        arena_reset(&arena);
    }
    arena_release(&arena);
    return status == CRW_NO_CODE ? CRW_OK : status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: crw-speed PASSES < CLASSES\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct writer input = {.arena = &arena};
    uint8_t block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, stdin));)
        write_bytes(&input, block, size);

    enum crw_status status = arena.failed ? CRW_NO_MEMORY : CRW_OK;
    for (long passes = strtol(argv[1], NULL, 10); passes > 0 && status == CRW_OK; passes--) {
        long long start = now_ns();
        status = rewrite_all((struct reader){input.bytes, input.bytes + input.size, false});
        printf("iteration %lld\n", now_ns() - start);
    }
    arena_release(&arena);
    if (status != CRW_OK)
        fprintf(stderr, "crw-speed: %s\n", crw_status_text(status));
    return status != CRW_OK;
}
