/* Checks everything in a profile that its readers index by, search in or add up. */
#include <string.h>

#include "order.h"

#define FAULT(why) "the dump is damaged: " why

enum { MOST_CODE = 65535 };

struct checker {
    uint64_t bytecodes, calls, jumps;
    uint32_t code_size;
    bool starts[MOST_CODE]; /* of the instructions in the method at hand */
};

static bool add(uint64_t *sum, uint64_t value)
{
    return !__builtin_add_overflow(*sum, value, sum);
}

static bool is_start(const struct checker *checker, uint32_t bci)
{
    return bci < checker->code_size && checker->starts[bci];
}

static const char *find_starts(struct checker *checker, const struct profile_method *method)
{
    if (!method->code_size || method->code_size > MOST_CODE)
        return FAULT("a method's code has an impossible size");
    checker->code_size = method->code_size;
    memset(checker->starts, 0, method->code_size);
    uint32_t count = 0;
    struct insn insn;
    for (uint32_t bci = 0; bci < method->code_size; bci += insn.length, count++) {
        if (!insn_decode(method->code, method->code_size, bci, &insn))
            return FAULT("a method's code does not decode");
        checker->starts[bci] = true;
    }
    return count == method->counts.insn_count ? NULL
                                              : FAULT("a method's counts do not match its code");
}

static const char *check_counts(struct checker *checker, const struct counts *counts)
{
    bool fits = add(&checker->calls, counts->calls);
    for (uint32_t i = 0; i < counts->insn_count; i++)
        fits &= add(&checker->bytecodes, counts->insns[i]);
    for (uint32_t i = 0; i < counts->jump_count; i++) {
        const struct jump_count *jump = &counts->jumps[i];
        if (!is_start(checker, jump->from) || !is_start(checker, jump->to))
            return FAULT("a jump does not join two instructions");
        if (i && order_jumps(jump - 1, jump) >= 0)
            return FAULT("a method's jumps are out of order");
        fits &= add(&checker->jumps, jump->count);
    }
    return fits ? NULL : FAULT("its counts add up to more than 64 bits");
}

static const char *check_method(struct checker *checker, const struct profile *profile,
                                const struct profile_method *method)
{
    if (method->class_index >= profile->class_count)
        return FAULT("a method has no class");
    for (uint32_t i = 1; i < method->line_count; i++)
        if (method->lines[i - 1].bci > method->lines[i].bci)
            return FAULT("a method's lines are out of order");
    const char *fault = find_starts(checker, method);
    return fault ? fault : check_counts(checker, &method->counts);
}

static const char *check_thread(struct checker *checker, const struct profile *profile,
                                const struct profile_thread *thread)
{
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < thread->share_count; i++) {
        const struct profile_share *share = &thread->shares[i];
        if (share->method_index >= profile->method_count ||
            (i && share[-1].method_index >= share->method_index))
            return FAULT("a thread's methods are unknown or out of order");
        const struct profile_method *method = &profile->methods[share->method_index];
        if (share->counts.insn_count != method->counts.insn_count)
            return FAULT("a thread's counts do not match the code");
        if (share->counts.jump_count)
            find_starts(checker, method);
        fault = check_counts(checker, &share->counts);
    }
    return fault;
}

const char *profile_check(const struct profile *profile)
{
    if (profile->isa != PROFILE_ISA_JVM)
        return FAULT("its instruction set is unknown");
    for (uint32_t i = 0; i < profile->class_count; i++) {
        const struct profile_class *owner = &profile->classes[i];
        for (uint32_t j = 1; j < owner->constant_count; j++)
            if (owner->constants[j - 1].index >= owner->constants[j].index)
                return FAULT("a class's constants are out of order");
    }

    struct checker checker = {0};
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < profile->method_count; i++)
        fault = check_method(&checker, profile, &profile->methods[i]);
    checker.bytecodes = checker.calls = checker.jumps = 0;
    for (uint32_t i = 0; !fault && i < profile->thread_count; i++)
        fault = check_thread(&checker, profile, &profile->threads[i]);
    return fault;
}
