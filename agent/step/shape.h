/* Reads off a method's code what the stepper must know of each instruction. */
#ifndef BPROF_STEP_SHAPE_H
#define BPROF_STEP_SHAPE_H
#include "methods.h"

/* Sets its places and its number of instructions. False if the code does not decode. */
bool shape_method(struct arena *arena, struct step_method *method);
#endif
