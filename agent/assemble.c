#include "assemble.h"

#include <stdlib.h>

#include "opcodes.h"
#include "options.h"

struct assembly {
    const struct ledger *ledger;
    struct profile *profile;
    struct arena per_class, per_method;
    const struct version *version; /* that `cls` was parsed from */
    struct crw_class cls;
    bool *used; /* per constant */
};

static int by_bci(const void *left, const void *right)
{
    const struct profile_line *a = left, *b = right;
    return a->bci != b->bci ? (a->bci > b->bci) - (a->bci < b->bci)
                            : (a->line > b->line) - (a->line < b->line);
}

static void copy_lines(struct assembly *a, const struct crw_method *from, struct profile_method *to)
{
    struct writer lines = {.arena = &a->per_method};
    struct reader r = {from->code_attributes, from->code_end, false};
    for (uint32_t n = read_u2(&r); n > 0; n--) {
        struct crw_attribute table = crw_read_attribute(&a->cls, &r);
        uint32_t count = crw_text_is(table.name, "LineNumberTable") ? read_u2(&table.body) : 0;
        for (; count > 0; count--) {
            struct profile_line line = {read_u2(&table.body), 0};
            line.line = read_u2(&table.body);
            write_bytes(&lines, &line, sizeof line);
        }
    }
    to->lines = arena_copy(&a->profile->arena, lines.bytes, lines.size);
    to->line_count = to->lines ? (uint32_t)(lines.size / sizeof *to->lines) : 0;
    if (to->line_count)
        qsort(to->lines, to->line_count, sizeof *to->lines, by_bci);
}

static void note_constants(struct assembly *a, const struct crw_method *method)
{
    struct insn insn;
    for (uint32_t bci = 0; insn_decode(method->code, method->code_size, bci, &insn);
         bci += insn.length)
        if (insn_has_constant(&insn) && insn.index < a->cls.pool_count)
            a->used[insn.index] = true;
}

static void finish_class(struct assembly *a)
{
    struct profile *p = a->profile;
    struct profile_class *cls = &p->classes[p->class_count++];
    size_t count = 0;
    for (uint32_t i = 0; i < a->cls.pool_count; i++)
        count += a->used[i];
    cls->name = crw_readable_class(&p->arena, a->cls.name);
    cls->source = crw_readable(&p->arena, a->cls.source);
    cls->constants = ARENA_NEW(&p->arena, struct profile_constant, count);
    for (uint32_t i = 0; i < a->cls.pool_count && cls->constants; i++)
        if (a->used[i])
            cls->constants[cls->constant_count++] =
                (struct profile_constant){i, crw_readable_constant(&p->arena, &a->cls, i)};
}

static bool begin_class(struct assembly *a, const struct version *version)
{
    if (a->version)
        finish_class(a);
    arena_reset(&a->per_class);
    a->version = version;
    if (crw_class_parse(&a->per_class, version->bytes, version->size, &a->cls) != CRW_OK)
        return false;
    a->used = ARENA_NEW(&a->per_class, bool, a->cls.pool_count);
    return a->used != NULL;
}

static bool solve(struct assembly *a, const struct crw_plan *plan, const struct tally_entry *entry,
                  struct counts *out, uint64_t *error)
{
    return crw_solve(&a->profile->arena, &a->per_method, plan, entry->values, entry->stops,
                     entry->stop_count, out, error);
}

static bool add_shares(struct assembly *a, const struct crw_plan *plan, uint32_t id,
                       uint64_t *error)
{
    struct profile *p = a->profile;
    for (uint32_t t = 0; t < p->thread_count && p->per_thread; t++) {
        const struct tally_entry *entry = table_get(&a->ledger->rows[t].tally->by_method, id);
        struct profile_thread *thread = &p->threads[t];
        if (!entry)
            continue;
        thread->shares =
            arena_grow(&p->arena, thread->shares, thread->share_count, sizeof *thread->shares);
        if (!thread->shares)
            return false;
        struct profile_share *share = &thread->shares[thread->share_count++];
        share->method_index = p->method_count;
        if (!solve(a, plan, entry, &share->counts, error))
            return false;
    }
    return true;
}

static bool add_method(struct assembly *a, const struct tally_entry *entry)
{
    const struct method *method = entry->method;
    if (method->version != a->version && !begin_class(a, method->version))
        return false;
    struct profile *p = a->profile;
    const struct crw_method *from = &a->cls.methods[method->index];
    struct profile_method *to = &p->methods[p->method_count];
    *to = (struct profile_method){
        .class_index = p->class_count,
        .name = crw_readable(&p->arena, from->name),
        .descriptor = crw_readable(&p->arena, from->descriptor),
        .access = from->access,
        .bound = entry->bound,
        .code = from->code,
        .code_size = from->code_size,
    };
    arena_reset(&a->per_method);
    const struct crw_plan *plan =
        crw_replan(&a->per_method, &a->cls, method->index, &a->version->options, &method->probed);
    if (!plan || !solve(a, plan, entry, &to->counts, &to->bound) ||
        !add_shares(a, plan, method_id(method), &to->bound))
        return false;
    to->flags =
        (to->bound ? PROFILE_INEXACT : 0U) | (is_intrinsic(&a->cls, from) ? PROFILE_INTRINSIC : 0U);
    if (options.lineno)
        copy_lines(a, from, to);
    note_constants(a, from);
    p->method_count++;
    return !a->per_method.failed;
}

static bool add_threads(const struct ledger *ledger, struct profile *p)
{
    p->threads = ARENA_NEW(&p->arena, struct profile_thread, ledger->row_count);
    for (uint32_t t = 0; t < ledger->row_count && p->threads; t++) {
        const struct ledger_row *row = &ledger->rows[t];
        if (row->tally && row->tally->arena.failed)
            return false;
        p->threads[p->thread_count++] = (struct profile_thread){
            row->name, row->members, row->bytecodes > INT64_MAX ? 0 : row->bytecodes, NULL, 0};
    }
    return !ledger->total.arena.failed;
}

bool assemble_profile(const struct ledger *ledger, struct profile *profile)
{
    struct assembly a = {.ledger = ledger, .profile = profile};
    size_t most = 0;
    for (const struct tally_entry *entry = ledger->total.entries; entry; entry = entry->next)
        most++;
    profile->per_thread = options.thread;
    profile->classes = ARENA_NEW(&profile->arena, struct profile_class, most);
    profile->methods = ARENA_NEW(&profile->arena, struct profile_method, most);
    bool whole = add_threads(ledger, profile) && !profile->arena.failed;
    for (uint32_t id = 0, count = classes_method_count(); id < count && whole; id++) {
        const struct tally_entry *entry = table_get(&ledger->total.by_method, id);
        whole = !entry || add_method(&a, entry);
    }
    if (whole && a.version)
        finish_class(&a);
    arena_release(&a.per_class);
    arena_release(&a.per_method);
    return whole && !profile->arena.failed;
}
