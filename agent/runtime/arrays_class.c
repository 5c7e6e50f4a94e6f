/* The runtime class of the long[] store. */
#include "../arrays.h"
#include "unsafe.h"

enum { ID, ROW, COLUMN, MAX_LOCALS, MAX_STACK = 4, MISSES = 4 };

static void push_stack_size(struct builder *b, const struct arrays_shape *shape, uint16_t unsafe)
{
    if (shape->unsafe) {
        emit_with(b, OP_GETSTATIC, unsafe);
        emit(b, OP_SWAP);
        emit_apply(b, OP_I2L, (uint64_t)shape->column_offset);
        emit_call(b, OP_INVOKEVIRTUAL, shape->unsafe, "getLong", "(Ljava/lang/Object;J)J");
    } else {
        emit_with(b, OP_GETFIELD,
                  crw_pool_member(&b->pool, CONSTANT_FIELD, "java/lang/Thread", COLUMN_FIELD, "J"));
    }
}

/* Takes an array off the stack, and pushes its element. Returns the jump for one that it lacks. */
static size_t push_element(struct builder *b, uint32_t index)
{
    emit(b, OP_ASTORE_0 + ROW);
    emit(b, OP_ILOAD_0 + index);
    emit(b, OP_ALOAD_0 + ROW);
    emit(b, OP_ARRAYLENGTH);
    size_t miss = emit_jump(b, OP_IF_ICMPGE);
    emit(b, OP_ALOAD_0 + ROW);
    emit(b, OP_ILOAD_0 + index);
    emit(b, OP_AALOAD);
    return miss;
}

/* Takes a reference off the stack, and pushes it again. Returns the jump for null. */
static size_t push_unless_null(struct builder *b, uint32_t local)
{
    emit(b, OP_ASTORE_0 + local);
    emit(b, OP_ALOAD_0 + local);
    size_t miss = emit_jump(b, OP_IFNULL);
    emit(b, OP_ALOAD_0 + local);
    return miss;
}

/* counters(id). CVM inlines up to 68 bytes. While there are no rows, this leaves Thread alone. */
static void emit_lookup(struct builder *b, const struct arrays_shape *shape, uint16_t unsafe)
{
    size_t misses[MISSES];
    emit_with(b, OP_GETSTATIC, builder_field(b, ACC_STATIC, ROWS_FIELD, ROWS_TYPE));
    misses[0] = push_element(b, ID);
    emit(b, OP_ASTORE_0 + ROW);
    emit_call(b, OP_INVOKESTATIC, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;");
    misses[1] = push_unless_null(b, COLUMN);
    push_stack_size(b, shape, unsafe);
    emit(b, OP_L2I);
    emit_apply(b, OP_IXOR, COLUMN_MARK);
    emit_apply(b, OP_IAND, INT32_MAX);
    emit(b, OP_ISTORE_0 + COLUMN);
    emit(b, OP_ALOAD_0 + ROW);
    misses[2] = push_element(b, COLUMN);
    misses[3] = push_unless_null(b, ROW);
    emit(b, OP_ARETURN);

    for (size_t i = 0; i < MISSES; i++)
        emit_landing(b, misses[i]);
    emit(b, OP_ILOAD_0 + ID);
    emit_call(b, OP_INVOKESTATIC, CRW_RUNTIME, "find", CRW_COUNTERS_TYPE);
    emit(b, OP_ARETURN);
    builder_method(b, ACC_PUBLIC, CRW_COUNTERS, CRW_COUNTERS_TYPE, MAX_STACK, MAX_LOCALS);
    builder_native(b, "find", CRW_COUNTERS_TYPE);
}

static void emit_native_call(struct builder *b, const char *name, const char *type)
{
    emit_call(b, OP_INVOKESTATIC, CRW_RUNTIME, name, type);
    builder_native(b, name, type);
}

/* CVM prefers a JNI function to a CNI one of the same name, so these need names of their own. */
static void emit_cni_probes(struct builder *b)
{
    enum { FRAME = 2, SLOTS = 5 };
    emit(b, OP_ILOAD_0 + ID);
    emit_native_call(b, "cniEnter", "(I)J");
    emit(b, OP_LSTORE_0 + FRAME);
    emit(b, OP_LLOAD_0 + FRAME);
    emit(b, OP_LCONST_0);
    emit(b, OP_LCMP);
    size_t unsure = emit_jump(b, OP_IFLT);
    emit(b, OP_LLOAD_0 + FRAME);
    emit(b, OP_LRETURN);
    emit_landing(b, unsure);
    emit(b, OP_ILOAD_0 + ID);
    emit_native_call(b, "jniEnter", "(I)J");
    emit(b, OP_LRETURN);
    builder_method(b, ACC_PUBLIC, CRW_ENTER, CRW_ENTER_TYPE, SLOTS, SLOTS);

    emit(b, OP_LLOAD_0);
    emit(b, OP_ILOAD_2);
    emit_native_call(b, "cniMove", CRW_MOVE_TYPE);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_MOVE, CRW_MOVE_TYPE, SLOTS, SLOTS);

    emit(b, OP_ILOAD_0);
    emit(b, OP_LLOAD_1);
    emit(b, OP_LLOAD_3);
    emit_native_call(b, "cniCharge", CRW_CHARGE_TYPE);
    emit(b, OP_RETURN);
    builder_method(b, ACC_PUBLIC, CRW_CHARGE, CRW_CHARGE_TYPE, SLOTS, SLOTS);
}

jclass arrays_class_define(JNIEnv *env, const struct arrays_shape *shape)
{
    struct builder b;
    builder_begin(&b);
    if (shape->has_rows)
        emit_lookup(&b, shape, shape->unsafe ? unsafe_add_to(&b, shape->unsafe) : 0);
    else
        builder_native(&b, CRW_COUNTERS, CRW_COUNTERS_TYPE);
    if (shape->has_cni) {
        emit_cni_probes(&b);
    } else {
        builder_native(&b, CRW_ENTER, CRW_ENTER_TYPE);
        builder_native(&b, CRW_MOVE, CRW_MOVE_TYPE);
        builder_native(&b, CRW_CHARGE, CRW_CHARGE_TYPE);
    }
    return builder_define(&b, env, shape->unsafe != NULL);
}
