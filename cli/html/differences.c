/* bprof diff -o diff.html */
#include <math.h>

#include "html.h"
#include "page.h"

#define NONE PROFILE_NONE

static const char *const metrics[] = {"bytecodes", "time", "calls"};

static struct page *begin(FILE *out, const struct comparison *comparison)
{
    const struct matching *matching = &comparison->matching;
    const struct method **entries = NEW(const struct method *, matching->count);
    bool *kept = NEW(bool, matching->count);
    for (uint32_t i = 0; i < matching->count; i++)
        entries[i] = &matching->methods[i];
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct selection *selection = &comparison->selections[side];
        for (uint32_t i = 0; i < selection->profile->method_count; i++)
            kept[matching->of[side][i]->index] |= selection->kept[i];
    }
    return page_begin(out, entries, kept, matching->count);
}

/* Adds one run's paths to `tree`, all threads as one, and its self figures to `sums`. */
static void add_run(struct call_tree *tree, struct call_sums *sums,
                    const struct comparison *comparison, enum side side)
{
    const struct call_tree *own = &comparison->selections[side].times->tree;
    uint32_t *places = NEW(uint32_t, own->count);
    for (uint32_t i = 0; i < own->count; i++) {
        const struct call_node *node = &own->nodes[i];
        const struct method *entry =
            node->depth ? comparison->matching.of[side][node->method_index] : NULL;
        places[i] = entry ? call_tree_child(tree, places[node->parent], entry->index, NONE)
                          : call_tree_root(tree, NONE);
        if (places[i] == NONE)
            out_of_memory();
        sums[places[i]].self_bytecodes += node->sums.self_bytecodes;
        sums[places[i]].self += node->sums.self;
        sums[places[i]].calls += node->sums.calls;
    }
}

static void write_tree(struct page *page, const struct comparison *comparison)
{
    static const struct column columns[] = {
        {"method", CELL_METHOD, IN_ORDER},       {"size", CELL_COUNT, IN_ORDER},
        {"old_bytecodes", CELL_COUNT, IN_ORDER}, {"new_bytecodes", CELL_COUNT, IN_ORDER},
        {"old_time", CELL_WEIGHT, IN_ORDER},     {"new_time", CELL_WEIGHT, IN_ORDER},
        {"old_calls", CELL_COUNT, IN_ORDER},     {"new_calls", CELL_COUNT, IN_ORDER}};
    size_t most = (size_t)comparison->selections[BEFORE].times->tree.count +
                  comparison->selections[AFTER].times->tree.count;
    struct call_tree tree = {NULL, .children.arena = &memory};
    struct call_sums *old = NEW(struct call_sums, most), *new = NEW(struct call_sums, most);
    add_run(&tree, old, comparison, BEFORE);
    add_run(&tree, new, comparison, AFTER);
    if (!call_tree_finish(&tree))
        out_of_memory();
    struct table table = EMPTY_TABLE(columns);
    for (uint32_t i = 0; i < tree.count; i++) {
        uint32_t at = tree.preorder[i];
        const struct call_node *node = &tree.nodes[at];
        TABLE_ADD(&table,
                  METHOD(node->depth ? &comparison->matching.methods[node->method_index] : NULL),
                  NUMBER(node->size), NUMBER(old[at].self_bytecodes),
                  NUMBER(new[at].self_bytecodes), NUMBER(old[at].self), NUMBER(new[at].self),
                  NUMBER(old[at].calls), NUMBER(new[at].calls));
    }
    sections_of_columns(page, "tree", table);
}

static void write_difference(struct page *page, struct difference difference, const char *id)
{
    const struct table *rows = &difference.report.table;
    struct table totals = {rows->columns + difference.figures, .column_count = RELATIVE + 1};
    uint64_t old = difference.totals[BEFORE], new = difference.totals[AFTER];
    int64_t change = (int64_t)(new - old);
    TABLE_ADD(&totals, NUMBER(old), NUMBER(new), {.change = change},
              {.share = old ? (double)change / (double)old : NAN});
    section_begin(page);
    section_add(page, "totals", totals, NULL);
    section_add(page, "rows", *rows, &difference.report.notes);
    section_end(page, id);
}

/* Returns the views and metrics that there are tables for. */
static struct table write_tables(struct page *page, const struct comparison *comparison)
{
    static const struct view *const views[] = {&methods_view, &classes_view, &packages_view,
                                               &opcodes_view};
    struct table parts = pairs_table();
    for (size_t i = 0; i < LENGTH(views); i++) {
        for (size_t j = 0; j < LENGTH(metrics); j++) {
            if (!can_compare(comparison, views[i], metrics[j]))
                continue;
            pairs_add(&parts, views[i]->name, metrics[j]);
            write_difference(page, compare_view(comparison, views[i], metrics[j]),
                             FORMAT("%s/%s", views[i]->name, metrics[j]));
        }
    }
    return parts;
}

void html_write_diff(FILE *out, const struct comparison *comparison)
{
    struct page *page = begin(out, comparison);
    write_tree(page, comparison);
    struct table parts = write_tables(page, comparison);

    const char *old = base_name(comparison->files[BEFORE]);
    const char *new = base_name(comparison->files[AFTER]);
    struct table settings =
        page_settings("diff", FORMAT("%s \u2192 %s", *old ? old : "old", *new ? new : "new"),
                      comparison->selections[AFTER].profile);
    pairs_add(&settings, "metric", comparison->metric ? comparison->metric : "");
    for (size_t i = 0; i < LENGTH(metrics); i++)
        settings_add_flag(&settings, FORMAT("has_path_%s", metrics[i]),
                          can_compare(comparison, &tree_view, metrics[i]));
    struct table facts = pairs_table();
    add_facts(&facts, "Old: ", &comparison->selections[BEFORE]);
    add_facts(&facts, "New: ", &comparison->selections[AFTER]);
    section_begin(page);
    section_add(page, "settings", settings, NULL);
    section_add(page, "parts", parts, NULL);
    section_add(page, "facts", facts, &comparison->warnings);
    section_end(page, "page");
    page_end(page);
}
