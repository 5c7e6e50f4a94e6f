/* count=step: counts instructions as the VM reports them, with no class changed. docs/stepping.md
 * explains the method. */
#include "steps.h"

#include "../assemble.h"
#include "../hotspot.h"
#include "../meter.h"
#include "../skips.h"
#include "../virtual.h"
#include "art.h"
#include "publish.h"
#include "reveal.h"
#include "switches.h"

#define VIRTUAL_THREAD_START ((jvmtiEvent)87)
#define NO_PROBES "trace= and heap=sites need probes, which cannot be put into Dalvik code"

static bool missed_virtual_threads;

/* HotSpot grants this only while the agent loads, and then runs all code more slowly. */
static bool request_steps(void)
{
    return vm_request((jvmtiCapabilities){.can_generate_single_step_events = 1,
                                          .can_generate_exception_events = 1});
}

/* With this, HotSpot also stops fusing instructions. Only one agent can have it. */
static bool request_breakpoints(void)
{
    return vm_request((jvmtiCapabilities){.can_generate_breakpoint_events = 1,
                                          .can_generate_frame_pop_events = 1,
                                          .can_generate_method_entry_events = 1});
}

static void load(void)
{
    step_vm = art_detect()                          ? STEP_ART
              : hotspot_symbol("gHotSpotVMStructs") ? STEP_HOTSPOT
                                                    : STEP_OTHER;
    if (options.step || step_vm == STEP_ART) {
        request_steps();
        request_breakpoints();
    }
}

static bool wanted(void)
{
    return options.step || step_vm == STEP_ART;
}

static void JNICALL on_class_file(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)unused, (void)loader, (void)domain, (void)size, (void)bytes, (void)new_size,
        (void)new_bytes;
    if (!redefined)
        return;
    methods_on_redefine(env, redefined);
    if (options.within.count || !name || methods_selects_class(name))
        switches_stay_awake(env);
}

static void listen_to_steps(void)
{
    vm_set_callback(JVMTI_EVENT_SINGLE_STEP, (vm_callback)stepper_on_step);
    vm_set_callback(JVMTI_EVENT_METHOD_ENTRY, (vm_callback)stepper_on_entry);
    vm_set_callback(JVMTI_EVENT_FRAME_POP, (vm_callback)stepper_on_pop);
    vm_set_callback(JVMTI_EVENT_EXCEPTION, (vm_callback)stepper_on_throw);
    vm_set_callback(JVMTI_EVENT_EXCEPTION_CATCH, (vm_callback)stepper_on_catch);
    if (step_vm != STEP_HOTSPOT)
        return;
    vm_request((jvmtiCapabilities){.can_get_constant_pool = 1, .can_retransform_classes = 1});
    vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, (vm_callback)on_class_file);
    vm_listen(VIRTUAL_THREAD_START, (vm_callback)switches_on_thread_start);
}

void steps_adjust(struct options *o)
{
    if (!art_detect())
        return;
    o->step = o->count;
    o->natives = false; /* some get no JNIEnv, and nothing tells which */
}

const char *steps_obstacle(const struct options *o)
{
    if (!o->step || request_steps())
        return NULL;
    if (step_vm == STEP_HOTSPOT)
        return "this VM can step only if count=step is given as it starts, as in "
               "-agentlib:bprof=count=step,start=n";
    if (step_vm == STEP_ART)
        return "ART steps only in a debuggable app; set android:debuggable=\"true\"";
    return "count=step needs a VM that can step; on CVM, add -Xdebug to its command line";
}

static bool start(JNIEnv *env)
{
    step_blind = !vm_request((jvmtiCapabilities){.can_get_bytecodes = 1});
    bool steps = request_steps(), has_breakpoints = steps && request_breakpoints();
    if (has_breakpoints)
        vm_listen(JVMTI_EVENT_BREAKPOINT, (vm_callback)stepper_on_breakpoint);
    if (step_vm == STEP_ART && !art_watch_exit(env))
        say("cannot watch for System.exit; take a dump before the program calls it");
    if (!options.step)
        return true;
    if (!steps) {
        say("%s", steps_obstacle(&options));
        return false;
    }
    if (options.trace.count || options.sites)
        say(NO_PROBES);
    vm_request((jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_source_file_name = 1});
    listen_to_steps();
    methods_select(env);
    crew_outdate();
    switches_start(env, has_breakpoints);
    /* ART would look for a breakpoint at every step. While no thread dozes, steps show the exit. */
    if (step_vm == STEP_ART && !switches_can_doze())
        vm_listen(JVMTI_EVENT_BREAKPOINT, NULL);
    missed_virtual_threads |= virtual_in_use() && !options.within.count;
    return true;
}

static void stop(JNIEnv *env)
{
    if (!switches_running())
        return;
    if (step_vm == STEP_ART)
        vm_listen(JVMTI_EVENT_BREAKPOINT, (vm_callback)stepper_on_breakpoint);
    switches_stop(env);
    crew_outdate();
    vm_listen(VIRTUAL_THREAD_START, NULL);
}

static void reset(JNIEnv *env)
{
    (void)env;
    crew_reset();
    missed_virtual_threads &= switches_running();
}

static void add_to(JNIEnv *env, struct catalog *catalog)
{
    struct profile *profile = catalog_profile(catalog);
    struct crew_sums sums = {0};
    profile->isa = step_vm == STEP_ART ? PROFILE_ISA_DALVIK : PROFILE_ISA_JVM;
    if (!options.step)
        return;
    crew_add_up(env, &sums);
    publish_steps(catalog, &sums);
    crew_release(&sums);
    if (reveal_failed())
        skips_append(profile, "(class loading and initialisers)",
                     "HotSpot hides some of their steps while a debugger is loaded");
    if (missed_virtual_threads)
        skips_append(profile, "(virtual threads)", "they were running before stepping began");
    if (options.stable)
        skips_append(profile, "(class loading, linking and the VM's threads)",
                     "left out by stable=y");
    if (options.within.count && !methods_found_within())
        skips_append(profile, "(everything)", "no method of within= ran; write Class.method");
    if (options.trace.count || options.sites)
        skips_append(profile, "(traces and allocation sites)", NO_PROBES);
}

static void complete(struct catalog *catalog)
{
    if (options.step && options.within.count)
        publish_drop_outside(catalog_profile(catalog));
    if (options.step && options.cpu == PROFILE_CPU_TIMES)
        paths_complete_times(catalog);
}

static void add_own(JNIEnv *env, struct catalog *catalog)
{
    struct crew_sums sums = {0};
    crew_add_own(env, &sums);
    publish_steps(catalog, &sums);
    crew_release(&sums);
}

static void thread_start(JNIEnv *env, jthread thread)
{
    switches_on_thread_start(jvmti, env, thread);
}

/* ART would otherwise keep all code in its interpreter for the thread's sake. */
static void thread_end(JNIEnv *env, jthread thread)
{
    if (step_vm != STEP_HOTSPOT)
        switches_off(thread);
    crew_on_thread_end(env);
}

static void class_prepare(JNIEnv *env, jclass klass)
{
    methods_on_prepare(env, klass);
    switches_on_prepare(env, klass);
}

const struct meter steps_meter = {
    .load = load,
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .reset = reset,
    .add_to = add_to,
    .complete = complete,
    .add_own = add_own,
    .thread_start = thread_start,
    .thread_end = thread_end,
    .class_prepare = class_prepare,
};
