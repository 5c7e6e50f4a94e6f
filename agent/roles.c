#include "roles.h"

#include <stdatomic.h>

#include "assemble.h"
#include "options.h"
#include "trace.h"

static atomic_bool found_within;

/* Beside the intrinsics, what stable=y hides with all that it calls. */
static const char *const unsteady[] = {
    /* Loading and linking depend on class archives, on the JIT and on weak tables. */
    "java.lang.ClassLoader.loadClass",
    "java.lang.ClassLoader.loadClassInternal",
    "java.lang.ClassLoader.checkPackageAccess",
    "java.lang.ClassLoader.addClass",
    "java.lang.ClassLoader.findNative",
    "jdk.internal.module.Modules.transformedByAgent",
    "java.lang.invoke.MethodHandleNatives.*",
    "java.lang.invoke.MethodHandles$Lookup.*",
    "java.lang.invoke.MethodType.makeImpl",
    /* Strings from a class archive come with their hash, and only some collectors can use it. */
    "java.lang.String.hashCode",
    /* JDK 8 makes the objects of its compiler threads on the main thread. */
    "java.lang.Thread.<init>",
    /* Set.of and Map.of are walked from a place and in a direction that each run picks anew. */
    "java.util.ImmutableCollections$Set12$1.next",
    "java.util.ImmutableCollections$Set12.toArray",
    "java.util.ImmutableCollections$SetN$SetNIterator.*",
    "java.util.ImmutableCollections$MapN$MapNIterator.*",
    /* These ask whether they are being compiled. */
    "java.lang.invoke.Invokers.checkCustomized",
    "java.lang.invoke.MethodHandleImpl$CountingWrapper.*",
    /* Hot code throws these without constructing them. */
    "java.lang.NullPointerException.<init>",
    "java.lang.ArithmeticException.<init>",
    "java.lang.ArrayIndexOutOfBoundsException.<init>",
    "java.lang.ArrayStoreException.<init>",
    "java.lang.ClassCastException.<init>",
};

/* A constructor cannot hide its call of super(), so those that hidden ones call hide themselves. */
static const char *const hidden_supers[] = {
    "java.lang.AbstractStringBuilder.<init>",
    "java.lang.IndexOutOfBoundsException.<init>",
    "java.lang.RuntimeException.<init>",
    "java.lang.Exception.<init>",
    "java.lang.Throwable.<init>",
};

/* The VM knows these as intrinsics, but always runs their code, which calls the program's. */
static const char *const never_replaced[] = {
    "java.lang.reflect.Method.invoke",
    "java.util.stream.Streams$RangeIntSpliterator.forEachRemaining",
};

#define PATTERNS(list) (&(struct patterns){(const char **)(list), sizeof(list) / sizeof *(list)})

static bool calls_anything(const struct crw_method *method)
{
    struct insn insn;
    for (uint32_t bci = 0; insn_decode(method->code, method->code_size, bci, &insn);
         bci += insn.length)
        if (insn.opcode >= OP_INVOKEVIRTUAL && insn.opcode <= OP_INVOKEDYNAMIC)
            return true;
    return false;
}

bool roles_is_unsteady(const char *owner, const char *name)
{
    return options_match_method(PATTERNS(unsteady), owner, name);
}

/* The other overloads may call the program's code, and no hidden constructor needs them. */
static bool is_hidden_super(const struct crw_method *method, const char *owner, const char *name)
{
    return (crw_text_is(method->descriptor, "()V") || crw_text_is(method->descriptor, "(I)V") ||
            crw_text_is(method->descriptor, "(Ljava/lang/String;)V")) &&
           options_match_method(PATTERNS(hidden_supers), owner, name);
}

static bool is_unsteady(const struct crw_class *cls, const struct crw_method *method,
                        const char *owner, const char *name)
{
    if (is_intrinsic(cls, method))
        return !options_match_method(PATTERNS(never_replaced), owner, name);
    return roles_is_unsteady(owner, name) || is_hidden_super(method, owner, name);
}

unsigned roles_of(const struct crw_class *cls, const struct crw_method *method)
{
    unsigned role = trace_selects(cls, method) ? CRW_IS_TRACED : 0;
    if (!options.within.count && !options.stable)
        return role;
    struct arena scratch = {0};
    const char *owner = crw_readable_class(&scratch, cls->name);
    const char *name = crw_readable(&scratch, method->name);
    if (!scratch.failed && options_match_method(&options.within, owner, name)) {
        role |= CRW_REVEALS;
        found_within = true;
    } else if (!options_select(&options, &scratch, cls->name)) {
        role = CRW_IS_LEFT_OUT;
    }
    if (!scratch.failed && options.stable && is_unsteady(cls, method, owner, name))
        role |= calls_anything(method) ? CRW_HIDES : CRW_IS_LEFT_OUT;
    arena_release(&scratch);
    return role;
}

/* A pattern can match only names that begin as it does, up to its first wildcard. */
bool roles_may_switch(struct arena *scratch, struct crw_text name)
{
    const char *owner = options.within.count ? crw_readable_class(scratch, name) : NULL;
    for (size_t i = 0; owner && i < options.within.count; i++) {
        size_t fixed = strcspn(options.within.items[i], "*?["), size = strlen(owner);
        if (strncmp(options.within.items[i], owner, fixed < size ? fixed : size) == 0)
            return true;
    }
    return false;
}

bool roles_found_within(bool forget)
{
    return forget ? atomic_exchange(&found_within, false) : found_within;
}
