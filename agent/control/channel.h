/* The control channel: an abstract Unix socket, which needs no file and ends with the process. */
#ifndef BPROF_CHANNEL_H
#define BPROF_CHANNEL_H
#include "wire.h"

/* Answers one request, on a thread of its own. Returns NULL, or what went wrong. */
typedef const char *channel_server(struct arena *arena, struct wire client,
                                   const struct wire_message *request);

/* Returns 0 or an errno value. Only the VM's user and root are served. */
int channel_open(channel_server *server);

/* As the VM ends: refuses further requests, and makes those under way see the end of their input.
 * Returns whether there are any. */
bool channel_close(void);
/* Gives them a short while to finish. */
void channel_drain(void);
#endif
