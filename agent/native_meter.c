#include "native_meter.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"

enum { PAGE = 64, CACHE_LINE = 128 };

/* One writer. A reader tries again if `version` was odd, or changed while it read. */
struct meter {
    atomic_uint version;
    volatile uint32_t depth; /* calls can nest through Java; only the outermost is timed */
    volatile uint64_t calls, ns, since;
};

/* The table of a thread that ends passes to a later one, counts and all. */
struct meters {
    struct meters *next, *next_idle;
    struct meter *_Atomic pages[METER_CAPACITY / PAGE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct meters *_Atomic all;
static struct meters *idle;
static pthread_key_t own;

static void begin_write(struct meter *meter)
{
    unsigned version = atomic_load_explicit(&meter->version, memory_order_relaxed);
    atomic_store_explicit(&meter->version, version + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
}

static void end_write(struct meter *meter)
{
    unsigned version = atomic_load_explicit(&meter->version, memory_order_relaxed);
    atomic_store_explicit(&meter->version, version + 1, memory_order_release);
}

void meter_leave(struct meter *meter)
{
    uint64_t elapsed = meter->depth == 1 ? monotonic_ns() - meter->since : 0;
    begin_write(meter);
    meter->depth--;
    meter->ns += elapsed;
    end_write(meter);
}

/* A thread can end inside a call, by pthread_exit. */
static void give_back(void *table)
{
    struct meters *meters = table;
    for (size_t p = 0; p < METER_CAPACITY / PAGE; p++) {
        struct meter *page = atomic_load_explicit(&meters->pages[p], memory_order_relaxed);
        for (size_t i = 0; page && i < PAGE; i++)
            while (page[i].depth)
                meter_leave(&page[i]);
    }
    pthread_mutex_lock(&lock);
    meters->next_idle = idle;
    idle = meters;
    pthread_mutex_unlock(&lock);
}

bool meter_prepare(void)
{
    return pthread_key_create(&own, give_back) == 0;
}

static struct meters *take(void)
{
    pthread_mutex_lock(&lock);
    struct meters *meters = idle;
    if (meters) {
        idle = meters->next_idle;
    } else if ((meters = calloc(1, sizeof *meters))) {
        meters->next = all;
        all = meters;
    }
    pthread_mutex_unlock(&lock);
    if (meters && pthread_setspecific(own, meters) != 0) {
        give_back(meters);
        return NULL;
    }
    return meters;
}

static struct meter *find(uint32_t native)
{
    struct meters *meters = pthread_getspecific(own);
    if (!meters && !(meters = take()))
        return NULL;
    struct meter *page = atomic_load_explicit(&meters->pages[native / PAGE], memory_order_relaxed);
    if (!page) {
        page = aligned_alloc(CACHE_LINE, PAGE * sizeof *page);
        if (!page)
            return NULL;
        meters->pages[native / PAGE] = memset(page, 0, PAGE * sizeof *page);
    }
    return &page[native % PAGE];
}

struct meter *meter_enter(uint32_t native)
{
    struct meter *meter = find(native);
    if (!meter)
        return NULL;
    uint64_t since = meter->depth ? meter->since : monotonic_ns();
    begin_write(meter);
    meter->calls++;
    meter->depth++;
    meter->since = since;
    end_write(meter);
    return meter;
}

static struct meter_reading read_one(const struct meter *meter)
{
    for (;; sched_yield()) {
        unsigned version = atomic_load_explicit(&meter->version, memory_order_acquire);
        struct meter_reading reading = {meter->calls, meter->ns};
        uint64_t since = meter->depth ? meter->since : 0;
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 &&
            version == atomic_load_explicit(&meter->version, memory_order_relaxed)) {
            reading.ns += since ? monotonic_ns() - since : 0;
            return reading;
        }
    }
}

struct meter_reading meter_read(uint32_t native)
{
    struct meter_reading sum = {0, 0};
    for (const struct meters *meters = all; meters; meters = meters->next) {
        const struct meter *page = meters->pages[native / PAGE];
        if (page) {
            struct meter_reading one = read_one(&page[native % PAGE]);
            sum.calls += one.calls;
            sum.ns += one.ns;
        }
    }
    return sum;
}
