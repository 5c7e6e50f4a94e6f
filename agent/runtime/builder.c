#include "builder.h"

#include "../agent.h"
#include "../hotspot.h"

/* The oldest that every VM takes, and the oldest with annotations. Neither has stack maps. */
enum { PLAIN_VERSION = 48, ANNOTATED_VERSION = 49 };

void builder_begin(struct builder *b)
{
    *b = (struct builder){.pool = {.bytes = {.arena = &b->arena}, .count = 1},
                          .fields = {.arena = &b->arena},
                          .methods = {.arena = &b->arena},
                          .code = {.arena = &b->arena}};
}

static void write_name(struct builder *b, struct writer *out, const char *name)
{
    write_u2(out, crw_pool_utf8(&b->pool, crw_text(name)));
}

static void write_member(struct builder *b, struct writer *out, uint32_t access, const char *name,
                         const char *type, uint32_t attribute_count)
{
    write_u2(out, access);
    write_name(b, out, name);
    write_name(b, out, type);
    write_u2(out, attribute_count);
    (*(out == &b->methods ? &b->method_count : &b->field_count))++;
}

uint16_t builder_field(struct builder *b, uint32_t access, const char *name, const char *type)
{
    write_member(b, &b->fields, access | ACC_PRIVATE, name, type, 0);
    return crw_pool_member(&b->pool, CONSTANT_FIELD, CRW_RUNTIME, name, type);
}

/* A VM ignores the names that it does not know. */
static void write_annotations(struct builder *b, bool inlined)
{
    const char *const names[] = {
        inlined ? "Ljava/lang/invoke/ForceInline;" : "Ljava/lang/invoke/DontInline;",
        "Ljava/lang/invoke/LambdaForm$Hidden;",
        inlined ? "Ljdk/internal/vm/annotation/ForceInline;"
                : "Ljdk/internal/vm/annotation/DontInline;",
        "Ljdk/internal/vm/annotation/Hidden;",
    };
    const uint32_t count = sizeof names / sizeof *names;
    write_name(b, &b->methods, "RuntimeVisibleAnnotations");
    write_u4(&b->methods, 2 + 4 * count);
    write_u2(&b->methods, count);
    for (uint32_t i = 0; i < count; i++) {
        write_name(b, &b->methods, names[i]);
        write_u2(&b->methods, 0);
    }
}

/* C1 does not inline a method with a jsr, even a dead one, and C2 does. In C1's code, which
 * profiles all that it inlines, a call of C2's version is the smaller and no slower. */
static void keep_from_c1(struct builder *b)
{
    size_t subroutine = emit_jump(b, OP_JSR);
    emit(b, OP_ACONST_NULL);
    emit(b, OP_ATHROW);
    emit_landing(b, subroutine);
    emit(b, OP_ASTORE_0);
    emit_local(b, OP_RET, 0);
}

void builder_method(struct builder *b, uint32_t access, const char *name, const char *type,
                    uint32_t max_stack, uint32_t max_locals)
{
    struct writer *out = &b->methods;
    if (access & ACC_PUBLIC && hotspot_has_c2())
        keep_from_c1(b);
    write_member(b, out, access | ACC_STATIC, name, type, access ? 2 : 1);
    write_name(b, out, "Code");
    write_u4(out, 12 + (uint32_t)b->code.size);
    write_u4(out, max_stack << 16 | max_locals);
    write_u4(out, (uint32_t)b->code.size);
    write_bytes(out, b->code.bytes, b->code.size);
    write_u4(out, 0); /* no handlers, no attributes */
    b->code.size = 0;
    if (access)
        write_annotations(b, access & ACC_PUBLIC);
}

void builder_native(struct builder *b, const char *name, const char *type)
{
    write_member(b, &b->methods, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, name, type, 0);
    b->natives[b->native_count].name = name;
    b->natives[b->native_count++].type = type;
}

/* Linking a native runs Java code, so it has to happen before that code has probes.
 * RegisterNatives would make HotSpot print a warning. */
