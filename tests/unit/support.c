#include "support.h"

#include <errno.h>
#include <stdlib.h>

#include "arena.h"

static uint64_t random_state;

void seed_random(int seed)
{
    random_state = (uint64_t)seed;
}

uint32_t random_below(uint32_t bound)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33) % bound;
}

static int countdown = -1;
static bool has_failed;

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

static bool fails_now(struct arena *arena)
{
    if (countdown < 0 || countdown--)
        return false;
    if (arena)
        arena->failed = true;
    errno = ENOMEM;
    return has_failed = true;
}

/* The linker's --wrap sends calls here. An arena seldom needs the heap, so its own functions are
 * wrapped too. */
#define WRAP(name, arena, parameters, arguments)                                                   \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrap_##name parameters __asm__("__wrap_" #name);                                         \
    void *wrap_##name parameters                                                                   \
    {                                                                                              \
        return fails_now(arena) ? NULL : real_##name arguments;                                    \
    }
/* clang-format off */
WRAP(malloc, NULL, (size_t size), (size))
WRAP(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, NULL, (void *old, size_t size), (old, size))
WRAP(arena_alloc, a, (struct arena *a, size_t count, size_t size), (a, count, size))
WRAP(arena_copy, a, (struct arena *a, const void *bytes, size_t size), (a, bytes, size))
WRAP(arena_strdup, a, (struct arena *a, const char *text), (a, text))
WRAP(arena_grow, a, (struct arena *a, void *old, size_t count, size_t size), (a, old, count, size))
/* clang-format on */

int run_between(const char *name, void (*add_tests)(TCase *tests), SFun set_up, SFun tear_down)
{
    Suite *suite = suite_create(name);
    SRunner *runner = srunner_create(suite);
    TCase *tests = tcase_create(name);
    suite_add_tcase(suite, tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 600);
    add_tests(tests);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
