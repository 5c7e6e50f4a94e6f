/* Adds up profiles. Memory grows with the distinct code in them, not with their number. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "merge_timing.h"
#include "order.h"

#define HASH_NONFATAL_OOM 1
#define uthash_malloc(size) arena_alloc(&merger->arena, 1, size)
#define uthash_free(pointer, size) (void)0
#include <uthash.h>

#define NONE UINT32_MAX

enum key_kind {
    KEY_CLASS,
    KEY_METHOD,
    KEY_THREAD,
    KEY_SHARE,
    KEY_SKIP,
    KEY_ALLOCATION,
    KEY_PATHLESS_ALLOCATION,
    KEY_CONTENTION,
    KEY_VM,
    KEY_COMMAND,
    KEY_OPTIONS,
    KEY_MECHANISM
};

struct key {
    enum key_kind kind;
    uint32_t numbers[3];
    const char *first, *second;
};

struct entry {
    UT_hash_handle hh;
    uint32_t index;
};

struct profile_merger {
    struct profile *into;
    struct arena arena;   /* lasts as long as the merger */
    struct arena scratch; /* lasts for one profile */
    struct entry *entries;
    struct writer key, vm, command, options, mechanism;
    struct timing_merger timing;
    uint64_t bytecodes, calls, jumps;
};

/* The profile being added, and where its methods and threads went. */
struct source {
    const struct profile *profile;
    uint32_t *first_method; /* by class; each list goes on in next_method */
    uint32_t *next_method;
    uint32_t *merged_method, *merged_thread;
};

static bool failed(const struct profile_merger *merger)
{
    return merger->arena.failed || merger->scratch.failed || merger->into->arena.failed;
}

/* Returns the index that is filed under `key`. If there is none, files `index` unless it is NONE,
 * and returns it. After a failure, returns NONE. */
static uint32_t look_up(struct profile_merger *merger, struct key key, uint32_t index)
{
    struct writer *bytes = &merger->key;
    bytes->size = 0;
    write_bytes(bytes, &key.kind, sizeof key.kind);
    write_bytes(bytes, key.numbers, sizeof key.numbers);
    if (key.first)
        write_bytes(bytes, key.first, strlen(key.first) + 1);
    if (key.second)
        write_bytes(bytes, key.second, strlen(key.second));
    if (failed(merger))
        return NONE;

    struct entry *entry;
    unsigned size = (unsigned)bytes->size;
    HASH_FIND(hh, merger->entries, bytes->bytes, size, entry);
    if (entry || index == NONE)
        return entry ? entry->index : NONE;
    entry = ARENA_NEW(&merger->arena, struct entry, 1);
    const void *copy = arena_copy(&merger->arena, bytes->bytes, size);
    if (!entry || !copy)
        return NONE;
    entry->index = index;
    HASH_ADD_KEYPTR(hh, merger->entries, copy, size, entry);
    return failed(merger) ? NONE : index;
}

/* Returns the row under `key` in one of the profile's arrays. A new one is zeroed and appended. */
static void *find_or_add(struct profile_merger *merger, struct key key, void *array,
                         uint32_t *count, size_t size)
{
    uint32_t index = look_up(merger, key, *count);
    return index == NONE ? NULL : grow_to(&merger->into->arena, array, count, index, size);
}
#define FIND_OR_ADD(merger, key, array, count)                                                     \
    find_or_add(merger, key, (void *)&(array), &(count), sizeof *(array))

static const char *keep(struct profile_merger *merger, const char *text)
{
    return arena_strdup(&merger->into->arena, text);
}

static struct key method_key(uint32_t class_index, const struct profile_method *method)
{
    return (struct key){KEY_METHOD, {class_index}, method->name, method->descriptor};
}

