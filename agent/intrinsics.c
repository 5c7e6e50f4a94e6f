/* Which methods HotSpot may replace. From JDK 9 on an annotation says so. */
#include <fnmatch.h>
#include <stdio.h>

#include "assemble.h"

enum { JDK_8_MAJOR = 52, LONGEST_NAME = 128 };

/* The methods with bytecode among JDK 8's intrinsics, whatever their parameters. */
static const char *const of_jdk_8[] = {
    "java/lang/Math.@(abs|sin|cos|tan|atan2|sqrt|log|log10|pow|exp|min|max)",
    "java/lang/Math.@(add|subtract|multiply|increment|decrement|negate)Exact",
    "java/lang/@(Integer|Long).@(numberOf@(Lead|Trail)ingZeros|bitCount)",
    "java/lang/@(Integer|Long|Short|Character).reverseBytes",
    "java/lang/@(Boolean|Byte|Character|Short|Integer|Long|Float|Double).@(valueOf|*Value)",
    "java/lang/Integer.toString",
    "java/lang/@(Float.floatToIntBits|Double.doubleToLongBits)",
    "java/lang/Object.<init>",
    "java/lang/String.@(compareTo|indexOf|equals|<init>)",
    "java/lang/String@(Builder|Buffer).@(<init>|append|toString)",
    "java/lang/Class.cast",
    "java/lang/ref/Reference.get",
    "java/lang/reflect/Method.invoke",
    "java/math/BigInteger.@(multiplyToLen|impl@(SquareToLen|MulAdd|Montgomery*))",
    "java/nio/Buffer.checkIndex",
    "java/util/Arrays.@(copyOf|copyOfRange|equals)",
    "sun/misc/Unsafe.getAnd@(Add|Set)*",
    "sun/nio/cs/ISO_8859_1$Encoder.encodeISOArray",
    "sun/security/provider/@(SHA|SHA2|SHA5).implCompress0",
    "sun/security/provider/DigestBase.implCompressMultiBlock0",
    "com/sun/crypto/provider/AESCrypt.impl@(En|De)cryptBlock",
    "com/sun/crypto/provider/CipherBlockChaining.impl@(En|De)crypt",
    "com/sun/crypto/provider/GHASH.processBlocks",
};

/* Some overloads of those call the program's own methods, which no intrinsic does. */
static bool calls_back(const char *name, struct crw_text descriptor)
{
    static const char overloads[] = "@(java/lang/StringBu*|java/util/Arrays.equals)"
                                    "[(]?([[])Ljava/lang/@(Object|CharSequence);*";
    char whole[2 * LONGEST_NAME];
    (void)snprintf(whole, sizeof whole, "%s%.*s", name, (int)descriptor.size, descriptor.bytes);
    return fnmatch(overloads, whole, FNM_EXTMATCH) == 0;
}

bool is_intrinsic(const struct crw_class *cls, const struct crw_method *method)
{
    if (cls->major > JDK_8_MAJOR)
        return crw_has_annotation(cls, method, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
               crw_has_annotation(cls, method, "Ljdk/internal/HotSpotIntrinsicCandidate;");
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, "%.*s.%.*s", (int)cls->name.size, cls->name.bytes,
                   (int)method->name.size, method->name.bytes);
    for (size_t i = 0; i < sizeof of_jdk_8 / sizeof *of_jdk_8; i++)
        if (strncmp(of_jdk_8[i], name, strcspn(of_jdk_8[i], "@.")) == 0 &&
            fnmatch(of_jdk_8[i], name, FNM_EXTMATCH) == 0)
            return !calls_back(name, method->descriptor);
    return false;
}
