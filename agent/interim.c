#include "paths.h"

void paths_mount(struct walker *walker, uint32_t node);
uint32_t paths_unmount(struct walker *walker);

__attribute__((weak)) void paths_mount(struct walker *walker, uint32_t node)
{
    (void)walker, (void)node;
}

__attribute__((weak)) uint32_t paths_unmount(struct walker *walker)
{
    (void)walker;
    return 0;
}
