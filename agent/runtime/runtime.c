/* The runtime class for off-heap counters. Every number that a caller passes is masked, so none can
 * write outside the counters. All that they call is native, and therefore has no probes. */
#include "runtime.h"

#include <stddef.h>

#include "../options.h"
#include "../paths.h"
#include "builder.h"

/* Locals: the parameters take up to five slots. */
enum {
    BASE = 5,
    ADDRESS = 7,
    NODE = 9,
    FOUND = 11,
    WEIGHT = FOUND,
    MAX_LOCALS = 13,
    MAX_STACK = 12
};
enum { SLOT_SHIFT = 3, CELL_SHIFT = 5, NODE_MASK = (1 << CONTEXT_BITS) - 1 };
_Static_assert(sizeof(struct cell) == 1 << CELL_SHIFT, "probes find cells by a shift");

struct emitter {
    struct builder b;
    const struct off_heap_shape *shape;
    const char *unsafe;
    uint16_t unsafe_field, region_field;
};

static jlong store_location; /* in `add` */

/* The methods of cpu=times have several stores. */
bool runtime_is_before_store(jlong location)
{
    return options.cpu != PROFILE_CPU_TIMES && location < store_location;
}

static void push_address(struct emitter *e, const void *address)
{
    emit_apply(&e->b, OP_I2L, (uint64_t)(uintptr_t)address >> 24);
    emit_apply(&e->b, OP_LSHL, 24);
    emit_apply(&e->b, OP_I2L, (uintptr_t)address & 0xFFFFFF);
    emit(&e->b, OP_LADD);
}

static void call_thread(struct builder *b, const char *getter)
{
    emit_call(b, OP_INVOKESTATIC, "java/lang/Thread", getter, "()Ljava/lang/Thread;");
}

static void push_region_by_stack_size(struct emitter *e)
{
    struct builder *b = &e->b;
    const struct off_heap_shape *shape = e->shape;
    emit_with(b, OP_GETSTATIC, e->unsafe_field);
    call_thread(b, "currentThread");
    emit_apply(b, OP_I2L, (uint64_t)shape->stack_size_offset);
    emit_call(b, OP_INVOKEVIRTUAL, e->unsafe, "getLong", "(Ljava/lang/Object;J)J");
    emit_apply(b, OP_LUSHR, 64 - shape->region_bits);
    emit_apply(b, OP_I2L, (uintptr_t)shape->base >> shape->region_shift);
    emit(b, OP_LOR);
    emit_apply(b, OP_LSHL, shape->region_shift);
}

/* If the thread's lock is one of ours, pushes its region and takes the jump that is returned. */
static size_t try_lock_of(struct emitter *e, const char *getter)
{
    struct builder *b = &e->b;
    uint16_t runtime = crw_pool_class(&b->pool, crw_text(CRW_RUNTIME));
    call_thread(b, getter);
    emit_with(b, OP_GETFIELD,
              crw_pool_member(&b->pool, CONSTANT_FIELD, "java/lang/Thread", THREAD_LOCK,
                              "Ljava/lang/Object;"));
    emit(b, OP_DUP);
    emit_with(b, OP_INSTANCEOF, runtime);
    size_t foreign = emit_jump(b, OP_IFEQ);
    emit_with(b, OP_CHECKCAST, runtime);
    emit_with(b, OP_GETFIELD, e->region_field);
    size_t found = emit_jump(b, OP_GOTO);
    emit_landing(b, foreign);
    emit(b, OP_POP);
    return found;
}

/* Pushes the address of the current thread's region. A virtual thread uses its carrier's, and
 * nothing here can make it change carriers. The carrier comes second, as C2 would load it anew
 * after each of our stores. */
static void push_region(struct emitter *e)
{
    if (e->shape->stack_size_offset) {
        push_region_by_stack_size(e);
        return;
    }
    size_t own = try_lock_of(e, "currentThread");
    size_t carried = try_lock_of(e, "currentCarrierThread");
    push_address(e, e->shape->base);
    emit_landing(&e->b, own);
    emit_landing(&e->b, carried);
}

