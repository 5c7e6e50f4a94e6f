#include "session.h"

#include <malloc.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "control/control.h"
#include "counting.h"
#include "meters.h"
#include "sampler/sampler.h"
#include "step/steps.h"
#include "threads.h"
#include "virtual.h"

/* The exit waits this long for a request, which may in turn be waiting for the exiting thread. */
enum { EXIT_PATIENCE_S = 60, LOCAL_REFERENCES = 64 };
#define NS_PER_MS 1000000U
#define NO_MEMORY "out of memory"

uint64_t started_ns;
static uint64_t started_ms, series;

static pthread_mutex_t turn_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum session_state state;
static _Atomic uint32_t breaks;
static bool is_closing;
static const char *launch_options = ""; /* those of later starts are added to these */

/* Threads of the program may still be reading the text of earlier options. */
static struct arena option_text;
static struct options *past_options;
static size_t past_count;

static pthread_mutex_t clock_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t resumed_ns, stopped_ns, earlier_ns; /* the last: measured before `resumed_ns` */

enum session_state session_state(void)
{
    return state;
}

uint32_t session_breaks(void)
{
    return breaks;
}

bool session_is_closing(void)
{
    return is_closing;
}

uint64_t session_measured_ns(void)
{
    pthread_mutex_lock(&clock_lock);
    uint64_t ns = earlier_ns + (state == SESSION_MEASURING ? monotonic_ns() - resumed_ns : 0);
    pthread_mutex_unlock(&clock_lock);
    return ns;
}

static void enter_state(enum session_state next)
{
    pthread_mutex_lock(&clock_lock);
    uint64_t now = monotonic_ns();
    earlier_ns += state == SESSION_MEASURING ? now - resumed_ns : 0;
    resumed_ns = stopped_ns = now;
    state = next;
    pthread_mutex_unlock(&clock_lock);
}

static void restart_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    pthread_mutex_lock(&clock_lock);
    started_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
    series = (uint64_t)getpid() << 40 ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec;
    started_ns = resumed_ns = stopped_ns = monotonic_ns();
    earlier_ns = 0;
    pthread_mutex_unlock(&clock_lock);
}

/* One request's hold on the session. */
struct turn {
    JNIEnv *env;
    bool attached, was_muted;
};

static const char *begin_work(struct turn *turn)
{
    *turn = (struct turn){.env = vm_env()};
    if (!turn->env) {
        turn->env = vm_attach();
        turn->attached = turn->env != NULL;
    }
    if (!turn->env)
        return "the VM takes no further thread";
    turn->was_muted = threads_mute(turn->env, true);
    if ((*turn->env)->PushLocalFrame(turn->env, LOCAL_REFERENCES) == JNI_OK) {
        steps_mute(true);
        return NULL;
    }
    vm_failed(turn->env);
    threads_mute(turn->env, turn->was_muted);
    if (turn->attached)
        vm_detach();
    return NO_MEMORY;
}

/* Changing classes and dumping take tens of megabytes, which glibc would keep once they are free.
 */
static void give_memory_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static const char *end_turn(struct turn *turn, const char *result)
{
    (*turn->env)->PopLocalFrame(turn->env, NULL);
    steps_mute(false);
    threads_mute(turn->env, turn->was_muted);
    if (turn->attached)
        vm_detach();
    if (state == SESSION_STOPPED)
        give_memory_back();
    pthread_mutex_unlock(&turn_lock);
    return result;
}

/* Unless it returns a message, end_turn must follow. */
static const char *begin_turn(struct turn *turn)
{
    if (state == SESSION_OVER)
        return "the VM is exiting";
    pthread_mutex_lock(&turn_lock);
    const char *error = state == SESSION_OVER      ? "the VM is exiting"
                        : state == SESSION_BOOTING ? "the VM is still starting"
                                                   : begin_work(turn);
    if (error)
        pthread_mutex_unlock(&turn_lock);
    return error;
}

/* Returns options that are known to parse, with text that lasts. NULL when memory is short. */
static const struct options *keep_options(const char *given)
{
    for (size_t i = 0; i < past_count; i++)
        if (strcmp(past_options[i].given, given) == 0)
            return &past_options[i];
    struct options *grown = arena_grow(&option_text, past_options, past_count, sizeof *grown);
    past_options = grown ? grown : past_options;
    return grown && !options_parse(&option_text, given, &grown[past_count]) ? &grown[past_count++]
                                                                            : NULL;
}

static void forget(JNIEnv *env)
{
    breaks++;
    meters_reset(env);
    restart_clock();
    if (state == SESSION_STOPPED)
        enter_state(SESSION_WAITING);
}

static const char *change_options(JNIEnv *env, struct arena *arena, const char *given)
{
    struct options parsed;
    const char *error = options_parse(arena, given, &parsed);
    if (!error && parsed.help)
        return "help is not an option of a running VM";
    if (!error && state == SESSION_MEASURING)
        return arena_printf(arena, "already measuring with other options (%s); stop it first",
                            *options.given ? options.given : "the defaults");
    error = error ? error : control_check(arena, &parsed);
    steps_adjust(&parsed);
    error = error ? error : counting_obstacle(env, &parsed);
    error = error ? error : steps_obstacle(&parsed);
    const struct options *kept = error ? NULL : keep_options(given);
    if (!kept)
        return error ? error : NO_MEMORY;
    forget(env);
    options = *kept;
    steps_adjust(&options);
    return NULL;
}

