#include "subject.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../source.h"
#include "../views/view.h"

static const char *const metric_names[] = {"time", "calls", "bytecodes"};

/* Keeps the methods that the `methods` view lists under the same options. */
static struct selection keep_top(const struct selection *all)
{
    const struct query *query = all->query;
    if (!query->has_top && !query->sort)
        return *all;
    struct table table = view_rows(&methods_view, all);
    table_order(&table, view_order(&methods_view, query), query->has_top ? query->top : SIZE_MAX);
    bool *kept = NEW(bool, all->profile->method_count);
    size_t column = table_column(&table, "method");
    for (size_t i = 0; i < table.row_count; i++)
        kept[table_row(&table, i)[column].method->index] = true;
    free(table.cells);

    struct selection top = selection_part(all);
    top.kept = kept;
    for (size_t i = 0; i < all->method_count; i++)
        if (kept[all->methods[i].index])
            selection_add(&top, &all->methods[i]);
    return top;
}

static uint32_t add_label(struct subject *subject, const char *name)
{
    static const struct profile_class owner = {.name = PROFILE_VM_CLASS, .source = ""};
    struct profile_method *data = NEW(struct profile_method, 1);
    *data = (struct profile_method){
        .name = name, .descriptor = "", .flags = PROFILE_UNCOUNTED | PROFILE_SYMBOL};
    struct method *label = NEW(struct method, 1);
    *label = (struct method){.data = data, .owner = &owner, .package = "", .index = subject->count};
    subject->methods[subject->count] = label;
    return subject->count++;
}

struct subject subject_begin(const struct export_job *job, unsigned topics)
{
    const struct profile *profile = job->selection->profile;
    struct subject subject = {job, profile, keep_top(job->selection),
                              NEW(const struct method *, profile->method_count + 2),
                              .count = profile->method_count};
    if (!subject.selection.method_count && !subject_has_extras(&subject))
        die("nothing to export: %s", profile->method_count ? "no method that ran passes the filters"
                                                           : "the dump has no methods");
    for (uint32_t i = 0; i < profile->method_count; i++)
        subject.methods[i] = job->selection->by_index[i];
    subject.left_out = add_label(&subject, "[left out]");
    subject.unknown_caller = add_label(&subject, "[unknown caller]");
    subject.notes = selection_notes(&subject.selection, topics);
    return subject;
}

void subject_end(const struct subject *subject)
{
    for (size_t i = 0; i < subject->notes.count; i++)
        say("%s", subject->notes.items[i]);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(**(const char **const *)left, **(const char **const *)right);
}

static const char *full_name(const struct method *method)
{
    const char *marks = method_marks(method);
    return *marks ? FORMAT("%s [%s]", method_name(method), marks) : method_name(method);
}

/* Readers take equal names for one method, and m(java.util.List) is not m(java.awt.List). */
const char **subject_names(const struct subject *subject)
{
    const char **names = NEW(const char *, subject->count);
    const char ***sorted = NEW(const char **, subject->count);
    for (uint32_t i = 0; i < subject->count; i++) {
        names[i] = printable(method_label(subject->methods[i], true));
        sorted[i] = &names[i];
    }
    qsort((void *)sorted, subject->count, sizeof *sorted, by_text);
    for (uint32_t first = 0, end = 1; first < subject->count; first = end++) {
        while (end < subject->count && !strcmp(*sorted[first], *sorted[end]))
            end++;
        for (uint32_t i = first; end - first > 1 && i < end; i++)
            *sorted[i] = printable(full_name(subject->methods[sorted[i] - names]));
    }
    return names;
}

const char **subject_files(const struct subject *subject)
{
    struct sources *sources = sources_open(subject->job->sources, subject->profile->vm);
    const char **files = NEW(const char *, subject->profile->class_count);
    for (uint32_t i = 0; i < subject->profile->class_count; i++)
        files[i] = "";
    for (size_t i = 0; i < subject->selection.method_count; i++) {
        const struct method *method = &subject->selection.methods[i];
        if ((i && method[-1].owner == method->owner) || !*method->owner->source)
            continue;
        const char *path = sources_locate(sources, method);
        files[method->data->class_index] = printable(path ? path : source_path(method));
    }
    return files;
}

bool subject_has_thread(const struct subject *subject, uint32_t index)
{
    const bool *threads = subject->selection.times->choice.threads;
    return !threads || (index != PROFILE_NONE && threads[index]);
}

bool subject_has_allocation(const struct subject *subject, const struct profile_allocation *site)
{
    uint32_t path = site->path_index;
    uint32_t thread =
        path == PROFILE_NONE ? path : subject->profile->timing.paths[path].thread_index;
    return subject->selection.kept[site->method_index] && subject_has_thread(subject, thread);
}

bool subject_has_contention(const struct subject *subject, const struct profile_contention *wait)
{
    const struct profile_frame *frame = &subject->profile->timing.frames[wait->frame_index];
    return subject->selection.kept[frame->method_index] &&
           subject_has_thread(subject, wait->thread_index);
}

bool subject_has_extras(const struct subject *subject)
{
    const struct profile *profile = subject->profile;
    bool found = false;
    for (uint32_t i = 0; !found && i < profile->allocation_count; i++)
        found = subject_has_allocation(subject, &profile->allocations[i]);
    for (uint32_t i = 0; !found && i < profile->contention_count; i++)
        found = subject_has_contention(subject, &profile->contentions[i]);
    return found;
}

bool subject_has(const struct subject *subject, enum metric metric)
{
    const struct selection *selection = &subject->selection;
    if (metric != METRIC_TIME)
        return metric == METRIC_CALLS ? selection->calls : selection->bytecodes;
    for (size_t i = 0; i < selection->method_count; i++)
        if (selection->times->methods[selection->methods[i].index].total)
            return true;
    return false;
}

static enum metric parse_metric(const char *name)
{
    for (size_t i = 0; i < LENGTH(metric_names); i++)
        if (!strcmp(name, metric_names[i]))
            return (enum metric)i;
    die("no metric '%s'; choose from: time calls bytecodes", name);
}

enum metric subject_metric(const struct subject *subject)
{
    const struct selection *selection = &subject->selection;
    const char *name = subject->job->metric;
    bool timed = selection->times->measured;
    /* Counts are of the whole run, so they cannot stand in for a window without samples. */
    bool prefer_time = subject_has(subject, METRIC_TIME) || selection->times->windowed ||
                       (timed && !selection->bytecodes);
    enum metric usual = prefer_time ? METRIC_TIME : METRIC_BYTECODES;
    enum metric metric = name ? parse_metric(name) : usual;
    if (subject_has(subject, metric))
        return metric;
    if (metric == METRIC_TIME)
        die("nothing to export: %s", timed
                                         ? "no sample fell on the chosen methods, threads and time"
                                         : "the dump has no times; they need cpu=samples or "
                                           "cpu=times");
    selection_need_counts(selection);
    die("nothing to export: no %s were counted%s", metric_names[metric],
        selection->counting ? " in the chosen methods and threads" : "; that needs count=y");
}

const char *metric_unit(const struct subject *subject, enum metric metric)
{
    const struct profile_timing *timing = &subject->profile->timing;
    if (metric != METRIC_TIME)
        return metric_names[metric];
    return profile_weighs_time(timing) ? NULL : printable(timing->event);
}

void refuse_metric(const struct export_job *job)
{
    if (job->metric)
        die("--metric does not apply to this format");
}

void refuse_terminal(const struct export_job *job)
{
    if (isatty(fileno(job->out)))
        die("this format is binary; write it to a file or a pipe, not to a terminal");
}