/* With a long and an int on the stack, adds the int, masked and shifted. */
static void add_index(struct emitter *e, uint32_t mask, uint32_t shift)
{
    emit_apply(&e->b, OP_IAND, mask);
    emit(&e->b, OP_I2L);
    emit_apply(&e->b, OP_LSHL, shift);
    emit(&e->b, OP_LADD);
}

static void add_slot(struct emitter *e, uint32_t local, uint32_t shift)
{
    emit_local(&e->b, OP_ILOAD, local);
    add_index(e, (1U << e->shape->slot_bits) - 1, shift);
}

/* Pushes the address of a field of the root's cell. */
static void push_cells(struct emitter *e, size_t field)
{
    emit_local(&e->b, OP_LLOAD, BASE);
    emit_apply(&e->b, OP_I2L, (sizeof(uint64_t) << e->shape->slot_bits) + field);
    emit(&e->b, OP_LADD);
}

/* JDK 8 has natives for plain addresses. Later ones have only those for an object, null here. */
static void begin_access(struct emitter *e)
{
    emit_with(&e->b, OP_GETSTATIC, e->unsafe_field);
    if (e->shape->modular)
        emit(&e->b, OP_ACONST_NULL);
}

static void load(struct emitter *e)
{
    emit_call(&e->b, OP_INVOKEVIRTUAL, e->unsafe, "getLong",
              e->shape->modular ? "(Ljava/lang/Object;J)J" : "(J)J");
}

static void store_long(struct emitter *e)
{
    emit_call(&e->b, OP_INVOKEVIRTUAL, e->unsafe, "putLong",
              e->shape->modular ? "(Ljava/lang/Object;JJ)V" : "(JJ)V");
}

/* Takes an address off the stack. The amount comes next, and then end_increase. */
static void begin_increase(struct emitter *e, uint32_t address_local)
{
    emit_local(&e->b, OP_LSTORE, address_local);
    for (int i = 0; i < 2; i++) {
        begin_access(e);
        emit_local(&e->b, OP_LLOAD, address_local);
    }
    load(e);
}

static void end_increase(struct emitter *e)
{
    emit(&e->b, OP_LADD);
    store_long(e);
}

/* add(slot, amount) */
static void emit_add(struct emitter *e)
{
    push_region(e);
    add_slot(e, 0, SLOT_SHIFT);
    begin_increase(e, 3);
    emit(&e->b, OP_LLOAD_1);
    store_location = (jlong)e->b.code.size + 1;
    end_increase(e);
    emit(&e->b, OP_RETURN);
    builder_method(&e->b, ACC_PUBLIC, CRW_ADD, CRW_ADD_TYPE, 8, 5);
}

/* Sets BASE, and begins an access to the thread's place in the tree. */
static void begin_position(struct emitter *e)
{
    push_region(e);
    emit_local(&e->b, OP_LSTORE, BASE);
    begin_access(e);
    push_cells(e, offsetof(struct cell, current));
}

/* With a long on the stack, keeps its lowest node. */
static void mask_node(struct builder *b)
{
    emit_apply(b, OP_I2L, NODE_MASK);
    emit(b, OP_LAND);
}

/* Pushes the address of a field in the cell of a local's lowest node. */
static void push_cell(struct emitter *e, uint32_t local, size_t field)
{
    push_cells(e, field);
    emit_local(&e->b, OP_LLOAD, local);
    mask_node(&e->b);
    emit_apply(&e->b, OP_LSHL, CELL_SHIFT);
    emit(&e->b, OP_LADD);
}

/* Reads one way of the cache into NODE, for the method id in local 0 and the position in `found`,
 * and takes the jump that is returned if that is the entry. See contexts.h. */
