#include "unsafe.h"

#include <stdio.h>

#include "../agent.h"

const char *unsafe_name(JNIEnv *env)
{
    return vm_loaded_class(env, "java/lang/Module") ? "jdk/internal/misc/Unsafe"
                                                    : "sun/misc/Unsafe";
}

jlong unsafe_field_offset(JNIEnv *env, jclass owner, jfieldID field)
{
    const char *name = unsafe_name(env);
    char type[64];
    (void)snprintf(type, sizeof type, "L%s;", name);
    jclass unsafe = (*env)->FindClass(env, name);
    jfieldID instance = unsafe ? (*env)->GetStaticFieldID(env, unsafe, "theUnsafe", type) : NULL;
    jmethodID offset_of = instance ? (*env)->GetMethodID(env, unsafe, "objectFieldOffset",
                                                         "(Ljava/lang/reflect/Field;)J")
                                   : NULL;
    jobject reflected = offset_of ? (*env)->ToReflectedField(env, owner, field, JNI_FALSE) : NULL;
    jobject receiver = reflected ? (*env)->GetStaticObjectField(env, unsafe, instance) : NULL;
    jlong offset = receiver ? (*env)->CallLongMethod(env, receiver, offset_of, reflected) : 0;
    return vm_failed(env) ? 0 : offset;
}

uint16_t unsafe_add_to(struct builder *b, const char *name)
{
    const char *getter_type = arena_printf(&b->arena, "()L%s;", name);
    if (!getter_type)
        return 0;
    uint16_t field = builder_field(b, ACC_STATIC | ACC_FINAL, "unsafe", getter_type + 2);
    emit_call(b, OP_INVOKESTATIC, name, "getUnsafe", getter_type);
    emit_with(b, OP_PUTSTATIC, field);
    emit(b, OP_RETURN);
    builder_method(b, 0, "<clinit>", "()V", 1, 0);
    return field;
}
