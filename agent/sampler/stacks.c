#include "stacks.h"

#include <stdlib.h>

#include "../budget.h"
#include "../cvm.h"
#include "../hash.h"
#include "../options.h"
#include "../origin.h"

enum { FIRST_ROOM = 1024, LARGEST_ROOM = 1 << 24 };
enum { NODE_BYTES = sizeof(struct node) + 2 * sizeof(uint32_t) };

/* As the tree fills, it first refuses whole stacks, then folded ones that keep outer frames. Within
 * each kind, deep frames are refused before shallow ones, on which more totals depend. */
enum { GRADED_LEVELS = 128 };
static struct {
    uint32_t whole, folded, all, per_level;
    size_t routine_bytes;
} most;

enum { MOMENT_BITS = 25 }; /* of nanoseconds */

struct seen {
    struct routine routine;
    jmethodID id;
    jweak klass;
    uint32_t checked; /* the moment in which its code was last seen to be the same */
    UT_hash_handle hh;
};

static struct arena names;
static struct seen *routines;
static size_t routine_bytes;
static struct node *nodes;
static uint32_t *slots; /* twice as many as there is room for nodes: an index plus one, or 0 */
static uint32_t node_count, room;
static bool missed_ids;

static uint32_t *find_slot(struct node node)
{
    uint64_t key =
        (uintptr_t)node.what * 31 + ((uint64_t)node.parent << 20) + (uint32_t)node.offset;
    for (uint32_t at = (uint32_t)(key * 0x9E3779B97F4A7C15U >> 32);; at++) {
        uint32_t *slot = &slots[at & (2 * room - 1)];
        const struct node *found = *slot ? &nodes[*slot - 1] : &node;
        if (found->what == node.what && found->offset == node.offset &&
            found->parent == node.parent)
            return slot;
    }
}

static bool grow(void)
{
    uint32_t larger = room ? 2 * room : FIRST_ROOM;
    struct node *moved = realloc(nodes, larger * sizeof *nodes);
    nodes = moved ? moved : nodes;
    uint32_t *fresh = moved ? calloc(2 * larger, sizeof *fresh) : NULL;
    if (!fresh)
        return false;
    free(slots);
    slots = fresh;
    room = larger;
    for (uint32_t i = 0; i < node_count; i++)
        *find_slot(nodes[i]) = i + 1;
    return true;
}

/* PROFILE_NONE if the node is new and there are `limit` already. */
static uint32_t intern(struct raw_frame frame, uint32_t parent, uint32_t limit)
{
    struct node node = {frame.what, frame.offset, parent};
    uint32_t found = *find_slot(node);
    if (found || node_count >= limit || (node_count == room && !grow()))
        return found - 1;
    nodes[node_count] = node;
    *find_slot(node) = node_count + 1;
    return node_count++;
}

static struct raw_frame label(const char *text)
{
    return (struct raw_frame){RAW_LABEL, text};
}

bool stacks_start(void)
{
    static const char *const labels[FIXED_NODES] = {PROFILE_FOLDED, PROFILE_LOST, "[unsampled]",
                                                    "[VM start-up]"};
    size_t bytes = budget_share(BUDGET_SAMPLES) / SAMPLES_USERS;
    for (most.all = LARGEST_ROOM; most.all > FIRST_ROOM && most.all > bytes / NODE_BYTES;)
        most.all /= 2;
    most.folded = most.all - most.all / 16;
    most.whole = most.folded - most.all / 8;
    most.per_level = most.all / 8 / GRADED_LEVELS;
    most.routine_bytes = bytes;
    for (int i = 0; i < FIXED_NODES && (room || grow()); i++)
        intern(label(labels[i]), PROFILE_NONE, most.all);
    return node_count >= FIXED_NODES;
}

void stacks_reset(JNIEnv *env)
{
    for (const struct seen *seen = routines; seen; seen = seen->hh.next)
        (*env)->DeleteWeakGlobalRef(env, seen->klass);
    HASH_CLEAR(hh, routines);
    arena_release(&names);
    free(nodes);
    free(slots);
    nodes = NULL;
    slots = NULL;
    routine_bytes = node_count = room = 0;
}

static size_t size_of(const struct routine *routine)
{
    return sizeof(struct seen) + routine->line_count * sizeof *routine->lines +
           (routine->method ? 0
                            : strlen(routine->class_name) + strlen(routine->name) +
                                  strlen(routine->descriptor) + strlen(routine->source));
}

