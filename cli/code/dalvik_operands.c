/* Dalvik's operands in dexdump's order, with numbers in decimal as everywhere in a report. */
#include <inttypes.h>

#include "../disassemble.h"
#include "../text.h"
#include "dalvik.h"

static const char *constant(const struct method *method, uint32_t key)
{
    static const char *const pools[] = {
        [DALVIK_STRING] = "string",
        [DALVIK_TYPE] = "type",
        [DALVIK_FIELD] = "field",
        [DALVIK_METHOD] = "method",
        [DALVIK_PROTO] = "proto",
        [DALVIK_CALL_SITE] = "call_site",
        [DALVIK_METHOD_HANDLE] = "method_handle",
        [DALVIK_OFFSET] = "offset",
    };
    const char *text = profile_find_constant(method->owner, key);
    return text ? printable(text)
                : FORMAT("%s@%04x", pools[key >> DALVIK_INDEX_BITS],
                         dalvik_constant(DALVIK_NONE, key));
}

/* The registers of a call: up to five by number, or a range. */
static const char *arguments(const uint8_t *at, bool range)
{
    unsigned count = range ? at[1] : at[1] >> 4U, first = dalvik_unit(at, 2);
    if (range)
        return count > 1 ? FORMAT("{v%u .. v%u}", first, first + count - 1)
               : count   ? FORMAT("{v%u}", first)
                         : "{}";
    const char *text = "";
    for (unsigned i = 0, all = (at[1] & 15U) << 16 | first; i < count && i < 5; i++)
        text = FORMAT("%s%sv%u", text, i ? ", " : "", all >> 4 * i & 15);
    return FORMAT("{%s}", text);
}

static const char *with_constants(const struct method *method, const struct insn *insn,
                                  const uint8_t *at, uint8_t format)
{
    const char *text;
    if (format == DALVIK_21C || format == DALVIK_31C)
        text = FORMAT("v%u", at[1]);
    else if (format == DALVIK_22C)
        text = FORMAT("v%u, v%u", at[1] & 15U, at[1] >> 4U);
    else
        text = arguments(at, format == DALVIK_3RC || format == DALVIK_4RCC);
    uint32_t keys[2];
    for (unsigned i = 0, count = dalvik_constants(method->data->code, insn, keys); i < count; i++)
        text = FORMAT("%s, %s", text, constant(method, keys[i]));
    return text;
}

/* What a const instruction of more than one unit loads. */
static int64_t literal(const uint8_t *at, uint8_t format)
{
    int64_t half = (int16_t)dalvik_unit(at, 1);
    if (format == DALVIK_21H)
        return half * ((int64_t)1 << (*at == DALVIK_CONST_WIDE_HIGH16 ? 48 : 16));
    if (format == DALVIK_51L)
        return (int64_t)((uint64_t)dalvik_word(at, 3) << 32 | dalvik_word(at, 1));
    return format == DALVIK_31I ? (int32_t)dalvik_word(at, 1) : half;
}

const char *dalvik_operands(const struct method *method, const struct insn *insn)
{
    const uint8_t *at = method->data->code + (size_t)2 * insn->bci;
    uint8_t format = dalvik_opcodes[insn->opcode].format;
    unsigned whole = at[1], low = whole & 15, high = whole >> 4;
    switch (format) {
    case DALVIK_10X:
        return NULL;
    case DALVIK_11X:
        return FORMAT("v%u", whole);
    case DALVIK_12X:
        return FORMAT("v%u, v%u", low, high);
    case DALVIK_22X:
        return FORMAT("v%u, v%u", whole, dalvik_unit(at, 1));
    case DALVIK_32X:
        return FORMAT("v%u, v%u", dalvik_unit(at, 1), dalvik_unit(at, 2));
    case DALVIK_23X:
        return FORMAT("v%u, v%u, v%u", whole, at[2], at[3]);
    case DALVIK_10T:
    case DALVIK_20T:
    case DALVIK_30T:
        return FORMAT("%u", insn->target);
    case DALVIK_21T:
        return FORMAT("v%u, %u", whole, insn->target);
    case DALVIK_22T:
        return FORMAT("v%u, v%u, %u", low, high, insn->target);
    case DALVIK_31T:
        return FORMAT("v%u, table@%u", whole, insn->bci + dalvik_word(at, 1));
    case DALVIK_11N:
        return FORMAT("v%u, #%d", low, (int)(high ^ 8) - 8);
    case DALVIK_22B:
        return FORMAT("v%u, v%u, #%d", whole, at[2], (at[3] ^ 0x80) - 0x80);
    case DALVIK_22S:
        return FORMAT("v%u, v%u, #%" PRId64, low, high, literal(at, format));
    case DALVIK_21S:
    case DALVIK_21H:
    case DALVIK_31I:
    case DALVIK_51L:
        return FORMAT("v%u, #%" PRId64, whole, literal(at, format));
    default:
        return with_constants(method, insn, at, format);
    }
}
