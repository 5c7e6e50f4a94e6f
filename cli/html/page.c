#include "page.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <math.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>

#include "../names.h"
#include "viewer.h"

#define LARGEST_EXACT ((UINT64_C(1) << 53) - 1) /* in JavaScript */

/* Levels of compression. An ordinary page should be small, and a huge one quick to write. */
enum { TIGHT = 6, QUICK = 1, MANY_METHODS = 25000 };

static inline void put(struct writer *json, const char *text)
{
    write_bytes(json, text, strlen(text));
}

/* Printable text has nothing else that JSON must escape. */
static void put_text(struct writer *json, const char *text)
{
    put(json, "\"");
    for (text = printable(text); *text;) {
        size_t plain = strcspn(text, "\"\\");
        write_bytes(json, text, plain);
        text += plain;
        if (*text) {
            put(json, "\\");
            write_bytes(json, text++, 1);
        }
    }
    put(json, "\"");
}

static void put_number(struct writer *json, bool negative, uint64_t size)
{
    if (size > LARGEST_EXACT) {
        put(json, FORMAT("\"%s%" PRIu64 "\"", negative ? "-" : "", size));
        return;
    }
    if (negative)
        put(json, "-");
    if (size < 10) /* as most are */
        write_u1(json, '0' + (uint32_t)size);
    else
        put(json, plain_number(DIGITS, size));
}

/* With six figures, and without the cost of printf. It stays below 1 if it was. */
static void put_share(struct writer *json, double share)
{
    uint64_t decimals = 6;
    double scaled = fabs(share) * 1e6;
    for (; scaled > 0 && scaled < 1; decimals++)
        scaled *= 10;
    uint64_t digits = scaled < 1e15 ? (uint64_t)(scaled + 0.5) : (uint64_t)1e15;
    put_number(json, share < 0, digits - (share < 1 && share > 0 && digits == 1000000));
    put(json, "e-");
    put(json, plain_number(DIGITS, decimals));
}

static void put_cell(struct page *page, union cell cell, enum cell_type type)
{
    struct writer *json = &page->json;
    if (cell_is_empty(cell, type) || (type == CELL_TEXT && !cell.text))
        put(json, "null");
    else if (type == CELL_TEXT)
        put_text(json, cell.text);
    else if (type == CELL_METHOD)
        put_number(json, false, page->numbers[cell.method->index]);
    else if (type == CELL_SHARE || type == CELL_RELATIVE)
        put_share(json, cell.share);
    else if (type == CELL_CHANGE || type == CELL_NANOS_CHANGE)
        put_number(json, cell.change < 0, (uint64_t)imaxabs(cell.change));
    else
        put_number(json, false, cell.number);
}

static void put_column(struct page *page, const struct table *table, size_t index)
{
    static const char *const types[] = {
        [CELL_TEXT] = "text",      [CELL_METHOD] = "method",     [CELL_COUNT] = "count",
        [CELL_WEIGHT] = "weight",  [CELL_NANOS] = "nanos",       [CELL_MOMENT] = "moment",
        [CELL_SHARE] = "share",    [CELL_POSITION] = "position", [CELL_CHANGE] = "count",
        [CELL_RELATIVE] = "share", [CELL_NANOS_CHANGE] = "nanos"};
    static const char *const places[] = {[IN_ORDER] = "",
                                         [LATER] = "",
                                         [AT_END] = "\"subject\":true,",
                                         [DATA_ONLY] = "\"hidden\":true,"};
    const struct column *column = &table->columns[index];
    put(&page->json, FORMAT("{\"name\":\"%s\",\"type\":\"%s\",%s%s\"cells\":[", column->name,
                            types[column->type], places[column->place],
                            column->type >= CELL_CHANGE ? "\"signed\":true," : ""));
    for (size_t row = 0; row < table->row_count; row++) {
        if (row)
            put(&page->json, ",");
        put_cell(page, table_row(table, row)[index], column->type);
    }
    put(&page->json, "]}");
}

/* With the columns from `first` up to `end`. */
static void put_table(struct page *page, const char *name, const struct table *table, size_t first,
                      size_t end, const struct list *notes)
{
    struct writer *json = &page->json;
    put(json, FORMAT("%s\"%s\":{\"notes\":[", page->table_count++ ? "," : "", name));
    for (size_t i = 0; notes && i < notes->count; i++) {
        put(json, i ? "," : "");
        put_text(json, notes->items[i]);
    }
    put(json, "],\"columns\":[");
    for (size_t i = first; i < end; i++) {
        put(json, i > first ? "," : "");
        put_column(page, table, i);
    }
    put(json, "]}");
}

void section_begin(struct page *page)
{
    page->json.size = page->table_count = 0;
    put(&page->json, "{");
}

void section_add(struct page *page, const char *name, struct table table, const struct list *notes)
{
    put_table(page, name, &table, 0, table.column_count, notes);
    free(table.cells);
}

void section_end(struct page *page, const char *id)
{
    struct writer *json = &page->json;
    put(json, "}");
    if (page->buffers.failed)
        out_of_memory();
    size_t size = libdeflate_zlib_compress_bound(page->compressor, json->size);
    uint8_t *packed = must(malloc(size));
    size = libdeflate_zlib_compress(page->compressor, json->bytes, json->size, packed, size);
    size_t room = size / 3 * 4 + 8;
    char *text = must(malloc(room));
    (void)b64_ntop(packed, size, text, room);
    (void)fprintf(page->out,
                  "<script type=\"text/plain\" id=\"data/%s\" data-size=\"%zu\">%s</script>\n", id,
                  json->size, text);
    free(text);
    free(packed);
}

