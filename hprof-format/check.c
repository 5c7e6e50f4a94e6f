/* Checks everything in a profile that its readers index by, search in or add up. */
#include <string.h>

#include "isa.h"
#include "merge_timing.h"
#include "order.h"

#define FAULT(why) "the dump is damaged: " why

struct checker {
    uint64_t bytecodes, calls, jumps;
    uint32_t length;
    bool starts[ISA_LONGEST]; /* of the instructions in the method at hand */
};

static bool is_start(const struct checker *checker, uint32_t bci)
{
    return bci < checker->length && checker->starts[bci];
}

static const char *find_starts(struct checker *checker, const struct profile_method *method)
{
    bool counted = !(method->flags & PROFILE_UNCOUNTED);
    uint32_t length = isa_length(method);
    if ((counted && !length) || length > ISA_LONGEST)
        return FAULT("a method's code has an impossible size");
    checker->length = length;
    memset(checker->starts, 0, length);
    uint32_t count = 0;
    struct insn insn;
    for (uint32_t bci = 0; bci < length; bci += insn.length, count++) {
        if (!isa_decode(method, bci, &insn))
            return FAULT("a method's code does not decode");
        checker->starts[bci] = true;
    }
    return (counted ? count : 0) == method->counts.insn_count
               ? NULL
               : FAULT("a method's counts do not match its code");
}

static const char *check_counts(struct checker *checker, const struct counts *counts)
{
    bool fits = add_checked(&checker->calls, counts->calls);
    for (uint32_t i = 0; i < counts->insn_count; i++)
        fits &= add_checked(&checker->bytecodes, counts->insns[i]);
    for (uint32_t i = 0; i < counts->jump_count; i++) {
        const struct jump_count *jump = &counts->jumps[i];
        if (!is_start(checker, jump->from) || !is_start(checker, jump->to))
            return FAULT("a jump does not join two instructions");
        if (i && order_jumps(jump - 1, jump) >= 0)
            return FAULT("a method's jumps are out of order");
        fits &= add_checked(&checker->jumps, jump->count);
    }
    return fits ? NULL : FAULT("its counts add up to more than 64 bits");
}

static const char *check_method(struct checker *checker, const struct profile *profile,
                                const struct profile_method *method)
{
    if (method->class_index >= profile->class_count)
        return FAULT("a method has no class");
    if (method->code_size && (isa_of(method) != profile->isa ||
                              (method->flags & PROFILE_NO_CODE && profile->isa != PROFILE_ISA_JVM)))
        return FAULT("a method's code is of another instruction set");
    for (uint32_t i = 1; i < method->line_count; i++)
        if (method->lines[i - 1].bci > method->lines[i].bci)
            return FAULT("a method's lines are out of order");
    const char *fault = find_starts(checker, method);
    return fault ? fault : check_counts(checker, &method->counts);
}

static const char *check_thread(struct checker *checker, const struct profile *profile,
                                const struct profile_thread *thread)
{
    const char *fault =
        thread->kind > PROFILE_OTHER_VM ? FAULT("a thread's kind is unknown") : NULL;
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

static bool comes_before(uint32_t parent, uint32_t child)
{
    return parent == PROFILE_NONE || parent < child;
}

static const char *check_stacks(const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    for (uint32_t i = 0; i < timing->frame_count; i++)
        if (!comes_before(timing->frames[i].parent, i) ||
            timing->frames[i].method_index >= profile->method_count)
            return FAULT("a frame's caller or method is unknown");
    for (uint32_t i = 0; i < timing->sample_count; i++)
        if (timing->samples[i].thread_index >= profile->thread_count ||
            timing->samples[i].frame_index >= timing->frame_count)
            return FAULT("a sample's thread or stack is unknown");
    for (uint32_t i = 0; i < timing->path_count; i++) {
        const struct profile_path *path = &timing->paths[i];
        if (!comes_before(path->parent, i) || path->method_index >= profile->method_count ||
            path->thread_index >= profile->thread_count)
            return FAULT("a path's caller, method or thread is unknown");
        if (path->parent < i && timing->paths[path->parent].thread_index != path->thread_index)
            return FAULT("a path changes threads");
    }
    return NULL;
}

static const char *check_traces(const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    for (uint32_t i = 0; i < timing->trace_count; i++) {
        const struct profile_trace *trace = &timing->traces[i];
        if (trace->method_index >= profile->method_count)
            return FAULT("a traced method is unknown");
        for (uint32_t j = 1; j < trace->bucket_count; j++)
            if (trace->buckets[j - 1].from_ns >= trace->buckets[j].from_ns)
                return FAULT("a trace's buckets are out of order");
    }
    for (uint32_t i = 0; i < timing->call_count; i++)
        if (timing->calls[i].thread_index >= profile->thread_count ||
            timing->calls[i].method_index >= profile->method_count)
            return FAULT("a traced call's thread or method is unknown");
    return NULL;
}

static const char *check_timeline(const struct profile_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->moment_count; i++) {
        const struct profile_moment *moment = &timeline->moments[i];
        if (moment->kind > PROFILE_COLLECTION || (i && moment[-1].time_ns > moment->time_ns))
            return FAULT("its marks and collections are unknown or out of order");
    }
    for (uint32_t i = 1; i < timeline->period_count; i++)
        if (timeline->periods[i - 1].time_ns > timeline->periods[i].time_ns)
            return FAULT("its periods are out of order");
    return NULL;
}

static const char *check_extras(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->timing.arc_count; i++)
        if (!comes_before(profile->timing.arcs[i].caller, profile->method_count) ||
            profile->timing.arcs[i].callee >= profile->method_count)
            return FAULT("a caller or callee is unknown");
    for (uint32_t i = 0; i < profile->allocation_count; i++)
        if (profile->allocations[i].method_index >= profile->method_count ||
            !comes_before(profile->allocations[i].path_index, profile->timing.path_count))
            return FAULT("an allocation's method or path is unknown");
    for (uint32_t i = 0; i < profile->contention_count; i++)
        if (profile->contentions[i].thread_index >= profile->thread_count ||
            profile->contentions[i].frame_index >= profile->timing.frame_count)
            return FAULT("a contended monitor's thread or stack is unknown");
    return check_timeline(&profile->timeline);
}

static bool has_weights(const struct profile_timing *timing)
{
    bool any = timing->sample_count || timing->arc_count;
    for (uint32_t i = 0; !any && i < timing->path_count; i++)
        any = timing->paths[i].self_ns;
    return any;
}

static const char *check_timing(const struct profile *profile)
{
    if (profile->timing.cpu > PROFILE_CPU_TIMES)
        return FAULT("its way of timing is unknown");
    if (!profile->timing.event && has_weights(&profile->timing))
        return FAULT("it does not say what its samples measure");
    uint64_t total = 0;
    if (!figures_fit(profile, &total))
        return FAULT("its times or sizes add up to more than 64 bits");
    const char *fault = check_stacks(profile);
    fault = fault ? fault : check_traces(profile);
    return fault ? fault : check_extras(profile);
}

const char *profile_check(const struct profile *profile)
{
    if (profile->isa > PROFILE_ISA_DALVIK)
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
    return fault ? fault : check_timing(profile);
}