/* A profile taken with lineno=n says nothing about lines, and an uncounted method may lack code. */
static bool same_code(const struct profile_merger *merger, const struct profile_method *a,
                      const struct profile_method *b)
{
    if (a->code_size && b->code_size &&
        (a->code_size != b->code_size || memcmp(a->code, b->code, a->code_size) != 0))
        return false;
    if (a->counts.insn_count && b->counts.insn_count &&
        a->counts.insn_count != b->counts.insn_count)
        return false;
    return merger->into->origin != PROFILE_BPROF || !a->line_count || !b->line_count ||
           (a->line_count == b->line_count &&
            !memcmp(a->lines, b->lines, a->line_count * sizeof *a->lines));
}

static bool same_version(struct profile_merger *merger, uint32_t known, const struct source *from,
                         uint32_t class_index)
{
    const struct profile_class *owner = &from->profile->classes[class_index];
    for (uint32_t i = 0; i < owner->constant_count; i++) {
        const char *text =
            profile_find_constant(&merger->into->classes[known], owner->constants[i].index);
        if (text && strcmp(text, owner->constants[i].text) != 0)
            return false;
    }
    for (uint32_t i = from->first_method[class_index]; i != NONE; i = from->next_method[i]) {
        const struct profile_method *method = &from->profile->methods[i];
        uint32_t twin = look_up(merger, method_key(known, method), NONE);
        if (twin != NONE && !same_code(merger, &merger->into->methods[twin], method))
            return false;
    }
    return true;
}

static void add_constants(struct profile_merger *merger, struct profile_class *into,
                          const struct profile_class *from)
{
    uint32_t count = into->constant_count;
    for (uint32_t i = 0; i < from->constant_count; i++)
        count += !profile_find_constant(into, from->constants[i].index);
    if (count == into->constant_count)
        return;
    struct profile_constant *all = ARENA_NEW(&merger->into->arena, struct profile_constant, count);
    if (!all)
        return;
    for (count = 0; count < into->constant_count; count++)
        all[count] = into->constants[count];
    for (uint32_t i = 0; i < from->constant_count; i++) {
        struct profile_constant constant = from->constants[i];
        if (!profile_find_constant(into, constant.index))
            all[count++] = (struct profile_constant){constant.index, keep(merger, constant.text)};
    }
    qsort(all, count, sizeof *all, order_constants);
    into->constants = all;
    into->constant_count = count;
}

/* A method is uncounted only if it never was counted. If it was wrapped only at times, its figures
 * are lower bounds. */
static uint32_t unite_flags(uint32_t a, uint32_t b)
{
    uint32_t either = (a ^ b) & PROFILE_WRAPPED ? a | b | PROFILE_PARTIAL : a | b;
    return either & ~((a ^ b) & PROFILE_UNCOUNTED);
}

/* What hprof wrote has only the lines that were on its stacks, so there the tables are united. */
static void add_lines(struct profile *into, struct profile_method *method,
                      const struct profile_method *from)
{
    if (method->line_count && into->origin == PROFILE_BPROF)
        return;
    struct profile_line *all =
        ARENA_NEW(&into->arena, struct profile_line, (size_t)method->line_count + from->line_count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; all && (i < method->line_count || j < from->line_count);) {
        bool ours = j == from->line_count ||
                    (i < method->line_count && method->lines[i].bci <= from->lines[j].bci);
        j += ours && j < from->line_count && method->lines[i].bci == from->lines[j].bci;
        all[count++] = ours ? method->lines[i++] : from->lines[j++];
    }
    method->lines = all;
    method->line_count = count;
}

