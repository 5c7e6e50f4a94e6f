/* Follows one thread from step to step. A step names only a method and a bci, and events for calls
 * would cost as much again, so calls, jumps and returns are inferred on a copy of the stack. Where
 * that is in doubt, as after an exception, the real stack is read. */
#ifndef BPROF_STEP_STEPPER_H
#define BPROF_STEP_STEPPER_H
#include "book.h"

struct location {
    jmethodID id;
    uint32_t bci;
};

/* Native methods have none. */
struct step_frame {
    jmethodID id;
    uint32_t bci, next; /* its latest instruction, and the one that this falls into or 0 */
    uint32_t length;    /* of `places`, or 0 */
    struct book_entry *entry;
    struct place *places;    /* its method's */
    struct book_slot *slots; /* NULL if it is not counted */
    struct book_slot *at;    /* that of `bci`, if it has been counted */
    struct book_path *path;  /* its own, or else its caller's */
    bool inside;             /* of within= */
    bool hidden;             /* by stable=y */
    bool idle;               /* stepping could be off here */
};

struct stepper {
    /* frames[0] stands for no method. */
    struct step_frame *top, *frames, *frames_end;
    struct location last, caught;
    bool unsure;           /* the frames may not be the real ones */
    bool echo;             /* `last` has been counted ahead of its step, which may still come */
    uint32_t idle_steps;   /* in a row */
    atomic_bool attention; /* another thread wants it to call crew_attend */
    atomic_bool outdated;  /* it has missed steps, or the options have changed */
    atomic_uint edition;   /* odd while it changes the counts in its book */
    struct book book;
    struct location revealing; /* for reveal.c */
    jvmtiFrameInfo *trace;
    jint trace_size;

    /* For crew.c. */
    struct book baseline;
    unsigned edition_estimated; /* the steps up to here are in the estimate */
    jthread object;
    bool is_carrier, serves_vm;
    struct stepper *prev, *next;
};

/* The callbacks of the events. */
void JNICALL stepper_on_step(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                             jlocation location);
void JNICALL stepper_on_breakpoint(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                                   jlocation bci);
void JNICALL stepper_on_entry(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id);
void JNICALL stepper_on_pop(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                            jboolean thrown);
void JNICALL stepper_on_throw(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                              jlocation bci, jobject exception, jmethodID catcher,
                              jlocation handler);
void JNICALL stepper_on_catch(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                              jlocation bci, jobject exception);

/* Reads a thread's whole stack into *trace, which grows by realloc. Returns the depth, or 0. */
jint stepper_read_stack(jthread thread, jvmtiFrameInfo **trace, jint *size);
#endif
