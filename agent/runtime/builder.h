/* A small assembler for the runtime class: static methods and private fields. */
#ifndef BPROF_BUILDER_H
#define BPROF_BUILDER_H
#include <jni.h>

#include "crw.h"
#include "opcodes.h"

enum { MOST_NATIVES = 16 };

struct builder {
    struct arena arena;
    struct crw_pool pool;
    struct writer fields, methods;
    struct writer code; /* of the method in hand */
    uint32_t field_count, method_count, native_count;
    struct {
        const char *name, *type;
    } natives[MOST_NATIVES];
};

void builder_begin(struct builder *b);

/* Adds a field, and returns its constant. */
uint16_t builder_field(struct builder *b, uint32_t access, const char *name, const char *type);

/* Adds a method whose code has just been emitted. A public one is always inlined and a private
 * one never, and both are absent from stack traces. */
void builder_method(struct builder *b, uint32_t access, const char *name, const char *type,
                    uint32_t max_stack, uint32_t max_locals);

/* Adds a public method that the agent exports as Java_java_lang_Bprof_NAME. */
void builder_native(struct builder *b, const char *name, const char *type);

/* Adds the natives that both styles have, defines the class, calls each native with -1 or null for
 * every argument, and frees the builder. Returns a local reference, or NULL. */
jclass builder_define(struct builder *b, JNIEnv *env, bool annotated);

void emit(struct builder *b, uint32_t opcode);
void emit_local(struct builder *b, uint32_t opcode, uint32_t local);
void emit_with(struct builder *b, uint32_t opcode, uint32_t operand);
/* Pushes an int constant, and applies the opcode. */
void emit_apply(struct builder *b, uint32_t opcode, uint64_t constant);
void emit_call(struct builder *b, uint32_t opcode, const char *owner, const char *name,
               const char *type);
/* Returns what emit_landing takes. */
size_t emit_jump(struct builder *b, uint32_t opcode);
void emit_landing(struct builder *b, size_t jump);
#endif
