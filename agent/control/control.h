/* How the world reaches a running agent, and how dumps reach the world. */
#ifndef BPROF_CONTROL_H
#define BPROF_CONTROL_H
#include "../options.h"
#include "../session.h"

/* Whether dumps could go where these options say: NULL, or a message that names the cause. */
const char *control_check(struct arena *arena, const struct options *wanted);

/* Once, as soon as the VM runs: opens the control channel, and takes up SIGQUIT and SIGTERM. */
void control_open(JNIEnv *env);

/* The session has started or stopped, perhaps with other options. It still holds its turn. */
void control_follow(void);

/* As the VM ends: closes the session, and delivers the last profile to whoever wants it. */
void control_close(JNIEnv *env);
#endif
