/* Names for addresses in libraries and in the kernel. */
#ifndef BPROF_SYMBOLS_H
#define BPROF_SYMBOLS_H
#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

struct library {
    const char *path; /* empty for the program itself */
    uintptr_t bias, start, end;
};

/* False if no loaded library holds the address. */
bool library_find(uintptr_t address, struct library *out);

static inline bool library_holds(const struct library *library, uintptr_t address)
{
    return address >= library->start && address < library->end;
}

/* `library` and `name` stay NULL where they are unknown. */
struct symbol {
    uintptr_t address;
    const char *library, *name;
    uintptr_t start; /* of the function */
    uint32_t owner;  /* the caller's own */
};

/* These sort the symbols by address, and name them in `arena`. */
void symbols_name_native(struct arena *arena, struct symbol *symbols, size_t count);
void symbols_name_kernel(struct arena *arena, struct symbol *symbols, size_t count);
#endif