static struct seen *add_routine(JNIEnv *env, jmethodID id, jclass klass)
{
    struct routine routine;
    if (routine_bytes >= most.routine_bytes)
        budget_reached(BUDGET_SAMPLES);
    if (routine_bytes >= most.routine_bytes || !routine_describe(env, &names, id, &routine))
        return NULL;
    struct seen *seen = ARENA_NEW(&names, struct seen, 1);
    if (!seen)
        return NULL;
    *seen = (struct seen){routine, id, .klass = (*env)->NewWeakGlobalRef(env, klass)};
    if (vm_failed(env))
        return NULL;
    routine_bytes += size_of(&routine);
    HASH_ADD_PTR(routines, id, seen);
    return seen;
}

/* A method keeps its id when another agent redefines it, so its code is looked at now and then.
 * Some VMs crash on the id of a class that is being unloaded, so the class is held meanwhile. */
static const struct routine *find_routine(JNIEnv *env, jmethodID id, uint32_t moment)
{
    struct seen *seen;
    HASH_FIND_PTR(routines, &id, seen);
    if (seen && seen->checked == moment)
        return &seen->routine;
    jclass klass = NULL;
    if (seen)
        klass = (*env)->NewLocalRef(env, seen->klass);
    else
        (*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass);
    uint32_t size = seen && klass ? origin_code_size(id) : 0;
    if (size && size != seen->routine.code_size) {
        (*env)->DeleteWeakGlobalRef(env, seen->klass);
        HASH_DEL(routines, seen);
        seen = NULL;
    }
    if (!seen && klass)
        seen = add_routine(env, id, klass);
    (*env)->DeleteLocalRef(env, klass);
    if (!seen)
        return NULL;
    seen->checked = moment;
    return &seen->routine;
}

/* Returns how many of the innermost frames belong to a probe. */
static int name_frames(JNIEnv *env, struct raw_frame *frames, int count)
{
    uint32_t moment = (uint32_t)(monotonic_ns() >> MOMENT_BITS);
    int probe = 0;
    for (int i = 0; i < count; i++) {
        if (!raw_is_java(frames[i]))
            continue;
        missed_ids |= !frames[i].what;
        const struct routine *routine =
            frames[i].what ? find_routine(env, (jmethodID)frames[i].what, moment) : NULL;
        jint offset = frames[i].offset < 0 ? RAW_NO_OFFSET : frames[i].offset;
        frames[i] = routine ? (struct raw_frame){offset, routine} : label("[unknown method]");
        probe = routine && routine->is_runtime ? i + 1 : probe;
    }
    return probe;
}

static uint32_t limit_at(uint32_t depth, uint32_t limit)
{
    return limit - most.per_level * (depth < GRADED_LEVELS ? depth : GRADED_LEVELS);
}

/* Keeps as many as it can of the `depth` outer frames that end in `outer`. */
static uint32_t fold(uint32_t outer, uint32_t depth, struct raw_frame leaf)
{
    uint32_t node = PROFILE_NONE;
    budget_reached(BUDGET_SAMPLES);
    for (; depth && node == PROFILE_NONE; depth--, outer = nodes[outer].parent) {
        uint32_t limit = limit_at(depth, most.folded);
        uint32_t folded = intern(label(nodes[NODE_FOLDED].what), outer, limit);
        node = folded == PROFILE_NONE ? PROFILE_NONE : intern(leaf, folded, limit);
    }
    node = node == PROFILE_NONE ? intern(leaf, NODE_FOLDED, most.all) : node;
    return node == PROFILE_NONE ? NODE_FOLDED : node;
}

uint32_t stacks_add(JNIEnv *env, struct raw_frame *frames, int count)
{
    int first = name_frames(env, frames, count);
    if (options.depth && (uint32_t)(count - first) > options.depth)
        count = first + (int)options.depth;
    else if (count >= MOST_FRAMES)
        frames[count - 1] = label("[truncated]");
    if (first == count || frames[first].what == nodes[NODE_LOST].what)
        return NODE_LOST;
    uint32_t node = PROFILE_NONE;
    for (uint32_t depth = 0; count > first; depth++) {
        uint32_t inner = intern(frames[--count], node, limit_at(depth, most.whole));
        if (inner == PROFILE_NONE)
            return fold(node, depth, frames[first]);
        node = inner;
    }
    return node;
}

int stacks_read(jthread thread, struct raw_frame **frames)
{
    static jvmtiFrameInfo found[MOST_FRAMES];
    static struct raw_frame copy[MOST_FRAMES];
    jint count = 0;
    cvm_read_stack(thread, MOST_FRAMES, found, &count);
    for (jint i = 0; i < count; i++)
        copy[i] = (struct raw_frame){(jint)found[i].location, found[i].method};
    *frames = copy;
    return count;
}

const struct node *stacks_nodes(uint32_t *count)
{
    *count = node_count;
    return nodes;
}

bool stacks_missed_ids(void)
{
    bool missed = missed_ids;
    missed_ids = false;
    return missed;
}
