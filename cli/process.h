/* Running a command as if bprof were not between it and its caller. */
#ifndef BPROF_PROCESS_H
#define BPROF_PROCESS_H
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "cli.h"

struct outcome {
    pid_t pid;      /* 0 if the command could not be started, which has then been said */
    int status;     /* as a shell gives it */
    int signal;     /* that ended it, or 0 */
    bool survivors; /* processes that it started are still running */
};

/* Passes signals on until the command ends. From then on they stay blocked, so that a second Ctrl-C
 * cannot cost the profile, until process_unblock. */
struct outcome process_run(const struct list *words);
void process_unblock(void);

/* Ends by the signal that ended the command, if one did. */
void process_follow(const struct outcome *outcome);

/* Calls `work` in a child, where it may die() or give up its rights. Returns whether it came to its
 * end. */
bool process_isolate(void (*work)(void *), void *context);

/* Milliseconds on a clock that never jumps. */
int64_t now_ms(void);
#endif
