/* HotSpot's Unsafe, through which probes read what is private to Thread. */
#ifndef BPROF_UNSAFE_H
#define BPROF_UNSAFE_H
#include "builder.h"

const char *unsafe_name(JNIEnv *env);

/* Returns 0 on failure. */
jlong unsafe_field_offset(JNIEnv *env, jclass owner, jfieldID field);

/* Gives the runtime class a constant that holds the instance, and returns that field. */
uint16_t unsafe_add_to(struct builder *b, const char *name);
#endif
