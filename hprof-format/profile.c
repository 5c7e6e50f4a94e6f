/* Questions that every reader of a profile asks. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

#include "dalvik.h"
#include "isa.h"
#include "order.h"

const char *isa_opcode_name(enum profile_isa isa, unsigned opcode)
{
    if (isa == PROFILE_ISA_DALVIK)
        return dalvik_name((uint8_t)opcode);
    return opcode < OPCODE_COUNT ? opcodes[opcode].name : "(unknown)";
}

bool isa_decode(const struct profile_method *method, uint32_t bci, struct insn *out)
{
    if (!(method->flags & (PROFILE_DALVIK | PROFILE_NO_CODE)))
        return insn_decode(method->code, method->code_size, bci, out);
    if (method->flags & PROFILE_DALVIK)
        return dalvik_decode(method->code, method->code_size, bci, out);
    *out = (struct insn){.bci = bci, .length = 1, .listed = ISA_UNKNOWN, .flags = OPCODE_ENDS};
    return bci < method->code_size;
}

struct insn_case isa_switch_case(const struct profile_method *method, const struct insn *insn,
                                 uint32_t n)
{
    return method->flags & PROFILE_DALVIK ? dalvik_switch_case(method->code, insn, n)
                                          : insn_switch_case(method->code, insn, n);
}

bool profile_walk_next(struct profile_walk *walk)
{
    const struct profile_method *method = walk->method;
    uint32_t bci = walk->insn.bci + walk->insn.length;
    walk->index += bci > 0;
    while (method->flags & PROFILE_NO_CODE && bci < method->counts.insn_count &&
           !method->counts.insns[bci])
        walk->index = ++bci;
    while (walk->next_line < method->line_count && method->lines[walk->next_line].bci <= bci)
        walk->line = method->lines[walk->next_line++].line;
    return (method->flags & PROFILE_UNCOUNTED ? bci < method->code_size
                                              : walk->index < method->counts.insn_count) &&
           isa_decode(method, bci, &walk->insn);
}

uint32_t profile_line_at(const struct profile_method *method, uint32_t bci)
{
    uint32_t low = 0, high = bci == PROFILE_NONE ? 0 : method->line_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (method->lines[middle].bci <= bci)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? method->lines[low - 1].line : 0;
}

uint32_t profile_find_label(const struct profile *profile, const char *label)
{
    for (uint32_t i = 0; i < profile->method_count; i++)
        if (profile->methods[i].flags & PROFILE_SYMBOL && !strcmp(profile->methods[i].name, label))
            return i;
    return PROFILE_NONE;
}

bool profile_weighs_time(const struct profile_timing *timing)
{
    static const char *const clocks[] = {"cpu", "wall", "cpu-clock", "task-clock"};
    for (size_t i = 0; timing->event && i < sizeof clocks / sizeof *clocks; i++)
        if (!strcmp(timing->event, clocks[i]))
            return true;
    return !timing->event;
}

uint64_t profile_percentile(const struct profile_trace *trace, uint64_t percent)
{
    uint64_t rank = trace->calls / 100 * percent + (trace->calls % 100 * percent + 99) / 100;
    uint64_t seen = 0;
    for (uint32_t i = 0; rank < trace->calls && i < trace->bucket_count; i++) {
        uint64_t from = trace->buckets[i].from_ns;
        seen += trace->buckets[i].calls;
        if (seen >= rank)
            return from < trace->min_ns ? trace->min_ns : from;
    }
    return trace->max_ns;
}

uint64_t profile_bytecodes(const struct counts *counts)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < counts->insn_count; i++)
        sum += counts->insns[i];
    return sum;
}

/* This is on every JVM's way out, so each opcode of fixed length is decoded only once. */
static void add_jvm_opcodes(const struct profile_method *method, const struct counts *counts,
                            uint64_t *totals)
{
    uint8_t lengths[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0, bci = 0; i < counts->insn_count && bci < method->code_size; i++) {
        uint8_t op = method->code[bci];
        struct insn insn = {.length = op < OPCODE_COUNT && !opcodes[op].operand ? 1 : lengths[op]};
        if (!insn.length && !insn_decode(method->code, method->code_size, bci, &insn))
            return;
        if (opcodes[op].operand < OPERAND_SWITCH)
            lengths[op] = (uint8_t)insn.length;
        totals[op] += counts->insns[i];
        bci += insn.length;
    }
}

void profile_add_opcodes(const struct profile_method *method, const struct counts *counts,
                         uint64_t *totals)
{
    if (!(method->flags & (PROFILE_DALVIK | PROFILE_NO_CODE))) {
        add_jvm_opcodes(method, counts, totals);
        return;
    }
    struct insn insn = {0};
    for (uint32_t i = 0;
         i < counts->insn_count && isa_decode(method, insn.bci + insn.length, &insn); i++)
        totals[insn.listed] += counts->insns[i];
}

/* Stores the union of two sorted lists of jumps in `out`, unless it is NULL, and returns its size.
 * `out` may be a's own list if that already holds every jump of b. */
static uint32_t unite_jumps(const struct counts *a, const struct counts *b, struct jump_count *out)
{
    uint32_t size = 0;
    for (uint32_t i = 0, j = 0; i < a->jump_count || j < b->jump_count; size++) {
        int order = ORDER(i == a->jump_count, j == b->jump_count);
        if (!order)
            order = order_jumps(&a->jumps[i], &b->jumps[j]);
        struct jump_count jump = order <= 0 ? a->jumps[i++] : b->jumps[j++];
        if (!order)
            jump.count += b->jumps[j++].count;
        if (out)
            out[size] = jump;
    }
    return size;
}

bool profile_add_counts(struct arena *arena, struct counts *into, const struct counts *from)
{
    uint32_t jump_count = unite_jumps(into, from, NULL);
    struct jump_count *jumps = into->jumps;
    if (jump_count > into->jump_count)
        jumps = ARENA_NEW(arena, struct jump_count, jump_count);
    if (!into->insn_count)
        into->insns = ARENA_NEW(arena, uint64_t, from->insn_count);
    if (!into->insns || (jump_count && !jumps))
        return false;

    into->jump_count = unite_jumps(into, from, jumps);
    into->jumps = jumps;
    into->calls += from->calls;
    if (from->insn_count)
        into->insn_count = from->insn_count;
    for (uint32_t i = 0; i < from->insn_count; i++)
        into->insns[i] += from->insns[i];
    return true;
}

const char *profile_find_constant(const struct profile_class *owner, uint32_t index)
{
    struct profile_constant key = {.index = index};
    const struct profile_constant *found = NULL;
    if (owner->constant_count)
        found = bsearch(&key, owner->constants, owner->constant_count, sizeof key, order_constants);
    return found ? found->text : NULL;
}
