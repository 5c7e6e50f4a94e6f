#include "reveal.h"

#include <pthread.h>

#include "switches.h"

/* An instruction that keeps failing to resolve would otherwise be slow for ever. */
enum { MOST_TRIES = 16 };

/* A class as the code of one loader names it: how often it has been tried for loading, and for
 * initialising. MOST_TRIES also stands for done. */
struct resolved {
    uint8_t tries[2];
    UT_hash_handle hh;
};

struct site {
    struct insn insn;
    struct crw_text owner, name;
    bool is_static;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static atomic_bool failed;

static struct site site_at(const struct step_method *method, uint32_t bci)
{
    const struct crw_class *pool = &method->owner->pool;
    struct site site;
    isa_decode(&method->data, bci, &site.insn);
    struct crw_member member = crw_member(pool, site.insn.index);
    site.owner = crw_class_name(pool, member.owner);
    site.name = crw_utf8(pool, member.name);
    site.is_static = site.insn.opcode == OP_GETSTATIC || site.insn.opcode == OP_PUTSTATIC ||
                     site.insn.opcode == OP_INVOKESTATIC;
    return site;
}

static bool starts_with(struct crw_text text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

/* Each of these is linked by Java code of its own. */
static bool links_itself(const struct site *site)
{
    return site->insn.opcode == OP_INVOKEDYNAMIC ||
           (site->insn.opcode == OP_INVOKEVIRTUAL &&
            (crw_text_is(site->owner, "java/lang/invoke/VarHandle") ||
             (crw_text_is(site->owner, "java/lang/invoke/MethodHandle") &&
              starts_with(site->name, "invoke"))));
}

/* The interpreter runs a few methods of the JDK without entering them, such as Reference.get. */
static bool enters_a_method(const struct site *site)
{
    return site->insn.opcode >= OP_INVOKEVIRTUAL && site->insn.opcode != OP_INVOKEDYNAMIC &&
           !starts_with(site->owner, "java/lang/") && !starts_with(site->owner, "java/util/zip/") &&
           !crw_text_is(site->name, "get");
}

/* Counts a try, or with `done` the last one. Returns whether there was one left. */
static bool try_owner(struct step_loader *loader, const struct site *site, bool done)
{
    struct resolved *known;
    pthread_mutex_lock(&lock);
    HASH_FIND(hh, loader->resolved, site->owner.bytes, site->owner.size, known);
    if (!known && (known = ARENA_NEW(&arena, struct resolved, 1)))
        HASH_ADD_KEYPTR(hh, loader->resolved, site->owner.bytes, site->owner.size, known);
    bool left = known && known->tries[site->is_static] < MOST_TRIES;
    if (left && done)
        known->tries[0] = known->tries[site->is_static] = MOST_TRIES;
    else if (left)
        known->tries[site->is_static]++;
    pthread_mutex_unlock(&lock);
    return left;
}

void reveal_begin(struct stepper *stepper, jthread thread, struct step_method *method, uint32_t bci)
{
    struct site site = site_at(method, bci);
    struct step_loader *loader = method->owner->loader;
    bool once = links_itself(&site);
    /* The boot loader runs no Java. */
    bool hides = once || (site.owner.size && (site.is_static || loader->object) &&
                          try_owner(loader, &site, false));
    if (once || !hides)
        method->places[bci].kind = PLACE_RUNS;
    struct location after = {stepper->top->id, bci + site.insn.length};
    if (!hides)
        return;
    if (!enters_a_method(&site) && !switches_set_breakpoint(after)) {
        method->places[bci].kind = PLACE_RUNS;
        failed = true;
        return;
    }
    stepper->revealing = (struct location){after.id, bci};
    switches_await_entry(thread, true);
}

/* Once the instruction has got to its own callee, or has run no code, its class is ready. */
void reveal_end(struct stepper *stepper, jthread thread, const struct step_method *callee)
{
    const struct step_method *method = stepper->top->entry->method;
    struct location at = stepper->revealing;
    struct site site = site_at(method, at.bci);
    stepper->revealing.id = NULL;
    if (!links_itself(&site) && (!callee || crw_text_is(site.name, callee->data.name)))
        try_owner(method->owner->loader, &site, true);
    if (!enters_a_method(&site))
        switches_clear_breakpoint((struct location){at.id, at.bci + site.insn.length});
    switches_await_entry(thread, false);
}

bool reveal_failed(void)
{
    return failed;
}
