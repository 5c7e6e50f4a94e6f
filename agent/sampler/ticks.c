/* The handler neither allocates nor waits: it writes into the first lane that nobody holds. */
#include "ticks.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../options.h"
#include "../paths.h"
#include "../threads.h"
#include "arch.h"
#include "code_cache.h"
#include "perf.h"
#include "symbols.h"
#include "walk.h"

#define SECOND 1000000000U
enum {
    LANES = sizeof(void *) == 8 ? 64 : 8,
    LARGEST_TICK =
        sizeof(struct tick) + (MOST_KERNEL_FRAMES + 2 + MOST_FRAMES) * sizeof(struct raw_frame),
    LANE_BYTES = LARGEST_TICK + 256 * 1024, /* address space: few pages are ever touched */
    LANE_WAKE_BYTES = 32 * 1024,
    SEEN = 4096,
    PROBE_DEPTH = 12,
    WALK_STACK_BYTES = 20 * 1024,
    /* A new thread ticks as fast as the kernel lets it, so that short ones get samples. */
    YOUTH_NS = 20000000,
    YOUNG_INTERVAL_NS = 1000000,
};

static struct lane {
    atomic_bool held;
    atomic_size_t used;
} lanes[LANES];
static char *lane_memory;

static struct ticks_settings settings;
static struct library agent;
static atomic_int signal_number;
static atomic_bool stopped = true;
static atomic_int handlers; /* that are running */
static sem_t wake;
static const void *_Atomic seen[SEEN]; /* methods that the collector has named */

