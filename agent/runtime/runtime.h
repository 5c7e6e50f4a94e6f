/* The class that probes call. It is assembled here, because its constants are known only at run
 * time. In java.lang, every loader and module reaches it, and the JIT honours its annotations. */
#ifndef BPROF_RUNTIME_H
#define BPROF_RUNTIME_H
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* Where there are virtual threads, a platform thread's lock is replaced with an object of the
 * runtime class, whose field holds the address of the thread's region. */
#define THREAD_LOCK "interruptLock"
#define REGION_FIELD "region"

/* A region's address is base | region << region_shift. */
struct off_heap_shape {
    char *base;
    uint32_t slot_bits, region_bits, region_shift;
    int64_t *weights;        /* for cpu=times, or NULL: per slot */
    uint64_t *cache;         /* likewise: see contexts.h */
    jlong stack_size_offset; /* of Thread.stackSize, whose top bits are the region; or 0 */
    bool modular;            /* JDK 9 or later */
};

static inline const char *runtime_unsafe(const struct off_heap_shape *shape)
{
    return shape->modular ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe";
}

/* The class has all that any options could need, as no method can be added later. NULL if it cannot
 * be defined. */
jclass runtime_define_off_heap(JNIEnv *env, const struct off_heap_shape *shape);

/* Whether a frame of the runtime class at this location has yet to change a counter. */
bool runtime_is_before_store(jlong location);

/* The native methods. Each is called once with -1 for its arguments, and then does nothing. */
JNIEXPORT void JNICALL Java_java_lang_Bprof_made(JNIEnv *env, jclass runtime, jobject object,
                                                 jint id, jint site);
JNIEXPORT void JNICALL Java_java_lang_Bprof_adopt(JNIEnv *env, jclass runtime);
JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_counters(JNIEnv *env, jclass runtime, jint id);
JNIEXPORT jlong JNICALL Java_java_lang_Bprof_child(JNIEnv *env, jclass runtime, jlong found,
                                                   jint id);
JNIEXPORT jlong JNICALL Java_java_lang_Bprof_enter(JNIEnv *env, jclass runtime, jint id, jint slot);
JNIEXPORT void JNICALL Java_java_lang_Bprof_move(JNIEnv *env, jclass runtime, jlong frame,
                                                 jint move);
JNIEXPORT void JNICALL Java_java_lang_Bprof_charge(JNIEnv *env, jclass runtime, jint value,
                                                   jlong amount, jlong frame);
#endif
