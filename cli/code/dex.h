/* Reads from a DEX file the names that Dalvik code refers to. Any bytes are safe. */
#ifndef BPROF_DEX_H
#define BPROF_DEX_H
#include "isa.h"

struct dex {
    const uint8_t *bytes;
    size_t size;
    struct dex_class *classes; /* sorted by name */
    uint32_t class_count;
};

/* False if it is no DEX file. It borrows `bytes`. */
bool dex_open(struct dex *dex, const uint8_t *bytes, size_t size);

/* Whether the file has a class of this name, and in it this method with the same constants. */
enum dex_match { DEX_ABSENT, DEX_DIFFERENT, DEX_SAME };
enum dex_match dex_match(const struct dex *dex, const char *class_name,
                         const struct profile_method *method);

/* The text of a dalvik_constant, written as a class file's would be, or NULL. */
const char *dex_constant(const struct dex *dex, uint32_t key);
#endif
