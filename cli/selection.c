#include "selection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "classfile.h"
#include "code/classpath.h"
#include "isa.h"
#include "names.h"
#include "text.h"

enum { ACC_BRIDGE = 0x40 };

const char query_help[] =
    "  --focus PATTERN    only these packages, classes or methods: org.h2, Map.get\n"
    "  --ignore PATTERN   leave these out: 'java.*:sun.*:jdk.*'\n"
    "  --thread NAME      only these threads\n"
    "  --from TIME        only the samples since then, as in 1.5s or 200ms\n"
    "  --to TIME          only those before then\n"
    "  --classpath PATH   the program's classes, jars or APK, for a dump from CVM or ART\n"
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

static uint64_t parse_time(const char *option, const char *value)
{
    uint64_t ns;
    if (parse_duration(value, &ns))
        return ns;
    die("%s needs a time since the start, such as 1.5s or 200ms, not '%s'", option, value);
}

void query_set(struct query *query, int option, const char *value)
{
    if (option == QUERY_FOCUS || option == QUERY_IGNORE) {
        patterns_add(option == QUERY_FOCUS ? &query->focus : &query->ignore, value);
    } else if (option == QUERY_THREAD) {
        list_add(&query->threads, value);
    } else if (option == QUERY_FROM) {
        query->from = value;
        query->from_ns = parse_time("--from", value);
    } else if (option == QUERY_TO) {
        query->to = value;
        query->to_ns = parse_time("--to", value);
    } else if (option == QUERY_CLASSPATH) {
        classpath_add(value);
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

/* By index, or NULL for all. */
static const bool *choose_threads(const struct profile *profile, const struct query *query)
{
    if (query->thread_choice || !query->threads.count)
        return query->thread_choice;
    bool *chosen = NEW(bool, profile->thread_count), found = false;
    for (uint32_t i = 0; i < profile->thread_count; i++)
        for (size_t j = 0; j < query->threads.count; j++)
            if (wildcard_match(query->threads.items[j], profile->threads[i].name))
                chosen[i] = found = true;
    if (!found)
        die("no thread is named '%s'; --view threads lists them", query->threads.items[0]);
    return chosen;
}

static struct times *choose_times(const struct profile *profile, const struct query *query)
{
    bool windowed = query->from || query->to;
    struct sample_choice choice = {choose_threads(profile, query), NULL, query->from_ns,
                                   query->to ? query->to_ns : UINT64_MAX};
    if (choice.from_ns >= choice.to_ns)
        die("--to %s is not later than %s", query->to, query->from ? query->from : "the start");
    if (windowed && profile->origin)
        die("--from and --to need the time of each sample, which hprof's files lack");
    if (windowed && !profile->timing.event && !profile->timing.trace_count &&
        !profile->timeline.moment_count)
        die("--from and --to need samples, and this profile has only counts of the whole run");
    return gather_times(profile, choice, windowed);
}

/* The counts of the chosen threads, by method. */
static const struct counts *add_up_threads(const struct profile *profile, const bool *chosen)
{
    struct counts *sums = NEW(struct counts, profile->method_count);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        for (uint32_t j = 0; chosen[i] && j < profile->threads[i].share_count; j++) {
            const struct profile_share *share = &profile->threads[i].shares[j];
            if (!profile_add_counts(&memory, &sums[share->method_index], &share->counts))
                out_of_memory();
        }
    }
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
    struct method *methods = NEW(struct method, profile->method_count);
    for (uint32_t i = 0; i < profile->method_count; i++) {
        const struct profile_method *data = &profile->methods[i];
        const char *owner = profile->classes[data->class_index].name;
        if (!packages[data->class_index])
            packages[data->class_index] = data->flags & PROFILE_SYMBOL ? owner : package_of(owner);
        methods[i] = (struct method){data, &profile->classes[data->class_index],
                                     packages[data->class_index], i, .counts = data->counts};
    }
    qsort(methods, profile->method_count, sizeof *methods, by_name);
    number_versions(methods, profile->method_count);
    return methods;
}

struct selection selection_part(const struct selection *all)
{
    return (struct selection){
        all->profile,      all->query,
        all->times,        all->by_index,
        all->kept,         all->counting,
        all->lacks_counts, .methods = NEW(struct method, all->profile->method_count)};
}

void selection_add(struct selection *selection, const struct method *method)
{
    selection->methods[selection->method_count++] = *method;
    selection->called_count += method->has_calls && (method->counts.calls || method->bytecodes);
    selection->bytecodes += method->bytecodes;
    selection->calls += method->counts.calls;
    selection->weight += selection->times->methods[method->index].self;
    selection->has_calls |= method->has_calls;
    selection->has_bytecodes |= method->has_bytecodes;
}

void selection_need_counts(const struct selection *selection)
{
    if (selection->lacks_counts)
        die("--thread needs counts per thread; profile again with: bprof run --thread y");
}

/* Fills in a method's figures, and returns whether the chosen threads are known to have run it.
 * Where it has no counts, paths may still have its calls and bytecodes. */
static bool measure(struct method *method, const struct selection *selection)
{
    const struct times *times = selection->times;
    const struct call_sums *sums = &times->methods[method->index];
    uint32_t flags = method->data->flags;
    method->among_counted = selection->counting;
    method->bytecodes = profile_bytecodes(&method->counts);
    method->has_bytecodes = has_counts(method);
    method->has_calls = has_counts(method) || (flags & PROFILE_WRAPPED && !times->choice.threads);
    if (!method->has_calls) {
        method->counts.calls = sums->calls;
        /* hprof leaves out the rows of cheap calls, and may name a method only as a caller. */
        method->has_calls = times->in_paths[method->index] && !(flags & PROFILE_SYMBOL) &&
                            (sums->calls || !selection->profile->origin);
        method->has_bytecodes = method->has_calls && !(flags & PROFILE_UNCOUNTED);
        method->bytecodes = method->has_bytecodes ? sums->self_bytecodes : 0;
    }
    /* Paths give the time of code that has no probes to its caller. */
    method->has_time =
        times->measured && (times->in_tree[method->index] || !times->sampled[method->index]);
    return method->has_calls || times->in_tree[method->index] || times->sampled[method->index];
}

struct selection select_methods(const struct profile *profile, const struct query *query)
{
    struct method *all = list_methods(profile);
    const struct method **by_index = NEW(const struct method *, profile->method_count);
    bool *kept = NEW(bool, profile->method_count);
    struct selection selection = {
        profile,  query, choose_times(profile, query),
        by_index, kept,  .methods = NEW(struct method, profile->method_count)};
    for (uint32_t i = 0; i < profile->method_count; i++)
        selection.counting |= has_counts(&all[i]);
    const bool *threads = selection.times->choice.threads;
    const struct counts *sums = threads ? add_up_threads(profile, threads) : NULL;
    selection.lacks_counts = threads && selection.counting && !profile->per_thread;

    for (struct method *method = all; method < all + profile->method_count; method++) {
        if (sums)
            method->counts = sums[method->index];
        by_index[method->index] = method;
        kept[method->index] =
            query_keeps(query, method->owner->name, method->data->name, method->data->descriptor);
        if (measure(method, &selection) && kept[method->index])
            selection_add(&selection, method);
    }
    return selection;
}

const char *method_name(const struct method *method)
{
    return FORMAT("%s.%s%s", method->owner->name, method->data->name, method->data->descriptor);
}

const char *method_marks(const struct method *method)
{
    uint32_t flags = method->data->flags;
    if (flags & PROFILE_SYMBOL)
        return "symbol";
    const char *marks = flags & PROFILE_INTRINSIC ? ", intrinsic" : "";
    if (method->data->access & ACC_NATIVE)
        marks = FORMAT("%s, native", marks);
    else if (flags & PROFILE_UNCOUNTED && method->among_counted)
        marks = FORMAT("%s, uncounted", marks);
    if (flags & PROFILE_NO_CODE)
        marks = FORMAT("%s, no code", marks);
    if (flags & PROFILE_PARTIAL)
        marks = FORMAT("%s, partial", marks);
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
    if (method->data->flags & PROFILE_SYMBOL)
        return strcmp(owner, PROFILE_VM_CLASS) ? FORMAT("%s [%s]", method->data->name, owner)
                                               : method->data->name;
    return FORMAT("%s.%s%s%s%s%s", with_package ? owner : simple_name(owner), method->data->name,
                  java_parameters(method->data->descriptor), *marks ? " [" : "", marks,
                  *marks ? "]" : "");
}
