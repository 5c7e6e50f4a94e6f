/* The class that probes call. It is assembled here, because its constants are known only at run
 * time. In java.lang, every loader and module reaches it, and the JIT honours its annotations. */
#ifndef BPROF_RUNTIME_H
#define BPROF_RUNTIME_H
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* A slot's address is base | region << region_shift | slot << 3. */
struct off_heap_shape {
    uint64_t base;
    uint32_t slot_bits, region_bits, region_shift;
    int64_t *weights;      /* with cpu=times: per slot */
    const uint64_t *cache; /* with cpu=times: see contexts.h */
    jlong holder_offset;   /* of Thread.holder, or 0 if there is none */
    jlong region_offset;   /* of the long whose top bits are the region, in the holder or else the
                              Thread */
    bool modular;          /* JDK 9 or later */
};

static inline const char *runtime_unsafe(const struct off_heap_shape *shape)
{
    return shape->modular ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe";
}

bool runtime_define_off_heap(JNIEnv *env, const struct off_heap_shape *shape);
bool runtime_define_arrays(JNIEnv *env);

/* Whether a frame of the runtime class at this location has yet to change a counter. */
bool runtime_is_before_store(jlong location);

/* The native methods. Each is called once with -1 for its arguments, and then does nothing. */
JNIEXPORT void JNICALL Java_java_lang_Bprof_adopt(JNIEnv *env, jclass runtime);
JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_counters(JNIEnv *env, jclass runtime, jint id);
JNIEXPORT jint JNICALL Java_java_lang_Bprof_child(JNIEnv *env, jclass runtime, jint parent,
                                                  jint id);
JNIEXPORT jlong JNICALL Java_java_lang_Bprof_enter(JNIEnv *env, jclass runtime, jint id, jint slot);
JNIEXPORT void JNICALL Java_java_lang_Bprof_move(JNIEnv *env, jclass runtime, jlong frame,
                                                 jint move);
JNIEXPORT void JNICALL Java_java_lang_Bprof_charge(JNIEnv *env, jclass runtime, jint value,
                                                   jlong amount, jlong frame);
#endif
