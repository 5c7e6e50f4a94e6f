/* natives_meter counts and times JNI methods, through libffi closures. */
#ifndef BPROF_NATIVES_H
#define BPROF_NATIVES_H
#include "agent.h"
#include "catalog.h"

/* The number that a wrapped method gives to paths_enter_native, or else UINT32_MAX. */
uint32_t natives_number(jmethodID method);
/* The profile's index for a number that was given to paths_enter_native. */
uint32_t natives_method(struct catalog *catalog, uint32_t number);
#endif
