/* Names and constants as text for people. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "classfile.h"

enum {
    REPLACEMENT = 0xFFFD,
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    LONGEST_STRING = 200
};

/* Reads one UTF-16 unit of modified UTF-8 (JVMS 4.4.7), or one character of standard UTF-8. */
static uint32_t read_unit(struct reader *r)
{
    uint32_t unit = read_u1(r);
    if (unit < 0x80)
        return unit;
    if (unit < 0xC0 || unit >= 0xF8)
        return REPLACEMENT;
    int more = unit < 0xE0 ? 1 : unit < 0xF0 ? 2 : 3;
    for (unit &= 0x3FU >> more; more > 0; more--) {
        if (r->at == r->end || (*r->at & 0xC0) != 0x80)
            return REPLACEMENT;
        unit = unit << 6 | (read_u1(r) & 0x3F);
    }
    return unit;
}

/* NUL and lone surrogates have no place in a C string of UTF-8. */
static uint32_t read_character(struct reader *r)
{
    uint32_t unit = read_unit(r);
    if ((unit & ~0x3FFU) == HIGH_SURROGATE) {
        struct reader ahead = *r;
        uint32_t low = read_unit(&ahead);
        if ((low & ~0x3FFU) == LOW_SURROGATE) {
            *r = ahead;
            return 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
        }
    }
    return !unit || (unit & ~0x7FFU) == HIGH_SURROGATE || unit > 0x10FFFF ? REPLACEMENT : unit;
}

char *crw_readable(struct arena *arena, struct crw_text text)
{
    struct reader r = {(const uint8_t *)text.bytes, (const uint8_t *)text.bytes + text.size, false};
    size_t size = 1;
    for (const uint8_t *at = r.at; at < r.end; at++)
        size += *at && *at < 0x80 ? 1 : 3;
    char *result = arena_alloc(arena, size, 1);
    for (char *out = result; out && r.at < r.end;) {
        uint32_t c = read_character(&r);
        int more = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
        *out++ = (char)(more ? 0xFF80U >> more | c >> 6 * more : c);
        while (more-- > 0)
            *out++ = (char)(0x80 | (c >> 6 * more & 0x3F));
    }
    return result;
}

bool crw_is_hidden(const char *name)
{
    return strstr(name, ".0x") || strstr(name, "$$Lambda$") || strstr(name, "/LambdaForm$");
}

/* As in Class.getName, a hidden class has a slash before its number, which is thus no package's. */
char *crw_readable_class(struct arena *arena, struct crw_text name)
{
    char *text = crw_readable(arena, name);
    bool is_hidden = text && crw_is_hidden(text);
    for (char *at = text; at && (at = strpbrk(at, "/.")); at++)
        *at = is_hidden && isdigit((unsigned char)at[1]) ? '/' : '.';
    return text;
}

char *crw_readable_type(struct arena *arena, struct crw_text descriptor)
{
    static const char letters[] = "ZCFDBSIJ";
    static const char names[][8] = {"boolean", "char",  "float", "double",
                                    "byte",    "short", "int",   "long"};
    uint32_t dimensions = 0;
    while (dimensions < descriptor.size && descriptor.bytes[dimensions] == '[')
        dimensions++;
    struct crw_text name = {descriptor.bytes + dimensions, descriptor.size - dimensions};
    const char *letter = name.size == 1 ? memchr(letters, *name.bytes, sizeof letters - 1) : NULL;
    if (letter)
        name = crw_text(names[letter - letters]);
    else if (name.size > 2)
        name = (struct crw_text){name.bytes + 1, name.size - 2};
    char *text = crw_readable_class(arena, name);
    while (text && dimensions--)
        text = arena_printf(arena, "%s[]", text);
    return text;
}

/* The fewest digits that give the value back, with a point whatever the program's locale says. */
static char *readable_real(struct arena *arena, double value, bool single)
{
    char digits[40];
    for (int precision = 6; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    return arena_printf(arena, "%s%c", digits, single ? 'f' : 'd');
}

static char *readable_string(struct arena *arena, struct crw_text text)
{
    bool cut = text.size > LONGEST_STRING;
    if (cut)
        for (text.size = LONGEST_STRING; text.size && (text.bytes[text.size] & 0xC0) == 0x80;)
            text.size--;
    const char *body = crw_readable(arena, text);
    return body ? arena_printf(arena, "\"%s\"%s", body, cut ? "..." : "") : NULL;
}

/* owner.name(descriptor) for a method, owner.name:descriptor for a field. */
static char *readable_member(struct arena *arena, const struct crw_class *cls, uint32_t index)
{
    struct crw_member member = crw_member(cls, index);
    struct crw_text owner = crw_class_name(cls, member.owner);
    struct crw_text name = crw_utf8(cls, member.name), type = crw_utf8(cls, member.descriptor);
    char *joined = arena_alloc(arena, (size_t)owner.size + name.size + type.size + 3, 1);
    if (!joined)
        return NULL;
    char *at = joined;
    for (uint32_t i = 0; i < owner.size; i++)
        *at++ = (char)(owner.bytes[i] == '/' ? '.' : owner.bytes[i]);
    if (owner.size)
        *at++ = '.';
    at = mempcpy(at, name.bytes, name.size);
    if (type.size && type.bytes[0] != '(')
        *at++ = ':';
    at = mempcpy(at, type.bytes, type.size);

    bool plain = true;
    for (const char *c = joined; c < at; c++)
        plain &= (signed char)*c > 0;
    return plain ? joined : crw_readable(arena, (struct crw_text){joined, (uint32_t)(at - joined)});
}

char *crw_readable_constant(struct arena *arena, const struct crw_class *cls, uint32_t index)
{
    uint8_t tag = crw_constant_tag(cls, index);
    if (!tag)
        return arena_strdup(arena, "?");
    const uint8_t *body = cls->pool[index] + 1;
    union {
        uint32_t u4;
        uint64_t u8;
        float single;
        double twice;
    } bits;
    switch (tag) {
    case CONSTANT_INTEGER:
        return arena_printf(arena, "%" PRId32, (int32_t)load_u4(body));
    case CONSTANT_LONG:
        return arena_printf(arena, "%" PRId64 "L", (int64_t)load_u8(body));
    case CONSTANT_FLOAT:
        bits.u4 = load_u4(body);
        return readable_real(arena, bits.single, true);
    case CONSTANT_DOUBLE:
        bits.u8 = load_u8(body);
        return readable_real(arena, bits.twice, false);
    case CONSTANT_CLASS:
        return crw_readable_class(arena, crw_class_name(cls, index));
    case CONSTANT_STRING:
        return readable_string(arena, crw_utf8(cls, load_u2(body)));
    case CONSTANT_METHOD_TYPE:
        return crw_readable(arena, crw_utf8(cls, load_u2(body)));
    case CONSTANT_METHOD_HANDLE:
        return readable_member(arena, cls, load_u2(body + 1));
    default:
        return readable_member(arena, cls, index);
    }
}
