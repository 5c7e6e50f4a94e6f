#include "class_code.h"

#include <stdlib.h>

#include "../cli.h"

static const struct crw_method *find_method(const struct crw_class *file,
                                            const struct profile_method *method)
{
    for (const struct crw_method *m = file->methods; m < file->methods + file->method_count; m++)
        if (m->code && !strcmp(must(crw_readable(&memory, m->name)), method->name) &&
            !strcmp(must(crw_readable(&memory, m->descriptor)), method->descriptor))
            return m;
    return NULL;
}

static bool can_jump(const struct crw_method *code, const struct insn *from, uint32_t to)
{
    for (uint32_t n = 0; insn_is_switch(from) && n < (uint32_t)from->value; n++)
        if (insn_switch_case(code->code, from, n).target == to)
            return true;
    return from->opcode == OP_RET || (insn_has_target(from) && from->target == to);
}

static bool falls_into(const struct insn *from, uint32_t to)
{
    return !(from->flags & OPCODE_ENDS) && from->bci + from->length == to;
}

static bool can_catch(const struct crw_method *code, uint32_t from, uint32_t to)
{
    const uint8_t *handler = code->handlers;
    for (uint32_t n = 0; n < code->handler_count; n++, handler += 8)
        if (load_u2(handler) <= from && from < load_u2(handler + 2) && load_u2(handler + 4) == to)
            return true;
    return false;
}

/* `insns` has each instruction at its bci, and a length of 0 elsewhere. */
static const char *check_steps(const struct crw_method *code, const struct insn *insns,
                               const struct counts *counts)
{
    for (uint32_t bci = 0; bci < counts->insn_count; bci++)
        if (counts->insns[bci] && !insns[bci].length)
            return FORMAT("no instruction starts at offset %u, which ran", bci);
    for (const struct jump_count *jump = counts->jumps; jump < counts->jumps + counts->jump_count;
         jump++) {
        const struct insn *from = &insns[jump->from];
        if (!from->length || !insns[jump->to].length ||
            !(jump->thrown ? can_catch(code, jump->from, jump->to)
                           : falls_into(from, jump->to) || can_jump(code, from, jump->to)))
            return FORMAT("it went from offset %u to %u, which that code cannot", jump->from,
                          jump->to);
    }
    return NULL;
}

/* Counts by offset become counts by instruction, and falling through is no longer listed. */
static void condense(const struct insn *insns, struct counts *counts)
{
    uint32_t insn_count = 0, jump_count = 0;
    for (uint32_t bci = 0; bci < counts->insn_count; bci++)
        if (insns[bci].length)
            counts->insns[insn_count++] = counts->insns[bci];
    for (uint32_t i = 0; i < counts->jump_count; i++)
        if (counts->jumps[i].thrown ||
            !falls_into(&insns[counts->jumps[i].from], counts->jumps[i].to))
            counts->jumps[jump_count++] = counts->jumps[i];
    counts->insn_count = insn_count;
    counts->jump_count = jump_count;
}

static int by_method(const void *key, const void *share)
{
    return ORDER(*(const uint32_t *)key, ((const struct profile_share *)share)->method_index);
}

static struct counts *share_of(const struct profile_thread *thread, uint32_t method_index)
{
    struct profile_share *share = NULL;
    if (thread->share_count)
        share =
            bsearch(&method_index, thread->shares, thread->share_count, sizeof *share, by_method);
    return share ? &share->counts : NULL;
}

static const char *fit(struct profile *profile, uint32_t method_index,
                       const struct crw_method *code, struct insn *insns)
{
    for (uint32_t bci = 0; bci < code->code_size; bci += insns[bci].length)
        if (!insn_decode(code->code, code->code_size, bci, &insns[bci]))
            return "that code does not decode";
    struct counts *total = &profile->methods[method_index].counts, *share;
    const char *fault = check_steps(code, insns, total);
    for (uint32_t t = 0; !fault && t < profile->thread_count; t++)
        if ((share = share_of(&profile->threads[t], method_index)))
            fault = check_steps(code, insns, share);
    if (fault)
        return fault;
    condense(insns, total);
    for (uint32_t t = 0; t < profile->thread_count; t++)
        if ((share = share_of(&profile->threads[t], method_index)))
            condense(insns, share);
    return NULL;
}

const char *class_code_supply(struct profile *profile, uint32_t method_index,
                              const struct crw_class *file)
{
    struct profile_method *method = &profile->methods[method_index];
    const struct crw_method *code = find_method(file, method);
    if (!code)
        return "that class has no such method";
    if (code->code_size != method->code_size)
        return FORMAT("it has %u bytes of code, not %u", method->code_size, code->code_size);
    struct insn *insns = must(calloc(code->code_size, sizeof *insns));
    const char *fault = fit(profile, method_index, code, insns);
    free(insns);
    if (fault)
        return fault;
    method->code = code->code;
    method->max_stack = code->max_stack;
    method->max_locals = code->max_locals;
    method->flags &= ~(uint32_t)PROFILE_NO_CODE;
    return NULL;
}