static uint32_t add_method(struct profile_merger *merger, uint32_t class_index,
                           const struct profile_method *from)
{
    struct profile *into = merger->into;
    struct profile_method *method =
        FIND_OR_ADD(merger, method_key(class_index, from), into->methods, into->method_count);
    if (!method)
        return NONE;
    if (!method->name)
        *method = (struct profile_method){
            .class_index = class_index,
            .name = keep(merger, from->name),
            .descriptor = keep(merger, from->descriptor),
            .access = from->access,
            .flags = from->flags,
        };
    if (failed(merger) || !same_code(merger, method, from))
        return NONE;
    if (!method->code_size) {
        method->code = arena_copy(&into->arena, from->code, from->code_size);
        method->code_size = from->code_size;
    }
    if (!method->max_stack && !method->max_locals) {
        method->max_stack = from->max_stack;
        method->max_locals = from->max_locals;
    }
    add_lines(into, method, from);
    method->flags = unite_flags(method->flags, from->flags);
    method->native_ns += from->native_ns;
    method->bound += from->bound;
    profile_add_counts(&into->arena, &method->counts, &from->counts);
    return (uint32_t)(method - into->methods);
}

/* False if the class lists one method twice with different code, or memory is short. */
static bool add_class(struct profile_merger *merger, struct source *from, uint32_t class_index)
{
    struct profile *into = merger->into;
    const struct profile_class *owner = &from->profile->classes[class_index];
    struct key key = {KEY_CLASS, {0}, owner->name, owner->source};
    uint32_t known;
    while ((known = look_up(merger, key, NONE)) != NONE &&
           !same_version(merger, known, from, class_index))
        key.numbers[0]++;

    struct profile_class *merged = FIND_OR_ADD(merger, key, into->classes, into->class_count);
    if (!merged)
        return false;
    if (known == NONE) {
        merged->name = keep(merger, owner->name);
        merged->source = keep(merger, owner->source);
    }
    add_constants(merger, merged, owner);
    for (uint32_t i = from->first_method[class_index]; i != NONE; i = from->next_method[i]) {
        from->merged_method[i] =
            add_method(merger, (uint32_t)(merged - into->classes), &from->profile->methods[i]);
        if (from->merged_method[i] == NONE)
            return false;
    }
    return true;
}

static bool add_classes(struct profile_merger *merger, struct source *from)
{
    const struct profile *profile = from->profile;
    from->first_method = ARENA_NEW(&merger->scratch, uint32_t, profile->class_count);
    from->next_method = ARENA_NEW(&merger->scratch, uint32_t, profile->method_count);
    from->merged_method = ARENA_NEW(&merger->scratch, uint32_t, profile->method_count);
    from->merged_thread = ARENA_NEW(&merger->scratch, uint32_t, profile->thread_count);
    if (failed(merger))
        return false;
    for (uint32_t i = 0; i < profile->class_count; i++)
        from->first_method[i] = NONE;
    for (uint32_t i = profile->method_count; i--;) {
        from->next_method[i] = from->first_method[profile->methods[i].class_index];
        from->first_method[profile->methods[i].class_index] = i;
    }
    for (uint32_t i = 0; i < profile->class_count; i++)
        if (!add_class(merger, from, i))
            return false;
    return true;
}

static void add_thread(struct profile_merger *merger, const struct source *source,
                       const struct profile_thread *from)
{
    struct profile *into = merger->into;
    struct key key = {KEY_THREAD, {from->kind}, .first = from->name};
    struct profile_thread *thread = FIND_OR_ADD(merger, key, into->threads, into->thread_count);
    if (!thread)
        return;
    if (!thread->name)
        thread->name = keep(merger, from->name);
    source->merged_thread[from - source->profile->threads] = (uint32_t)(thread - into->threads);
    thread->kind = from->kind;
    thread->members += from->members;
    thread->bytecodes += from->bytecodes;
    for (uint32_t i = 0; into->per_thread && i < from->share_count; i++) {
        uint32_t method = source->merged_method[from->shares[i].method_index];
        key = (struct key){KEY_SHARE, .numbers = {(uint32_t)(thread - into->threads), method}};
        struct profile_share *share = FIND_OR_ADD(merger, key, thread->shares, thread->share_count);
        if (!share)
            return;
        share->method_index = method;
        profile_add_counts(&into->arena, &share->counts, &from->shares[i].counts);
    }
}

