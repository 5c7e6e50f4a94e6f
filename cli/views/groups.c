/* Methods added up by class and by package. A selection keeps the members of each together. */
#include <string.h>

#include "view.h"

#define GROUP_COLUMNS(name)                                                                        \
    {name, CELL_TEXT, AT_END}, {"methods", CELL_COUNT, IN_ORDER}, {"calls", CELL_COUNT, IN_ORDER}, \
        {"bytecodes", CELL_COUNT, IN_ORDER}, {"share", CELL_SHARE, IN_ORDER},                      \
        {"self_ns", CELL_WEIGHT, IN_ORDER}, {"total_ns", CELL_WEIGHT, IN_ORDER},                   \
    {                                                                                              \
        "self_share", CELL_SHARE, IN_ORDER                                                         \
    }

static const struct column class_columns[] = {GROUP_COLUMNS("class")};
static const struct column package_columns[] = {GROUP_COLUMNS("package")};

/* By group. `groups` gives each method its group's number plus one, or 0. */
static const struct call_sums *time_groups(const struct call_tree *tree, const uint32_t *groups,
                                           uint32_t count)
{
    uint32_t *keys = NEW(uint32_t, tree->count);
    for (uint32_t i = 0; i < tree->count; i++)
        keys[i] = tree->nodes[i].depth ? groups[tree->nodes[i].method_index] - 1 : PROFILE_NONE;
    return must(call_tree_sums(tree, keys, count));
}

static void fill(struct table *table, const struct selection *selection,
                 const char *(*group_of)(const struct method *))
{
    const struct method *methods = selection->methods;
    uint32_t *groups = NEW(uint32_t, selection->profile->method_count), count = 0;
    for (size_t i = 0; i < selection->method_count; i++) {
        count += !i || strcmp(group_of(&methods[i]), group_of(&methods[i - 1])) != 0;
        groups[methods[i].index] = count;
    }
    const struct call_sums *sums = time_groups(&selection->times->tree, groups, count);
    for (size_t first = 0, end; first < selection->method_count; first = end, sums++) {
        struct method all = {0};
        for (end = first; end < selection->method_count &&
                          groups[methods[end].index] == groups[methods[first].index];
             end++) {
            all.counts.calls += methods[end].counts.calls;
            all.bytecodes += methods[end].bytecodes;
            all.has_calls |= methods[end].has_calls;
            all.has_bytecodes |= methods[end].has_bytecodes;
            all.has_time |= methods[end].has_time;
        }
        TABLE_ADD(table, TEXT(group_of(&methods[first])), NUMBER(end - first),
                  MAYBE(all.has_calls, all.counts.calls), MAYBE(all.has_bytecodes, all.bytecodes),
                  MAYBE_SHARE(all.has_bytecodes, all.bytecodes, selection->bytecodes),
                  MAYBE(all.has_time, sums->self), MAYBE(all.has_time, sums->total),
                  MAYBE_SHARE(all.has_time, sums->self, selection->weight));
    }
}

static const char *class_group(const struct method *method)
{
    return method->owner->name;
}

static const char *package_group(const struct method *method)
{
    return *method->package ? method->package : "(unnamed)";
}

static void fill_classes(struct table *table, const struct selection *selection)
{
    fill(table, selection, class_group);
}

static void fill_packages(struct table *table, const struct selection *selection)
{
    fill(table, selection, package_group);
}

const struct view classes_view = {"classes",
                                  "the same by class",
                                  COLUMNS(class_columns),
                                  {"bytecodes", "self_ns"},
                                  fill_classes,
                                  .notes = NOTE_COUNTS | NOTE_TREE};
const struct view packages_view = {"packages",
                                   "the same by package",
                                   COLUMNS(package_columns),
                                   {"bytecodes", "self_ns"},
                                   fill_packages,
                                   .notes = NOTE_COUNTS | NOTE_TREE};
