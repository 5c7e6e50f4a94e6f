#include "crw_support.h"

#include <stdlib.h>

struct arena arena;
static uint64_t random_state;
static int countdown = -1;
static bool has_failed;

void seed_random(int seed)
{
    random_state = (uint64_t)seed;
}

uint32_t random_below(uint32_t bound)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33) % bound;
}

void fail_allocation_after(int count)
{
    countdown = count;
    has_failed = false;
}

bool allocation_failed(void)
{
    countdown = -1;
    return has_failed;
}

static bool fails_now(struct arena *in)
{
    if (countdown < 0 || countdown-- > 0)
        return false;
    return in->failed = has_failed = true;
}

/* The linker's --wrap chooses these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(arena_alloc) __real_arena_alloc, __wrap_arena_alloc;
__typeof__(arena_grow) __real_arena_grow, __wrap_arena_grow;

void *__wrap_arena_alloc(struct arena *in, size_t count, size_t size)
{
    return fails_now(in) ? NULL : __real_arena_alloc(in, count, size);
}

void *__wrap_arena_grow(struct arena *in, void *items, size_t count, size_t size)
{
    return fails_now(in) ? NULL : __real_arena_grow(in, items, count, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void release_arena(void)
{
    arena_release(&arena);
}

int run_suite(const char *name, void (*add_tests)(TCase *tests))
{
    Suite *suite = suite_create(name);
    SRunner *runner = srunner_create(suite);
    TCase *tests = tcase_create(name);
    suite_add_tcase(suite, tests);
    tcase_add_checked_fixture(tests, NULL, release_arena);
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
