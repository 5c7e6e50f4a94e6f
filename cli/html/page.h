/* A page is the viewer followed by sections of data. A section is a JSON object of named tables,
 * deflated and in Base64, so that no text in it can be taken for markup and the viewer need unpack
 * only what it shows. The files in src/data read them. */
#ifndef BPROF_HTML_PAGE_H
#define BPROF_HTML_PAGE_H
#include "../report.h"
#include "bytes.h"

enum { CHUNK = 128 }; /* methods, classes or packages in one section */

/* In a page, methods, classes and packages are each numbered in order of name. */
struct page {
    FILE *out;
    const struct method **methods; /* by number */
    uint32_t method_count;
    uint32_t *numbers;            /* by index */
    uint32_t *classes, *packages; /* by method number */
    struct writer json;           /* of the open section */
    size_t table_count;
    struct arena buffers;
    struct libdeflate_compressor *compressor;
};

/* Writes the viewer and the names. `by_index` points into an array that is sorted by name. */
struct page *page_begin(FILE *out, const struct method *const *by_index, const bool *kept,
                        uint32_t count);
void page_end(struct page *page);

void section_begin(struct page *page);
/* Adds a table to the open section and frees its cells. `notes` may be NULL. */
void section_add(struct page *page, const char *name, struct table table, const struct list *notes);
void section_end(struct page *page, const char *id);
/* A section of one table. */
void section_of(struct page *page, const char *id, struct table table, const struct list *notes);

/* A section for each column of a table, called ID/COLUMN. */
void sections_of_columns(struct page *page, const char *id, struct table table);

#define EMPTY_TABLE(list) ((struct table){list, .column_count = LENGTH(list)})

/* A copy with only the columns that `names` lists, which ends with NULL. */
struct table table_columns(const struct table *all, const char *const *names);
/* Frees `rows`, after appending them to `table` with `key` in a first column of that name. */
void table_add_keyed(struct table *table, const char *name, uint64_t key, struct table rows);

/* A table of names and values. */
struct table pairs_table(void);
void pairs_add(struct table *table, const char *name, const char *value);
/* What the viewer needs to know of any profile. */
struct table page_settings(const char *kind, const char *title, const struct profile *profile);
void settings_add_flag(struct table *settings, const char *name, bool set);
/* How a profile was made. Each name starts with `prefix`. */
void add_facts(struct table *facts, const char *prefix, const struct selection *selection);

/* The parts of a profile's page. */
void write_code(struct page *page, const struct selection *all, const struct list *roots);
void write_counts(struct page *page, const struct selection *selection, uint32_t scope);
void write_trees(struct page *page, const struct selection *all);
bool allocations_have_paths(const struct profile *profile);
void write_sites(struct page *page, const struct view *view, const struct selection *selection,
                 uint32_t scope);
void write_logs(struct page *page, const struct selection *all);
#endif
