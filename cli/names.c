#include "names.h"

#include <fnmatch.h>
#include <string.h>

#include "bytes.h"
#include "text.h"

const char *simple_name(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    /* A hidden class ends in its address or number: Main$$Lambda$1.0x0000000800c01000 */
    if (dot && dot[1] >= '0' && dot[1] <= '9')
        dot = memrchr(class_name, '.', (size_t)(dot - class_name));
    return dot ? dot + 1 : class_name;
}

const char *package_of(const char *class_name)
{
    size_t size = (size_t)(simple_name(class_name) - class_name);
    return must(arena_copy(&memory, class_name, size ? size - 1 : 0));
}

/* Writes the field descriptor at `at` (JVMS 4.3.2) and returns its end, or NULL. */
static const char *write_type(struct writer *out, const char *at)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    const char *end = *at == 'L' ? strchr(at, ';') : letter ? at : NULL;
    if (!end)
        return NULL;
    if (letter) {
        write_bytes(out, primitives[letter - letters], strlen(primitives[letter - letters]));
    } else {
        const char *slash = memrchr(at, '/', (size_t)(end - at));
        at = (slash ? slash : at) + 1;
        write_bytes(out, at, (size_t)(end - at));
    }
    while (dimensions--)
        write_bytes(out, "[]", 2);
    return end + 1;
}

const char *java_parameters(const char *descriptor)
{
    struct writer out = {.arena = &memory};
    const char *at = *descriptor == '(' ? descriptor + 1 : NULL;
    write_u1(&out, '(');
    while (at && *at != ')') {
        if (out.size > 1)
            write_bytes(&out, ", ", 2);
        at = write_type(&out, at);
    }
    write_bytes(&out, ")", sizeof ")");
    if (memory.failed)
        out_of_memory();
    return at ? (const char *)out.bytes : descriptor;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (!strncmp(text, *prefixes, strlen(*prefixes)))
            return true;
    return false;
}

bool is_jdk_class(const char *class_name)
{
    /* Many libraries live under javax and com.sun too, so those are listed by package. */
    /* clang-format off */
    static const char *const library[] = {
        "java.", "jdk.", "sun.", "android.", "com.android.icu.", "dalvik.", "libcore.", "javax.accessibility.", "javax.annotation.processing.",
        "javax.crypto.", "javax.imageio.", "javax.lang.", "javax.management.", "javax.naming.",
        "javax.net.", "javax.print.", "javax.rmi.", "javax.script.", "javax.security.",
        "javax.smartcardio.", "javax.sound.", "javax.sql.", "javax.swing.", "javax.tools.",
        "javax.xml.", "com.sun.crypto.", "com.sun.beans.", "com.sun.imageio.", "com.sun.java.",
        "com.sun.jmx.", "com.sun.jndi.", "com.sun.management.", "com.sun.media.", "com.sun.naming.",
        "com.sun.net.", "com.sun.nio.", "com.sun.org.", "com.sun.proxy.", "com.sun.rowset.",
        "com.sun.security.", "com.sun.xml.internal.", "org.ietf.jgss.", "org.jcp.xml.",
        "org.w3c.dom.", "org.xml.sax.", NULL};
    /* clang-format on */
    static const char *const tools[] = {"jdk.javadoc.", "jdk.jshell.", "jdk.tools.", "sun.tools.",
                                        NULL};
    return starts_with_any(class_name, library) && !starts_with_any(class_name, tools);
}

static const char *escape_brackets(const char *pattern)
{
    return text_replace(text_replace(pattern, '\\', "\\\\"), '[', "\\[");
}

bool wildcard_match(const char *pattern, const char *text)
{
    return !fnmatch(escape_brackets(pattern), text, 0);
}

/* Each pattern is kept twice: as it is, and followed by any member. */
void patterns_add(struct list *patterns, const char *text)
{
    char *rest = FORMAT("%s", escape_brackets(text));
    for (const char *pattern; (pattern = strsep(&rest, ":"));) {
        if (!*pattern)
            die("empty pattern in '%s'", text);
        list_add(patterns, pattern);
        list_add(patterns, FORMAT("%s[.$]*", pattern));
    }
}

/* A match starts at the package, at the class or a class nested in it, or at the method. */
static bool matches(const char *pattern, const char *class_name, const char *name)
{
    const char *at = name + (simple_name(class_name) - class_name);
    const char *class_end = name + strlen(class_name);
    if (!fnmatch(pattern, name, 0))
        return true;
    for (bool starts = at > name; *at && at <= class_end + 1; at++) {
        if (starts && !fnmatch(pattern, at, 0))
            return true;
        starts = at == class_end || (at < class_end && *at == '$');
    }
    return false;
}

bool patterns_match(const struct list *patterns, const char *class_name, const char *method,
                    const char *descriptor)
{
    if (!patterns->count)
        return false;
    const char *name = *method ? FORMAT("%s.%s", class_name, method) : class_name;
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        if (!strchr(pattern, '(')
                ? matches(pattern, class_name, name)
                : matches(pattern, class_name, FORMAT("%s%s", name, descriptor)) ||
                      matches(pattern, class_name,
                              FORMAT("%s%s", name, java_parameters(descriptor))))
            return true;
    }
    return false;
}
