/* Looks addresses up in HotSpot's generated code. After code_cache_start, all is safe in a signal
 * handler, as long as the address is one that the current thread runs or will return to. */
#ifndef BPROF_CODE_CACHE_H
#define BPROF_CODE_CACHE_H
#include "../agent.h"

enum code_kind { CODE_UNKNOWN, CODE_COMPILED, CODE_INTERPRETER, CODE_ADAPTER, CODE_STUB };

struct code {
    enum code_kind kind;
    size_t frame_words; /* with the return address; 0 if it varies */
    const char *blob;
};

/* False if this VM's tables lack something. Then no address is in the cache. */
bool code_cache_start(void);

bool code_cache_holds(uintptr_t pc);
struct code code_cache_find(uintptr_t pc);

/* The method of compiled code, or NULL. */
jmethodID code_cache_method(struct code code);
#endif
