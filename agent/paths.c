/* The probes of cpu=times that are written in C: all of them in the array style, and off-heap
 * those for JNI methods and for a miss in the cache.  enum crw_move describes frames. */
#include "paths.h"

#include "budget.h"
#include "options.h"
#include "origin.h"
#include "runtime/runtime.h"
#include "threads.h"

enum {
    NODE_MASK = (1 << CONTEXT_BITS) - 1,
    PAGED_CELL_BYTES = sizeof(struct cell) + sizeof(void *)
};
#define NOT_ENTERED UINT32_MAX

static struct cell *find_cell(const struct walker *walker, uint32_t node)
{
    if (walker->flat)
        return &walker->flat[node];
    return walker->paged ? table_get(walker->paged, node) : NULL;
}

/* No call may be lost, so at the cap it is the tree that stops growing. When memory is short, the
 * arena says so at the dump. */
static struct cell *make_cell(struct walker *walker, uint32_t node)
{
    static struct cell lost;
    struct cell *cell = find_cell(walker, node);
    if (cell)
        return cell;
    if (budget_take(BUDGET_PATHS, PAGED_CELL_BYTES))
        walker->booked += PAGED_CELL_BYTES;
    else
        contexts_close();
    if (!walker->paged)
        walker->paged = ARENA_NEW(&walker->arena, struct table, 1);
    cell = ARENA_NEW(&walker->arena, struct cell, 1);
    return cell && walker->paged && table_set(walker->paged, &walker->arena, node, cell) ? cell
                                                                                         : &lost;
}

static uint64_t position(const struct walker *walker)
{
    return walker->flat ? walker->flat[CONTEXT_ROOT].current : walker->current;
}

static uint32_t current_node(const struct walker *walker)
{
    return position(walker) & NODE_MASK;
}

static void stand(struct walker *walker, uint64_t after_throw, uint64_t node)
{
    uint64_t both = (after_throw & NODE_MASK) << CONTEXT_BITS | (node & NODE_MASK);
    if (walker && walker->flat) {
        walker->flat[CONTEXT_ROOT].current = both;
    } else if (walker) {
        walker->current = both;
        atomic_store_explicit(&walker->innermost, make_cell(walker, node & NODE_MASK),
                              memory_order_relaxed);
    }
}

static void move_to(struct walker *walker, uint32_t node)
{
    stand(walker, node, node);
}

/* How many frames lie between the method that is being entered and the nearest one with
 * probes, if that is `constructor`. Otherwise -1. */
static int distance_to(JNIEnv *env, const struct method *constructor)
{
    enum { FRAMES = 64 };
    jvmtiFrameInfo frames[FRAMES];
    jint count = 0;
    struct arena scratch = {0};
    struct origin origin = {0};
    int distance = -2;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, FRAMES, frames, &count);
    for (jint i = 0; i < count && (distance < 0 || !origin.method); i++) {
        arena_reset(&scratch);
        distance += !origin_find(env, &scratch, frames[i].method, &origin) || !origin.is_runtime;
    }
    arena_release(&scratch);
    bool found = distance >= 0 && origin.method;
    return (found ? origin.method == constructor : count == FRAMES) ? distance : -1;
}

static bool is_unsure(uint64_t found, uint32_t callee)
{
    uint32_t outer = found >> CONTEXT_BITS & NODE_MASK, parent = found & NODE_MASK;
    return outer != parent && *contexts_super(contexts_at(parent)->callee) != callee + 1;
}

/* Returns the frame for a call from where the thread was `found`. During a constructor's super(),
 * the callee is that, or is called by one that has no probes. Or such a one has thrown, and code
 * without probes has caught that, so that the constructor is gone. Only the stack can tell. */
static uint64_t frame_for(JNIEnv *env, uint64_t found, uint32_t callee)
{
    uint32_t outer = found >> CONTEXT_BITS & NODE_MASK, parent = found & NODE_MASK;
    uint32_t caller = contexts_at(parent)->callee;
    int distance = 0;
    if (is_unsure(found, callee)) {
        distance = env ? distance_to(env, classes_method(caller)) : 1;
        if (distance == 0)
            *contexts_super(caller) = callee + 1;
        else if (distance < 0)
            parent = outer;
    }
    uint32_t node = contexts_child(parent, callee);
    if (distance == 0 && env) /* probes never look up a JNI method */
        contexts_cache(outer, parent, callee, node);
    return ((uint64_t)outer << CONTEXT_BITS | parent) << CONTEXT_BITS | node;
}

static uint64_t enter(JNIEnv *env, struct walker *walker, uint32_t callee)
{
    uint64_t frame = frame_for(env, position(walker), callee);
    make_cell(walker, frame & NODE_MASK)->calls++;
    move_to(walker, frame & NODE_MASK);
    return frame;
}

void paths_tick(uint64_t ns)
{
    struct walker *walker = threads_walker();
    struct cell *cell = !walker        ? NULL
                        : walker->flat ? &walker->flat[current_node(walker)]
                                       : walker->innermost;
    if (cell)
        cell->ns += ns;
}