uint64_t ticks_clock_ns(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? 0 : (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static struct timespec to_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
}

/* The kernel's number for a thread's CPU clock, as pthread_getcpuclockid makes it. */
static clockid_t clock_of(int tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

uint64_t ticks_cpu_ns(int tid)
{
    return ticks_clock_ns(clock_of(tid));
}

uint64_t ticks_meter(const struct task *task)
{
    return settings.event ? perf_read(task) : ticks_cpu_ns(task->tid);
}

static void set_timer(const struct task *task, uint64_t delay)
{
    const struct itimerspec when = {to_timespec(settings.interval), to_timespec(delay)};
    timer_settime(task->timer, 0, &when, NULL);
}

/* Up to a quarter off the interval, or a program with a beat of its own would be met at the same
 * places each time. */
static uint64_t uneven_step(uint64_t now)
{
    uint64_t chance = now * 0x9E3779B97F4A7C15U >> 56;
    return settings.interval / 4 * 3 + settings.interval / 2 * chance / UINT8_MAX;
}

/* However deep the stack, the program gets several times as long as the handler took. */
static void schedule(struct task *task, uint64_t overhead)
{
    uint64_t now = task->charged;
    uint64_t step = now - task->born < YOUTH_NS ? YOUNG_INTERVAL_NS : uneven_step(now);
    task->due = task->due + step > now ? task->due + step : now + step / 2;
    if (task->due < now + 4 * overhead)
        task->due = now + 4 * overhead;
    set_timer(task, task->due - now);
}

static struct lane *take_lane(void)
{
    for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
        if (atomic_exchange(&lane->held, true))
            continue;
        if (lane->used + LARGEST_TICK <= LANE_BYTES)
            return lane;
        lane->held = false;
    }
    return NULL;
}

static struct tick *tick_at(const struct lane *lane, size_t offset)
{
    return (struct tick *)(void *)(lane_memory + (size_t)(lane - lanes) * LANE_BYTES + offset);
}

static size_t size_of(const struct tick *tick)
{
    return sizeof *tick + (size_t)tick->count * sizeof *tick->frames;
}

/* A counting probe costs far less than the ticks that land in it suggest: it is often the first
 * instruction to wait for the program's own work. So only the call tree's probes are left out. */
static bool is_in_runtime(const struct raw_frame *frames, int count)
{
    for (int i = 0; i < count && i < PROBE_DEPTH; i++)
        for (jint m = 0; m < settings.runtime_count; m++)
            if (frames[i].what == settings.runtime[m])
                return true;
    return false;
}

/* A method's class may be unloaded soon, so one that is new must be named at once. */
static bool has_news(const struct tick *tick)
{
    bool news = false;
    for (const struct raw_frame *frame = tick->frames; frame < tick->frames + tick->count;
         frame++) {
        const void *_Atomic *slot = &seen[(uintptr_t)frame->what / sizeof(void *) % SEEN];
        if (raw_is_java(*frame) &&
            atomic_load_explicit(slot, memory_order_relaxed) != frame->what) {
            atomic_store_explicit(slot, frame->what, memory_order_relaxed);
            news = true;
        }
    }
    return news;
}

/* A library may have given the thread a small stack for signals. Go needs us to use it. */
static bool is_cramped(const ucontext_t *context)
{
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return left < context->uc_stack.ss_size && left < WALK_STACK_BYTES;
}

static void record(struct tick *tick, const ucontext_t *context)
{
    /* A thread that was found while it ended sends no event, so the VM is asked each time. */
    JNIEnv *env = settings.walks && tick->task->object ? vm_env() : NULL;
    uintptr_t pc = (uintptr_t)ARCH_PC(context);
    if (settings.event)
        tick->count = perf_take(tick->task, tick->frames);
    if (!code_cache_holds(pc))
        tick->frames[tick->count++] = (struct raw_frame){RAW_NATIVE, (const void *)pc};
    struct raw_frame *java = tick->frames + tick->count;
    int room = options.depth && options.depth < MOST_FRAMES - PROBE_DEPTH
                   ? (int)options.depth + PROBE_DEPTH
                   : MOST_FRAMES;
    int count = 0;
    if (env)
        count = is_cramped(context) ? -1 : walk_stack(env, context, java, room);
    tick->mount = env && tick->task->is_carrier ? walk_mount(env) : NULL;
    tick->mounted = tick->mount ? *tick->mount : NULL;
    tick->in_agent = library_holds(&agent, pc) || is_in_runtime(java, count);
    tick->count = count < 0 ? 0 : tick->count + count;
    if (!tick->count)
        tick->frames[tick->count++] = (struct raw_frame){RAW_LABEL, PROFILE_LOST};
}

/* Without a walk, Java threads are sampled by polling, and tick only for the call tree. */
static bool is_polled(const struct task *task)
{
    return !settings.walks && task->object;
}

/* Outside within=, or at work for bprof. What stable=y hides from the counts is still sampled. */
static bool is_muted(void)
{
    return threads_muted() && !threads_hidden();
}

static void tick_once(struct task *task, const ucontext_t *context)
{
    uint64_t before = ticks_meter(task), weight = before - task->charged;
    bool muted = is_muted(), records = !is_polled(task) && !(muted && settings.scoped);
    struct lane *lane = records ? take_lane() : NULL;
    struct tick *tick = lane ? tick_at(lane, lane->used) : NULL;
    if (tick)
        *tick = (struct tick){
            .task = task, .time_ns = monotonic_ns(), .weight = weight, .in_agent = muted};
    if (tick && !muted)
        record(tick, context);
    else if (settings.event)
        perf_take(task, NULL);
    task->dropped += records && !tick;
    if (settings.tree && task->object &&
        !(tick ? tick->in_agent : library_holds(&agent, (uintptr_t)ARCH_PC(context))))
        paths_tick(weight);
    task->charged = settings.event ? before : ticks_meter(task);
    if (tick) {
        tick->overhead = task->charged - before;
        lane->used += size_of(tick);
        bool urgent = has_news(tick) || tick->mount || lane->used > LANE_WAKE_BYTES;
        lane->held = false;
        if (urgent)
            ticks_wake();
    }
    if (!settings.event)
        schedule(task, task->charged - before);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    struct task *task = info->si_code == SI_TIMER ? info->si_value.sival_ptr : perf_sender(info);
    if (task && task->armed && task->tid == syscall(SYS_gettid)) {
        handlers++;
        if (!stopped && task->armed)
            tick_once(task, context);
        handlers--;
    } else if (!task && number == SIGTRAP) { /* it is to end the program, as it would without us */
        (void)signal(SIGTRAP, SIG_DFL);
        (void)raise(SIGTRAP);
    }
    errno = saved_errno;
}

static bool is_free(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 &&
           (action.sa_handler == SIG_DFL || action.sa_sigaction == on_signal);
}

/* SIGURG is ignored by default, so a program that resets its handlers survives it. Programs take
 * real-time signals from either end of the range, and the JDK has SIGRTMAX - 2. */
static int find_free_signal(void)
{
    if (is_free(SIGURG))
        return SIGURG;
    for (int number = (SIGRTMIN + SIGRTMAX) / 2 + 5; number >= SIGRTMIN; number--)
        if (is_free(number))
            return number;
    return 0;
}

static void listen_to(int number)
{
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    signal_number = number && sigaction(number, &action, NULL) == 0 ? number : 0;
}

static bool make_lanes(void)
{
    if (lane_memory)
        return true;
    char *memory = mmap(NULL, (size_t)LANES * LANE_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, (size_t)LANES * LANE_BYTES, MADV_NOHUGEPAGE);
    lane_memory = memory;
    return true;
}

void ticks_load(void)
{
    library_find((uintptr_t)&settings, &agent);
    sem_init(&wake, 0, 0);
}

/* A handler stays for good, as a signal may be on its way. */
bool ticks_configure(const struct ticks_settings *wanted)
{
    int number = find_free_signal();
    if (wanted->event &&
        !(number = perf_prepare(wanted->event, wanted->interval, is_free(SIGTRAP), number)))
        return false;
    settings = *wanted;
    listen_to(make_lanes() ? number : 0);
    return true;
}

void ticks_start(void)
{
    ticks_signal_is_taken();
    stopped = false;
}

bool ticks_signal_is_taken(void)
{
    struct sigaction action;
    if (!signal_number || sigaction(signal_number, NULL, &action) ||
        action.sa_sigaction == on_signal)
        return false;
    listen_to(settings.event ? 0 : find_free_signal());
    return true;
}

void ticks_arm(struct task *task)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signal_number,
                             .sigev_value.sival_ptr = task};
    if (task->armed || stopped || !signal_number || task->is_ours ||
        (settings.scoped && !task->object) ||
        (is_polled(task) && !settings.event && !settings.tree))
        return;
    if (settings.event) {
        task->armed = true;
        if (!perf_open(task))
            ticks_disarm(task);
        return;
    }
    event._sigev_un._tid = task->tid;
    if (timer_create(clock_of(task->tid), &event, &task->timer) != 0)
        return;
    task->due = task->charged;
    task->armed = true;
    set_timer(task, 1);
}

