#include "sampler.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../meter.h"
#include "../options.h"
#include "../virtual.h"
#include "collector.h"
#include "perf.h"
#include "publish.h"
#include "stacks.h"
#include "walk.h"

#define MS UINT64_C(1000000)
enum { SAMPLES_INTERVAL_MS = 10, TIMES_INTERVAL_MS = 1, SCAN_MS = 100 };
enum { THRIFT = 200 }; /* a chore waits this many times as long as it took */

static struct ticks_settings settings;
static bool wall;
static atomic_bool running, dying;
static jthread collector; /* an agent thread, which the program cannot list */
static atomic_int collector_tid;
static jrawMonitorID silence; /* never notified */

/* Held while collecting, and by a dump. The program's threads never wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The process's CPU time as the VM was ready, as we were, and at the dump. */
static uint64_t vm_ready_ns, agent_ready_ns, dump_ns;
static uint64_t collector_ns;
static struct arena dump_names;

static uint64_t process_cpu_ns(void)
{
    return ticks_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void enable(jvmtiEvent event)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}

void sampler_load(void)
{
    jvmtiCapabilities offered = {0};
    if (options.cpu == PROFILE_CPU_OFF)
        return;
    (*jvmti)->GetPotentialCapabilities(jvmti, &offered);
    const jvmtiCapabilities wanted = {
        .can_get_line_numbers = offered.can_get_line_numbers,
        .can_get_source_file_name = offered.can_get_source_file_name,
    };
    (*jvmti)->AddCapabilities(jvmti, &wanted);
}

static jthread new_thread(JNIEnv *env)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    (*jvmti)->GetTopThreadGroups(jvmti, &count, &groups);
    jclass klass = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID init =
        (*env)->GetMethodID(env, klass, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring name = vm_failed(env) ? NULL : (*env)->NewStringUTF(env, "bprof sampler");
    jthread thread = name && count ? (*env)->NewObject(env, klass, init, groups[0], name) : NULL;
    vm_free(groups);
    return vm_failed(env) || !thread ? NULL : (*env)->NewGlobalRef(env, thread);
}

void sampler_prepare(JNIEnv *env, jthread current)
{
    if (options.cpu == PROFILE_CPU_OFF)
        return;
    vm_ready_ns = process_cpu_ns();
    settings.walks = walk_start(env, current);
    collector = new_thread(env);
    (*jvmti)->CreateRawMonitor(jvmti, "bprof", &silence);
}

bool sampler_owns(JNIEnv *env, jthread thread)
{
    return collector && (*env)->IsSameObject(env, thread, collector);
}

/* The JDK keeps its helpers in the top group, and in one for threads without permissions. */
static bool is_in_jdk_group(JNIEnv *env, jthread thread)
{
    jvmtiThreadInfo info = {0};
    jvmtiThreadGroupInfo group = {0};
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) == JVMTI_ERROR_NONE && info.thread_group)
        (*jvmti)->GetThreadGroupInfo(jvmti, info.thread_group, &group);
    bool found = group.name && (!group.parent || strcmp(group.name, "InnocuousThreadGroup") == 0);
    vm_free(info.name);
    vm_free(group.name);
    (*env)->DeleteLocalRef(env, info.thread_group);
    (*env)->DeleteLocalRef(env, info.context_class_loader);
    (*env)->DeleteLocalRef(env, group.parent);
    return found;
}

static void begin(JNIEnv *env, jthread thread, int tid, JNIEnv *its_env, bool is_early)
{
    jweak object = (*env)->NewWeakGlobalRef(env, thread);
    if (vm_failed(env) || !object)
        return;
    bool is_carrier = virtual_is_carrier(env, thread);
    bool serves_vm = is_early || (wall && !is_carrier && is_in_jdk_group(env, thread));
    tasks_begin(tid, settings.walks ? its_env : NULL, object, is_carrier, serves_vm);
}

void sampler_on_thread_start(JNIEnv *env, jthread thread)
{
    if (running && !tasks_current())
        begin(env, thread, (int)syscall(SYS_gettid), env, false);
}