static size_t try_cache(struct emitter *e, uint32_t found, uint32_t way)
{
    struct builder *b = &e->b;
    begin_access(e);
    push_address(e, e->shape->cache + way);
    emit(b, OP_ILOAD_0);
    emit_apply(b, OP_IMUL, CACHE_HASH);
    emit_apply(b, OP_IUSHR, CACHE_SHIFT);
    add_index(e, UINT32_MAX, SLOT_SHIFT);
    emit_local(b, OP_LLOAD, found);
    mask_node(b);
    emit_apply(b, OP_LSHL, SLOT_SHIFT + CACHE_WAY_BITS);
    emit(b, OP_LADD);
    load(e);
    emit(b, OP_DUP2);
    emit_local(b, OP_LSTORE, NODE);

    emit_local(b, OP_LLOAD, found);
    emit(b, OP_LXOR);
    emit_apply(b, OP_LUSHR, CONTEXT_BITS);
    emit(b, OP_ILOAD_0);
    emit_apply(b, OP_IADD, 1);
    emit(b, OP_I2L);
    emit_apply(b, OP_LSHL, CONTEXT_BITS);
    emit(b, OP_LCMP);
    return emit_jump(b, OP_IFEQ);
}

/* Pushes the frame for the position in `found` and the lowest node of NODE. */
static void push_frame(struct builder *b, uint32_t found)
{
    emit_local(b, OP_LLOAD, found);
    emit_apply(b, OP_LSHL, CONTEXT_BITS);
    emit_local(b, OP_LLOAD, NODE);
    mask_node(b);
    emit(b, OP_LOR);
}

/* seek(id, found) returns a frame. About one call in ten gets here, which is too many for JNI. */
static void emit_seek(struct emitter *e)
{
    struct builder *b = &e->b;
    size_t hits[CACHE_WAYS];
    for (uint32_t way = 1; way < CACHE_WAYS; way++)
        hits[way] = try_cache(e, 1, way);
    emit(b, OP_LLOAD_1);
    emit(b, OP_ILOAD_0);
    emit_call(b, OP_INVOKESTATIC, CRW_RUNTIME, "child", "(JI)J");
    emit(b, OP_LRETURN);
    for (uint32_t way = 1; way < CACHE_WAYS; way++)
        emit_landing(b, hits[way]);
    push_frame(b, 1);
    emit(b, OP_LRETURN);
    builder_method(b, ACC_PRIVATE, "seek", "(IJ)J", MAX_STACK, MAX_LOCALS);
}

/* enter(id, slot) */
static void emit_enter(struct emitter *e)
{
    struct builder *b = &e->b;
    begin_position(e);
    load(e);
    emit_local(b, OP_LSTORE, FOUND);
    size_t hit = try_cache(e, FOUND, 0);
    emit(b, OP_ILOAD_0);
    emit_local(b, OP_LLOAD, FOUND);
    emit_call(b, OP_INVOKESTATIC, CRW_RUNTIME, "seek", "(IJ)J");
    emit(b, OP_DUP2);
    emit_local(b, OP_LSTORE, NODE);
    emit_apply(b, OP_LUSHR, CONTEXT_BITS);
    emit_local(b, OP_LSTORE, FOUND);
    emit_landing(b, hit);

    emit_local(b, OP_LLOAD, BASE);
    add_slot(e, 1, SLOT_SHIFT);
    begin_increase(e, ADDRESS);
    emit(b, OP_LCONST_1);
    end_increase(e);
    push_cell(e, NODE, offsetof(struct cell, calls));
    begin_increase(e, ADDRESS);
    emit(b, OP_LCONST_1);
    end_increase(e);

    begin_access(e);
    push_cells(e, offsetof(struct cell, current));
    emit_local(b, OP_LLOAD, NODE);
    mask_node(b);
    emit_apply(b, OP_I2L, 1 << CONTEXT_BITS | 1);
    emit(b, OP_LMUL);
    store_long(e);
    push_frame(b, FOUND);
    emit(b, OP_LRETURN);
    builder_method(b, ACC_PUBLIC, CRW_ENTER, CRW_ENTER_TYPE, MAX_STACK, MAX_LOCALS);
}

