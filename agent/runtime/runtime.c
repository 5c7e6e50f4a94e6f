#include "runtime.h"

#include "../agent.h"
#include "crw.h"
#include "opcodes.h"

/* The oldest that every VM takes, and the oldest with annotations. Neither has stack maps. */
enum { PLAIN_VERSION = 48, ANNOTATED_VERSION = 49 };

struct builder {
    struct arena arena;
    struct crw_pool pool;
    struct writer members; /* what follows the interfaces */
    struct writer code;
    const char *unsafe;
    uint16_t unsafe_field;
};

static jlong store_location;

bool runtime_is_before_store(jlong location)
{
    return location < store_location;
}

static void begin(struct builder *b)
{
    *b = (struct builder){.pool = {.bytes = {.arena = &b->arena}, .count = 1},
                          .members = {.arena = &b->arena},
                          .code = {.arena = &b->arena}};
}

static void write_name(struct builder *b, const char *name)
{
    write_u2(&b->members, crw_pool_utf8(&b->pool, crw_text(name)));
}

static void write_member(struct builder *b, uint32_t access, const char *name, const char *type,
                         uint32_t attribute_count)
{
    write_u2(&b->members, access | ACC_STATIC);
    write_name(b, name);
    write_name(b, type);
    write_u2(&b->members, attribute_count);
}

/* Writes the code emitted so far as a Code attribute. */
static void write_code(struct builder *b, uint32_t max_stack, uint32_t max_locals)
{
    write_name(b, "Code");
    write_u4(&b->members, 12 + (uint32_t)b->code.size);
    write_u4(&b->members, max_stack << 16 | max_locals);
    write_u4(&b->members, (uint32_t)b->code.size);
    write_bytes(&b->members, b->code.bytes, b->code.size);
    write_u4(&b->members, 0); /* no handlers, no attributes */
    b->code.size = 0;
}

/* Always inlined, and absent from stack traces. A VM ignores the names that it does not know. */
static void write_annotations(struct builder *b)
{
    static const char *const names[] = {
        "Ljava/lang/invoke/ForceInline;",
        "Ljava/lang/invoke/LambdaForm$Hidden;",
        "Ljdk/internal/vm/annotation/ForceInline;",
        "Ljdk/internal/vm/annotation/Hidden;",
    };
    const uint32_t count = sizeof names / sizeof *names;
    write_name(b, "RuntimeVisibleAnnotations");
    write_u4(&b->members, 2 + 4 * count);
    write_u2(&b->members, count);
    for (uint32_t i = 0; i < count; i++) {
        write_name(b, names[i]);
        write_u2(&b->members, 0);
    }
}

static void op(struct builder *b, uint32_t opcode)
{
    write_u1(&b->code, opcode);
}

static void op_with(struct builder *b, uint32_t opcode, uint32_t operand)
{
    op(b, opcode);
    write_u2(&b->code, operand);
}

static void apply(struct builder *b, uint32_t opcode, uint64_t constant)
{
    crw_push_int(&b->code, &b->pool, (int32_t)constant);
    op(b, opcode);
}

static void call(struct builder *b, uint32_t opcode, const char *owner, const char *name,
                 const char *type)
{
    op_with(b, opcode, crw_pool_member(&b->pool, CONSTANT_METHOD, owner, name, type));
}

/* Replaces the object on the stack with its field. */
static void get_field(struct builder *b, jlong offset, const char *getter, const char *type)
{
    op_with(b, OP_GETSTATIC, b->unsafe_field);
    op(b, OP_SWAP);
    apply(b, OP_I2L, (uint64_t)offset);
    call(b, OP_INVOKEVIRTUAL, b->unsafe, getter, type);
}

/* A virtual thread counts with its carrier's counters. Nothing here can make it change carriers. */
static void emit_region(struct builder *b, const struct off_heap_shape *shape)
{
    call(b, OP_INVOKESTATIC, "java/lang/Thread",
         shape->holder_offset ? "currentCarrierThread" : "currentThread", "()Ljava/lang/Thread;");
    if (shape->holder_offset) {
        get_field(b, shape->holder_offset, "getReference",
                  "(Ljava/lang/Object;J)Ljava/lang/Object;");
        op(b, OP_DUP);
        op_with(b, OP_IFNONNULL, 4);
        op(b, OP_RETURN);
    }
    get_field(b, shape->region_offset, "getLong", "(Ljava/lang/Object;J)J");
}

/* JDK 8 has natives for plain addresses. Later ones have only those for an object, null here. */
static void begin_raw_access(struct builder *b, const struct off_heap_shape *shape)
{
    op_with(b, OP_GETSTATIC, b->unsafe_field);
    if (shape->modular)
        op(b, OP_ACONST_NULL);
    op(b, OP_LLOAD_3);
}

