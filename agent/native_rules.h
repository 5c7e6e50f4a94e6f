/* Which JNI methods to leave alone, and which the VM can run without their wrapper. */
#ifndef BPROF_NATIVE_RULES_H
#define BPROF_NATIVE_RULES_H

#define NATIVE_INTRINSIC_REASON "intrinsic native, counted at its call sites"

enum native_cover {
    NATIVE_WHOLE,
    NATIVE_BYPASSED,  /* compiled callers may not go through the binding */
    NATIVE_PREEMPTED, /* returns early if a virtual thread is to wait without its carrier */
    NATIVE_UNWRAPPED,
};

struct native_rule {
    enum native_cover cover;
    const char *reason; /* why it is unwrapped */
};

/* The class's name has dots. */
struct native_rule native_rule(const char *class_name, const char *name);
#endif
