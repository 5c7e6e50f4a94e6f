#include "utf8.h"

#include <stdio.h>
#include <string.h>

#include "profile.h"

uint32_t utf8_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, FIRST_SUPPLEMENTARY};
    const uint8_t *at = (const uint8_t *)(*text)++;
    if (*at < 0x80)
        return *at;
    if (*at < 0xC0 || *at >= 0xF8)
        return UTF8_REPLACEMENT;
    unsigned more = *at < 0xE0 ? 1 : 2U + (*at >= 0xF0);
    uint32_t character = *at & (0x3FU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return UTF8_REPLACEMENT;
        character = character << 6 | (at[i] & 0x3FU);
    }
    if (character < smallest[more] || character > 0x10FFFF || is_surrogate(character))
        return UTF8_REPLACEMENT;
    *text += more;
    return character;
}

char *utf8_put(char *at, uint32_t character)
{
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more =
        (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= FIRST_SUPPLEMENTARY);
    *at++ = (char)(lead[more] | character >> 6 * more);
    while (more--)
        *at++ = (char)(0x80 | (character >> 6 * more & 0x3F));
    return at;
}

/* C0 and C1 controls, line and paragraph separators, and what reorders the rest of a line. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

const char *profile_printable(struct arena *arena, const char *text)
{
    enum { LONGEST_ESCAPE = 6 };
    const char *plain = text;
    while (*plain >= ' ' && *plain <= '~')
        plain++;
    if (!*plain)
        return text;

    char *copy = arena_alloc(arena, strlen(text) + 1, LONGEST_ESCAPE);
    for (char *at = copy; copy && *text;) {
        uint32_t c = utf8_next(&text);
        if (c == '\t' || c == '\n' || c == '\r') {
            *at++ = '\\';
            *at++ = "tn..r"[c - '\t'];
        } else if (is_control(c)) {
            at += snprintf(at, LONGEST_ESCAPE + 1, "\\u%04x", (unsigned)c);
        } else {
            at = utf8_put(at, c);
        }
    }
    return copy;
}
