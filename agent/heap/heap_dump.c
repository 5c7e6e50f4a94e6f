#include "heap_dump.h"

void heap_dump_beside(JNIEnv *env, const char *profile_path)
{
    (void)env, (void)profile_path;
}
