/* Gives a method that is PROFILE_NO_CODE the code of a class file. */
#ifndef BPROF_CLASS_CODE_H
#define BPROF_CLASS_CODE_H
#include "classfile.h"
#include "isa.h"

/* Returns NULL, or else how the steps contradict that code, and then changes nothing. */
const char *class_code_supply(struct profile *profile, uint32_t method_index,
                              const struct crw_class *file);
#endif
