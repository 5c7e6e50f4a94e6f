/* Numbers and users' text, made fit for a terminal. */
#ifndef BPROF_TEXT_H
#define BPROF_TEXT_H
#include <stdint.h>

/* Room for any number below, and its NUL. */
struct digits {
    char text[32];
};

/* Each returns a pointer into `buffer`, for which DIGITS makes a temporary. */
#define DIGITS (&(struct digits){{0}})
const char *plain_number(struct digits *buffer, uint64_t value);   /* 1234567 */
const char *grouped_number(struct digits *buffer, uint64_t value); /* 1,234,567 */
/* 12.3%. Only none is 0.0% and only all is 100.0%. */
const char *percent(struct digits *buffer, double share);

static inline double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* Three figures and a unit: "1.23 s", "45.6 ms", "789 ns". */
const char *duration(uint64_t nanoseconds);

/* "1 call", "1,000 calls" */
const char *quantity(uint64_t count, const char *noun);

/* See profile_printable. The functions after it take text that is printable. */
const char *printable(const char *text);
int text_width(const char *text);
/* Cuts `text` to `width` columns, ending in "..." if anything is lost. */
const char *text_fit(const char *text, int width);
/* `text` as one word of a shell command. */
const char *shell_word(const char *text);

/* `text` with `with` in place of each `character`. */
const char *text_replace(const char *text, char character, const char *with);
const char *base_name(const char *path);
#endif
