/* What a page knows of single methods: their text, and their figures in each scope. */
#include <stdlib.h>
#include <string.h>

#include "../disassemble.h"
#include "../excerpt.h"
#include "../names.h"
#include "page.h"

enum { WIDEST_LINE = 500 };

/* In any instruction set. */
static bool is_jump(const struct profile_walk *walk)
{
    return walk->insn.flags & OPCODE_BRANCHES ||
           starts_with_any(opcode_name(walk), (const char *[]){"goto", "jsr", NULL});
}

static void list_instructions(struct table *listing, const struct method *method)
{
    for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
        const struct insn *insn = &walk.insn;
        struct switch_case *cases;
        size_t count = switch_cases(method, insn, &cases);
        TABLE_ADD(listing, METHOD(method), LINE(walk.line), NUMBER(insn->bci),
                  TEXT(disassemble(method, insn)), MAYBE(!count && is_jump(&walk), insn->target),
                  NUMBER(false));
        for (size_t i = 0; i < count; i++)
            TABLE_ADD(listing, METHOD(method), LINE(walk.line), NUMBER(insn->bci),
                      TEXT(FORMAT("  %s: %u", cases[i].label, cases[i].target)),
                      NUMBER(cases[i].target), NUMBER(true));
    }
}

/* A page gets mailed, so it has only the lines that it shows, and no folder's name. */
static void list_source(struct table *files, struct table *lines, struct sources *sources,
                        const struct method *method)
{
    struct excerpt excerpt = method_excerpt(sources, method);
    const char *trouble = excerpt.trouble;
    if (trouble && excerpt.file)
        trouble =
            FORMAT("%s is not the version that the class was built from", method->owner->source);
    TABLE_ADD(files, METHOD(method), TEXT(method->owner->source), TEXT(trouble));
    for (size_t i = 0; !trouble && i < excerpt.count; i++) {
        uint32_t number = excerpt.numbers[i];
        if (i && number != excerpt.numbers[i - 1] + 1)
            TABLE_ADD(lines, METHOD(method), NUMBER(NO_VALUE), TEXT(""));
        const char *text = expand_tabs(excerpt.file->lines.items[number - 1]);
        TABLE_ADD(lines, METHOD(method), NUMBER(number), TEXT(text_fit(text, WIDEST_LINE)));
    }
}

/* Takes from `rest` the leading methods that have one value of `groups[number] / width`. Without
 * `groups`, a method's number stands for that. Returns the value. */
static uint32_t take_group(const struct page *page, struct selection *rest, struct selection *part,
                           const uint32_t *groups, uint32_t width)
{
    uint32_t first = 0;
    *part = *rest;
    part->method_count = 0;
    part->bytecodes = 0;
    for (; rest->method_count; rest->methods++, rest->method_count--, part->method_count++) {
        uint32_t number = page->numbers[rest->methods->index];
        uint32_t group = (groups ? groups[number] : number) / width;
        if (part->method_count && group != first)
            break;
        first = group;
        part->bytecodes += rest->methods->bytecodes;
    }
    return first;
}

void write_code(struct page *page, const struct selection *all, const struct list *roots)
{
    static const struct column listing_columns[] = {
        {"method", CELL_METHOD, DATA_ONLY},   {"line", CELL_POSITION, IN_ORDER},
        {"bci", CELL_POSITION, IN_ORDER},     {"instruction", CELL_TEXT, IN_ORDER},
        {"target", CELL_POSITION, DATA_ONLY}, {"is_case", CELL_COUNT, DATA_ONLY}};
    static const struct column file_columns[] = {{"method", CELL_METHOD, DATA_ONLY},
                                                 {"name", CELL_TEXT, IN_ORDER},
                                                 {"trouble", CELL_TEXT, IN_ORDER}};
    static const struct column line_columns[] = {{"method", CELL_METHOD, DATA_ONLY},
                                                 {"line", CELL_POSITION, IN_ORDER},
                                                 {"source", CELL_TEXT, IN_ORDER}};
    struct sources *sources = roots && roots->count ? sources_open(roots, all->profile->vm) : NULL;
    for (struct selection rest = *all, part; rest.method_count;) {
        uint32_t chunk = take_group(page, &rest, &part, NULL, CHUNK);
        struct table listing = EMPTY_TABLE(listing_columns), files = EMPTY_TABLE(file_columns);
        struct table lines = EMPTY_TABLE(line_columns);
        for (size_t i = 0; i < part.method_count; i++) {
            list_instructions(&listing, &part.methods[i]);
            if (sources)
                list_source(&files, &lines, sources, &part.methods[i]);
        }
        section_begin(page);
        section_add(page, "listing", listing, NULL);
        section_add(page, "files", files, NULL);
        section_add(page, "source", lines, NULL);
        section_end(page, FORMAT("code/%u", chunk));
    }
}

