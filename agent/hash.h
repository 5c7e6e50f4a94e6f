/* uthash, made to survive a failed allocation: the item is then not added, and has no table. */
#ifndef BPROF_HASH_H
#define BPROF_HASH_H
#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#endif