void sampler_on_thread_end(JNIEnv *env)
{
    struct task *task = running ? tasks_current() : NULL;
    if (!task)
        return;
    struct arena scratch = {0};
    tasks_end(task, collector_name(env, &scratch, task));
    arena_release(&scratch);
}

/* AsyncGetCallTrace works only while this event is on. */
void JNICALL sampler_on_class_load(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass)
{
    (void)unused, (void)env, (void)thread, (void)klass;
}

void JNICALL sampler_on_class_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass klass)
{
    (void)unused, (void)env, (void)thread;
    walk_prepare_class(klass);
}

/* When a chore that began at this CPU time is due again. */
static uint64_t next_turn(uint64_t began)
{
    uint64_t pause = THRIFT * (ticks_cpu_ns(collector_tid) - began);
    return monotonic_ns() + (pause > SCAN_MS * MS ? pause : SCAN_MS * MS);
}

/* Methods lack ids after another agent has redefined their class. */
static void do_chores(JNIEnv *env)
{
    static uint64_t next_scan, next_ids;
    if (monotonic_ns() >= next_scan) {
        uint64_t began = ticks_cpu_ns(collector_tid);
        tasks_scan(collector_tid);
        next_scan = next_turn(began);
    }
    if (monotonic_ns() >= next_ids && stacks_missed_ids()) {
        uint64_t began = ticks_cpu_ns(collector_tid);
        walk_prepare_all(env);
        next_ids = next_turn(began);
    }
}

/* The VM's exit would wait 300 ms for a thread that is in native code. */
static void block_for_ever(void)
{
    (*jvmti)->RawMonitorEnter(jvmti, silence);
    for (;;)
        if ((*jvmti)->RawMonitorWait(jvmti, silence, 0) != JVMTI_ERROR_INTERRUPT)
            sleep(1);
}

static void JNICALL collect(jvmtiEnv *unused, JNIEnv *env, void *nothing)
{
    (void)unused, (void)nothing;
    bool polls = wall || !settings.walks;
    uint64_t period = settings.event ? SAMPLES_INTERVAL_MS * MS : settings.interval;
    collector_tid = (int)syscall(SYS_gettid);
    for (uint64_t next_poll = monotonic_ns() + period;;) {
        uint64_t now = monotonic_ns(), pause = next_poll > now ? next_poll - now : 0;
        ticks_wait(polls && pause < SCAN_MS * MS ? pause : SCAN_MS * MS);
        if (dying)
            block_for_ever();
        pthread_mutex_lock(&lock);
        if (polls && monotonic_ns() >= next_poll) {
            collector_poll(env);
            next_poll = monotonic_ns() + period;
        }
        collector_drain(env);
        do_chores(env);
        pthread_mutex_unlock(&lock);
    }
}

static void take_on_running(JNIEnv *env, jthread current)
{
    jint count = 0;
    jthread *threads = NULL;
    begin(env, current, (int)syscall(SYS_gettid), env, false);
    (*jvmti)->GetAllThreads(jvmti, &count, &threads);
    vm_expect_references(env, count);
    for (jint i = 0; i < count; i++) {
        JNIEnv *its_env = NULL;
        int tid = (*env)->IsSameObject(env, threads[i], current)
                      ? 0
                      : walk_identify(env, threads[i], &its_env);
        if (tid)
            begin(env, threads[i], tid, its_env, true);
    }
    vm_free(threads);
}

static void choose_source(void)
{
    uint64_t usual = options.cpu == PROFILE_CPU_TIMES ? TIMES_INTERVAL_MS : SAMPLES_INTERVAL_MS;
    wall = strcmp(options.event, "wall") == 0;
    settings.event = events_find(options.event);
    if (settings.event)
        settings.interval = options.interval ? options.interval : settings.event->interval;
    if (settings.event && ticks_start(&settings))
        return;
    settings.interval = MS * (options.interval && !settings.event ? options.interval : usual);
    settings.event = NULL;
    ticks_start(&settings);
}

