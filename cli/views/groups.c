/* Methods added up by class and by package. A selection keeps the members of each together. */
#include <string.h>

#include "view.h"

#define GROUP_COLUMNS(name)                                                                        \
    {name, CELL_TEXT, AT_END}, {"methods", CELL_COUNT, IN_ORDER}, {"calls", CELL_COUNT, IN_ORDER}, \
        {"bytecodes", CELL_COUNT, IN_ORDER},                                                       \
    {                                                                                              \
        "share", CELL_SHARE, IN_ORDER                                                              \
    }

static const struct column class_columns[] = {GROUP_COLUMNS("class")};
static const struct column package_columns[] = {GROUP_COLUMNS("package")};

static void fill(struct table *table, const struct selection *selection,
                 const char *(*group_of)(const struct method *))
{
    for (size_t first = 0, end; first < selection->method_count; first = end) {
        const char *name = group_of(&selection->methods[first]);
        uint64_t calls = 0, bytecodes = 0;
        for (end = first;
             end < selection->method_count && !strcmp(group_of(&selection->methods[end]), name);
             end++) {
            calls += selection->methods[end].counts.calls;
            bytecodes += selection->methods[end].bytecodes;
        }
        TABLE_ADD(table, TEXT(name), NUMBER(end - first), NUMBER(calls), NUMBER(bytecodes),
                  SHARE(bytecodes, selection->bytecodes));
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

const struct view classes_view = {"classes", "the same by class", COLUMNS(class_columns),
                                  "bytecodes", .fill = fill_classes};
const struct view packages_view = {"packages", "the same by package", COLUMNS(package_columns),
                                   "bytecodes", .fill = fill_packages};