void ticks_disarm(struct task *task)
{
    if (!atomic_exchange(&task->armed, false))
        return;
    if (settings.event)
        perf_close(task);
    else
        timer_delete(task->timer);
}

static void let_handlers_run(void)
{
    nanosleep(&(struct timespec){0, YOUNG_INTERVAL_NS / 10}, NULL);
}

void ticks_stop(void)
{
    stopped = true;
    while (handlers)
        let_handlers_run();
}

void ticks_forget(void)
{
    for (size_t i = 0; i < SEEN; i++)
        if (seen[i])
            seen[i] = NULL;
}

void ticks_wake(void)
{
    sem_post(&wake);
}

void ticks_wait(uint64_t ns)
{
    const struct timespec until = to_timespec(ticks_clock_ns(CLOCK_REALTIME) + ns);
    sem_timedwait(&wake, &until);
    while (sem_trywait(&wake) == 0)
        continue;
}

void ticks_drain(void (*take)(JNIEnv *env, struct tick *tick), JNIEnv *env)
{
    for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
        if (!lane->used)
            continue;
        while (atomic_exchange(&lane->held, true))
            let_handlers_run();
        for (size_t at = 0, size; at < lane->used; at += size) {
            size = size_of(tick_at(lane, at));
            take(env, tick_at(lane, at));
        }
        lane->used = 0;
        lane->held = false;
    }
}