static void add_skip(struct profile_merger *merger, const struct profile_skip *from)
{
    struct key key = {KEY_SKIP, {0}, from->name, from->reason};
    struct profile_skip *skip =
        FIND_OR_ADD(merger, key, merger->into->skips, merger->into->skip_count);
    if (skip && !skip->name)
        *skip = (struct profile_skip){keep(merger, from->name), keep(merger, from->reason)};
}

static bool paths_dropped(const struct profile_merger *merger)
{
    return merger->into->timing.omissions & PROFILE_PATHS_DROPPED;
}

/* `site` already has the merged profile's indexes. */
static void add_allocation(struct profile_merger *merger, struct profile_allocation site)
{
    struct key key = {paths_dropped(merger) ? KEY_PATHLESS_ALLOCATION : KEY_ALLOCATION,
                      {site.method_index, site.bci, site.path_index},
                      .first = site.class_name};
    struct profile_allocation *row =
        FIND_OR_ADD(merger, key, merger->into->allocations, merger->into->allocation_count);
    if (!row)
        return;
    site.class_name = row->class_name ? row->class_name : keep(merger, site.class_name);
    site.objects += row->objects;
    site.bytes += row->bytes;
    site.live_objects += row->live_objects;
    site.live_bytes += row->live_bytes;
    *row = site;
}

/* Once the paths are gone, the entries of one site become one. */
static void join_allocations(struct profile_merger *merger)
{
    struct profile_allocation *sites = merger->into->allocations;
    uint32_t count = merger->into->allocation_count;
    merger->into->allocations = NULL;
    merger->into->allocation_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sites[i].path_index = NONE;
        add_allocation(merger, sites[i]);
    }
}

static void add_contention(struct profile_merger *merger, struct profile_contention wait)
{
    struct key key = {
        KEY_CONTENTION, {wait.thread_index, wait.frame_index}, .first = wait.class_name};
    struct profile_contention *row =
        FIND_OR_ADD(merger, key, merger->into->contentions, merger->into->contention_count);
    if (!row)
        return;
    wait.class_name = row->class_name ? row->class_name : keep(merger, wait.class_name);
    wait.entries += row->entries;
    wait.wait_ns += row->wait_ns;
    *row = wait;
}

static void add_extras(struct profile_merger *merger, const struct source *from)
{
    for (uint32_t i = 0; i < from->profile->allocation_count; i++) {
        struct profile_allocation site = from->profile->allocations[i];
        site.method_index = from->merged_method[site.method_index];
        if (site.path_index != NONE)
            site.path_index =
                paths_dropped(merger) ? NONE : merger->timing.merged_path[site.path_index];
        add_allocation(merger, site);
    }
    for (uint32_t i = 0; i < from->profile->contention_count; i++) {
        struct profile_contention wait = from->profile->contentions[i];
        wait.thread_index = from->merged_thread[wait.thread_index];
        wait.frame_index = merger->timing.merged_frame[wait.frame_index];
        add_contention(merger, wait);
    }
}

/* Appends `text` to a list of distinct texts, and returns the list. */
static const char *add_distinct(struct profile_merger *merger, enum key_kind kind,
                                struct writer *list, const char *text)
{
    struct key key = {kind, .first = text};
    if (*text && look_up(merger, key, NONE) == NONE) {
        look_up(merger, key, 0);
        if (list->size)
            write_bytes(list, "; ", 2);
        write_bytes(list, text, strlen(text));
        writer_reserve(list, 1); /* an arena's memory is zeroed */
    }
    return list->size ? (const char *)list->bytes : "";
}

