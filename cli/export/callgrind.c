/* Callgrind's text format. A position is a bci and a line, and 0 0 where they are not known. */
#include <inttypes.h>
#include <string.h>

#include "../text.h"
#include "stacks.h"

#define NONE PROFILE_NONE

struct listing {
    struct subject subject;
    struct graph graph;
    FILE *out;
    const char **names, **files; /* each becomes NULL once its number has been defined */
    enum metric events[2];
    size_t event_count;
    uint64_t weight, bytecodes; /* so far */
};

/* Every call needs a count. One that was only sampled happened at least once, so it takes one of
 * the calls from the unknown caller, and the callee's sum stays exact. */
static void count_sampled_calls(struct graph *graph, const struct subject *subject)
{
    struct arc **unknown = NEW(struct arc *, subject->count);
    for (struct arc *arc = graph->first[subject->unknown_caller]; arc; arc = arc->next)
        unknown[arc->callee] = arc;
    for (struct arc *arc = graph->arcs; arc < graph->arcs + graph->count; arc++) {
        struct arc *rest = arc->callee == NONE ? NULL : unknown[arc->callee];
        if (arc->callee == NONE || arc->calls || arc == rest)
            continue;
        arc->calls = 1;
        if (rest && rest->calls && !--rest->calls) {
            arc->weight += rest->weight;
            arc->bytecodes += rest->bytecodes;
            rest->weight = rest->bytecodes = 0;
        }
    }
    for (uint32_t i = 0; i < subject->count; i++)
        if (unknown[i] && !unknown[i]->calls && (unknown[i]->weight || unknown[i]->bytecodes))
            unknown[i]->calls = 1;
}

static void write_name(FILE *out, const char *key, uint32_t number, const char **name)
{
    (void)fprintf(out, "%s=(%" PRIu32 ")%s%s\n", key, number, *name ? " " : "", *name ? *name : "");
    *name = NULL;
}

/* `keys` are those for its file and its name. Files are numbered by class, and 1 is for none. */
static void write_function(struct listing *listing, const char *const keys[2], uint32_t index)
{
    const struct method *method = listing->subject.methods[index];
    uint32_t file = *method->owner->source ? method->data->class_index + 1 : 0;
    write_name(listing->out, keys[0], file + 1, &listing->files[file]);
    write_name(listing->out, keys[1], index + 1, &listing->names[index]);
}

static void write_number(FILE *out, uint64_t number, char end)
{
    (void)fputs_unlocked(plain_number(DIGITS, number), out);
    (void)putc_unlocked(end, out);
}

static void write_figures(const struct listing *listing, uint64_t weight, uint64_t bytecodes)
{
    for (size_t i = 0; i < listing->event_count; i++)
        write_number(listing->out, listing->events[i] == METRIC_TIME ? weight : bytecodes,
                     i + 1 < listing->event_count ? ' ' : '\n');
}

static void write_cost(const struct listing *listing, const struct method *method, struct arc cost)
{
    write_number(listing->out, cost.bci == NONE ? 0 : cost.bci, ' ');
    write_number(listing->out, profile_line_at(method->data, cost.bci), ' ');
    write_figures(listing, cost.weight, cost.bytecodes);
}

static void write_own_cost(struct listing *listing, const struct method *method, struct arc cost)
{
    if (cost.weight || cost.bytecodes)
        write_cost(listing, method, cost);
    listing->weight += cost.weight;
    listing->bytecodes += cost.bytecodes;
}

static void write_method(struct listing *listing, const struct method *method)
{
    if (!listing->graph.first[method->index])
        return;
    (void)fputc('\n', listing->out);
    write_function(listing, (const char *[]){"fl", "fn"}, method->index);
    for (struct profile_walk walk = {.method = method->data};
         has_counts(method) && profile_walk_next(&walk);)
        write_own_cost(listing, method,
                       (struct arc){walk.insn.bci, .bytecodes = method->counts.insns[walk.index]});
    for (const struct arc *at = listing->graph.first[method->index]; at; at = at->next) {
        struct arc arc = *at;
        if (arc.callee == NONE) {
            arc.bytecodes = has_counts(method) ? 0 : arc.bytecodes;
            write_own_cost(listing, method, arc);
        } else if (arc.calls) {
            write_function(listing, (const char *[]){"cfi", "cfn"}, arc.callee);
            (void)fprintf(listing->out, "calls=%" PRIu64 " 0 %" PRIu32 "\n", arc.calls,
                          profile_line_at(listing->subject.methods[arc.callee]->data, 0));
            write_cost(listing, method, arc);
        }
    }
}

/* One word of letters and digits. */
static const char *event_name(const struct subject *subject, enum metric metric)
{
    const char *unit = metric_unit(subject, metric);
    return !unit ? "Nanoseconds" : metric == METRIC_TIME ? "Events" : "Bytecodes";
}

static void write_header(const struct listing *listing)
{
    const struct subject *subject = &listing->subject;
    const char *command = subject->profile->command;
    FILE *out = listing->out;
    (void)fputs("# callgrind format\nversion: 1\ncreator: bprof " PACKAGE_VERSION "\n", out);
    if (*command)
        (void)fprintf(out, "cmd: %s\n", printable(command));
    for (size_t i = 0; i < subject->notes.count; i++)
        (void)fprintf(out, "desc: Note: %s\n", printable(subject->notes.items[i]));
    if (metric_unit(subject, METRIC_TIME))
        (void)fprintf(out, "event: Events : %s\n", metric_unit(subject, METRIC_TIME));
    (void)fputs("positions: instr line\nevents:", out);
    for (size_t i = 0; i < listing->event_count; i++)
        (void)fprintf(out, " %s", event_name(subject, listing->events[i]));
    (void)fputc('\n', out);
}

/* Readers sort by the first. */
static void choose_events(struct listing *listing)
{
    enum metric first = subject_metric(&listing->subject);
    enum metric second = first == METRIC_TIME ? METRIC_BYTECODES : METRIC_TIME;
    if (first == METRIC_CALLS)
        die("this format sorts by time or bytecodes; calls are on its arcs");
    listing->events[0] = first;
    listing->events[1] = second;
    listing->event_count = subject_has(&listing->subject, second) ? 2 : 1;
}

static void write_callgrind(const struct export_job *job)
{
    struct listing listing = {subject_begin(job, NOTE_COUNTS | NOTE_TREE), .out = job->out};
    struct subject *subject = &listing.subject;
    uint32_t class_count = subject->profile->class_count;
    choose_events(&listing);
    listing.graph = subject_graph(subject, true);
    count_sampled_calls(&listing.graph, subject);
    listing.names = subject_names(subject);
    listing.files = NEW(const char *, class_count + 1);
    listing.files[0] = "???";
    memcpy((void *)(listing.files + 1), (const void *)subject_files(subject),
           class_count * sizeof *listing.files);
    if (!subject->profile->timing.path_count)
        SUBJECT_NOTE(subject, "Without cpu=times, a sampled call counts once and the rest come "
                              "from [unknown caller]; inclusive bytecodes lack the callees");

    write_header(&listing);
    for (size_t i = 0; i < subject->selection.method_count; i++)
        write_method(&listing, &subject->selection.methods[i]);
    for (uint32_t i = subject->profile->method_count; i < subject->count; i++)
        write_method(&listing, subject->methods[i]);
    (void)fputs("\ntotals: ", job->out);
    write_figures(&listing, listing.weight, listing.bytecodes);
    subject_end(subject);
}

const struct export_format callgrind_export = {
    "callgrind", "for callgrind_annotate and KCachegrind", ".callgrind", write_callgrind};
