/* All that the sampler knows about processors: registers, and HotSpot's frames. */
#ifndef BPROF_ARCH_H
#define BPROF_ARCH_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define ARCH_PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#elif defined(__i386__)
#define ARCH_PC(context) ((context)->uc_mcontext.gregs[REG_EIP])
#elif defined(__aarch64__)
#define ARCH_PC(context) ((context)->uc_mcontext.pc)
#elif defined(__arm__)
#define ARCH_PC(context) ((context)->uc_mcontext.arm_pc)
#else
#define ARCH_PC(context) ((void)(context), 0)
#endif

/* How much of a compiled method's frame is on the stack, above the return address. */
enum arch_frame { ARCH_NO_FRAME, ARCH_FP_ONLY, ARCH_WHOLE_BUT_FP, ARCH_WHOLE };

struct registers {
    uintptr_t pc, sp, fp;
};

#if defined(__x86_64__)
/* A call pushes its return address, and a frame starts with the caller's frame pointer. */
#define ARCH_UNWINDS true

static inline struct registers arch_get(const ucontext_t *context)
{
    const greg_t *r = context->uc_mcontext.gregs;
    return (struct registers){(uintptr_t)r[REG_RIP], (uintptr_t)r[REG_RSP], (uintptr_t)r[REG_RBP]};
}

static inline void arch_set(ucontext_t *context, struct registers to)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)to.pc;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)to.sp;
    context->uc_mcontext.gregs[REG_RBP] = (greg_t)to.fp;
}

#define AT(code, bytes) (memcmp(code, bytes, sizeof(bytes) - 1) == 0)

/* Steps over the instructions with which the JDKs poll for a safepoint before they return. */
static inline bool arch_only_returns(const uint8_t *code)
{
    if (AT(code, "\x49\x3b\x67") || AT(code, "\x4d\x8b\x57")) /* cmp or mov with 8(r15) */
        code += 4;
    else if (AT(code, "\x49\x3b\xa7") || AT(code, "\x4d\x8b\x97")) /* the same with 32(r15) */
        code += 7;
    if (AT(code, "\x0f\x87") || AT(code, "\x85\x05")) /* ja, or test with (rip) */
        code += 6;
    else if (AT(code, "\x41\x85\x02")) /* test with (r10) */
        code += 3;
    return *code == 0xc3;
}

/* ARCH_WHOLE unless the method is about to return. */
static inline enum arch_frame arch_epilogue(const uint8_t *pc)
{
    if (*pc == 0x5d && arch_only_returns(pc + 1)) /* pop rbp */
        return ARCH_FP_ONLY;
    return arch_only_returns(pc) ? ARCH_NO_FRAME : ARCH_WHOLE;
}

/* For a method that has only just been called. */
static inline enum arch_frame arch_prologue(const uint8_t *pc)
{
    enum { LONGEST_BARRIER = 32 };
    if (AT(pc, "\x48\x89\x6c\x24") || AT(pc, "\x48\x89\xac\x24")) /* mov rbp to (rsp) */
        return ARCH_WHOLE_BUT_FP;
    if (pc[-1] == 0x55 || AT(pc - 4, "\x55\x48\x8b\xec")) /* push rbp, and mov rsp to it */
        return ARCH_FP_ONLY;
    for (int back = 4; back <= LONGEST_BARRIER; back++)
        if (AT(pc - back, "\x48\x83\xec") || AT(pc - back, "\x48\x81\xec")) /* sub from rsp */
            return ARCH_WHOLE;
    return ARCH_NO_FRAME;
}
#undef AT

#else
/* Elsewhere a stack that the VM cannot walk is lost. */
#define ARCH_UNWINDS false

static inline struct registers arch_get(const ucontext_t *context)
{
    return (struct registers){(uintptr_t)ARCH_PC(context), 0, 0};
}

static inline void arch_set(ucontext_t *context, struct registers to)
{
    (void)context, (void)to;
}

static inline enum arch_frame arch_epilogue(const uint8_t *pc)
{
    (void)pc;
    return ARCH_WHOLE;
}
#define arch_prologue arch_epilogue
#endif
#endif
