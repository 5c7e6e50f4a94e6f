/* Finds the original method behind one of the VM's method ids. crw_locate does the same for an
 * offset in its code. */
#ifndef BPROF_ORIGIN_H
#define BPROF_ORIGIN_H
#include "agent.h"
#include "classes.h"

struct origin {
    const char *class_name, *name, *descriptor; /* as in a class file */
    const char *source;                         /* or NULL */
    uint32_t code_size;                         /* as it runs; 0 if native */
    uint32_t prologue;                          /* the bytes of that which the VM put in front */
    const struct method *method;                /* NULL if it has no probes */
    bool moved;                                 /* another agent has moved them */
    const struct crw_method *unchanged; /* if it still runs its code from before the probes */
    struct crw_class cls;               /* of `unchanged`, or of a `method` not moved */
    bool is_runtime;
};

/* *out lives in `arena`. False if the VM cannot name the method. */
bool origin_find(JNIEnv *env, struct arena *arena, jmethodID id, struct origin *out);

uint32_t origin_code_size(jmethodID id);
#endif
