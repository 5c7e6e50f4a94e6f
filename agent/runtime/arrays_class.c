/* The runtime class for counters in long[] arrays. */
#include "builder.h"
#include "runtime.h"

jclass runtime_define_arrays(JNIEnv *env)
{
    struct builder b;
    builder_begin(&b);
    builder_native(&b, CRW_COUNTERS, CRW_COUNTERS_TYPE);
    builder_native(&b, CRW_ENTER, CRW_ENTER_TYPE);
    builder_native(&b, CRW_MOVE, CRW_MOVE_TYPE);
    builder_native(&b, CRW_CHARGE, CRW_CHARGE_TYPE);
    return builder_define(&b, env, false);
}
