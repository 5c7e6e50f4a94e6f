/* The command's side of the agent's control channel. */
#ifndef BPROF_CLIENT_H
#define BPROF_CLIENT_H
#include "hprof.h"
#include "target.h"
#include "wire.h"

/* Connects to the agent, and waits for a VM that is still starting. If the VM has no agent, this
 * loads `library`, or without one returns -1. Any other trouble ends the command. */
int client_open(struct target *target, const char *(*library)(void));

void client_ask(int fd, enum wire_kind request, const char *options, const char *path);

/* Prints the replies until one of the kind `until`, and returns the dump if one came. A failure
 * ends the command. */
struct hprof_bytes client_follow(int fd, const struct target *target, enum wire_kind until);
#endif
