#include "stopwatch.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"

enum { PAGE = 64, CACHE_LINE = 128 };

/* One writer. A reader tries again if `version` was odd, or changed while it read. */
struct stopwatch {
    atomic_uint version;
    volatile uint32_t depth; /* calls can nest through Java; only the outermost is timed */
    volatile uint64_t calls, ns, since;
};

/* The table of a thread that ends passes to a later one, counts and all. */
struct watches {
    struct watches *next, *next_idle;
    struct stopwatch *_Atomic pages[MOST_NATIVES_TIMED / PAGE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watches *_Atomic all;
static struct watches *idle;
static pthread_key_t own;

static void begin_write(struct stopwatch *watch)
{
    unsigned version = atomic_load_explicit(&watch->version, memory_order_relaxed);
    atomic_store_explicit(&watch->version, version + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
}

static void end_write(struct stopwatch *watch)
{
    unsigned version = atomic_load_explicit(&watch->version, memory_order_relaxed);
    atomic_store_explicit(&watch->version, version + 1, memory_order_release);
}

void stopwatch_leave(struct stopwatch *watch)
{
    uint64_t elapsed = watch->depth == 1 ? monotonic_ns() - watch->since : 0;
    begin_write(watch);
    watch->depth--;
    watch->ns += elapsed;
    end_write(watch);
}

/* A thread can end inside a call, by pthread_exit. */
static void give_back(void *table)
{
    struct watches *watches = table;
    for (size_t p = 0; p < MOST_NATIVES_TIMED / PAGE; p++) {
        struct stopwatch *page = atomic_load_explicit(&watches->pages[p], memory_order_relaxed);
        for (size_t i = 0; page && i < PAGE; i++)
            while (page[i].depth)
                stopwatch_leave(&page[i]);
    }
    pthread_mutex_lock(&lock);
    watches->next_idle = idle;
    idle = watches;
    pthread_mutex_unlock(&lock);
}

bool stopwatch_prepare(void)
{
    return pthread_key_create(&own, give_back) == 0;
}

static struct watches *take(void)
{
    pthread_mutex_lock(&lock);
    struct watches *watches = idle;
    if (watches) {
        idle = watches->next_idle;
    } else if ((watches = calloc(1, sizeof *watches))) {
        watches->next = all;
        all = watches;
    }
    pthread_mutex_unlock(&lock);
    if (watches && pthread_setspecific(own, watches) != 0) {
        give_back(watches);
        return NULL;
    }
    return watches;
}

static struct stopwatch *find(uint32_t native)
{
    struct watches *watches = pthread_getspecific(own);
    if (!watches && !(watches = take()))
        return NULL;
    struct stopwatch *page =
        atomic_load_explicit(&watches->pages[native / PAGE], memory_order_relaxed);
    if (!page) {
        page = aligned_alloc(CACHE_LINE, PAGE * sizeof *page);
        if (!page)
            return NULL;
        watches->pages[native / PAGE] = memset(page, 0, PAGE * sizeof *page);
    }
    return &page[native % PAGE];
}

struct stopwatch *stopwatch_enter(uint32_t native)
{
    struct stopwatch *watch = find(native);
    if (!watch)
        return NULL;
    uint64_t since = watch->depth ? watch->since : monotonic_ns();
    begin_write(watch);
    watch->calls++;
    watch->depth++;
    watch->since = since;
    end_write(watch);
    return watch;
}

static struct stopwatch_reading read_one(const struct stopwatch *watch)
{
    for (;; sched_yield()) {
        unsigned version = atomic_load_explicit(&watch->version, memory_order_acquire);
        struct stopwatch_reading reading = {watch->calls, watch->ns};
        uint64_t since = watch->depth ? watch->since : 0;
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 &&
            version == atomic_load_explicit(&watch->version, memory_order_relaxed)) {
            reading.ns += since ? monotonic_ns() - since : 0;
            return reading;
        }
    }
}

struct stopwatch_reading stopwatch_read(uint32_t native)
{
    struct stopwatch_reading sum = {0, 0};
    for (const struct watches *watches = all; watches; watches = watches->next) {
        const struct stopwatch *page = watches->pages[native / PAGE];
        if (page) {
            struct stopwatch_reading one = read_one(&page[native % PAGE]);
            sum.calls += one.calls;
            sum.ns += one.ns;
        }
    }
    return sum;
}