/* Region and slot are both masked, so no caller can write outside the counters. Everything called
 * is native, and therefore has no probes. */
static void emit_add(struct builder *b, const struct off_heap_shape *shape)
{
    uint32_t region_shift = shape->slot_bits + 3;
    emit_region(b, shape);
    apply(b, OP_LUSHR, 64 - shape->region_bits);
    apply(b, OP_I2L, shape->base >> region_shift);
    op(b, OP_LOR);
    apply(b, OP_LSHL, region_shift);
    op(b, OP_ILOAD_0);
    apply(b, OP_IAND, (1U << shape->slot_bits) - 1);
    apply(b, OP_ISHL, 3);
    op(b, OP_I2L);
    op(b, OP_LADD);
    op(b, OP_LSTORE_3);

    begin_raw_access(b, shape);
    begin_raw_access(b, shape);
    call(b, OP_INVOKEVIRTUAL, b->unsafe, "getLong",
         shape->modular ? "(Ljava/lang/Object;J)J" : "(J)J");
    op(b, OP_LLOAD_1);
    op(b, OP_LADD);
    store_location = (jlong)b->code.size;
    call(b, OP_INVOKEVIRTUAL, b->unsafe, "putLong",
         shape->modular ? "(Ljava/lang/Object;JJ)V" : "(JJ)V");
    op(b, OP_RETURN);
}

/* Ends the class with its one native method, defines it, and calls that method. So the VM links it
 * now, which runs Java code, to the symbol that we export. RegisterNatives would print a warning.
 */
static bool define(JNIEnv *env, struct builder *b, uint32_t version, const char *native,
                   const char *type)
{
    write_member(b, ACC_PUBLIC | ACC_NATIVE, native, type, 0);
    uint32_t this_class = crw_pool_class(&b->pool, crw_text(CRW_RUNTIME));
    uint32_t superclass = crw_pool_class(&b->pool, crw_text("java/lang/Object"));

    struct writer file = {.arena = &b->arena};
    write_u4(&file, CLASS_MAGIC);
    write_u4(&file, version);
    write_u2(&file, b->pool.count);
    write_bytes(&file, b->pool.bytes.bytes, b->pool.bytes.size);
    write_u2(&file, ACC_PUBLIC | ACC_FINAL | ACC_SUPER);
    write_u4(&file, this_class << 16 | superclass);
    write_u2(&file, 0); /* no interfaces */
    write_bytes(&file, b->members.bytes, b->members.size);
    write_u2(&file, 0); /* no attributes */

    jclass runtime = b->arena.failed
                         ? NULL
                         : (*env)->DefineClass(env, CRW_RUNTIME, NULL, (const jbyte *)file.bytes,
                                               (jsize)file.size);
    jmethodID method = runtime ? (*env)->GetStaticMethodID(env, runtime, native, type) : NULL;
    if (method && type[strlen(type) - 1] == 'V')
        (*env)->CallStaticVoidMethod(env, runtime, method);
    else if (method)
        (*env)->CallStaticObjectMethod(env, runtime, method, (jint)-1);
    arena_release(&b->arena);
    return !vm_failed(env) && method;
}

bool runtime_define_off_heap(JNIEnv *env, const struct off_heap_shape *shape)
{
    struct builder b;
    begin(&b);
    b.unsafe = runtime_unsafe(shape);
    const char *getter_type = arena_printf(&b.arena, "()L%s;", b.unsafe);
    if (!getter_type)
        return false;
    b.unsafe_field =
        crw_pool_member(&b.pool, CONSTANT_FIELD, CRW_RUNTIME, "unsafe", getter_type + 2);
    write_u2(&b.members, 1);
    write_member(&b, ACC_PRIVATE | ACC_FINAL, "unsafe", getter_type + 2, 0);

    write_u2(&b.members, 3);
    write_member(&b, 0, "<clinit>", "()V", 1);
    call(&b, OP_INVOKESTATIC, b.unsafe, "getUnsafe", getter_type);
    op_with(&b, OP_PUTSTATIC, b.unsafe_field);
    op(&b, OP_RETURN);
    write_code(&b, 1, 0);

    write_member(&b, ACC_PUBLIC, CRW_ADD, CRW_ADD_TYPE, 2);
    emit_add(&b, shape);
    write_code(&b, 8, 5);
    write_annotations(&b);
    return define(env, &b, ANNOTATED_VERSION, CRW_ADOPT, CRW_ADOPT_TYPE);
}

bool runtime_define_arrays(JNIEnv *env)
{
    struct builder b;
    begin(&b);
    write_u2(&b.members, 0);
    write_u2(&b.members, 1);
    return define(env, &b, PLAIN_VERSION, CRW_COUNTERS, CRW_COUNTERS_TYPE);
}