uint32_t paths_enter_native(uint32_t native)
{
    struct walker *walker = contexts_started() && threads_current() ? threads_walker() : NULL;
    return walker ? enter(NULL, walker, FIRST_NATIVE_CALLEE + native) >> CONTEXT_BITS & NODE_MASK
                  : NOT_ENTERED;
}

void paths_leave_native(uint32_t entered)
{
    if (entered != NOT_ENTERED)
        move_to(threads_walker(), entered);
}

void paths_mount(struct walker *walker, uint32_t node)
{
    if (!walker)
        return;
    walker->before_mount = current_node(walker);
    if (node)
        move_to(walker, node);
}

uint32_t paths_unmount(struct walker *walker)
{
    if (!walker)
        return CONTEXT_ROOT;
    uint32_t node = current_node(walker);
    move_to(walker, walker->before_mount);
    return node;
}

/* Any code can call the runtime's natives, and frames from an earlier profile do. */
static bool is_callee(jint id)
{
    return contexts_started() && classes_method((uint32_t)id);
}

JNIEXPORT jlong JNICALL Java_java_lang_Bprof_child(JNIEnv *env, jclass runtime, jlong found,
                                                   jint id)
{
    (void)runtime;
    if (!is_callee(id))
        return 0;
    threads_current(); /* a thread that is older than an attach finds its record, for paths_tick */
    return (jlong)frame_for(env, (uint64_t)found, (uint32_t)id);
}

JNIEXPORT jlong JNICALL Java_java_lang_Bprof_enter(JNIEnv *env, jclass runtime, jint id, jint slot)
{
    (void)runtime, (void)slot;
    struct walker *walker = is_callee(id) ? threads_walker() : NULL;
    return walker ? (jlong)enter(env, walker, (uint32_t)id) : 0;
}

jlong paths_enter_unless_unsure(jint id)
{
    struct walker *walker = is_callee(id) ? threads_walker() : NULL;
    if (!walker)
        return 0;
    return is_unsure(position(walker), (uint32_t)id) ? -1
                                                     : (jlong)enter(NULL, walker, (uint32_t)id);
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_move(JNIEnv *env, jclass runtime, jlong frame,
                                                 jint move)
{
    (void)env, (void)runtime;
    stand(threads_walker(), (uint64_t)frame >> (move >> 8 & 63), (uint64_t)frame >> (move & 63));
}

JNIEXPORT void JNICALL Java_java_lang_Bprof_charge(JNIEnv *env, jclass runtime, jint value,
                                                   jlong amount, jlong frame)
{
    (void)env, (void)runtime;
    struct walker *walker = contexts_started() ? threads_walker() : NULL;
    uint32_t node = (uint32_t)frame & NODE_MASK;
    const struct method *method = walker && node ? classes_method(contexts_at(node)->callee) : NULL;
    if (method && (uint32_t)value < method_values(method))
        make_cell(walker, node)->bytecodes += (uint64_t)amount * (uint64_t)method->weights[value];
}

/* The next node in preorder, leaving out those below `node` unless `descend`. */
static uint32_t next_node(uint32_t node, bool descend)
{
    uint32_t child = descend ? contexts_at(node)->first_child : 0;
    for (; !child && node != CONTEXT_ROOT; node = contexts_at(node)->parent)
        child = contexts_at(node)->next_sibling;
    return child;
}

void paths_read(const struct walker *walker, bool migrates, struct tally *tally)
{
    uint32_t node = CONTEXT_ROOT;
    bool descend;
    if (!contexts_started())
        return;
    do {
        const struct cell *cell = find_cell(walker, node);
        bool used = cell && (cell->calls | cell->bytecodes | cell->ns);
        if (used)
            tally_add_path(tally, node, cell->calls, cell->bytecodes, cell->ns);
        descend = used || migrates || contexts_at(node)->parent <= CONTEXT_FOLDED;
    } while ((node = next_node(node, descend)));
    tally->arena.failed |= walker->arena.failed;
}

void paths_follow(uint32_t *node, const struct method *method, int32_t weight, struct tally *tally)
{
    if (contexts_started()) {
        *node = contexts_child(*node, method_id(method));
        tally_add_path(tally, *node, 0, (uint64_t)weight, 0);
    }
}

void paths_follow_native(uint32_t *node, uint32_t native)
{
    if (options.cpu == PROFILE_CPU_TIMES && contexts_started() && native < PATHS_MAX_NATIVES)
        *node = contexts_child(*node, FIRST_NATIVE_CALLEE + native);
}

void paths_clear(struct walker *walker, const struct tally *tally)
{
    for (const struct tally_path *path = tally ? tally->paths : NULL; path && walker->flat;
         path = path->next)
        walker->flat[path->node] = (struct cell){0};
    if (walker->flat)
        walker->flat[CONTEXT_ROOT].current = CONTEXT_ROOT;
    arena_release(&walker->arena);
    budget_return(BUDGET_PATHS, walker->booked);
    walker->booked = 0;
}
