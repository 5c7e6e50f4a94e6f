#include "catalog.h"

#include <stdlib.h>

#include "assemble.h"
#include "hash.h"
#include "options.h"

/* A class of the profile, at the same index. */
struct owner {
    const struct version *version; /* NULL while it has only methods without probes */
    bool *used;                    /* per constant */
    uint32_t first_method;         /* its methods are chained through catalog.next_method */
    uint32_t namesake;             /* an earlier class of the same name, or PROFILE_NONE */
};

/* The latest class, or the thread, of a name. */
struct named {
    uint32_t index;
    UT_hash_handle hh;
};

struct catalog {
    struct profile *profile;
    struct arena arena, per_class;
    struct owner *owners;
    uint32_t *next_method;
    struct named *classes, *threads;
    const struct version *parsed; /* what `cls` holds */
    struct crw_class cls;
};

struct catalog *catalog_open(struct profile *profile)
{
    struct catalog *c = calloc(1, sizeof *c);
    if (c)
        c->profile = profile;
    return c;
}

struct profile *catalog_profile(struct catalog *c)
{
    return c->profile;
}

static uint32_t fail(struct catalog *c)
{
    c->arena.failed = true;
    return PROFILE_NONE;
}

static uint32_t find_name(struct named *table, const char *name)
{
    struct named *entry;
    HASH_FIND(hh, table, name, (unsigned)strlen(name), entry);
    return entry ? entry->index : PROFILE_NONE;
}

/* `name` must outlast the table. A name that is there already gets the new index. */
static uint32_t set_name(struct catalog *c, struct named **table, const char *name, uint32_t index)
{
    struct named *entry;
    HASH_FIND(hh, *table, name, (unsigned)strlen(name), entry);
    if (!entry && (entry = ARENA_NEW(&c->arena, struct named, 1)))
        HASH_ADD_KEYPTR(hh, *table, name, (unsigned)strlen(name), entry);
    return entry && entry->hh.tbl ? (entry->index = index) : fail(c);
}

static bool parse(struct catalog *c, const struct version *version)
{
    if (c->parsed == version)
        return true;
    arena_reset(&c->per_class);
    bool whole = crw_class_parse(&c->per_class, version->bytes, version->size, &c->cls) == CRW_OK;
    c->parsed = whole ? version : NULL;
    c->arena.failed |= !whole;
    return whole;
}

static uint32_t add_class(struct catalog *c, const char *name)
{
    struct profile *p = c->profile;
    struct profile_class *classes =
        arena_grow(&p->arena, p->classes, p->class_count, sizeof *classes);
    struct owner *owners = arena_grow(&c->arena, c->owners, p->class_count, sizeof *owners);
    name = arena_strdup(&p->arena, name);
    if (!classes || !owners || !name)
        return fail(c);
    p->classes = classes;
    c->owners = owners;
    classes[p->class_count] = (struct profile_class){.name = name, .source = ""};
    owners[p->class_count] =
        (struct owner){.first_method = PROFILE_NONE, .namesake = find_name(c->classes, name)};
    return set_name(c, &c->classes, name, p->class_count++);
}

/* The class that has just been parsed. It takes over an entry that was made by name alone. */
static uint32_t parsed_class(struct catalog *c)
{
    const char *name = crw_readable_class(&c->per_class, c->cls.name);
    if (!name)
        return fail(c);
    uint32_t index = find_name(c->classes, name);
    while (index != PROFILE_NONE && c->owners[index].version &&
           c->owners[index].version != c->parsed)
        index = c->owners[index].namesake;
    index = index == PROFILE_NONE ? add_class(c, name) : index;
    if (index == PROFILE_NONE || c->owners[index].version)
        return index;
    c->profile->classes[index].source = crw_readable(&c->profile->arena, c->cls.source);
    c->owners[index].used = ARENA_NEW(&c->arena, bool, c->cls.pool_count);
    c->owners[index].version = c->owners[index].used ? c->parsed : NULL;
    return c->owners[index].used ? index : fail(c);
}

