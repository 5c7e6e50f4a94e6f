#include "native_closure.h"

#include <errno.h>
#include <ffi.h>
#include <string.h>

#include "paths.h"
#include "stopwatch.h"
#include "threads.h"

struct closure {
    struct closure *next;
    struct closures *owner;
    void *function, *entry;
    ffi_cif cif;
};

/* Calls no VM function, so a pending exception is never seen. A program may read errno in a later
 * native call than the one that set it. */
static void measure(ffi_cif *cif, void *result, void **arguments, void *data)
{
    const struct closure *closure = data;
    int error = errno;
    struct stopwatch *watch = NULL;
    uint32_t entered = 0;
    bool counts =
        atomic_load_explicit(&closure->owner->timed, memory_order_acquire) && !threads_muted();
    if (counts) {
        entered = paths_enter_native(closure->owner->native);
        watch = stopwatch_enter(closure->owner->native);
        if (!watch)
            closure->owner->lost_calls = true;
    }
    errno = error;

    ffi_call(cif, FFI_FN(closure->function), result, arguments);

    error = errno;
    if (watch)
        stopwatch_leave(watch);
    if (counts)
        paths_leave_native(entered);
    errno = error;
}

/* Steps over one type of a descriptor (JVMS 4.3). */
static ffi_type *next_type(const char **at)
{
    static const char letters[] = "VZBCSIJFD";
    static ffi_type *const types[] = {&ffi_type_void,   &ffi_type_uint8,  &ffi_type_sint8,
                                      &ffi_type_uint16, &ffi_type_sint16, &ffi_type_sint32,
                                      &ffi_type_sint64, &ffi_type_float,  &ffi_type_double};
    const char *primitive = strchr(letters, **at);
    *at += strspn(*at, "[");
    *at += **at == 'L' ? strcspn(*at, ";") + 1 : 1;
    return primitive ? types[primitive - letters] : &ffi_type_pointer;
}

/* The JNIEnv and the receiver or class come before the declared parameters. */
static bool describe(ffi_cif *cif, struct arena *arena, const char *descriptor)
{
    unsigned count = 2;
    for (const char *at = descriptor + 1; *at != ')'; count++)
        next_type(&at);
    ffi_type **types = ARENA_NEW(arena, ffi_type *, count);
    if (!types)
        return false;
    const char *at = descriptor + 1;
    for (unsigned i = 0; i < count; i++)
        types[i] = i < 2 ? &ffi_type_pointer : next_type(&at);
    at++;
    return ffi_prep_cif(cif, FFI_DEFAULT_ABI, count, next_type(&at), types) == FFI_OK;
}

void *closures_wrap(struct closures *closures, struct arena *arena, const char *descriptor,
                    void *function)
{
    for (const struct closure *known = closures->list; known; known = known->next)
        if (known->function == function || known->entry == function)
            return known->entry;
    void *entry = NULL;
    ffi_closure *writable = ffi_closure_alloc(sizeof *writable, &entry);
    if (!writable)
        return NULL;
    struct closure *closure = ARENA_NEW(arena, struct closure, 1);
    if (closure)
        *closure = (struct closure){closures->list, closures, function, entry, {0}};
    if (!closure || !describe(&closure->cif, arena, descriptor) ||
        ffi_prep_closure_loc(writable, &closure->cif, measure, closure, entry) != FFI_OK) {
        ffi_closure_free(writable);
        return NULL;
    }
    closures->list = closure;
    return entry;
}