static bool link_native(JNIEnv *env, jclass runtime, const char *name, const char *type)
{
    const jvalue arguments[] = {{.j = type[1] == 'L' ? 0 : -1}, {.j = -1}, {.j = -1}};
    jmethodID method = (*env)->GetStaticMethodID(env, runtime, name, type);
    switch (method ? strchr(type, ')')[1] : 0) {
    case 'V':
        (*env)->CallStaticVoidMethodA(env, runtime, method, arguments);
        break;
    case 'I':
        (*env)->CallStaticIntMethodA(env, runtime, method, arguments);
        break;
    case 'J':
        (*env)->CallStaticLongMethodA(env, runtime, method, arguments);
        break;
    case '[':
        (*env)->CallStaticObjectMethodA(env, runtime, method, arguments);
        break;
    default:
        break;
    }
    return !vm_failed(env);
}

jclass builder_define(struct builder *b, JNIEnv *env, bool annotated)
{
    builder_native(b, CRW_MADE, CRW_MADE_TYPE);
    builder_native(b, CRW_CLOCK, CRW_CLOCK_TYPE);
    builder_native(b, CRW_TRACED, CRW_TRACED_TYPE);
    builder_native(b, CRW_SCOPE, CRW_SCOPE_TYPE);
    builder_native(b, CRW_UNSCOPE, CRW_UNSCOPE_TYPE);
    uint32_t this_class = crw_pool_class(&b->pool, crw_text(CRW_RUNTIME));
    uint32_t superclass = crw_pool_class(&b->pool, crw_text("java/lang/Object"));
    struct writer file = {.arena = &b->arena};
    write_u4(&file, CLASS_MAGIC);
    write_u4(&file, annotated ? ANNOTATED_VERSION : PLAIN_VERSION);
    write_u2(&file, b->pool.count);
    write_bytes(&file, b->pool.bytes.bytes, b->pool.bytes.size);
    write_u2(&file, ACC_PUBLIC | ACC_FINAL | ACC_SUPER);
    write_u4(&file, this_class << 16 | superclass);
    write_u2(&file, 0); /* no interfaces */
    write_u2(&file, b->field_count);
    write_bytes(&file, b->fields.bytes, b->fields.size);
    write_u2(&file, b->method_count);
    write_bytes(&file, b->methods.bytes, b->methods.size);
    write_u2(&file, 0); /* no attributes */

    jclass runtime = b->arena.failed
                         ? NULL
                         : (*env)->DefineClass(env, CRW_RUNTIME, NULL, (const jbyte *)file.bytes,
                                               (jsize)file.size);
    bool linked = !vm_failed(env) && runtime;
    for (uint32_t i = 0; i < b->native_count && linked; i++)
        linked = link_native(env, runtime, b->natives[i].name, b->natives[i].type);
    arena_release(&b->arena);
    return linked ? runtime : NULL;
}

void emit(struct builder *b, uint32_t opcode)
{
    write_u1(&b->code, opcode);
}

void emit_local(struct builder *b, uint32_t opcode, uint32_t local)
{
    write_u2(&b->code, opcode << 8 | local);
}

void emit_with(struct builder *b, uint32_t opcode, uint32_t operand)
{
    emit(b, opcode);
    write_u2(&b->code, operand);
}

void emit_apply(struct builder *b, uint32_t opcode, uint64_t constant)
{
    crw_push_int(&b->code, &b->pool, (int32_t)constant);
    emit(b, opcode);
}

void emit_call(struct builder *b, uint32_t opcode, const char *owner, const char *name,
               const char *type)
{
    emit_with(b, opcode, crw_pool_member(&b->pool, CONSTANT_METHOD, owner, name, type));
}

size_t emit_jump(struct builder *b, uint32_t opcode)
{
    size_t jump = b->code.size;
    emit_with(b, opcode, 0);
    return jump;
}

void emit_landing(struct builder *b, size_t jump)
{
    write_patch(&b->code, jump + 1, b->code.size - jump, 2);
}
