#include "native_rules.h"

#include <fnmatch.h>
#include <stddef.h>

#define POLYMORPHIC NATIVE_UNWRAPPED, "signature-polymorphic native, counted at its call sites"
#define INTRINSIC NATIVE_UNWRAPPED, NATIVE_INTRINSIC_REASON
#define SWITCHING NATIVE_UNWRAPPED, "native that switches virtual threads"
#define BYPASSED NATIVE_BYPASSED, NULL
#define UNSAFE "@(sun|jdk.internal).misc.Unsafe"

/* HotSpot's native intrinsics from JDK 8 to 25. Those that take less time than a wrapper would add
 * stay unwrapped, and they include all that probes call. No compiler replaces Unsafe.park and
 * unpark, although they are declared as intrinsics. */
static const struct {
    const char *classes, *methods;
    struct native_rule rule;
} rules[] = {
    {"java.lang.invoke.@(Method|Var)Handle", "*", {POLYMORPHIC}},

    {"jdk.internal.vm.Continuation", "!(registerNatives)", {SWITCHING}},
    {"java.lang.VirtualThread", "notifyJvmti*", {SWITCHING}},
    {"java.lang.Thread", "setCurrentThread", {SWITCHING}},

    {"java.lang.Object", "@(getClass|hashCode|clone)", {INTRINSIC}},
    {"java.lang.System", "@(arraycopy|identityHashCode|nanoTime|currentTimeMillis)", {INTRINSIC}},
    {"java.lang.Thread", "@(current?(Carrier)Thread|isInterrupted|*copedValue*)", {INTRINSIC}},
    {"java.lang.Thread", "ensureMaterializedForStackWalk", {INTRINSIC}},
    {"java.lang.Class",
     "is@(Array|AssignableFrom|Hidden|Instance|Interface|Primitive)",
     {INTRINSIC}},
    {"java.lang.Class", "get@(Modifiers|Superclass|ComponentType)", {INTRINSIC}},
    {"java.lang.@(Float|Double)", "*Bits*", {INTRINSIC}},
    {"java.lang.StrictMath", "sqrt", {INTRINSIC}},
    {"java.lang.ref.?(Phantom)Reference", "@(refersTo|clear)0", {INTRINSIC}},
    {"java.lang.reflect.Array", "@(getLength|newArray)", {INTRINSIC}},
    {"@(sun|jdk.internal).reflect.Reflection", "get@(CallerClass|ClassAccessFlags)", {INTRINSIC}},
    {UNSAFE, "@(get|put)?(Ordered)@(Boolean|Byte|Char|Short|Int|Long|Float|Double)*", {INTRINSIC}},
    {UNSAFE, "@(get|put)?(Ordered)@(Object|Reference|Address)*", {INTRINSIC}},
    {UNSAFE, "@(compareAnd*|*Fence|allocateInstance|prefetch*)", {INTRINSIC}},
    {"jdk.jfr.internal.JVM", "@(commit|counterTime|getClassId|getEventWriter)", {INTRINSIC}},

    {"java.lang.Object", "notify?(All)", {BYPASSED}},
    {"java.util.zip.CRC32", "update*", {BYPASSED}},
    {"java.util.zip.Adler32", "updateByte*", {BYPASSED}},
    {UNSAFE, "@(copyMemory?(0)|setMemory0|writeback*)", {BYPASSED}},
    {"sun.instrument.InstrumentationImpl", "getObjectSize0", {BYPASSED}},

    {"java.lang.Object", "wait0", {NATIVE_PREEMPTED, NULL}},
};

struct native_rule native_rule(const char *class_name, const char *name)
{
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (fnmatch(rules[i].classes, class_name, FNM_EXTMATCH) == 0 &&
            fnmatch(rules[i].methods, name, FNM_EXTMATCH) == 0)
            return rules[i].rule;
    return (struct native_rule){NATIVE_WHOLE, NULL};
}
