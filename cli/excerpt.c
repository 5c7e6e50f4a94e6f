#include "excerpt.h"

#include <string.h>

#include "names.h"
#include "views/view.h"

enum { CONTEXT_LINES = 3, TAB_WIDTH = 8 };

const char *expand_tabs(const char *line)
{
    const char *done = "";
    for (const char *tab; (tab = strchr(line, '\t')); line = tab + 1) {
        done = FORMAT("%s%s", done, printable(FORMAT("%.*s", (int)(tab - line), line)));
        done = FORMAT("%s%*s", done, TAB_WIDTH - text_width(done) % TAB_WIDTH, "");
    }
    return FORMAT("%s%s", done, printable(line));
}

/* Whether a body follows the parameters that begin at `text`, so that they are no call's. */
static bool opens_body(const char *text)
{
    text += strcspn(text, "()");
    if (*text != ')')
        return false;
    text += 1 + strspn(text + 1, " \t");
    return *text == '{' || !strncmp(text, "throws ", 7);
}

/* The nearest line shortly above `first` that names the method, or else `first`. Above a method of
 * one line, that would be a caller or an overload. */
static uint32_t find_declaration(const struct method *method, const struct source_file *file,
                                 uint32_t first)
{
    const char *name = method->data->name;
    if (!strcmp(name, "<init>"))
        name = simple_name(text_replace(method->owner->name, '$', "."));
    const char *opening = FORMAT(" %s(", name);
    const char *own = strstr(file->lines.items[first - 1], opening);
    if (own && opens_body(own + strlen(opening)))
        return first;
    for (uint32_t line = first - 1; line && first - line <= 2 * CONTEXT_LINES; line--)
        if (strstr(file->lines.items[line - 1], opening))
            return line;
    return first;
}

/* A constructor's lines may lie far apart. */
static void choose_lines(struct excerpt *excerpt, uint32_t next, const struct line_count *lines,
                         size_t count)
{
    excerpt->numbers = NEW(uint32_t, (4 * CONTEXT_LINES + 1) * count);
    for (size_t i = 0; i < count; i++) {
        if (lines[i].line - next > 4 * CONTEXT_LINES) {
            for (uint32_t end = next + CONTEXT_LINES; next < end; next++)
                excerpt->numbers[excerpt->count++] = next;
            next = lines[i].line - CONTEXT_LINES;
        }
        for (; next <= lines[i].line; next++)
            excerpt->numbers[excerpt->count++] = next;
    }
}

struct excerpt method_excerpt(struct sources *sources, const struct method *method)
{
    size_t count;
    const struct line_count *lines = count_lines(method, &count) + 1;
    const char *name = method->owner->source;
    if (!--count || !*name)
        return (struct excerpt){.trouble =
                                    "the profile has no lines or no file name for this method"};
    const struct source_file *file = sources_find(sources, method);
    if (!file)
        return (struct excerpt){
            .trouble = FORMAT("%s was not found; name its folder or jar with --source", name)};

    /* Kotlin numbers inlined code past the end of the file. */
    size_t inside = count;
    while (inside && lines[inside - 1].line > file->lines.count)
        inside--;
    if (!inside || (inside < count && wildcard_match("*.java", name)))
        return (struct excerpt){
            .trouble = FORMAT("%s has no line %u, so the class was built from another version",
                              file->origin, lines[inside].line)};
    struct excerpt excerpt = {.file = file, .left_out = count - inside};
    choose_lines(&excerpt, find_declaration(method, file, lines[0].line), lines, inside);
    return excerpt;
}
