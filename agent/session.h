/* The one state machine behind every way of controlling the agent. Any thread may call these, even
 * one that the VM does not know, and its work is not measured. Calls take turns. Each returns NULL,
 * or a message in `arena` that says what went wrong; once the VM dies, all fail. */
#ifndef BPROF_SESSION_H
#define BPROF_SESSION_H
#include "agent.h"
#include "isa.h"
#include "profile.h"

/* With no options, or the same as before, measuring goes on from where it stopped. Others are added
 * to those that the VM was started with, and begin a new profile. It fails while measuring with
 * other options. */
const char *session_start(struct arena *arena, const char *given);
/* Puts the original classes back, and keeps what was measured. Stopping twice does no harm. */
const char *session_stop(struct arena *arena);
const char *session_reset(struct arena *arena);

/* Takes a profile as of now, measuring or not, and calls `use` with it before any other request
 * runs. The profile is gone once `use` returns, and its result is the session's. */
typedef const char *profile_user(JNIEnv *env, struct arena *arena, const struct profile *profile,
                                 void *context);
const char *session_take(struct arena *arena, profile_user *use, void *context);

/* The exact counts by opcode since the last reset: of all threads, and of the caller alone. */
const char *session_opcodes(struct arena *arena, uint64_t all[ISA_OPCODES],
                            uint64_t own[ISA_OPCODES]);

/* Changes with each stop and each reset. */
uint32_t session_breaks(void);

/* These two never wait for a request. */
enum session_state {
    SESSION_BOOTING, /* the VM is not ready yet */
    SESSION_WAITING, /* nothing has been measured */
    SESSION_MEASURING,
    SESSION_STOPPED,
    SESSION_OVER,
};
enum session_state session_state(void);
bool session_is_closing(void);      /* for the holder of the turn: this is the last dump */
uint64_t session_measured_ns(void); /* since the last reset, pauses aside */

/* For the entry points: the agent loads, the VM runs, and the VM is about to end. session_open
 * returns false if this copy of the agent is to do nothing. `last`, which may be NULL, gets the
 * final profile if anything was measured, and its message is printed. */
struct options;
void session_load(const struct options *given);
bool session_open(JNIEnv *env);
void session_close(JNIEnv *env, profile_user *last);
#endif
