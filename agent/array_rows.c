/* Bprof.rows, the cache in which compiled probes find their arrays. It needs no lock: an array that
 * is too short is replaced with an empty one, never copied, and misses fill that again. So an entry
 * that has been cleared cannot come back. */
#include <stdatomic.h>
#include <string.h>

#include "arrays.h"
#include "hotspot.h"
#include "runtime/unsafe.h"

enum { WORD_BITS = 32, FEWEST_ROWS = 256, FEWEST_COLUMNS = 4 };

static bool in_use;
static jfieldID rows_field, column_field;
static jclass runtime_class, row_class, array_class;
static jobjectArray empty_row;
static _Atomic uint32_t taken[COLUMNS / WORD_BITS] = {1U << NO_COLUMN};

/* In an interpreter, Thread.currentThread costs as much as our own JNI method. */
static bool has_jit(void)
{
    struct arena scratch = {0};
    const char *info = vm_property(&scratch, "java.vm.info");
    bool compiles = strstr(info, "mixed") || strstr(info, "compiled");
    arena_release(&scratch);
    return compiles;
}

void rows_plan(JNIEnv *env, struct arrays_shape *shape)
{
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    column_field = (*env)->GetFieldID(env, thread, COLUMN_FIELD, "J");
    if (vm_failed(env) || !has_jit())
        return;
    if (hotspot_detect()) {
        shape->unsafe = unsafe_name(env);
        shape->column_offset = unsafe_field_offset(env, thread, column_field);
    }
    shape->has_rows = in_use = !shape->unsafe || shape->column_offset;
}

/* NULL if the heap is full, which is the program's affair. */
static jobjectArray new_array(JNIEnv *env, jsize length, jclass element, jobject initial)
{
    jobjectArray array = (*env)->NewObjectArray(env, length, element, initial);
    atomic_thread_fence(memory_order_release);
    return vm_failed(env) ? NULL : array;
}

static jobjectArray replace_rows(JNIEnv *env, jsize length)
{
    jobjectArray rows = new_array(env, length, row_class, empty_row);
    if (rows)
        (*env)->SetStaticObjectField(env, runtime_class, rows_field, rows);
    return rows;
}

/* CVM lets a boot class read a private field of another, unless it is told to verify all. */
void rows_start(JNIEnv *env, jclass runtime)
{
    if (!in_use)
        return;
    runtime_class = (*env)->NewGlobalRef(env, runtime);
    rows_field = (*env)->GetStaticFieldID(env, runtime, ROWS_FIELD, ROWS_TYPE);
    array_class = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "[J"));
    row_class = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "[[J"));
    empty_row = (*env)->NewGlobalRef(env, new_array(env, 0, array_class, NULL));
    replace_rows(env, FEWEST_ROWS);
    (*env)->CallStaticObjectMethod(
        env, runtime, (*env)->GetStaticMethodID(env, runtime, CRW_COUNTERS, CRW_COUNTERS_TYPE), 0);
    in_use = !vm_failed(env);
    if (!in_use)
        replace_rows(env, 0);
}

/* The lowest that is free, so that rows stay short. */
uint32_t rows_take_column(void)
{
    for (uint32_t word = 0; word < COLUMNS / WORD_BITS && in_use; word++) {
        for (uint32_t free; (free = ~taken[word]);) {
            uint32_t bit = (uint32_t)__builtin_ctz(free);
            if (!(atomic_fetch_or(&taken[word], 1U << bit) & 1U << bit))
                return word * WORD_BITS + bit;
        }
    }
    return NO_COLUMN;
}

void rows_return_column(uint32_t column)
{
    if (column != NO_COLUMN)
        taken[column / WORD_BITS] &= ~(1U << column % WORD_BITS);
}

void rows_bind(JNIEnv *env, jthread thread, uint32_t column)
{
    if (in_use)
        (*env)->SetLongField(env, thread, column_field, column ^ COLUMN_MARK);
}

static bool reaches(JNIEnv *env, jarray array, uint32_t index)
{
    return array && index < (uint32_t)(*env)->GetArrayLength(env, array);
}

static jsize length_for(uint32_t index, uint32_t fewest)
{
    uint32_t length = fewest;
    while (length <= index)
        length *= 2;
    return (jsize)length;
}

void rows_put(JNIEnv *env, uint32_t id, uint32_t column, jlongArray array)
{
    if (column == NO_COLUMN)
        return;
    jobjectArray rows = (*env)->GetStaticObjectField(env, runtime_class, rows_field);
    if (!reaches(env, rows, id))
        rows = replace_rows(env, length_for(id, FEWEST_ROWS));
    jobjectArray row = rows ? (*env)->GetObjectArrayElement(env, rows, (jsize)id) : NULL;
    if (row && !reaches(env, row, column)) {
        row = new_array(env, length_for(column, FEWEST_COLUMNS), array_class, NULL);
        (*env)->SetObjectArrayElement(env, rows, (jsize)id, row ? row : empty_row);
    }
    if (row)
        (*env)->SetObjectArrayElement(env, row, (jsize)column, array);
}

void rows_clear(JNIEnv *env, uint32_t id, uint32_t column)
{
    if (column == NO_COLUMN)
        return;
    jobjectArray rows = (*env)->GetStaticObjectField(env, runtime_class, rows_field);
    jobjectArray row =
        reaches(env, rows, id) ? (*env)->GetObjectArrayElement(env, rows, (jsize)id) : NULL;
    if (reaches(env, row, column))
        (*env)->SetObjectArrayElement(env, row, (jsize)column, NULL);
    (*env)->DeleteLocalRef(env, row);
    (*env)->DeleteLocalRef(env, rows);
}
