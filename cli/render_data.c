/* Rows as TSV and JSON, for programs. Both are streamed, since there may be millions. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"
#include "text.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

struct syntax {
    const char *(*quote)(const char *text);
    const char *nothing;
};

/* Most rows repeat a method, an opcode or a file, so each is quoted once. */
struct quoted {
    const void *key;
    const char *text;
    UT_hash_handle hh;
};

struct output {
    FILE *file;
    struct syntax syntax;
    struct quoted *known, *last[MOST_COLUMNS];
};

static const char *json_quote(const char *text)
{
    json_t *string = must(json_string(text));
    char *quoted = must(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    const char *kept = must(arena_strdup(&memory, quoted));
    free(quoted);
    json_decref(string);
    return kept;
}

static const char *quote_cell(struct output *out, size_t column, union cell cell, bool is_method)
{
    const void *key = is_method ? (const void *)cell.method : cell.text;
    struct quoted *entry = out->last[column];
    if (!entry || entry->key != key)
        HASH_FIND_PTR(out->known, &key, entry);
    if (!entry) {
        entry = NEW(struct quoted, 1);
        entry->key = key;
        entry->text = out->syntax.quote(is_method ? method_name(cell.method) : cell.text);
        HASH_ADD_PTR(out->known, key, entry);
    }
    out->last[column] = entry;
    return entry->text;
}

/* Six decimals, without the cost of printf. */
static const char *decimal(struct digits *digits, double share)
{
    enum { SCALE = 1000000 };
    uint64_t scaled = share < 1 ? (uint64_t)(share * 2 * SCALE + 1) / 2 : SCALE;
    char *text = (char *)plain_number(digits, scaled + (uint64_t)10 * SCALE);
    text[0] = text[1];
    text[1] = '.';
    return text;
}

static void put(const struct output *out, const char *text)
{
    (void)fputs_unlocked(text, out->file);
}

static void put_cell(struct output *out, const struct table *table, size_t row, size_t column)
{
    union cell cell = table_row(table, row)[column];
    enum cell_type type = table->columns[column].type;
    if (type == CELL_TEXT || (type == CELL_METHOD && cell.method))
        put(out, quote_cell(out, column, cell, type == CELL_METHOD));
    else if (type == CELL_COUNT || (type == CELL_POSITION && cell.number != NO_POSITION))
        put(out, plain_number(DIGITS, cell.number));
    else
        put(out, type == CELL_SHARE ? decimal(DIGITS, cell.share) : out->syntax.nothing);
}

void render_tsv(FILE *file, const struct report *report)
{
    const struct table *table = &report->table;
    struct output out = {file, .syntax = {printable, ""}};
    for (size_t i = 0; i < report->notes.count; i++)
        say("%s", report->notes.items[i]);
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (row)
                put_cell(&out, table, row - 1, i);
            else
                put(&out, table->columns[i].name);
            (void)putc_unlocked(i + 1 < table->column_count ? '\t' : '\n', file);
        }
    }
    HASH_CLEAR(hh, out.known);
}

static void put_json_heading(FILE *file, const struct report *report)
{
    const struct selection *selection = report->selection;
    const struct profile *profile = selection->profile;
    (void)fprintf(file, "{\"view\": \"%s\",\n \"vm\": %s,\n \"command\": %s,\n \"options\": %s,\n",
                  report->view, json_quote(profile->vm), json_quote(profile->command),
                  json_quote(profile->options));
    (void)fprintf(file, " \"runs\": %u,\n \"elapsed_ns\": %s,\n \"bytecodes\": %s,\n \"notes\": [",
                  profile->runs, plain_number(DIGITS, profile->elapsed_ns),
                  plain_number(DIGITS, selection->bytecodes));
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(file, "%s%s", i ? ", " : "", json_quote(report->notes.items[i]));
    (void)fputs("],\n \"rows\": [", file);
}

void render_json(FILE *file, const struct report *report)
{
    const struct table *table = &report->table;
    struct output out = {file, .syntax = {json_quote, "null"}};
    const char *keys[MOST_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++)
        keys[i] = FORMAT("%s\"%s\": ", i ? ", " : "\n  {", table->columns[i].name);
    put_json_heading(file, report);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            put(&out, keys[i]);
            put_cell(&out, table, row, i);
        }
        put(&out, row + 1 < table->row_count ? "}," : "}");
    }
    put(&out, "]}\n");
    HASH_CLEAR(hh, out.known);
}
