/* How large objects are, for allocations that are counted without being seen. */
#ifndef BPROF_SIZES_H
#define BPROF_SIZES_H
#include "../agent.h"
#include "../classes.h"

/* What the probes are to do about allocations under the present options. The first call, before
 * any class is rewritten, makes a few arrays to measure; later ones may pass NULL. */
struct crw_heap sizes_heap(JNIEnv *env);

/* Notes the instance size of a class, which may be gone by the time of the dump; or of all. */
void sizes_learn(JNIEnv *env, jclass klass);
void sizes_learn_all(JNIEnv *env);
/* Whether sizes_learn has failed since, for want of stack or memory. */
bool sizes_missed(void);

/* Of an object of the type that this descriptor means to code of `user`. 0 if unknown. */
uint32_t sizes_of(const char *descriptor, const struct version *user);
#endif