static void measure(JNIEnv *env)
{
    if (state == SESSION_WAITING)
        restart_clock();
    meters_start(env);
    enter_state(SESSION_MEASURING);
    control_follow();
}

const char *session_start(struct arena *arena, const char *given)
{
    struct turn turn;
    const char *error = begin_turn(&turn);
    if (error)
        return error;
    const char *all = !given || !*given ? options.given
                      : *launch_options ? arena_printf(arena, "%s,%s", launch_options, given)
                                        : given;
    if (!all)
        error = NO_MEMORY;
    else if (strcmp(all, options.given) != 0)
        error = change_options(turn.env, arena, all);
    else if (state != SESSION_MEASURING)
        error = options.step ? steps_obstacle(&options) : counting_obstacle(turn.env, &options);
    if (!error && state != SESSION_MEASURING)
        measure(turn.env);
    return end_turn(&turn, error);
}

const char *session_stop(struct arena *arena)
{
    (void)arena;
    struct turn turn;
    const char *error = begin_turn(&turn);
    if (error)
        return error;
    if (state == SESSION_MEASURING) {
        breaks++;
        meters_stop(turn.env);
        enter_state(SESSION_STOPPED);
        control_follow();
    }
    return end_turn(&turn, NULL);
}

const char *session_reset(struct arena *arena)
{
    (void)arena;
    struct turn turn;
    const char *error = begin_turn(&turn);
    if (error)
        return error;
    forget(turn.env);
    return end_turn(&turn, NULL);
}

static void describe(struct profile *profile)
{
    struct arena *arena = &profile->arena;
    profile->vm = arena_printf(arena, "%s %s", vm_property(arena, "java.vm.name"),
                               vm_property(arena, "java.vm.version"));
    profile->command = vm_property(arena, "sun.java.command");
    profile->options = crw_readable(arena, crw_text(options.given));
    profile->started_ms = started_ms;
    profile->elapsed_ns = (state == SESSION_STOPPED ? stopped_ns : monotonic_ns()) - started_ns;
    profile->series = series;
    profile->runs = 1;
}

static const char *take(JNIEnv *env, struct arena *arena, profile_user *use, void *context)
{
    struct profile profile = {.isa = PROFILE_ISA_JVM};
    const char *result =
        meters_gather(env, &profile, describe) ? use(env, arena, &profile, context) : NO_MEMORY;
    arena_release(&profile.arena);
    return result;
}

const char *session_take(struct arena *arena, profile_user *use, void *context)
{
    struct turn turn;
    const char *error = begin_turn(&turn);
    if (error)
        return error;
    return end_turn(&turn, state == SESSION_WAITING ? "nothing has been measured; start first"
                                                    : take(turn.env, arena, use, context));
}

static void sum_opcodes(struct profile *profile, uint64_t totals[ISA_OPCODES])
{
    memset(totals, 0, ISA_OPCODES * sizeof *totals);
    for (uint32_t i = 0; i < profile->method_count && !profile->arena.failed; i++)
        if (!(profile->methods[i].flags & PROFILE_UNCOUNTED))
            profile_add_opcodes(&profile->methods[i], &profile->methods[i].counts, totals);
    arena_release(&profile->arena);
}

const char *session_opcodes(struct arena *arena, uint64_t all[ISA_OPCODES],
                            uint64_t own[ISA_OPCODES])
{
    (void)arena;
    struct turn turn;
    const char *error = begin_turn(&turn);
    if (error)
        return error;
    struct profile of_all = {0}, of_own = {0};
    bool whole = meters_gather_counts(turn.env, &of_all, &of_own);
    of_all.arena.failed = of_own.arena.failed = !whole;
    sum_opcodes(&of_all, all);
    sum_opcodes(&of_own, own);
    return end_turn(&turn, !options.count ? "count=n counts nothing" : whole ? NULL : NO_MEMORY);
}

void session_load(const struct options *given)
{
    options = *given;
    steps_adjust(&options);
    launch_options = attached_late ? "" : options.given;
    restart_clock();
    virtual_enable();
    meters_load();
}

bool session_open(JNIEnv *env)
{
    struct turn turn;
    pthread_mutex_lock(&turn_lock);
    if (begin_work(&turn)) {
        pthread_mutex_unlock(&turn_lock);
        return false;
    }
    vm_prepare_threads(env);
    virtual_start(env);
    const char *obstacle = attached_late ? NULL : counting_obstacle(env, &options);
    if (obstacle) {
        say("%s; the copy with options '%s' does nothing", obstacle, options.given);
        end_turn(&turn, NULL);
        return false;
    }
    control_open(env);
    if (options.start && !attached_late) {
        sampler_note_vm_ready();
        measure(env);
    } else {
        meters_listen();
        if (!attached_late)
            counting_prepare(env);
        enter_state(SESSION_WAITING);
    }
    end_turn(&turn, NULL);
    return true;
}

void session_close(JNIEnv *env, profile_user *last)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    if (pthread_mutex_timedlock(&turn_lock, &deadline)) {
        state = SESSION_OVER;
        say("a request is stuck, so there is no last dump");
        return;
    }
    struct arena scratch = {0};
    bool has_profile = state == SESSION_MEASURING || state == SESSION_STOPPED;
    bool was_muted = threads_mute(env, true);
    is_closing = true;
    meters_dying();
    const char *error = has_profile && last ? take(env, &scratch, last, NULL) : NULL;
    if (error)
        say("%s", error);
    meters_finish();
    threads_mute(env, was_muted);
    enter_state(SESSION_OVER);
    pthread_mutex_unlock(&turn_lock);
    arena_release(&scratch);
}