void section_of(struct page *page, const char *id, struct table table, const struct list *notes)
{
    section_begin(page);
    section_add(page, "rows", table, notes);
    section_end(page, id);
}

void sections_of_columns(struct page *page, const char *id, struct table table)
{
    for (size_t i = 0; i < table.column_count; i++) {
        section_begin(page);
        put_table(page, "rows", &table, i, i + 1, NULL);
        section_end(page, FORMAT("%s/%s", id, table.columns[i].name));
    }
    free(table.cells);
}

struct table table_columns(const struct table *all, const char *const *names)
{
    size_t places[MOST_COLUMNS], count = 0;
    for (; names[count]; count++)
        places[count] = table_column(all, names[count]);
    struct column *columns = NEW(struct column, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = all->columns[places[i]];
    struct table some = {columns, .column_count = count};
    for (size_t row = 0; row < all->row_count; row++) {
        union cell cells[MOST_COLUMNS];
        for (size_t i = 0; i < count; i++)
            cells[i] = table_row(all, row)[places[i]];
        table_add(&some, cells, count);
    }
    return some;
}

void table_add_keyed(struct table *table, const char *name, uint64_t key, struct table rows)
{
    if (!table->columns) {
        struct column *columns = NEW(struct column, rows.column_count + 1);
        columns[0] = (struct column){name, CELL_POSITION, DATA_ONLY};
        memcpy(columns + 1, rows.columns, rows.column_count * sizeof *columns);
        *table = (struct table){columns, .column_count = rows.column_count + 1};
    }
    union cell cells[MOST_COLUMNS + 1] = {NUMBER(key)};
    for (size_t i = 0; i < rows.row_count; i++) {
        memcpy(cells + 1, table_row(&rows, i), rows.column_count * sizeof *cells);
        table_add(table, cells, table->column_count);
    }
    free(rows.cells);
}

static const char *origin_of(const struct method *method)
{
    if (method->data->flags & PROFILE_SYMBOL)
        return "vm";
    return is_jdk_class(method->owner->name) ? "jdk" : "program";
}

static void write_names(struct page *page, const bool *kept)
{
    static const struct column method_columns[] = {{"name", CELL_TEXT, IN_ORDER},
                                                   {"label", CELL_TEXT, IN_ORDER},
                                                   {"class", CELL_POSITION, IN_ORDER},
                                                   {"kept", CELL_COUNT, IN_ORDER}};
    static const struct column class_columns[] = {{"name", CELL_TEXT, IN_ORDER},
                                                  {"package", CELL_POSITION, IN_ORDER},
                                                  {"origin", CELL_TEXT, IN_ORDER}};
    static const struct column package_columns[] = {{"name", CELL_TEXT, IN_ORDER}};
    struct table methods = EMPTY_TABLE(method_columns), classes = EMPTY_TABLE(class_columns);
    struct table packages = EMPTY_TABLE(package_columns);
    for (uint32_t i = 0; i < page->method_count; i++) {
        const struct method *method = page->methods[i], *before = page->methods[i ? i - 1 : 0];
        if (!i || strcmp(method->package, before->package) != 0)
            TABLE_ADD(&packages, TEXT(*method->package ? method->package : "(unnamed)"));
        page->packages[i] = (uint32_t)packages.row_count - 1;
        if (!i || strcmp(method->owner->name, before->owner->name) != 0)
            TABLE_ADD(&classes, TEXT(method->owner->name), NUMBER(page->packages[i]),
                      TEXT(origin_of(method)));
        page->classes[i] = (uint32_t)classes.row_count - 1;
        TABLE_ADD(&methods, TEXT(method_name(method)), TEXT(method_label(method, false)),
                  NUMBER(page->classes[i]), NUMBER(kept[method->index]));
    }
    section_begin(page);
    section_add(page, "methods", methods, NULL);
    section_add(page, "classes", classes, NULL);
    section_add(page, "packages", packages, NULL);
    section_end(page, "names");
}

static int by_address(const void *left, const void *right)
{
    return ORDER(*(const struct method *const *)left, *(const struct method *const *)right);
}

struct page *page_begin(FILE *out, const struct method *const *by_index, const bool *kept,
                        uint32_t count)
{
    struct page *page = NEW(struct page, 1);
    *page = (struct page){out,
                          NEW(const struct method *, count),
                          count,
                          NEW(uint32_t, count),
                          NEW(uint32_t, count),
                          .packages = NEW(uint32_t, count)};
    page->json.arena = &page->buffers;
    page->compressor = must(libdeflate_alloc_compressor(count < MANY_METHODS ? TIGHT : QUICK));
    for (uint32_t i = 0; i < count; i++)
        page->methods[i] = by_index[i];
    qsort((void *)page->methods, count, sizeof *page->methods, by_address);
    for (uint32_t i = 0; i < count; i++)
        page->numbers[page->methods[i]->index] = i;
    (void)fwrite(html_viewer, 1, html_viewer_size, out);
    write_names(page, kept);
    return page;
}

void page_end(struct page *page)
{
    libdeflate_free_compressor(page->compressor);
    arena_release(&page->buffers);
}
