/* UTF-8, whatever the locale. */
#ifndef BPROF_UTF8_H
#define BPROF_UTF8_H
#include <stdbool.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xFFFD, FIRST_SUPPLEMENTARY = 0x10000 };

/* Decodes the character at `*text`, which is not the final NUL, and steps over it. A byte that
 * starts no valid sequence yields UTF8_REPLACEMENT. */
uint32_t utf8_next(const char **text);

/* Stores up to four bytes and returns their end. */
char *utf8_put(char *at, uint32_t character);

static inline bool is_surrogate(uint32_t unit)
{
    return unit >= 0xD800 && unit <= 0xDFFF;
}
#endif
