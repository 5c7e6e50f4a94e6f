/* Rows as TSV and JSON, for programs. Both are streamed, since there may be millions. */
#include <assert.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"
#include "text.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

struct span {
    const char *text;
    size_t size;
};

#define SPAN(literal) ((struct span){literal, sizeof(literal) - 1})
#define SHORT_SPAN(literal) ((struct span){(const char[SHORT]){literal}, sizeof(literal) - 1})

enum { SHORT = 32 };
_Static_assert(sizeof(struct digits) >= SHORT, "put_number reads past its digits");

struct syntax {
    const char *(*quote)(const char *text);
    struct span nothing;
    struct span mark; /* all that `quote` adds to plain text, at either end */
};

/* Most rows repeat a method or a text, so each is quoted once. */
struct quoted {
    const char *key;
    struct span span;
    UT_hash_handle hh;
};

/* A column of the output. If weights are events, a column such as self_ns stays empty, and
 * self_events follows the others. */
struct field {
    const char *name;
    size_t column;
    bool empty;
    struct span plain; /* its latest text that needed no escapes */
};

struct output {
    FILE *file;
    struct syntax syntax;
    struct quoted *known;
    struct span *methods; /* by index */
    struct field fields[2 * MOST_COLUMNS];
    size_t field_count;
    struct digits digits[2]; /* the second is there to be read by put_short */
    size_t size;
    char buffer[64 * 1024]; /* a call of stdio for each cell would take most of the time */
};

static struct output *open_output(FILE *file, const struct report *report, struct syntax syntax)
{
    const struct table *table = &report->table;
    const struct profile *profile = report->selection->profile;
    struct output *out = NEW(struct output, 1);
    *out = (struct output){
        file, syntax,
        .methods = NEW(struct span, (size_t)profile->method_count + report->method_count),
        .field_count = table->column_count};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        bool events = column->type == CELL_WEIGHT && !profile_weighs_time(&profile->timing);
        out->fields[i] = (struct field){column->name, i, .empty = events};
        if (events)
            out->fields[out->field_count++] =
                (struct field){column_for_events(column), .column = i};
    }
    return out;
}

/* The length of what no syntax escapes at the start of `text`. */
static size_t plain_length(const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    return (size_t)(end - text);
}

const char *json_quote(const char *text)
{
    if (!text[plain_length(text)])
        return FORMAT("\"%s\"", text);
    json_t *string = json_string(text);
    string = must(string ? string : json_string(printable(text))); /* it was not UTF-8 */
    char *quoted = must(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    const char *kept = must(arena_strdup(&memory, quoted));
    free(quoted);
    json_decref(string);
    return kept;
}

static struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static struct span quote_text(struct output *out, const char *text)
{
    struct quoted *entry;
    HASH_FIND_PTR(out->known, &text, entry);
    if (!entry) {
        entry = NEW(struct quoted, 1);
        entry->key = text;
        entry->span = span_of(out->syntax.quote(text));
        HASH_ADD_PTR(out->known, key, entry);
    }
    return entry->span;
}

static struct span quote_method(struct output *out, const struct method *method)
{
    if (!out->methods[method->index].text)
        out->methods[method->index] = span_of(out->syntax.quote(method_name(method)));
    return out->methods[method->index];
}

static void flush(struct output *out)
{
    (void)fwrite(out->buffer, 1, out->size, out->file);
    out->size = 0;
}

static inline void put(struct output *out, struct span span)
{
    if (span.size > sizeof out->buffer - out->size) {
        flush(out);
        (void)fwrite(span.text, 1, span.size, out->file);
    } else {
        memcpy(out->buffer + out->size, span.text, span.size);
        out->size += span.size;
    }
}

/* For at most SHORT bytes, where that many can be read. A copy of a fixed size needs no call. */
static inline void put_short(struct output *out, struct span span)
{
    if (SHORT > sizeof out->buffer - out->size)
        flush(out);
    memcpy(out->buffer + out->size, span.text, SHORT);
    out->size += span.size;
}

static void put_text(struct output *out, struct field *field, const char *text)
{
    assert(text);
    struct span plain =
        text == field->plain.text ? field->plain : (struct span){text, plain_length(text)};
    if (text[plain.size]) {
        put(out, quote_text(out, text));
        return;
    }
    field->plain = plain;
    put_short(out, out->syntax.mark);
    put(out, plain);
    put_short(out, out->syntax.mark);
}

static void put_number(struct output *out, uint64_t number)
{
    const char *text = plain_number(out->digits, number), *end = (const char *)&out->digits[1] - 1;
    put_short(out, (struct span){text, (size_t)(end - text)});
}

/* Six decimals, without the cost of printf. */
static void put_share(struct output *out, double share)
{
    enum { SCALE = 1000000 };
    uint64_t scaled = share < 1 ? (uint64_t)(share * 2 * SCALE + 1) / 2 : SCALE;
    struct digits digits;
    char *text = (char *)plain_number(&digits, scaled + (uint64_t)10 * SCALE);
    text[0] = text[1];
    text[1] = '.';
    put(out, (struct span){text, strlen("0.000000")});
}

static void put_change(struct output *out, union cell cell, enum cell_type type)
{
    if (type == CELL_RELATIVE ? cell.share < 0 : cell.change < 0)
        put(out, SPAN("-"));
    if (type != CELL_RELATIVE)
        put_number(out, (uint64_t)llabs(cell.change));
    else if (fabs(cell.share) <= 1)
        put_share(out, fabs(cell.share));
    else
        put(out, span_of(FORMAT("%.6f", cell.share)));
}

static void put_cell(struct output *out, const struct table *table, const union cell *row,
                     struct field *field)
{
    union cell cell = row[field->column];
    enum cell_type type = table->columns[field->column].type;
    if (field->empty || cell_is_empty(cell, type))
        put_short(out, out->syntax.nothing);
    else if (type == CELL_TEXT)
        put_text(out, field, cell.text);
    else if (type == CELL_METHOD)
        put(out, quote_method(out, cell.method));
    else if (type >= CELL_CHANGE)
        put_change(out, cell, type);
    else if (type == CELL_SHARE)
        put_share(out, cell.share);
    else
        put_number(out, cell.number);
}

/* Sorted rows, their methods and the names of those lie all over memory. Asking for each a few rows
 * ahead saves waiting for it. gcc drops a call to a function that does nothing else. */
__attribute__((always_inline)) static inline void look_ahead(const struct output *out,
                                                             const struct table *table, size_t row)
{
    const size_t step = 3;
    if (row + 3 * step >= table->row_count)
        return;
    __builtin_prefetch(table_row(table, row + 3 * step));
    __builtin_prefetch(table_row(table, row + 3 * step) + table->column_count - 1);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].type != CELL_METHOD)
            continue;
        const struct method *later = table_row(table, row + 2 * step)[i].method;
        const struct method *soon = table_row(table, row + step)[i].method;
        if (later)
            __builtin_prefetch(&later->index);
        if (soon)
            __builtin_prefetch(out->methods[soon->index].text);
    }
}

