/* What the channel and the API can ask for, beyond the session's own calls. Each returns NULL, or a
 * message that says what went wrong. */
#ifndef BPROF_ACTIONS_H
#define BPROF_ACTIONS_H
#include "../dump.h"
#include "../session.h"

/* As session_start, but it does not add to a profile that bprof attach has taken away. */
const char *control_start(struct arena *arena, const char *given);

/* For bprof attach: starts a new profile that is the client's, and that the VM therefore does not
 * save as it ends. If the client has not `received` it, it is the VM's again. `path` is as for
 * control_fetch. */
const char *control_lend(struct arena *arena, const char *given, const char *path);
void control_end_loan(bool received);

/* Whether the VM has begun to end. */
bool control_is_closing(void);

/* The options of the latest start. */
struct options control_options(void);
/* Whether the user has said where dumps go. */
bool control_has_destination(const struct options *o);

struct delivery {
    const char *file; /* in place of file= and net=, or NULL */
    bool periodic;
    bool tells;       /* on the VM's stderr */
    const char *path; /* the result; NULL if the courier has the dump */
};
const char *control_dump(struct arena *arena, struct delivery *delivery);

/* Makes a binary dump for a client that will save it at `path`, which may be empty. If the VM ends
 * first, it gets the last profile. The caller frees `out->bytes`. */
const char *control_fetch(struct arena *arena, const char *path, struct hprof_bytes *out);
#endif
