/* Turns the ledger's cells into the profile's paths. */
#include <stdlib.h>

#include "paths.h"

struct forest {
    struct catalog *catalog;
    uint32_t (*native_method)(struct catalog *, uint32_t);
    struct arena arena;
    uint32_t *methods;           /* per callee: its index in the profile, plus one */
    uint32_t *places;            /* per node: its latest path in the profile, plus one */
    uint32_t *chain;             /* nodes that wait for their ancestors */
    uint32_t thread, first_path; /* of the row in hand */
};

static uint32_t method_of(struct forest *f, uint32_t node)
{
    if (node <= CONTEXT_FOLDED)
        return catalog_label(f->catalog, node == CONTEXT_ROOT ? "[outside Java]" : "[folded]");
    uint32_t callee = contexts_at(node)->callee;
    if (!f->methods[callee])
        f->methods[callee] = 1 + (callee >= FIRST_NATIVE_CALLEE
                                      ? f->native_method(f->catalog, callee - FIRST_NATIVE_CALLEE)
                                      : catalog_method(f->catalog, classes_method(callee)));
    return f->methods[callee] - 1;
}

static bool is_placed(const struct forest *f, uint32_t node)
{
    return f->places[node] > f->first_path;
}

/* Adds the node's path to the profile if need be, after those of its ancestors. */
static struct profile_path *place(struct forest *f, uint32_t node)
{
    struct profile *p = catalog_profile(f->catalog);
    struct profile_timing *t = &p->timing;
    uint32_t waiting = 0;
    for (uint32_t n = node; !is_placed(f, n) && (n != CONTEXT_ROOT || n == node);
         n = contexts_at(n)->parent) {
        f->chain[waiting++] = n;
        if (n == CONTEXT_ROOT)
            break;
    }
    while (waiting) {
        uint32_t n = f->chain[--waiting], parent = contexts_at(n)->parent;
        struct profile_path *paths = arena_grow(&p->arena, t->paths, t->path_count, sizeof *paths);
        if (!paths)
            return NULL;
        t->paths = paths;
        paths[t->path_count] =
            (struct profile_path){parent == CONTEXT_ROOT ? PROFILE_NONE : f->places[parent] - 1,
                                  f->thread,
                                  method_of(f, n),
                                  0,
                                  0,
                                  0};
        f->places[n] = ++t->path_count;
    }
    return &t->paths[f->places[node] - 1];
}

static void add_row(struct forest *f, const struct tally *tally)
{
    for (const struct tally_path *from = tally->paths; from; from = from->next) {
        struct profile_path *to = place(f, from->node);
        if (!to)
            return;
        const struct method *method =
            from->node > CONTEXT_FOLDED ? classes_method(contexts_at(from->node)->callee) : NULL;
        uint64_t bytecodes =
            from->bytecodes + (method ? from->calls * (uint64_t)method->weights[0] : 0);
        to->calls = from->calls;
        to->self_bytecodes = bytecodes > INT64_MAX ? 0 : bytecodes;
        to->self_ns = from->ns;
    }
}

void paths_add_to(struct catalog *catalog, const struct ledger *ledger,
                  uint32_t (*native_method)(struct catalog *, uint32_t))
{
    struct profile *p = catalog_profile(catalog);
    struct forest f = {.catalog = catalog, .native_method = native_method};
    f.methods = ARENA_NEW(&f.arena, uint32_t, 1 << CALLEE_BITS);
    f.places = ARENA_NEW(&f.arena, uint32_t, 1 << CONTEXT_BITS);
    f.chain = ARENA_NEW(&f.arena, uint32_t, 1 << CONTEXT_BITS);
    for (; f.thread < ledger->row_count && !f.arena.failed; f.thread++) {
        f.first_path = p->timing.path_count;
        if (ledger->rows[f.thread].tally)
            add_row(&f, ledger->rows[f.thread].tally);
    }
    p->arena.failed |= f.arena.failed;
    arena_release(&f.arena);
}
