/* What is particular to phoneME's CVM. */
#ifndef BPROF_CVM_H
#define BPROF_CVM_H
#include "agent.h"
#include "crw.h"

/* Finds out whether this is CVM. That runs Java there, so cvm_is_here only remembers it. */
void cvm_detect(void);
bool cvm_is_here(void);

/* These enclose the time for which a thread may be suspended. They nest, and only one thread at a
 * time may be between them. */
void cvm_begin_suspension(void);
void cvm_end_suspension(void);

/* GetStackTrace for other threads than that one. If its subject is suspended or resumed meanwhile,
 * CVM leaves all threads stopped for ever, so there it waits until none is suspended. */
void cvm_read_stack(jthread thread, jint room, jvmtiFrameInfo *frames, jint *count);

/* CVM suspends a thread with a signal, wherever it is. One that is in a native method, an event
 * or the VM may then hold a lock of libc's or of ours, and must be resumed before anything takes
 * one. */
bool cvm_may_hold_locks(jthread suspended);

/* As CVM links a method with subroutines, it may put code in front that clears locals. Returns the
 * size of that, given what CVM was handed and what it runs. It may also split a local in two, which
 * can lengthen any instruction. Then the answer is 0. */
uint32_t cvm_prologue(jmethodID id, const struct crw_probed *given, uint32_t code_size);
#endif
