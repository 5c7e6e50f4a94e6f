/* Dumps on SIGQUIT, and on the signals that would end a VM without its VMDeath event. */
#ifndef BPROF_SIGNALS_H
#define BPROF_SIGNALS_H

/* Neither function is called from a signal handler. The signal takes effect after `on_fatal`. */
void signals_take_up(void (*on_quit)(void), void (*on_fatal)(void));

/* If a fatal signal has come, ends the process by it: the program must not outrun its own death. */
void signals_follow(void);
#endif