void render_tsv(FILE *file, const struct report *report)
{
    const struct table *table = &report->table;
    struct output *out =
        open_output(file, report, (struct syntax){printable, SHORT_SPAN(""), SHORT_SPAN("")});
    for (size_t i = 0; i < report->notes.count; i++)
        say("%s", report->notes.items[i]);
    for (size_t row = 0; row <= table->row_count; row++) {
        look_ahead(out, table, row);
        for (size_t i = 0; i < out->field_count; i++) {
            if (row)
                put_cell(out, table, table_row(table, row - 1), &out->fields[i]);
            else
                put(out, span_of(out->fields[i].name));
            put(out, (struct span){i + 1 < out->field_count ? "\t" : "\n", 1});
        }
    }
    flush(out);
    HASH_CLEAR(hh, out->known);
}

static const char *json_number(bool known, uint64_t number)
{
    return known ? FORMAT("%s", plain_number(DIGITS, number)) : "null";
}

static void put_json_timing(FILE *file, const struct selection *selection)
{
    const struct profile_timing *timing = &selection->profile->timing;
    bool own = !selection->profile->origin, sampled = own || took_samples(selection->times);
    (void)fprintf(file, " \"event\": %s,\n \"mechanism\": %s,\n \"interval\": %s,\n",
                  timing->event ? json_quote(timing->event) : "null",
                  timing->mechanism ? json_quote(timing->mechanism) : "null",
                  json_number(own && timing->interval, timing->interval));
    (void)fprintf(file, " \"samples\": %s,\n \"lost_samples\": %s,\n \"probe_ns\": %s,\n",
                  json_number(sampled, selection->times->sample_count),
                  json_number(sampled, selection->times->lost_count),
                  json_number(own, timing->probe_ns));
}

static void put_json_profile(FILE *file, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    (void)fprintf(file, " \"vm\": %s,\n \"command\": %s,\n \"options\": %s,\n",
                  json_quote(profile->vm), json_quote(profile->command),
                  json_quote(profile->options));
    put_json_timing(file, selection);
    (void)fprintf(file, " \"runs\": %u,\n \"elapsed_ns\": %s,\n \"bytecodes\": %s,\n",
                  profile->runs, json_number(!profile->origin, profile->elapsed_ns),
                  json_number(selection->has_bytecodes, selection->bytecodes));
}

static void put_json_heading(FILE *file, const struct report *report)
{
    (void)fprintf(file, "{\"view\": \"%s\",\n", report->view);
    if (report->json_about)
        (void)fputs(report->json_about, file);
    else
        put_json_profile(file, report->selection);
    (void)fputs(" \"notes\": [", file);
    for (size_t i = 0; i < report->notes.count; i++)
        (void)fprintf(file, "%s%s", i ? ", " : "", json_quote(report->notes.items[i]));
    (void)fputs("],\n \"rows\": [", file);
}

void render_json(FILE *file, const struct report *report)
{
    const struct table *table = &report->table;
    struct output *out = open_output(
        file, report, (struct syntax){json_quote, SHORT_SPAN("null"), SHORT_SPAN("\"")});
    struct span keys[2 * MOST_COLUMNS] = {0};
    size_t count = out->field_count;
    for (size_t i = 0; i < count; i++) {
        const char *key = FORMAT("%s\"%s\": ", i ? ", " : "\n  {", out->fields[i].name);
        assert(strlen(key) <= SHORT);
        keys[i] = (struct span){FORMAT("%-*s", SHORT, key), strlen(key)};
    }
    put_json_heading(file, report);
    for (size_t row = 0; row < table->row_count; row++) {
        look_ahead(out, table, row);
        for (size_t i = 0; i < count; i++) {
            put_short(out, keys[i]);
            put_cell(out, table, table_row(table, row), &out->fields[i]);
        }
        put(out, row + 1 < table->row_count ? SPAN("},") : SPAN("}"));
    }
    put(out, SPAN("]}\n"));
    flush(out);
    HASH_CLEAR(hh, out->known);
}
