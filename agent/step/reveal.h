/* HotSpot hides the steps of whatever runs while it resolves a field or a call: class loading,
 * class initialisers and the linking of call sites. But it does so only if the thread is stepping
 * as that begins. So stepping is off for such an instruction, until it calls something or ends. */
#ifndef BPROF_STEP_REVEAL_H
#define BPROF_STEP_REVEAL_H
#include "stepper.h"

/* The current thread is about to run an instruction that is PLACE_RESOLVES. If that can still call
 * hidden code, this sets stepper->revealing. Otherwise it makes the instruction PLACE_RUNS. */
void reveal_begin(struct stepper *stepper, jthread thread, struct step_method *method,
                  uint32_t bci);
/* Steps go on. `callee` is the method that is being entered, or NULL. */
void reveal_end(struct stepper *stepper, jthread thread, const struct step_method *callee);

/* Whether any steps have stayed hidden, for want of a breakpoint. */
bool reveal_failed(void);
#endif