/* Finds a method, or adds it as `fresh` describes it. */
static uint32_t intern(struct catalog *c, struct profile_method fresh)
{
    struct profile *p = c->profile;
    if (fresh.class_index == PROFILE_NONE || !fresh.name || !fresh.descriptor)
        return fail(c);
    struct owner *owner = &c->owners[fresh.class_index];
    for (uint32_t i = owner->first_method; i != PROFILE_NONE; i = c->next_method[i])
        if (strcmp(p->methods[i].name, fresh.name) == 0 &&
            strcmp(p->methods[i].descriptor, fresh.descriptor) == 0)
            return i;
    struct profile_method *methods =
        arena_grow(&p->arena, p->methods, p->method_count, sizeof fresh);
    uint32_t *next = arena_grow(&c->arena, c->next_method, p->method_count, sizeof *next);
    fresh.name = arena_strdup(&p->arena, fresh.name);
    fresh.descriptor = arena_strdup(&p->arena, fresh.descriptor);
    if (!methods || !next || !fresh.name || !fresh.descriptor)
        return fail(c);
    p->methods = methods;
    c->next_method = next;
    methods[p->method_count] = fresh;
    next[p->method_count] = owner->first_method;
    return owner->first_method = p->method_count++;
}

static int by_bci(const void *left, const void *right)
{
    const struct profile_line *a = left, *b = right;
    return a->bci != b->bci ? (a->bci > b->bci) - (a->bci < b->bci)
                            : (a->line > b->line) - (a->line < b->line);
}

void catalog_set_lines(struct catalog *c, uint32_t method_index, const struct profile_line *lines,
                       size_t count)
{
    struct profile_method *to = &c->profile->methods[method_index];
    if (!options.lineno || !count)
        return;
    to->lines = arena_copy(&c->profile->arena, lines, count * sizeof *lines);
    to->line_count = to->lines ? (uint32_t)count : 0;
    if (to->lines)
        qsort(to->lines, count, sizeof *lines, by_bci);
}

static void copy_lines(struct catalog *c, const struct crw_method *from, uint32_t index)
{
    struct writer lines = {.arena = &c->per_class};
    struct reader r = {from->code_attributes, from->code_end, false};
    for (uint32_t n = read_u2(&r); n > 0; n--) {
        struct crw_attribute table = crw_read_attribute(&c->cls, &r);
        uint32_t count = crw_text_is(table.name, "LineNumberTable") ? read_u2(&table.body) : 0;
        for (; count > 0; count--) {
            struct profile_line line = {read_u2(&table.body), 0};
            line.line = read_u2(&table.body);
            write_bytes(&lines, &line, sizeof line);
        }
    }
    catalog_set_lines(c, index, (const void *)lines.bytes,
                      lines.size / sizeof(struct profile_line));
    c->arena.failed |= c->per_class.failed;
}

/* Gives a method its code, with counts of zero. */
static void describe(struct catalog *c, const struct crw_method *from, uint32_t index)
{
    struct profile_method *to = &c->profile->methods[index];
    struct insn insn;
    to->flags = is_intrinsic(&c->cls, from) ? PROFILE_INTRINSIC : 0U;
    to->access = from->access;
    to->max_stack = from->max_stack;
    to->max_locals = from->max_locals;
    to->code = from->code;
    to->code_size = from->code_size;
    for (uint32_t bci = 0; insn_decode(from->code, from->code_size, bci, &insn);
         bci += insn.length) {
        to->counts.insn_count++;
        if (insn_has_constant(&insn) && insn.index < c->cls.pool_count)
            c->owners[to->class_index].used[insn.index] = true;
    }
    copy_lines(c, from, index);
}

uint32_t catalog_method(struct catalog *c, const struct method *method)
{
    if (!parse(c, method->version))
        return PROFILE_NONE;
    const struct crw_method *from = &c->cls.methods[method->index];
    uint32_t index = intern(c, (struct profile_method){
                                   .class_index = parsed_class(c),
                                   .name = crw_readable(&c->per_class, from->name),
                                   .descriptor = crw_readable(&c->per_class, from->descriptor),
                                   .flags = PROFILE_UNCOUNTED,
                               });
    if (index != PROFILE_NONE && c->profile->methods[index].flags & PROFILE_UNCOUNTED)
        describe(c, from, index);
    return index;
}

