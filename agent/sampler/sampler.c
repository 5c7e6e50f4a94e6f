#include "sampler.h"

#include <pthread.h>
#include <unistd.h>

#include "../meter.h"
#include "../options.h"
#include "../timeline.h"
#include "../virtual.h"
#include "collector.h"
#include "perf.h"
#include "publish.h"
#include "roster.h"
#include "stacks.h"
#include "walk.h"

#define MS UINT64_C(1000000)
enum { SAMPLES_INTERVAL_MS = 10, TIMES_INTERVAL_MS = 1, SCAN_MS = 100 };
enum { THRIFT = 200 }; /* a chore waits this many times as long as it took */

static struct ticks_settings settings;
static bool configured; /* and the books are open */
static atomic_bool wall, running, dying, wants_ids;
static jrawMonitorID idle; /* where the collector waits unless it is running */

/* Held while collecting, and by the session's calls. The program's threads never wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t next_poll, next_scan, next_ids;

/* The process's CPU time. */
static struct {
    uint64_t vm_start, own_start; /* before sampling began */
    uint64_t sampled;             /* until the last stop */
    uint64_t resumed;             /* the clock's reading at the last start */
} process;
static uint64_t origin_ns;

/* From hold to release. */
static struct arena dump_arena;
static struct settlement settlement;

