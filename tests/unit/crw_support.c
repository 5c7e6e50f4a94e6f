#include "crw_support.h"

struct arena arena;

static void release_arena(void)
{
    arena_release(&arena);
}

int run_suite(const char *name, void (*add_tests)(TCase *tests))
{
    return run_between(name, add_tests, NULL, release_arena);
}
