/* natives=y: counts and times JNI methods, through libffi closures. */
#ifndef BPROF_NATIVES_H
#define BPROF_NATIVES_H
#include "agent.h"
#include "catalog.h"

/* While the agent loads: listens for bindings, if the options want them. */
void natives_load(JavaVM *vm);
/* Calls count from here on. */
void natives_start(void);

/* The number that a wrapped method gives to paths_enter_native, or else UINT32_MAX. */
uint32_t natives_number(jmethodID method);
/* The profile's index for a number that was given to paths_enter_native. */
uint32_t natives_method(struct catalog *catalog, uint32_t number);
/* Adds the methods that were called, and appends to the skips those that are not wrapped. */
void natives_add_to(struct catalog *catalog);
#endif