static void add_header(struct profile_merger *merger, const struct profile *from)
{
    struct profile *into = merger->into;
    into->isa = from->isa;
    into->origin = from->origin;
    into->vm = add_distinct(merger, KEY_VM, &merger->vm, from->vm);
    into->command = add_distinct(merger, KEY_COMMAND, &merger->command, from->command);
    into->options = add_distinct(merger, KEY_OPTIONS, &merger->options, from->options);
    if (from->timing.mechanism)
        into->timing.mechanism =
            add_distinct(merger, KEY_MECHANISM, &merger->mechanism, from->timing.mechanism);
    into->per_thread = from->per_thread && (into->per_thread || !merger->timing.started);
    if (merger->timing.started && into->extras != from->extras)
        into->timing.omissions |= PROFILE_EXTRAS_DIFFER;
    into->extras |= from->extras;
    into->elapsed_ns += from->elapsed_ns;
    into->runs += from->runs;
}

/* No count can overflow as long as the sum of all counts of its kind does not. */
static bool totals_fit(struct profile_merger *merger, const struct profile *from)
{
    bool overflow = false;
    for (uint32_t i = 0; i < from->method_count; i++) {
        const struct counts *counts = &from->methods[i].counts;
        overflow |= __builtin_add_overflow(merger->bytecodes, profile_bytecodes(counts),
                                           &merger->bytecodes);
        overflow |= __builtin_add_overflow(merger->calls, counts->calls, &merger->calls);

        for (uint32_t j = 0; j < counts->jump_count; j++)
            overflow |=
                __builtin_add_overflow(merger->jumps, counts->jumps[j].count, &merger->jumps);
    }
    return !overflow && figures_fit(from, &merger->timing.total);
}

struct profile_merger *profile_merge_begin(struct profile *into)
{
    struct profile_merger *merger = calloc(1, sizeof *merger);
    if (!merger)
        return NULL;
    merger->into = into;
    merger->key.arena = &merger->arena;
    merger->vm.arena = merger->command.arena = merger->options.arena = &into->arena;
    merger->mechanism.arena = &into->arena;
    merger->timing = (struct timing_merger){.into = into, .scratch = &merger->scratch};
    merger->timing.frames.arena = merger->timing.paths.arena = merger->timing.traces.arena =
        &merger->arena;
    into->vm = into->command = into->options = "";
    return merger;
}

int profile_merge_add(struct profile_merger *merger, const struct profile *from)
{
    if (merger->timing.started && from->isa != merger->into->isa)
        return ENOEXEC;
    if (merger->timing.started && from->origin != merger->into->origin)
        return EXDEV;
    if (!totals_fit(merger, from))
        return EOVERFLOW;
    struct source source = {.profile = from};
    add_header(merger, from);
    if (!add_classes(merger, &source))
        return failed(merger) ? ENOMEM : EINVAL;
    for (uint32_t i = 0; i < from->thread_count; i++)
        add_thread(merger, &source, &from->threads[i]);
    for (uint32_t i = 0; i < from->skip_count; i++)
        add_skip(merger, &from->skips[i]);
    bool had_paths = !paths_dropped(merger);
    if (!failed(merger))
        timing_merge(&merger->timing, from, source.merged_method, source.merged_thread);
    if (had_paths && paths_dropped(merger))
        join_allocations(merger);
    if (!failed(merger))
        add_extras(merger, &source);
    if (failed(merger))
        return ENOMEM;
    if (!merger->timing.started || from->started_ms < merger->into->started_ms)
        merger->into->started_ms = from->started_ms;
    merger->timing.started = true;
    arena_reset(&merger->scratch);
    return 0;
}

static int by_method(const void *left, const void *right)
{
    const struct profile_share *a = left, *b = right;
    return ORDER(a->method_index, b->method_index);
}

void profile_merge_end(struct profile_merger *merger)
{
    for (uint32_t i = 0; i < merger->into->thread_count; i++) {
        struct profile_thread *thread = &merger->into->threads[i];
        if (!merger->into->per_thread)
            thread->share_count = 0;
        if (thread->share_count)
            qsort(thread->shares, thread->share_count, sizeof *thread->shares, by_method);
    }
    timing_merge_end(&merger->timing);
    arena_release(&merger->scratch);
    arena_release(&merger->arena);
    free(merger);
}