void sampler_start(JNIEnv *env, jthread current)
{
    if (options.cpu == PROFILE_CPU_OFF)
        return;
    if (!collector || !stacks_start()) {
        say("cannot start the sampler; the profile will have no times");
        return;
    }
    jclass runtime = options.count ? vm_loaded_class(env, CRW_RUNTIME) : NULL;
    if (runtime)
        (*jvmti)->GetClassMethods(jvmti, runtime, &settings.runtime_count, &settings.runtime);
    if (settings.walks) {
        enable(JVMTI_EVENT_CLASS_LOAD);
        enable(JVMTI_EVENT_CLASS_PREPARE);
        walk_prepare_all(env);
    }
    choose_source();
    collector_start(&settings, wall);
    take_on_running(env, current);
    tasks_scan(0);
    agent_ready_ns = process_cpu_ns();
    running = true;
    enable(JVMTI_EVENT_THREAD_START);
    enable(JVMTI_EVENT_THREAD_END);
    if ((*jvmti)->RunAgentThread(jvmti, collector, collect, NULL, JVMTI_THREAD_NORM_PRIORITY))
        say("cannot start the sampler's thread; most samples will be lost");
}

void sampler_on_death(void)
{
    dying = true;
    ticks_stop();
    if (running)
        ticks_wake();
}

void sampler_finish(void)
{
    tasks_disarm_all();
}

void sampler_hold(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    if (!running)
        return;
    if (collector_tid)
        tasks_scan(collector_tid);
    dump_ns = process_cpu_ns();
    collector_ns = collector_tid ? ticks_cpu_ns(collector_tid) : 0;
    collector_settle(env, &dump_names);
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

void sampler_add_to(struct catalog *catalog)
{
    struct profile_timing *timing = &catalog_profile(catalog)->timing;
    struct row vm = {.name = "(no known thread)", .kind = PROFILE_OTHER_VM, .members = 1};
    if (!running)
        return;
    timing->cpu = options.cpu;
    timing->event = settings.event ? settings.event->name : wall ? "wall" : "cpu";
    timing->mechanism = mechanism();
    timing->interval = settings.interval;
    if (settings.event) {
        publish_samples(catalog, NULL, 0);
        return;
    }
    uint64_t known = agent_ready_ns + collector_ns + collector_total();
    const struct entry rest[] = {
        {0, vm_ready_ns, &vm, 0, NODE_START_UP},
        {catalog_profile(catalog)->elapsed_ns, dump_ns - known, &vm, 0, NODE_UNSAMPLED},
    };
    timing->probe_ns += agent_ready_ns - vm_ready_ns + collector_ns + collector_overhead();
    publish_samples(catalog, rest, dump_ns > known ? 2 : 1);
}

void sampler_release(void)
{
    arena_release(&dump_names);
    pthread_mutex_unlock(&lock);
}

static bool wanted(void)
{
    return options.cpu != PROFILE_CPU_OFF;
}

static bool start(JNIEnv *env)
{
    jthread current = NULL;
    if (running || (*jvmti)->GetCurrentThread(jvmti, &current))
        return running;
    sampler_prepare(env, current);
    sampler_start(env, current);
    return running;
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    (void)env;
    sampler_add_to(catalog);
}

static void thread_end(JNIEnv *env, jthread thread)
{
    (void)thread;
    sampler_on_thread_end(env);
}

static void class_prepare(JNIEnv *env, jclass klass)
{
    sampler_on_class_prepare(jvmti, env, NULL, klass);
}

const struct meter sampler_meter = {
    .load = sampler_load,
    .wanted = wanted,
    .start = start,
    .hold = sampler_hold,
    .add_to = add_to,
    .release = sampler_release,
    .dying = sampler_on_death,
    .finish = sampler_finish,
    .thread_start = sampler_on_thread_start,
    .thread_end = thread_end,
    .class_prepare = class_prepare,
};
