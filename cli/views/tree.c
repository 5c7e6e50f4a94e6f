/* The calling-context tree of each thread. */
#include "view.h"

enum { THREAD, DEPTH, ID, PARENT, METHOD };

static const struct column columns[] = {
    [THREAD] = {"thread", CELL_TEXT, DATA_ONLY}, [DEPTH] = {"depth", CELL_COUNT, DATA_ONLY},
    [ID] = {"id", CELL_POSITION, DATA_ONLY},     [PARENT] = {"parent", CELL_POSITION, DATA_ONLY},
    [METHOD] = {"method", CELL_METHOD, AT_END},  {"calls", CELL_COUNT, IN_ORDER},
    {"self_bytecodes", CELL_COUNT, DATA_ONLY},   {"total_bytecodes", CELL_COUNT, IN_ORDER},
    {"self_ns", CELL_WEIGHT, IN_ORDER},          {"total_ns", CELL_WEIGHT, IN_ORDER},
    {"total_share", CELL_SHARE, IN_ORDER},
};

struct call_tree selected_tree(const struct selection *selection)
{
    const struct call_tree *tree = &selection->times->tree;
    return query_filters_methods(selection->query) ? prune_tree(tree, selection->kept) : *tree;
}

/* A row's id is its number. */
static void fill(struct table *table, const struct selection *selection)
{
    const struct times *times = selection->times;
    struct call_tree tree = selected_tree(selection);
    for (uint32_t i = 0; i < tree.count; i++) {
        const struct call_node *node = &tree.nodes[i];
        const struct call_sums *sums = &node->sums;
        const struct method *method = node->depth ? selection->by_index[node->method_index] : NULL;
        bool counted = times->has_paths[node->thread_index] && selection->counting &&
                       (sums->calls || sums->total_bytecodes);
        TABLE_ADD(table, TEXT(selection->profile->threads[node->thread_index].name),
                  NUMBER(node->depth), NUMBER(i), MAYBE(node->depth, node->parent), METHOD(method),
                  MAYBE(sums->calls, sums->calls),
                  MAYBE(counted && method && method->has_bytecodes, sums->self_bytecodes),
                  MAYBE(counted, sums->total_bytecodes), MAYBE(times->measured, sums->self),
                  MAYBE(times->measured, sums->total),
                  MAYBE_SHARE(times->measured, sums->total, times->whole.total));
    }
}

/* Rows, plus one. Entry 0 is above all the threads. */
struct family {
    uint32_t parent, first_child, last_child, next_sibling;
    bool linked;
};

static void link_with_callers(struct family *families, const struct table *table, uint32_t at)
{
    for (; at && !families[at].linked; at = families[at].parent) {
        families[at].linked = true;
        families[at].parent = (uint32_t)(table_row(table, at - 1)[PARENT].number + 1);
        struct family *parent = &families[families[at].parent];
        *(parent->last_child ? &families[parent->last_child].next_sibling : &parent->first_child) =
            at;
        parent->last_child = at;
    }
}

/* Keeps the top rows and their callers, in preorder. Siblings go by the best row under each. */
static void arrange(struct table *table, struct order order, size_t top)
{
    struct family *families = NEW(struct family, table->row_count + 1);
    const size_t *ranked = table_rank(table, order, &top);
    for (size_t i = 0; i < top; i++)
        link_with_callers(families, table, (uint32_t)ranked[i] + 1);
    size_t *rows = NEW(size_t, table->row_count), count = 0;
    for (uint32_t at = families[0].first_child; at;) {
        rows[count++] = at - 1;
        uint32_t next = families[at].first_child;
        for (; !next && at; at = families[at].parent)
            next = families[at].next_sibling;
        at = next;
    }
    table_keep(table, rows, count);
}

static const char *label(FILE *out, const struct table *table, size_t index)
{
    const union cell *row = table_row(table, index);
    if (row[METHOD].method)
        return FORMAT("%s%s", indent(row[DEPTH].number), method_label(row[METHOD].method, true));
    if (index)
        (void)fputc('\n', out);
    return FORMAT("thread %s", row[THREAD].text);
}

static void print(FILE *out, const struct report *report)
{
    render_rows(out, report, label);
}

const struct view tree_view = {"tree",
                               "the call tree of each thread",
                               COLUMNS(columns),
                               {"total_ns", "total_bytecodes"},
                               fill,
                               VIEW_STACKS,
                               NOTE_COUNTS | NOTE_TREE,
                               print,
                               arrange};
