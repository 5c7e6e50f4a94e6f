/* What one method executed, in terms of its original code and of no particular instruction set. */
#ifndef BPROF_COUNTS_H
#define BPROF_COUNTS_H
#include <stdbool.h>
#include <stdint.h>

/* Control went from the instruction at bci `from` to the one at `to`, in one frame. */
struct jump_count {
    uint32_t from, to;
    bool thrown; /* by an exception that a handler of this method caught */
    uint64_t count;
};

/* `jumps` holds every transfer other than falling through: taken branches (also one to the very
 * next instruction), gotos, switches by distinct target, jsr, ret and caught exceptions. It is
 * sorted by (from, to, thrown) and has no zero count. So falling into an instruction happened as
 * often as it ran, less the jumps to it, and less `calls` at bci 0. Where a method has several
 * `ret` instructions, their jumps are all listed under the first. */
struct counts {
    uint64_t calls;
    uint64_t *insns; /* one per instruction, in code order */
    struct jump_count *jumps;
    uint32_t insn_count, jump_count;
};
#endif
