#include "periodic.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "support.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static bool is_running;
static uint64_t period_ms;
static unsigned setting; /* counts the calls of periodic_set */
static bool (*action)(void);

static bool wait_one_period(void)
{
    uint64_t due = monotonic_ns() + period_ms * 1000000;
    const struct timespec time = {(time_t)(due / 1000000000), (long)(due % 1000000000)};
    for (unsigned mine = setting; mine == setting;)
        if (pthread_cond_timedwait(&changed, &lock, &time) == ETIMEDOUT)
            return mine == setting;
    return false;
}

static void *run(void *unused)
{
    pthread_mutex_lock(&lock);
    while (period_ms) {
        if (!wait_one_period())
            continue;
        unsigned mine = setting;
        bool (*tick)(void) = action;
        pthread_mutex_unlock(&lock);
        bool goes_on = tick();
        pthread_mutex_lock(&lock);
        if (!goes_on && mine == setting)
            period_ms = 0;
    }
    pthread_cond_destroy(&changed);
    is_running = false;
    pthread_mutex_unlock(&lock);
    return unused;
}

/* A board's calendar jumps when it first learns the date. */
static int start_thread(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_condattr_destroy(&attributes);
    int error = spawn(run, NULL);
    is_running = !error;
    return error;
}

int periodic_set(uint64_t ms, bool (*tick)(void))
{
    pthread_mutex_lock(&lock);
    period_ms = ms;
    action = tick;
    setting++;
    int error = is_running ? pthread_cond_signal(&changed) : ms ? start_thread() : 0;
    pthread_mutex_unlock(&lock);
    return error;
}
