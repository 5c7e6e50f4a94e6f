/* The deepest stack of each thread. A method has one row in it, however often it recurs. */
#include <stdlib.h>

#include "view.h"

#define NONE PROFILE_NONE

enum { THREAD, DEPTH, METHOD, FRAMES };

static const struct column columns[] = {
    [THREAD] = {"thread", CELL_TEXT, DATA_ONLY},
    [DEPTH] = {"depth", CELL_COUNT, DATA_ONLY},
    [METHOD] = {"method", CELL_METHOD, AT_END},
    [FRAMES] = {"frames", CELL_COUNT, IN_ORDER},
    {"max_locals", CELL_COUNT, IN_ORDER},
    {"max_stack", CELL_COUNT, IN_ORDER},
    {"slots", CELL_COUNT, IN_ORDER},
};

struct stack {
    uint32_t node, depth; /* in Java frames */
};

static bool is_java(const struct call_tree *tree, const struct call_node *node)
{
    return node->depth && !(tree->profile->methods[node->method_index].flags & PROFILE_SYMBOL);
}

/* By thread. */
static struct stack *find_deepest(const struct call_tree *tree)
{
    struct stack *stacks = NEW(struct stack, tree->profile->thread_count);
    uint32_t *depths = NEW(uint32_t, tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        depths[i] = (node->depth ? depths[node->parent] : 0) + is_java(tree, node);
        if (depths[i] > stacks[node->thread_index].depth)
            stacks[node->thread_index] = (struct stack){i, depths[i]};
    }
    return stacks;
}

/* Innermost first. `frames` is by method, and all zero before and after. */
static void add_stack(struct table *table, const struct selection *selection, struct stack stack,
                      uint32_t *frames)
{
    const struct call_tree *tree = &selection->times->tree;
    const struct call_node *last = &tree->nodes[stack.node];
    for (const struct call_node *node = last; node->depth; node = &tree->nodes[node->parent])
        frames[node->method_index] += is_java(tree, node) && selection->kept[node->method_index];
    for (const struct call_node *node = last; node->depth; node = &tree->nodes[node->parent]) {
        const struct method *method = selection->by_index[node->method_index];
        uint64_t count = frames[method->index], locals = method->data->max_locals;
        bool sized = has_frame_size(method);
        if (count)
            TABLE_ADD(table, TEXT(selection->profile->threads[node->thread_index].name),
                      NUMBER(stack.depth), METHOD(method), NUMBER(count), MAYBE(sized, locals),
                      MAYBE(sized, method->data->max_stack),
                      MAYBE(sized, count * (locals + method->data->max_stack)));
        frames[method->index] = 0;
    }
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct stack *stacks = find_deepest(&selection->times->tree);
    uint32_t *frames = NEW(uint32_t, selection->profile->method_count);
    for (uint32_t i = 0; i < selection->profile->thread_count; i++)
        if (stacks[i].depth)
            add_stack(table, selection, stacks[i], frames);
}

/* Keeps the first `top` rows of each thread. */
static void arrange(struct table *table, struct order order, size_t top)
{
    table_order(table, order, SIZE_MAX);
    struct triple_map threads = {.arena = &memory};
    size_t *rows = NEW(size_t, table->row_count), *shown = NEW(size_t, table->row_count), count = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        uint64_t name = (uintptr_t)table_row(table, i)[THREAD].text;
        uint32_t thread =
            triple_map_put(&threads, (uint32_t)(name >> 32), (uint32_t)name, 0, threads.count);
        if (thread == NONE)
            out_of_memory();
        if (shown[thread]++ < top)
            rows[count++] = i;
    }
    table_keep(table, rows, count);
}

static const char *label(FILE *out, const struct table *table, size_t index)
{
    const union cell *row = table_row(table, index);
    if (!index || table_row(table, index - 1)[THREAD].text != row[THREAD].text)
        (void)fprintf(out, "%sthread %s: %s deep\n", index ? "\n" : "", printable(row[THREAD].text),
                      quantity(row[DEPTH].number, "frame"));
    return NULL;
}

static void print(FILE *out, const struct report *report)
{
    render_rows(out, report, label);
}

const struct view stacks_view = {"stacks",
                                 "the deepest stack of each thread, with frame sizes",
                                 COLUMNS(columns),
                                 {"depth", NULL},
                                 fill,
                                 VIEW_STACKS,
                                 NOTE_DEPTHS,
                                 print,
                                 arrange};
