#include "selection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "names.h"
#include "text.h"

enum { ACC_BRIDGE = 0x40 };

const char query_help[] =
    "  --focus PATTERN    only these packages, classes or methods: org.h2, Map.get\n"
    "  --ignore PATTERN   leave these out: 'java.*:sun.*:jdk.*'\n"
    "  --thread NAME      only these threads; the profile needs thread=y\n"
    "  --sort COLUMN      order by this column\n"
    "  --top N            only the first N; 0 means all\n";

static size_t parse_top(const char *value)
{
    char *end;
    errno = 0;
    unsigned long top = strtoul(value, &end, 10);
    if (*value < '0' || *value > '9' || *end || errno)
        die("--top needs a whole number, not '%s'", value);
    return top ? top : SIZE_MAX;
}

void query_set(struct query *query, int option, const char *value)
{
    if (option == QUERY_FOCUS || option == QUERY_IGNORE) {
        patterns_add(option == QUERY_FOCUS ? &query->focus : &query->ignore, value);
    } else if (option == QUERY_THREAD) {
        list_add(&query->threads, value);
    } else if (option == QUERY_SORT) {
        query->sort = value;
    } else {
        query->top = parse_top(value);
        query->has_top = true;
    }
}

bool query_keeps(const struct query *query, const char *class_name, const char *method,
                 const char *descriptor)
{
    return (!query->focus.count || patterns_match(&query->focus, class_name, method, descriptor)) &&
           !patterns_match(&query->ignore, class_name, method, descriptor);
}

bool query_keeps_thread(const struct query *query, const struct profile_thread *thread)
{
    for (size_t i = 0; i < query->threads.count; i++)
        if (wildcard_match(query->threads.items[i], thread->name))
            return true;
    return !query->threads.count;
}

/* The counts of the selected threads, by method. */
static const struct counts *add_up_threads(const struct profile *profile, const struct query *query)
{
    if (!profile->per_thread)
        die("--thread needs counts per thread; profile again with: bprof run --thread y");
    struct counts *sums = NEW(struct counts, profile->method_count);
    bool found = false;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct profile_thread *thread = &profile->threads[i];
        if (!query_keeps_thread(query, thread))
            continue;
        found = true;
        for (uint32_t j = 0; j < thread->share_count; j++) {
            const struct profile_share *share = &thread->shares[j];
            if (!profile_add_counts(&memory, &sums[share->method_index], &share->counts))
                out_of_memory();
        }
    }
    if (!found)
        die("no thread is named '%s'; --view threads lists them", query->threads.items[0]);
    return sums;
}

static int by_name(const void *left, const void *right)
{
    const struct method *a = left, *b = right;
    if (a->owner != b->owner) {
        int order = strcmp(a->package, b->package);
        order = order ? order : strcmp(a->owner->name, b->owner->name);
        return order ? order : (a->owner > b->owner) - (a->owner < b->owner);
    }
    int order = strcmp(a->data->name, b->data->name);
    return order ? order : strcmp(a->data->descriptor, b->data->descriptor);
}

/* Versions are numbered before filtering, so that a number means the same in every report. */
static void number_versions(struct method *methods, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t versions = methods[first].version = 1;
        const char *name = methods[first].owner->name;
        for (end = first + 1; end < count && !strcmp(methods[end].owner->name, name); end++) {
            versions += methods[end].owner != methods[end - 1].owner;
            methods[end].version = versions;
        }
        for (size_t i = first; versions == 1 && i < end; i++)
            methods[i].version = 0;
    }
}

static struct method *list_methods(const struct profile *profile)
{
    const char **packages = NEW(const char *, profile->class_count);
    for (uint32_t i = 0; i < profile->class_count; i++)
        packages[i] = package_of(profile->classes[i].name);
    struct method *methods = NEW(struct method, profile->method_count);
    for (uint32_t i = 0; i < profile->method_count; i++) {
        const struct profile_method *data = &profile->methods[i];
        methods[i] = (struct method){data, &profile->classes[data->class_index],
                                     packages[data->class_index], .counts = data->counts};
    }
    qsort(methods, profile->method_count, sizeof *methods, by_name);
    number_versions(methods, profile->method_count);
    return methods;
}

void selection_add(struct selection *selection, const struct method *method)
{
    selection->methods[selection->method_count++] = *method;
    selection->bytecodes += method->bytecodes;
    selection->calls += method->counts.calls;
}

struct selection select_methods(const struct profile *profile, const struct query *query)
{
    const struct counts *sums = query->threads.count ? add_up_threads(profile, query) : NULL;
    struct selection selection = {profile, query, .methods = list_methods(profile)};
    for (uint32_t i = 0; i < profile->method_count; i++) {
        struct method method = selection.methods[i];
        if (sums)
            method.counts = sums[method.data - profile->methods];
        method.bytecodes = profile_bytecodes(&method.counts);
        if (method.counts.insn_count &&
            query_keeps(query, method.owner->name, method.data->name, method.data->descriptor))
            selection_add(&selection, &method);
    }
    return selection;
}

const char *method_name(const struct method *method)
{
    return FORMAT("%s.%s%s", method->owner->name, method->data->name, method->data->descriptor);
}

const char *method_marks(const struct method *method)
{
    const char *marks = method->data->flags & PROFILE_INTRINSIC ? ", intrinsic" : "";
    if (method->data->flags & PROFILE_INEXACT)
        marks = FORMAT("%s, inexact by %s", marks, plain_number(DIGITS, method->data->bound));
    if (method->data->access & ACC_BRIDGE)
        marks = FORMAT("%s, bridge", marks);
    if (method->version)
        marks = FORMAT("%s, version %u", marks, method->version);
    return *marks ? marks + 2 : marks;
}

const char *method_label(const struct method *method, bool with_package)
{
    const char *owner = method->owner->name, *marks = method_marks(method);
    return FORMAT("%s.%s%s%s%s%s", with_package ? owner : simple_name(owner), method->data->name,
                  java_parameters(method->data->descriptor), *marks ? " [" : "", marks,
                  *marks ? "]" : "");
}
