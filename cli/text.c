#include "text.h"

#include <string.h>
#include <wchar.h>

#include "cli.h"
#include "profile.h"

static inline const char *write_number(struct digits *buffer, uint64_t value, bool grouped)
{
    char *at = buffer->text + sizeof buffer->text - 1;
    *at = '\0';
    for (int written = 0; value || !written; written++, value /= 10) {
        if (grouped && written && written % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + value % 10);
    }
    return at;
}

const char *plain_number(struct digits *buffer, uint64_t value)
{
    return write_number(buffer, value, false);
}

const char *grouped_number(struct digits *buffer, uint64_t value)
{
    return write_number(buffer, value, true);
}

const char *percent(struct digits *buffer, double share)
{
    if (share > 0 && share < 0.0005)
        return "<0.1%";
    if (share < 1 && share >= 0.9995)
        return ">99.9%";
    (void)snprintf(buffer->text, sizeof buffer->text, "%.1f%%", 100 * share);
    return buffer->text;
}

const char *duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < LENGTH(units); unit++)
        value /= 1000;
    int decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return nanoseconds ? FORMAT("%.*f %s", decimals, value, units[unit]) : "0";
}

const char *quantity(uint64_t count, const char *noun)
{
    return FORMAT("%s %s%s", grouped_number(DIGITS, count), noun, count == 1 ? "" : "s");
}

const char *printable(const char *text)
{
    return must((void *)profile_printable(&memory, text));
}

/* Steps over as many characters as fit in `limit` columns, and returns their width. */
static int advance(const char **text, int limit)
{
    int width = 0;
    while (**text) {
        wchar_t character = L'?';
        size_t size = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
        int columns = wcwidth(character) < 0 ? 1 : wcwidth(character);
        if (columns > limit - width)
            break;
        width += columns;
        *text += size <= 4 ? size : 1;
    }
    return width;
}

int text_width(const char *text)
{
    const char *start = text;
    while (*text && (unsigned char)*text < 0x80)
        text++;
    int ascii = (int)(text - start);
    return ascii + advance(&text, INT32_MAX);
}

const char *text_fit(const char *text, int width)
{
    if (text_width(text) <= width)
        return text;
    const char *end = text;
    advance(&end, width - 3);
    return FORMAT("%.*s...", (int)(end - text), text);
}

const char *text_replace(const char *text, char character, const char *with)
{
    char *copy = NEW(char, strlen(text) * (strlen(with) + 1) + 1);
    for (char *at = copy; *text; text++) {
        if (*text == character)
            at = stpcpy(at, with);
        else
            *at++ = *text;
    }
    return copy;
}

const char *shell_word(const char *text)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    if (*text && !text[strspn(text, safe)])
        return text;
    return FORMAT("'%s'", text_replace(text, '\'', "'\\''"));
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
