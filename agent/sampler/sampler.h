/* sampler_meter finds where each thread's time goes. docs/sampling.md explains the method. */
#ifndef BPROF_SAMPLER_H
#define BPROF_SAMPLER_H

/* Measuring begins with the VM, which has just become ready. The CPU time so far is its start-up,
 * and that until sampling starts is bprof's own. */
void sampler_note_vm_ready(void);
#endif
