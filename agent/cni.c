/* The probes of cpu=times for CVM, in its own native interface. A CNI function works on the operand
 * stack, and the thread stays in Java meanwhile. So a call costs a fraction of one through JNI, and
 * no thread is ever suspended inside one. It must not call into the VM. Each probe remembers what
 * the general one in paths.c has found, and needs that no more. */
#include "arrays.h"
#include "paths.h"
#include "runtime/runtime.h"
#include "threads.h"

/* A function returns how many slots its result takes. */
enum { NO_RESULT = 0, LONG_RESULT = 2 };
enum { NODE_MASK = (1 << CONTEXT_BITS) - 1, REMEMBERED = 128 };

/* An entry is empty while it has no cell. */
struct paths_memo {
    struct known_call {
        uint32_t parent, callee, node;
        struct cell *cell;
    } calls[REMEMBERED];
    struct known_node {
        uint32_t node, value_count;
        const int32_t *weights;
        struct cell *cell;
    } nodes[REMEMBERED];
};

/* The stack is aligned only for a slot. */
union wide {
    jint slots[2];
    jlong value;
};
#define LONG_AT(at) ((union wide){{(at)[0], (at)[1]}}.value)

static bool has_memo(struct walker *walker)
{
    if (walker && walker->paged && !walker->memo)
        walker->memo = ARENA_NEW(&walker->arena, struct paths_memo, 1);
    return walker && walker->memo;
}

static void remember_node(struct walker *walker, uint32_t node)
{
    struct cell *cell = has_memo(walker) ? table_get(walker->paged, node) : NULL;
    if (!cell)
        return;
    const struct method *method = node ? classes_method(contexts_at(node)->callee) : NULL;
    walker->memo->nodes[node % REMEMBERED] = (struct known_node){
        node, method ? method_values(method) : 0, method ? method->weights : NULL, cell};
}

#define KNOWN_CALL(walker, parent, callee)                                                         \
    (&(walker)->memo->calls[(9 * (parent) + (callee)) % REMEMBERED])

static __attribute__((noinline)) jlong enter_first_time(struct walker *walker, uint32_t callee)
{
    jlong frame = paths_enter_unless_unsure((jint)callee);
    uint32_t parent = (uint64_t)frame >> CONTEXT_BITS & NODE_MASK, node = frame & NODE_MASK;
    if (frame > 0 && (uint64_t)frame >> 2 * CONTEXT_BITS == parent && has_memo(walker))
        *KNOWN_CALL(walker, parent, callee) =
            (struct known_call){parent, callee, node, table_get(walker->paged, node)};
    return frame;
}

int CNIjava_lang_Bprof_cniEnter(void *thread, jint *slots, void *method)
{
    (void)thread, (void)method;
    struct walker *walker = threads_walker();
    uint64_t found = walker ? walker->current : 0;
    uint32_t parent = found & NODE_MASK, callee = (uint32_t)slots[0];
    const struct known_call *known =
        walker && walker->memo ? KNOWN_CALL(walker, parent, callee) : NULL;
    union wide frame;
    if (known && known->cell && known->parent == parent && known->callee == callee &&
        found >> CONTEXT_BITS == parent) {
        known->cell->calls++;
        walker->current = (uint64_t)known->node << CONTEXT_BITS | known->node;
        atomic_store_explicit(&walker->innermost, known->cell, memory_order_relaxed);
        frame.value = (jlong)(found << CONTEXT_BITS | known->node);
    } else {
        frame.value = enter_first_time(walker, callee);
    }
    slots[0] = frame.slots[0];
    slots[1] = frame.slots[1];
    return LONG_RESULT;
}

int CNIjava_lang_Bprof_cniMove(void *thread, const jint *slots, void *method)
{
    (void)thread, (void)method;
    struct walker *walker = threads_walker();
    uint64_t frame = (uint64_t)LONG_AT(slots);
    jint move = slots[2];
    uint32_t node = frame >> (move & 63) & NODE_MASK;
    const struct known_node *known =
        walker && walker->memo ? &walker->memo->nodes[node % REMEMBERED] : NULL;
    if (known && known->cell && known->node == node) {
        walker->current = (frame >> (move >> 8 & 63) & NODE_MASK) << CONTEXT_BITS | node;
        atomic_store_explicit(&walker->innermost, known->cell, memory_order_relaxed);
    } else {
        Java_java_lang_Bprof_move(NULL, NULL, (jlong)frame, move);
        remember_node(walker, node);
    }
    return NO_RESULT;
}

int CNIjava_lang_Bprof_cniCharge(void *thread, const jint *slots, void *method)
{
    (void)thread, (void)method;
    struct walker *walker = threads_walker();
    jlong amount = LONG_AT(slots + 1), frame = LONG_AT(slots + 3);
    uint32_t value = (uint32_t)slots[0], node = frame & NODE_MASK;
    const struct known_node *known =
        walker && walker->memo ? &walker->memo->nodes[node % REMEMBERED] : NULL;
    if (known && known->node == node && value < known->value_count) {
        known->cell->bytecodes += (uint64_t)amount * (uint64_t)known->weights[value];
    } else {
        Java_java_lang_Bprof_charge(NULL, NULL, slots[0], amount, frame);
        remember_node(walker, node);
    }
    return NO_RESULT;
}

jlong JNICALL Java_java_lang_Bprof_jniEnter(JNIEnv *env, jclass runtime, jint id)
{
    return Java_java_lang_Bprof_enter(env, runtime, id, 0);
}
