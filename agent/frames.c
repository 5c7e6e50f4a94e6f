#include "frames.h"

#include "hash.h"
#include "natives.h"
#include "origin.h"
#include "paths.h"
#include "runtime/runtime.h"
#include "scope.h"
#include "skips.h"

enum { FIRST_STACK_ROOM = 256 };

/* A loop steps an int towards its bound. */
#define MOST_LOOP_TRIPS ((uint64_t)1 << 32)

struct known_method {
    jmethodID id;
    const struct method *method; /* NULL if it has no probes */
    struct crw_plan *plan;       /* NULL if another agent has moved them */
    uint32_t prologue;
    bool is_runtime, is_constructor;
    UT_hash_handle hh;
};

static void identify(struct frame_map *map, struct known_method *known)
{
    struct origin origin;
    origin_find(map->env, &map->arena, known->id, &origin);
    bool is_stale = origin.method && !classes_is_current(origin.method->version);
    known->method = is_stale ? NULL : origin.method;
    known->prologue = origin.prologue;
    known->is_runtime = origin.is_runtime;
    known->is_constructor = origin.name && strcmp(origin.name, "<init>") == 0;
    if (origin.unchanged)
        skips_add_running(origin.cls.name, origin.unchanged);
    else if (is_stale && !origin.moved)
        skips_add_running(origin.cls.name, &origin.cls.methods[origin.method->index]);
    if (known->method && !origin.moved) {
        struct crw_class *cls = arena_copy(&map->arena, &origin.cls, sizeof *cls);
        known->plan = cls ? crw_replan(&map->arena, cls, origin.method->index,
                                       &origin.method->version->options, &origin.method->probed)
                          : NULL;
    }
}

static const struct known_method *look_up(struct frame_map *map, jmethodID id)
{
    static const struct known_method unknown;
    struct known_method *known;
    HASH_FIND_PTR(map->methods, &id, known);
    if (known)
        return known;
    known = ARENA_NEW(&map->arena, struct known_method, 1);
    if (!known)
        return &unknown;
    known->id = id;
    identify(map, known);
    HASH_ADD_PTR(map->methods, id, known);
    return known;
}

/* Where frame `i` of a stack stands. A probe that has called anything but the runtime is still
 * being linked. */
static struct crw_stop locate(struct frame_map *map, jthread thread, const jvmtiFrameInfo *stack,
                              jint i)
{
    const struct known_method *known = look_up(map, stack[i].method);
    struct crw_stop stop = {CRW_STOP_NOT_ENTERED, 0, 1};
    if (!known->plan)
        return stop;
    /* CVM has no location for a frame that it has inlined. */
    jlocation offset = stack[i].location - known->prologue;
    if (offset < 0 || offset >= known->method->probed.code_size)
        return (struct crw_stop){CRW_STOP_IN_PROBE, 0, 1};
    enum crw_hint hint = CRW_HINT_NONE;
    jint state = 0;
    if (i > 0 && look_up(map, stack[i - 1].method)->is_constructor)
        hint = CRW_HINT_CONSTRUCTING;
    else if (i > 0 && (!look_up(map, stack[i - 1].method)->is_runtime ||
                       runtime_is_before_store(stack[i - 1].location)))
        hint = CRW_HINT_UNCOUNTED;
    else if (i == 0 && (*jvmti)->GetThreadState(jvmti, thread, &state) == JVMTI_ERROR_NONE &&
             state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        hint = CRW_HINT_LOCKING;
    else if (i == 0)
        hint = CRW_HINT_INNERMOST;
    crw_locate(&map->arena, known->plan, (uint32_t)offset, hint, &stop);
    return stop;
}

enum crw_stop_kind frames_top(struct frame_map *map, jthread thread, const struct method **method)
{
    jvmtiFrameInfo
        top[4]; /* a probe, a helper and a native of the runtime class, and their caller */
    jint count = 0, own = 0;
    (*jvmti)->GetStackTrace(jvmti, thread, 0, 4, top, &count);
    for (jint i = 0; i < count - 1; i++)
        if (look_up(map, top[i].method)->is_runtime)
            own = i + 1;
    if (!count)
        return CRW_STOP_NOT_ENTERED;
    *method = look_up(map, top[own].method)->method;
    return locate(map, thread, top, own).kind;
}

static jint read_stack(struct frame_map *map, jthread thread)
{
    for (;;) {
        jint count = 0;
        if (map->stack)
            (*jvmti)->GetStackTrace(jvmti, thread, 0, map->stack_room, map->stack, &count);
        if (map->stack && count < map->stack_room)
            return count;
        map->stack_room = map->stack ? 4 * map->stack_room : FIRST_STACK_ROOM;
        map->stack = ARENA_NEW(&map->arena, jvmtiFrameInfo, (size_t)map->stack_room);
        if (!map->stack)
            return 0;
    }
}

void frames_add(struct frame_map *map, jthread thread, unsigned scope, bool loop_is_new,
                struct tally *tally)
{
    jint count = read_stack(map, thread);
    uint32_t node = CONTEXT_ROOT;
    for (jint i = count; i-- > 0;) {
        const struct known_method *known = look_up(map, map->stack[i].method);
        struct crw_stop stop = locate(map, thread, map->stack, i);
        if (known->method)
            scope = scope_beneath(scope, known->method->probed.role);
        if (scope)
            continue;
        bool is_placed = stop.kind != CRW_STOP_IN_PROBE && stop.kind != CRW_STOP_NOT_ENTERED;
        int32_t weight = is_placed ? crw_stop_weight(known->plan, &stop) : 0;
        if (stop.kind != CRW_STOP_NOT_ENTERED)
            paths_follow(&node, known->method, weight, tally);
        else if (map->stack[i].location < 0 && i > 0)
            paths_follow_native(&node, natives_number(map->stack[i].method));
        if (stop.kind == CRW_STOP_IN_PROBE)
            tally_doubt(tally, known->method, crw_keeps_counts(known->plan) ? MOST_LOOP_TRIPS : 1);
        else if (is_placed)
            tally_add_stop(tally, known->method, &stop, weight);
        else if (known->method && !known->plan)
            tally_doubt(tally, known->method, 1);
        if (stop.kind == CRW_STOP_IN_LOOP && (i > 0 || !loop_is_new))
            tally_doubt(tally, known->method, MOST_LOOP_TRIPS);
    }
    tally->arena.failed |= map->arena.failed;
}

void frames_release(struct frame_map *map)
{
    HASH_CLEAR(hh, map->methods);
    arena_release(&map->arena);
}
