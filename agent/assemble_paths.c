/* Turns the ledger's cells into the profile's paths. */
#include "budget.h"
#include "paths.h"

#define NONE PROFILE_NONE

struct forest {
    struct catalog *catalog;
    uint32_t (*native_method)(struct catalog *, uint32_t);
    struct arena arena;
    uint32_t *methods;           /* per method id: its index in the profile, plus one */
    uint32_t *places;            /* per node's rank: its latest path in the profile, plus one */
    uint32_t *chain;             /* nodes that wait for their ancestors */
    uint32_t thread, first_path; /* of the row in hand */
};

static uint32_t method_of(struct forest *f, uint32_t node)
{
    if (node <= CONTEXT_FOLDED)
        return catalog_label(f->catalog,
                             node == CONTEXT_ROOT ? PATHS_OUTSIDE_JAVA : PROFILE_FOLDED);
    uint32_t callee = contexts_at(node)->callee;
    if (callee >= FIRST_NATIVE_CALLEE)
        return f->native_method(f->catalog, callee - FIRST_NATIVE_CALLEE);
    if (!f->methods[callee])
        f->methods[callee] = 1 + catalog_method(f->catalog, classes_method(callee));
    return f->methods[callee] - 1;
}

static uint32_t *place_of(const struct forest *f, uint32_t node)
{
    return &f->places[contexts_rank(node)];
}

static bool is_placed(const struct forest *f, uint32_t node)
{
    return *place_of(f, node) > f->first_path;
}

bool paths_append(struct profile *p, uint32_t parent, uint32_t thread, uint32_t method)
{
    struct profile_timing *t = &p->timing;
    struct profile_path *paths = arena_grow(&p->arena, t->paths, t->path_count, sizeof *paths);
    if (!paths)
        return false;
    t->paths = paths;
    paths[t->path_count++] = (struct profile_path){parent, thread, .method_index = method};
    return true;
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
        if (!paths_append(p, parent == CONTEXT_ROOT ? NONE : *place_of(f, parent) - 1, f->thread,
                          method_of(f, n)))
            return NULL;
        *place_of(f, n) = t->path_count;
    }
    return &t->paths[*place_of(f, node) - 1];
}

static void add_row(struct forest *f, const struct tally *tally)
{
    for (const struct tally_path *from = tally->paths; from; from = from->next) {
        const struct method *method =
            from->node > CONTEXT_FOLDED ? classes_method(contexts_at(from->node)->callee) : NULL;
        uint64_t bytecodes =
            from->bytecodes + (method ? from->calls * (uint64_t)method->weights[0] : 0);
        bytecodes = bytecodes > INT64_MAX ? 0 : bytecodes;
        struct profile_path *to =
            from->calls || bytecodes || from->ns ? place(f, from->node) : NULL;
        if (!to)
            continue;
        to->calls = from->calls;
        to->self_bytecodes = bytecodes;
        to->self_ns = from->ns;
    }
}

void paths_add_to(struct catalog *catalog, const struct ledger *ledger,
                  uint32_t (*native_method)(struct catalog *, uint32_t))
{
    struct profile *p = catalog_profile(catalog);
    struct forest f = {.catalog = catalog, .native_method = native_method};
    f.methods = ARENA_NEW(&f.arena, uint32_t, classes_method_count());
    f.places = ARENA_NEW(&f.arena, uint32_t, contexts_rank_limit());
    f.chain = ARENA_NEW(&f.arena, uint32_t, contexts_rank_limit());
    for (; f.thread < ledger->row_count && !f.arena.failed; f.thread++) {
        f.first_path = p->timing.path_count;
        if (ledger->rows[f.thread].tally)
            add_row(&f, ledger->rows[f.thread].tally);
    }
    if (contexts_lack_memory() && profile_find_label(p, PROFILE_FOLDED) != NONE)
        budget_reached(BUDGET_PATHS);
    p->arena.failed |= f.arena.failed;
    arena_release(&f.arena);
}
