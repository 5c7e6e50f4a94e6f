#include "control.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../heap/heap_dump.h"
#include "actions.h"
#include "courier.h"
#include "periodic.h"
#include "requests.h"
#include "signals.h"
#include "support.h"

enum loan { LOAN_NONE, LOAN_OPEN, LOAN_RECEIVED };
enum phase { PHASE_OPEN, PHASE_CLOSING, PHASE_CLOSED };

/* A copy of the options, for threads that do not have the session's turn. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct options latest;
static const char *launch = "";
static char *loan_path; /* under the lock: where bprof attach will save the profile */

static atomic_int loan, phase;
static bool has_clients; /* as the VM ends */
static struct dump last; /* for them */

struct options control_options(void)
{
    pthread_mutex_lock(&lock);
    struct options copy = latest;
    pthread_mutex_unlock(&lock);
    return copy;
}

static void note_options(void)
{
    pthread_mutex_lock(&lock);
    latest = options;
    pthread_mutex_unlock(&lock);
}

bool control_is_closing(void)
{
    return phase != PHASE_OPEN;
}

bool control_has_destination(const struct options *o)
{
    return o->net || dump_is_given(o->given, "file");
}

const char *control_check(struct arena *arena, const struct options *wanted)
{
    const char *error = dump_check(arena, wanted);
    return error || !wanted->net ? error : courier_check(arena, wanted->net);
}

static const char *start(struct arena *arena, const char *given, bool afresh)
{
    enum session_state before = session_state();
    /* An option that changes nothing, so that those of the last start do not carry over. */
    if (afresh && !*given && before != SESSION_MEASURING &&
        strcmp(control_options().given, launch) != 0)
        given = "start=y";
    const char *error = session_start(arena, given);
    /* Only now, so that a bad option costs no profile. */
    return !error && afresh && before == SESSION_STOPPED ? session_reset(arena) : error;
}

const char *control_start(struct arena *arena, const char *given)
{
    return start(arena, given, loan == LOAN_RECEIVED);
}

const char *control_lend(struct arena *arena, const char *given, const char *path)
{
    const char *error = start(arena, given, true);
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    free(loan_path);
    loan_path = strdup(path);
    pthread_mutex_unlock(&lock);
    loan = LOAN_OPEN;
    return NULL;
}

static const char *path_of_loan(struct arena *arena)
{
    pthread_mutex_lock(&lock);
    const char *path = loan == LOAN_OPEN && loan_path ? arena_strdup(arena, loan_path) : NULL;
    pthread_mutex_unlock(&lock);
    return path ? path : "";
}

void control_end_loan(bool received)
{
    loan = received && session_state() != SESSION_MEASURING ? LOAN_RECEIVED : LOAN_NONE;
}

static bool is_lent(void)
{
    struct options o = control_options();
    return loan != LOAN_NONE && !control_has_destination(&o);
}

static const char *deliver(JNIEnv *env, struct arena *arena, const struct profile *profile,
                           void *context)
{
    struct delivery *delivery = context;
    struct dump dump = {options, profile, {0}, profile->started_ms, delivery->periodic};
    if (delivery->file) {
        dump.options.net = NULL;
        dump.options.file = delivery->file;
        dump.options.given = "file=";
    }
    struct saved saved = {0};
    if (dump.options.net) {
        saved.error = courier_post(arena, &dump);
    } else {
        saved = dump_save(arena, &dump);
        delivery->path = saved.path;
    }
    if (delivery->tells && (saved.error || !dump.options.net))
        dump_tell(&dump, &saved);
    if (!saved.error)
        heap_dump_beside(env, saved.path);
    return saved.error;
}

const char *control_dump(struct arena *arena, struct delivery *delivery)
{
    return session_take(arena, deliver, delivery);
}

struct fetch {
    const char *path;
    struct hprof_bytes *out;
};