/* leave(frame). Whoever reads a position masks its nodes. */
static void emit_leave(struct emitter *e)
{
    struct builder *b = &e->b;
    begin_position(e);
    emit(b, OP_LLOAD_0);
    emit_apply(b, OP_LUSHR, CONTEXT_BITS);
    store_long(e);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_LEAVE, CRW_LEAVE_TYPE, MAX_STACK, MAX_LOCALS);
}

/* Pushes the node of the frame in local 0 that a byte of the move in local 2 picks. */
static void pick_node(struct builder *b, uint32_t byte)
{
    emit(b, OP_LLOAD_0);
    emit(b, OP_ILOAD_2);
    emit_apply(b, OP_ISHR, 8 * (uint64_t)byte);
    emit(b, OP_LUSHR);
    mask_node(b);
}

/* move(frame, move) */
static void emit_move(struct emitter *e)
{
    struct builder *b = &e->b;
    begin_position(e);
    pick_node(b, 1);
    emit_apply(b, OP_LSHL, CONTEXT_BITS);
    pick_node(b, 0);
    emit(b, OP_LOR);
    store_long(e);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_MOVE, CRW_MOVE_TYPE, MAX_STACK, MAX_LOCALS);
}

/* Sets BASE, and begins an increase of the slot in local 0. */
static void begin_slot(struct emitter *e)
{
    push_region(e);
    emit(&e->b, OP_DUP2);
    emit_local(&e->b, OP_LSTORE, BASE);
    add_slot(e, 0, SLOT_SHIFT);
    begin_increase(e, ADDRESS);
}

/* pass(slot, weight, frame) */
static void emit_pass(struct emitter *e)
{
    struct builder *b = &e->b;
    begin_slot(e);
    emit(b, OP_LCONST_1);
    end_increase(e);
    push_cell(e, 2, offsetof(struct cell, bytecodes));
    begin_increase(e, ADDRESS);
    emit(b, OP_ILOAD_1);
    emit(b, OP_I2L);
    end_increase(e);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_PASS, CRW_PASS_TYPE, MAX_STACK, MAX_LOCALS);
}

/* charge(slot, amount, frame). Both additions take the same stack, so an overflow stops both. */
static void emit_charge(struct emitter *e)
{
    struct builder *b = &e->b;
    begin_access(e);
    push_address(e, e->shape->weights);
    add_slot(e, 0, SLOT_SHIFT);
    load(e);
    emit_local(b, OP_LSTORE, WEIGHT);
    begin_slot(e);
    emit(b, OP_LLOAD_1);
    end_increase(e);

    push_cell(e, 3, offsetof(struct cell, bytecodes));
    begin_increase(e, ADDRESS);
    emit_local(b, OP_LLOAD, WEIGHT);
    emit(b, OP_LLOAD_1);
    emit(b, OP_LMUL);
    end_increase(e);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_CHARGE, CRW_CHARGE_TYPE, MAX_STACK, MAX_LOCALS);
}

jclass runtime_define_off_heap(JNIEnv *env, const struct off_heap_shape *shape)
{
    struct emitter e = {.shape = shape, .unsafe = runtime_unsafe(shape)};
    struct builder *b = &e.b;
    builder_begin(b);
    const char *getter_type = arena_printf(&b->arena, "()L%s;", e.unsafe);
    if (!getter_type)
        return NULL;
    e.unsafe_field = builder_field(b, ACC_STATIC | ACC_FINAL, "unsafe", getter_type + 2);
    e.region_field = builder_field(b, 0, REGION_FIELD, "J");
    emit_call(b, OP_INVOKESTATIC, e.unsafe, "getUnsafe", getter_type);
    emit_with(b, OP_PUTSTATIC, e.unsafe_field);
    emit(b, OP_RETURN);
    builder_method(b, 0, "<clinit>", "()V", 1, 0);

    emit_add(&e);
    if (shape->cache) {
        emit_seek(&e);
        emit_enter(&e);
        emit_leave(&e);
        emit_pass(&e);
        emit_move(&e);
        emit_charge(&e);
        builder_native(b, "child", "(JI)J");
    }
    builder_native(b, CRW_ADOPT, CRW_ADOPT_TYPE);

    return builder_define(b, env, true);
}
