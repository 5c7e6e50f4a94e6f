/* What the VM tells of each method that a thread steps into. It is copied at first sight and kept
 * for good, since the class may be unloaded before the dump. */
#ifndef BPROF_STEP_METHODS_H
#define BPROF_STEP_METHODS_H
#include <stdatomic.h>

#include "../agent.h"
#include "../hash.h"
#include "classfile.h"
#include "isa.h"

enum step_vm { STEP_OTHER, STEP_HOTSPOT, STEP_ART };
extern enum step_vm step_vm;
extern bool step_blind; /* the VM gives no code, as CVM does not */

/* What an instruction does to its frame. Without code, that is learnt from the first times that it
 * runs. */
enum place_kind {
    PLACE_OPERAND, /* no instruction starts here */
    PLACE_UNKNOWN,
    PLACE_STAYS, /* it does not return, but may be either of the next two */
    PLACE_RUNS,  /* it never jumps, so a step at a bci of 0 is a call */
    PLACE_JUMPS, /* it never calls */
    PLACE_RETURNS,
    PLACE_RESOLVES, /* it runs, and HotSpot may hide code that it calls; see reveal.h */
    PLACE_STALLS,   /* it follows itself, which HotSpot does not report */
};

struct place {
    uint16_t index;       /* of the instruction */
    uint16_t next;        /* the bci that it falls into, or 0 */
    _Atomic uint8_t kind; /* enum place_kind */
};

struct step_class {
    const char *name, *source; /* with dots; may be empty */
    jweak object;
    struct step_loader *loader;
    struct crw_class pool; /* only the constants, if the VM gives them */
    bool hidden, replaced;
    struct step_method *methods;
    struct step_class *next, *namesake;
    UT_hash_handle hh;
};

struct step_loader {
    jweak object;              /* NULL for the boot loader */
    struct resolved *resolved; /* for reveal.c */
    struct step_loader *next;
};

struct step_method {
    struct profile_method data; /* all but the counts */
    struct step_class *owner;
    struct step_method *next;
    struct place *places; /* by bci; NULL if it is native or was too much to keep */
    uint32_t length, number;
    const char *_Atomic trouble; /* why it is not counted though it is selected */
    atomic_bool selected, within;
    bool unsteady;     /* stable=y hides it */
    atomic_bool stale; /* its id has come to mean other code */
    atomic_bool stalled;
};

/* NULL if the VM no longer answers, or memory is short. */
struct step_method *methods_find(JNIEnv *env, jmethodID id);
/* Whether the method has frames that can step. */
static inline bool methods_has_code(const struct step_method *method)
{
    return method->length;
}

/* Applies include=, exclude= and within= anew, and forgets the ids of unloaded classes. */
void methods_select(JNIEnv *env);
bool methods_found_within(void);
/* Whether to count the class of this internal name. */
bool methods_selects_class(const char *name);

/* A class is new, and its ids may be those of one that is gone. Or it is about to be redefined. */
void methods_on_prepare(JNIEnv *env, jclass klass);
void methods_on_redefine(JNIEnv *env, jclass klass);

/* Returns the first class, and how many numbers methods have. */
const struct step_class *methods_lock(uint32_t *count);
void methods_unlock(void);
#endif