static const char *encode(JNIEnv *env, struct arena *arena, const struct profile *profile,
                          void *context)
{
    const struct fetch *fetch = context;
    int error = hprof_encode(profile, &(struct hprof_style){0}, fetch->out);
    if (error)
        return complaint(arena, "cannot make the dump: %s", strerror(error));
    if (env)
        heap_dump_beside(env, *fetch->path ? fetch->path : NULL);
    return NULL;
}

const char *control_fetch(struct arena *arena, const char *path, struct hprof_bytes *out)
{
    const char *error = session_take(arena, encode, &(struct fetch){path, out});
    if (!error || phase == PHASE_OPEN)
        return error;
    while (phase != PHASE_CLOSED)
        (void)linger(0, 0);
    if (!last.encoded.bytes || !(out->bytes = malloc(last.encoded.size)))
        return error;
    out->size = last.encoded.size;
    memcpy(out->bytes, last.encoded.bytes, out->size);
    return NULL;
}

static void dump_unasked(bool periodic)
{
    struct arena scratch = {0};
    (void)control_dump(&scratch, &(struct delivery){.periodic = periodic, .tells = true});
    arena_release(&scratch);
}

/* One more dump follows a stop, so that the last one holds all that was measured. */
static bool on_tick(void)
{
    bool is_measuring = session_state() == SESSION_MEASURING;
    if (courier_is_busy())
        return true;
    dump_unasked(true);
    return is_measuring;
}

static void on_quit(void)
{
    if (!is_lent())
        dump_unasked(false);
}

static void drain_courier(void)
{
    struct arena scratch = {0};
    (void)courier_drain(&scratch);
    arena_release(&scratch);
}

/* The session stays open, so clients fetch their own dumps. */
static void on_fatal(void)
{
    if (getpid() != 1)
        (void)channel_close();
    channel_drain();
    if (control_options().doe && !(is_lent() && loan == LOAN_RECEIVED))
        dump_unasked(false);
    drain_courier();
}

void control_open(JNIEnv *env)
{
    (void)env;
    struct arena scratch = {0};
    note_options();
    launch = options.given;
    int error = channel_open(requests_serve);
    if (error)
        say("cannot open the channel for live control: %s", strerror(error));
    signals_take_up(on_quit, on_fatal);
    if (options.start && options.doe && !control_has_destination(&options) &&
        !dump_has_a_place(&scratch, &options))
        say("no folder can be written; before the VM ends, fetch the profile with: bprof dump");
    arena_release(&scratch);
}

void control_follow(void)
{
    note_options();
    if (session_state() != SESSION_MEASURING)
        return;
    (void)atomic_compare_exchange_strong(&loan, &(int){LOAN_RECEIVED}, LOAN_NONE);
    int error = periodic_set(options.every_ms, on_tick);
    if (error)
        say("no periodic dumps, for lack of a thread: %s", strerror(error));
}

static const char *deliver_last(JNIEnv *env, struct arena *arena, const struct profile *profile,
                                void *unused)
{
    (void)unused;
    bool is_ours = options.doe && !is_lent();
    last = (struct dump){.options = options, .started_ms = profile->started_ms};
    if (has_clients)
        (void)encode(is_ours ? NULL : env, arena, profile,
                     &(struct fetch){path_of_loan(arena), &last.encoded});
    if (is_ours)
        (void)deliver(env, arena, profile, &(struct delivery){.tells = true});
    return NULL;
}

/* The client of a bprof attach has gone, or is stuck. */
static void save_unreceived(void)
{
    struct arena scratch = {0};
    struct saved saved = dump_save(&scratch, &last);
    dump_tell(&last, &saved);
    arena_release(&scratch);
}

void control_close(JNIEnv *env)
{
    phase = PHASE_CLOSING;
    has_clients = channel_close();
    bool was_lent = is_lent(), wants_dump = control_options().doe;
    session_close(env, has_clients || (wants_dump && !was_lent) ? deliver_last : NULL);
    phase = PHASE_CLOSED;
    channel_drain();
    if (wants_dump && was_lent && loan != LOAN_RECEIVED && last.encoded.bytes)
        save_unreceived();
    drain_courier();
    signals_follow();
}
