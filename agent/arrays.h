/* The parts of the long[] store. Rewritten code gets its array from Bprof.counters(id), once per
 * call. A JNI method can always answer, and two shortcuts spare most calls the price of JNI. */
#ifndef BPROF_ARRAYS_H
#define BPROF_ARRAYS_H
#include "agent.h"

/* Where a JIT compiles it, `counters` is Java that looks in Bprof.rows[id][column], and calls the
 * native `find` on a miss. Thread.stackSize, which is dead once a thread runs, holds the thread's
 * column, marked so that no real stack size is taken for one. */
#define ROWS_FIELD "rows"
#define ROWS_TYPE "[[[J"
#define COLUMN_FIELD "stackSize"
enum { COLUMN_MARK = 0x7A5C0000, COLUMNS = 1 << 16, NO_COLUMN = 0 };

struct arrays_shape {
    bool has_rows, has_cni;
    const char *unsafe; /* the class that reads COLUMN_FIELD, or NULL if `getfield` may */
    jlong column_offset;
};

/* Returns a local reference, or NULL. */
jclass arrays_class_define(JNIEnv *env, const struct arrays_shape *shape);
JNIEXPORT jlongArray JNICALL Java_java_lang_Bprof_find(JNIEnv *env, jclass runtime, jint id);

/* The rows are only a cache. Unless rows_plan has set has_rows, the others do nothing. */
void rows_plan(JNIEnv *env, struct arrays_shape *shape);
void rows_start(JNIEnv *env, jclass runtime);
uint32_t rows_take_column(void);
void rows_return_column(uint32_t column);
void rows_bind(JNIEnv *env, jthread thread, uint32_t column);
void rows_put(JNIEnv *env, uint32_t id, uint32_t column, jlongArray array);
void rows_clear(JNIEnv *env, uint32_t id, uint32_t column);

/* With has_cni, the probes of cpu=times are Java methods that call these. jniEnter takes over where
 * cniEnter gives a negative frame. */
JNIEXPORT int CNIjava_lang_Bprof_cniEnter(void *thread, jint *slots, void *method);
JNIEXPORT int CNIjava_lang_Bprof_cniMove(void *thread, const jint *slots, void *method);
JNIEXPORT int CNIjava_lang_Bprof_cniCharge(void *thread, const jint *slots, void *method);
JNIEXPORT jlong JNICALL Java_java_lang_Bprof_jniEnter(JNIEnv *env, jclass runtime, jint id);

/* On Zero, makes the interpreter ask `known` before it calls the JNI method. `known` makes no call
 * into the VM, and gives a global reference or NULL. The JNI method must return `spare` for a
 * negative id. */
void zero_shortcut(JNIEnv *env, jclass runtime, jlongArray spare, jlongArray (*known)(uint32_t id));
#endif