static uint64_t process_cpu_ns(void)
{
    return ticks_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void sampler_note_vm_ready(void)
{
    process.vm_start = process_cpu_ns();
}

static void load(void)
{
    vm_request((jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_source_file_name = 1});
    ticks_load();
    roster_load();
}

static void begin(JNIEnv *env, jthread thread, int tid)
{
    jweak object = (*env)->NewWeakGlobalRef(env, thread);
    if (vm_failed(env) || !object)
        return;
    bool is_carrier = virtual_is_carrier(env, thread);
    bool serves_vm = wall && !is_carrier && vm_is_jdk_thread(env, thread);
    if (!tasks_begin(tid, object, is_carrier, serves_vm))
        (*env)->DeleteWeakGlobalRef(env, object);
}

static void thread_start(JNIEnv *env, jthread thread)
{
    roster_add(env, thread);
    if (running)
        begin(env, thread, roster_own_tid());
}

static void thread_end(JNIEnv *env, jthread thread)
{
    struct arena scratch = {0};
    int tid = roster_own_tid();
    roster_remove(env);
    if (tasks_is_java(tid))
        tasks_end(tid, collector_name(env, &scratch, thread));
    arena_release(&scratch);
}

/* AsyncGetCallTrace works only while this event is on. */
static void JNICALL on_class_load(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass)
{
    (void)unused, (void)env, (void)thread, (void)klass;
}

static void class_prepare(JNIEnv *env, jclass klass)
{
    (void)env;
    if (wants_ids)
        walk_prepare_class(klass);
}

static uint64_t own_cpu_ns(void)
{
    return ticks_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* When a chore that began at this CPU time is due again. */
static uint64_t next_turn(uint64_t began)
{
    uint64_t pause = THRIFT * (own_cpu_ns() - began);
    return monotonic_ns() + (pause > SCAN_MS * MS ? pause : SCAN_MS * MS);
}

/* Methods lack ids after another agent has redefined their class. */
static void do_chores(JNIEnv *env)
{
    if (monotonic_ns() >= next_scan) {
        uint64_t began = own_cpu_ns();
        tasks_claim(roster_own_tid());
        tasks_scan();
        next_scan = next_turn(began);
    }
    if (monotonic_ns() >= next_ids && stacks_missed_ids()) {
        uint64_t began = own_cpu_ns();
        walk_prepare_all(env);
        next_ids = next_turn(began);
    }
}

/* Returns how long the collector may wait. */
static uint64_t collect_once(JNIEnv *env)
{
    bool polls = wall || !settings.walks;
    if (polls && monotonic_ns() >= next_poll) {
        collector_poll(env);
        next_poll =
            monotonic_ns() + (settings.event ? SAMPLES_INTERVAL_MS * MS : settings.interval);
    }
    collector_drain(env);
    do_chores(env);
    uint64_t now = monotonic_ns(), pause = next_poll > now ? next_poll - now : 0;
    return polls && pause < SCAN_MS * MS ? pause : SCAN_MS * MS;
}

/* The VM's exit would wait 300 ms for a thread that sleeps in native code. */
static void wait_until_running(void)
{
    (*jvmti)->RawMonitorEnter(jvmti, idle);
    while (!running || dying) {
        jvmtiError error = (*jvmti)->RawMonitorWait(jvmti, idle, 0);
        if (error && error != JVMTI_ERROR_INTERRUPT)
            sleep(1);
    }
    (*jvmti)->RawMonitorExit(jvmti, idle);
}

static void JNICALL collect(jvmtiEnv *unused, JNIEnv *env, void *nothing)
{
    (void)unused, (void)nothing;
    for (;;) {
        if (!running || dying)
            wait_until_running();
        pthread_mutex_lock(&lock);
        uint64_t pause = running && !dying ? collect_once(env) : 0;
        pthread_mutex_unlock(&lock);
        if (!dying)
            timeline_beat(env);
        ticks_wait(pause);
    }
}

static bool start_collector(JNIEnv *env)
{
    static bool started;
    if (!idle && (*jvmti)->CreateRawMonitor(jvmti, "bprof", &idle))
        return false;
    started = started || vm_start_thread(env, "bprof sampler", collect);
    return started;
}

static void wake_collector(void)
{
    (*jvmti)->RawMonitorEnter(jvmti, idle);
    (*jvmti)->RawMonitorNotify(jvmti, idle);
    (*jvmti)->RawMonitorExit(jvmti, idle);
}

/* A frame that is older than its class's rewriting gets an id only when JVMTI reads it. */
static void take_on(JNIEnv *env, jthread thread, bool reads_frames)
{
    struct raw_frame *frames;
    int tid = roster_find(env, thread);
    if (tid && vm_is_our_thread(env, thread))
        tasks_claim(tid);
    else if (tid && !tasks_is_java(tid))
        begin(env, thread, tid);
    if (reads_frames)
        stacks_read(thread, &frames);
}

static void take_on_running(JNIEnv *env, bool reads_frames)
{
    jint count = 0;
    jthread *threads = NULL;
    (*jvmti)->GetAllThreads(jvmti, &count, &threads);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        take_on(env, threads[i], reads_frames);
        (*env)->DeleteLocalRef(env, threads[i]);
    }
    vm_free(threads);
}

static void find_runtime(JNIEnv *env)
{
    jclass runtime = settings.tree ? vm_loaded_class(env, CRW_RUNTIME) : NULL;
    vm_free(settings.runtime);
    settings.runtime = NULL;
    settings.runtime_count = 0;
    if (runtime)
        (*jvmti)->GetClassMethods(jvmti, runtime, &settings.runtime_count, &settings.runtime);
    (*env)->DeleteLocalRef(env, runtime);
}

static void configure(JNIEnv *env)
{
    wall = strcmp(options.event, "wall") == 0;
    settings.walks = settings.walks || walk_start(env);
    settings.tree = options.cpu == PROFILE_CPU_TIMES;
    settings.scoped = options.within.count;
    find_runtime(env);
    settings.event = events_find(options.event);
    if (settings.event)
        settings.interval = options.interval ? options.interval : settings.event->interval;
    if (settings.event && ticks_configure(&settings))
        return;
    uint64_t usual = settings.tree ? TIMES_INTERVAL_MS : SAMPLES_INTERVAL_MS;
    settings.interval = MS * (options.interval && !settings.event ? options.interval : usual);
    settings.event = NULL;
    ticks_configure(&settings);
}

static bool open_books(void)
{
    origin_ns = monotonic_ns();
    collector_start(&settings, wall, origin_ns);
    return stacks_start();
}

static void resume(JNIEnv *env, bool reads_frames)
{
    ticks_start();
    tasks_resume();
    running = true;
    take_on_running(env, reads_frames);
    tasks_scan();
    process.resumed = process_cpu_ns();
    next_poll = next_scan = 0;
}

static void pause_sampling(JNIEnv *env)
{
    running = false;
    ticks_stop();
    tasks_scan();
    process.sampled += process_cpu_ns() - process.resumed;
    tasks_pause();
    collector_close(env);
}

static bool start_locked(JNIEnv *env)
{
    if (!configured) {
        configure(env);
        configured = open_books();
    }
    if (!configured || !start_collector(env))
        return false;
    if (settings.walks) {
        wants_ids = true;
        vm_listen(JVMTI_EVENT_CLASS_LOAD, (vm_callback)on_class_load);
        walk_prepare_all(env);
    }
    resume(env, settings.walks);
    if (process.vm_start && !process.own_start)
        process.own_start = process.resumed - process.vm_start;
    return true;
}

/* Even with cpu=off, the roster must hear of every thread. */
static bool wanted(void)
{
    return true;
}

static bool start(JNIEnv *env)
{
    if (options.cpu == PROFILE_CPU_OFF)
        return true;
    pthread_mutex_lock(&lock);
    bool started = running || start_locked(env);
    pthread_mutex_unlock(&lock);
    if (started)
        wake_collector();
    else
        say("cannot start the sampler; the profile will have no times");
    return started;
}

static void stop(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    if (running)
        pause_sampling(env);
    if (atomic_exchange(&wants_ids, false))
        vm_listen(JVMTI_EVENT_CLASS_LOAD, NULL);
    pthread_mutex_unlock(&lock);
    ticks_wake();
}

static void reset(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    bool was_running = running;
    if (was_running)
        pause_sampling(env);
    collector_reset(env);
    memset(&process, 0, sizeof process);
    configured = was_running && open_books();
    if (configured)
        resume(env, false);
    pthread_mutex_unlock(&lock);
    if (running)
        wake_collector();
}

/* Time that no thread's meter accounts for, and the VM's start-up, have no thread. */
static void add_process_time(uint64_t sampled_ns)
{
    static struct row vm = {.name = "(no known thread)", .kind = PROFILE_OTHER_VM, .members = 1};
    uint64_t unknown = sampled_ns > settlement.total ? sampled_ns - settlement.total : 0;
    collector_append(&settlement, &dump_arena,
                     (struct entry){0, process.vm_start, &vm, 0, NODE_START_UP});
    collector_append(&settlement, &dump_arena,
                     (struct entry){monotonic_ns() - origin_ns, unknown, &vm, 0, NODE_UNSAMPLED});
}

static void hold(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    if (!configured)
        return;
    if (running)
        tasks_scan();
    uint64_t sampled_ns = process.sampled + (running ? process_cpu_ns() - process.resumed : 0);
    settlement = collector_settle(env, &dump_arena);
    if (!settings.event && !settings.scoped)
        add_process_time(sampled_ns);
}

static const char *mechanism(void)
{
    if (!settings.walks)
        return "JVMTI polling, at safepoints";
    if (settings.event)
        return perf_sees_kernel() ? "perf events, with the kernel"
                                  : "perf events, in user code only";
    return wall ? "CPU timers per thread, and JVMTI for waiting threads" : "CPU timers per thread";
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    struct profile *profile = catalog_profile(catalog);
    struct profile_timing *timing = &profile->timing;
    if (!configured)
        return;
    timing->cpu = options.cpu;
    timing->event = settings.event ? settings.event->name : wall ? "wall" : "cpu";
    timing->mechanism = mechanism();
    timing->interval = settings.interval;
    if (!settings.event)
        timing->probe_ns += process.own_start + settlement.overhead;
    publish_samples(catalog, settlement.entries, settlement.count, origin_ns);
    profile->arena.failed |= dump_arena.failed;
}

static void release(void)
{
    arena_release(&dump_arena);
    pthread_mutex_unlock(&lock);
}

static void on_dying(void)
{
    dying = true;
    ticks_stop();
    ticks_wake();
}

/* This ends the signals. It comes after the last dump, which still reads the perf events. */
static void finish(void)
{
    pthread_mutex_lock(&lock);
    tasks_pause();
    pthread_mutex_unlock(&lock);
}

const struct meter sampler_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .hold = hold,
    .add_to = add_to,
    .release = release,
    .dying = on_dying,
    .finish = finish,
    .thread_start = thread_start,
    .thread_end = thread_end,
    .class_prepare = class_prepare,
};
