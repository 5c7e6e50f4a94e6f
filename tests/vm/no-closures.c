/* For LD_PRELOAD: libffi as it behaves on a host that allows no new executable memory. */
#include <stddef.h>

__attribute__((visibility("default"))) void *ffi_closure_alloc(size_t size, void **code);

void *ffi_closure_alloc(size_t size, void **code)
{
    (void)size, (void)code;
    return NULL;
}