struct crw_plan *catalog_plan(struct catalog *c, struct arena *arena, const struct method *method)
{
    return parse(c, method->version) ? crw_replan(arena, &c->cls, method->index,
                                                  &method->version->options, &method->probed)
                                     : NULL;
}

uint32_t catalog_class(struct catalog *c, const char *name, bool fresh)
{
    uint32_t index = fresh ? PROFILE_NONE : find_name(c->classes, name);
    return index == PROFILE_NONE ? add_class(c, name) : index;
}

uint32_t catalog_uncounted(struct catalog *c, const char *class_name, const char *name,
                           const char *descriptor, uint32_t access)
{
    return intern(c, (struct profile_method){.class_index = catalog_class(c, class_name, false),
                                             .name = name,
                                             .descriptor = descriptor,
                                             .access = access,
                                             .flags = PROFILE_UNCOUNTED});
}

uint32_t catalog_symbol(struct catalog *c, const char *library, const char *name)
{
    uint32_t index = catalog_uncounted(c, library, name, "", 0);
    if (index != PROFILE_NONE)
        c->profile->methods[index].flags |= PROFILE_SYMBOL;
    return index;
}

uint32_t catalog_label(struct catalog *c, const char *label)
{
    return catalog_symbol(c, PROFILE_VM_CLASS, label);
}

uint32_t catalog_new_thread(struct catalog *c, const char *name)
{
    struct profile *p = c->profile;
    struct profile_thread *threads =
        arena_grow(&p->arena, p->threads, p->thread_count, sizeof *threads);
    name = arena_strdup(&p->arena, name);
    if (!threads || !name)
        return fail(c);
    p->threads = threads;
    threads[p->thread_count] = (struct profile_thread){.name = name, .members = 1};
    return set_name(c, &c->threads, name, p->thread_count++);
}

uint32_t catalog_find_thread(struct catalog *c, const char *name)
{
    char blurred[LONGEST_BLURRED];
    uint32_t index = find_name(c->threads, name);
    if (index == PROFILE_NONE && blur_thread_name(name, blurred))
        index = find_name(c->threads, blurred);
    return index == PROFILE_NONE ? find_name(c->threads, OTHER_THREADS) : index;
}

uint32_t catalog_thread(struct catalog *c, const char *name)
{
    uint32_t index = catalog_find_thread(c, name);
    return index == PROFILE_NONE ? catalog_new_thread(c, name) : index;
}

static void list_constants(struct catalog *c, const bool *used, struct profile_class *to)
{
    struct arena *arena = &c->profile->arena;
    size_t count = 0;
    for (uint32_t i = 0; i < c->cls.pool_count; i++)
        count += used[i];
    to->constants = ARENA_NEW(arena, struct profile_constant, count);
    for (uint32_t i = 0; i < c->cls.pool_count && to->constants; i++)
        if (used[i])
            to->constants[to->constant_count++] =
                (struct profile_constant){i, crw_readable_constant(arena, &c->cls, i)};
}

bool catalog_close(struct catalog *c)
{
    struct profile *p = c->profile;
    for (uint32_t i = 0; i < p->class_count; i++)
        if (c->owners[i].version && parse(c, c->owners[i].version))
            list_constants(c, c->owners[i].used, &p->classes[i]);
    for (struct profile_method *m = p->methods; m && m < p->methods + p->method_count; m++)
        if (m->counts.insn_count && !m->counts.insns)
            m->counts.insns = ARENA_NEW(&p->arena, uint64_t, m->counts.insn_count);
    bool whole = !c->arena.failed && !p->arena.failed;
    HASH_CLEAR(hh, c->classes);
    HASH_CLEAR(hh, c->threads);
    arena_release(&c->per_class);
    arena_release(&c->arena);
    free(c);
    return whole;
}