static struct table some_columns(const struct view *view, const struct selection *selection,
                                 const char *const *names)
{
    struct table all = view_rows(view, selection);
    struct table some = table_columns(&all, names);
    free(all.cells);
    return some;
}
#define SOME_COLUMNS(view, selection, ...)                                                         \
    some_columns(&view##_view, selection, (const char *[]){__VA_ARGS__, NULL})

static struct table list_throws(const struct selection *part)
{
    static const struct column columns[] = {{"method", CELL_METHOD, DATA_ONLY},
                                            {"bci", CELL_POSITION, IN_ORDER},
                                            {"target", CELL_POSITION, IN_ORDER},
                                            {"count", CELL_COUNT, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    for (size_t i = 0; i < part->method_count; i++) {
        const struct counts *counts = &part->methods[i].counts;
        for (uint32_t j = 0; j < counts->jump_count; j++)
            if (counts->jumps[j].thrown)
                TABLE_ADD(&table, METHOD(&part->methods[i]), NUMBER(counts->jumps[j].from),
                          NUMBER(counts->jumps[j].to), NUMBER(counts->jumps[j].count));
    }
    return table;
}

static void write_figures(struct page *page, const struct selection *part, const char *id)
{
    section_begin(page);
    section_add(page, "instructions",
                SOME_COLUMNS(instructions, part, "method", "bci", "count", "self_ns", "total_ns"),
                NULL);
    section_add(
        page, "lines",
        SOME_COLUMNS(lines, part, "method", "line", "count", "bytecodes", "self_ns", "total_ns"),
        NULL);
    section_add(page, "branches",
                SOME_COLUMNS(branches, part, "method", "bci", "target", "taken", "ratio"), NULL);
    section_add(page, "throws", list_throws(part), NULL);
    section_end(page, id);
}

/* The opcodes and pairs of each group of `rest`. */
static void write_mix(struct page *page, struct selection rest, const uint32_t *groups,
                      uint32_t width, const char *id)
{
    struct table opcode_rows = {0}, pair_rows = {0};
    for (struct selection part; rest.method_count;) {
        uint32_t group = take_group(page, &rest, &part, groups, width);
        if (!part.bytecodes)
            continue;
        table_add_keyed(&opcode_rows, "of", group, SOME_COLUMNS(opcodes, &part, "opcode", "count"));
        table_add_keyed(&pair_rows, "of", group,
                        SOME_COLUMNS(pairs, &part, "first", "second", "count"));
    }
    section_begin(page);
    section_add(page, "opcodes", opcode_rows, NULL);
    section_add(page, "pairs", pair_rows, NULL);
    section_end(page, id);
}

void write_counts(struct page *page, const struct selection *selection, uint32_t scope)
{
    for (struct selection rest = *selection, part; rest.method_count;) {
        uint32_t chunk = take_group(page, &rest, &part, NULL, CHUNK);
        write_figures(page, &part, FORMAT("%u/figures/%u", scope, chunk));
    }
    if (!selection->counting || selection->lacks_counts)
        return;
    write_mix(page, *selection, NULL, UINT32_MAX, FORMAT("%u/mix/program", scope));
    const struct {
        const char *name;
        const uint32_t *groups;
    } levels[] = {{"methods", NULL}, {"classes", page->classes}, {"packages", page->packages}};
    for (size_t i = 0; i < LENGTH(levels); i++) {
        for (struct selection rest = *selection, part; rest.method_count;) {
            uint32_t chunk = take_group(page, &rest, &part, levels[i].groups, CHUNK);
            write_mix(page, part, levels[i].groups, 1,
                      FORMAT("%u/mix/%s/%u", scope, levels[i].name, chunk));
        }
    }
}
