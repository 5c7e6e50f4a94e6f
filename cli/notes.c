/* Which figures are exact, which are sampled, and what they leave out. */
#include <stdlib.h>
#include <string.h>

#include "isa.h"
#include "names.h"
#include "table.h"
#include "text.h"

struct reason {
    const char *text;
    uint64_t count;
};

/* The reasons that cost the totals little, by their gist, from the most costly to the least. Any
 * other keeps whole methods of the program out of them. */
static int harmlessness(const char *reason)
{
    static const char *const starts[] = {"already running",  "hidden class",
                                         "intrinsic native", "signature-polymorphic",
                                         "empty finalizer",  "allocations"};
    for (int i = 0; i < (int)LENGTH(starts); i++)
        if (!strncmp(reason, starts[i], strlen(starts[i])))
            return i + 1;
    return 0;
}

static int by_harm(const void *left, const void *right)
{
    const struct reason *a = left, *b = right;
    if (harmlessness(a->text) != harmlessness(b->text))
        return harmlessness(a->text) - harmlessness(b->text);
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->text, b->text);
}

/* A reason without the explanation that may follow it. */
static const char *gist(const char *reason)
{
    const char *aside = strstr(reason, " (");
    size_t size = strcspn(reason, ",");
    return FORMAT("%.*s", (int)(aside && aside < reason + size ? (size_t)(aside - reason) : size),
                  reason);
}

/* It names no class or method, but something in brackets: "(earlier marks)". */
static bool is_general(const struct profile_skip *skip)
{
    return skip->name[0] == '(' && skip->name[strlen(skip->name) - 1] == ')';
}

/* Filters play no part here: what was not counted cannot be shown to lie outside them. */
static const char *describe_skips(const struct profile *profile)
{
    enum { WIDTH = 80 };
    uint32_t count = 0, distinct = 0;
    struct reason *reasons = NEW(struct reason, profile->skip_count);
    for (uint32_t i = 0; i < profile->skip_count; i++)
        if (!is_general(&profile->skips[i]))
            reasons[count++] = (struct reason){profile->skips[i].reason, 1};
    if (!count)
        return NULL;
    qsort(reasons, count, sizeof *reasons, by_harm);
    for (uint32_t i = 0; i < count; i++) {
        if (distinct && !strcmp(reasons[distinct - 1].text, reasons[i].text))
            reasons[distinct - 1].count++;
        else
            reasons[distinct++] = reasons[i];
    }
    qsort(reasons, distinct, sizeof *reasons, by_harm);

    const char *note = "Not counted (--view skipped):";
    for (uint32_t i = 0; i < distinct; i++) {
        const char *longer =
            FORMAT("%s%s %s x %s", note, i ? ";" : "", grouped_number(DIGITS, reasons[i].count),
                   gist(reasons[i].text));
        if (i && strlen(longer) + (i + 1 < distinct ? strlen("; and more") : 0) > WIDTH)
            return FORMAT("%s; and more", note);
        note = longer;
    }
    return note;
}

/* The agent's options that start in one of these ways, each after a blank. A merged profile joins
 * lists by "; ". */
static const char *find_options(const char *options, const char *const *starts)
{
    const char *found = "";
    char *rest = FORMAT("%s", options);
    for (const char *option; (option = strsep(&rest, ",;"));) {
        option += strspn(option, " ");
        if (starts_with_any(option, starts) && !strstr(found, option))
            found = FORMAT("%s %s", found, option);
    }
    return found;
}

/* Paths and traces need the probes, so they overrule count=n. */
static bool some_vm_did_not_count(const struct profile *profile)
{
    char *rest = FORMAT("%s", profile->options);
    for (const char *options; (options = strsep(&rest, ";"));)
        if (*find_options(options, (const char *[]){"count=n", NULL}) &&
            !*find_options(options, (const char *[]){"trace=", "cpu=times", "cpu=old", NULL}))
            return true;
    return false;
}

static uint64_t count_flagged(const struct selection *selection, uint32_t flag, bool counted)
{
    uint64_t count = 0;
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        count += method->data->flags & flag && (method->has_bytecodes || !counted);
    }
    return count;
}

#define NOTE(...) list_add(notes, FORMAT(__VA_ARGS__))

/* Each matter that is about no one class or method has a line where it bears on the figures. */
static void note_general_skips(struct list *notes, const struct profile *profile, unsigned topics)
{
    static const char *const of_clock[] = {"(earlier ", "(some traced", NULL};
    for (uint32_t i = 0; i < profile->skip_count; i++) {
        const struct profile_skip *skip = &profile->skips[i];
        if (!is_general(skip))
            continue;
        const char *what = FORMAT("%.*s", (int)strlen(skip->name) - 2, skip->name + 1);
        if (!strcmp(what, "everything"))
            NOTE("Nothing was measured: %s", skip->reason);
        else if (!(topics & (starts_with_any(skip->name, of_clock) ? NOTE_TRACES | NOTE_CALLS
                                                                   : NOTE_COUNTS)))
            continue;
        else if (strstr(skip->reason, "stable=y"))
            NOTE("stable=y leaves out %s", what);
        else
            NOTE("Left out: %s (%s)", what, skip->reason);
    }
}

static void note_origin(struct list *notes, const struct profile *profile)
{
    if (profile->origin == PROFILE_HPROF_OLD) {
        NOTE("From hprof: no bytecodes. Self times are derived from its totals, in whole ms");
        NOTE("Only methods and calls have those totals; other totals go one call deep");
        return;
    }
    NOTE("From hprof: no bytecodes%s", profile->timing.path_count ? ""
                                       : profile->timing.event
                                           ? " or calls, and samples in place of times"
                                           : ", calls or times");
    NOTE("Its depth= and cutoff= can make %s too low",
         profile->timing.path_count ? "totals and calls" : "totals");
}

static void note_counts(struct list *notes, const struct selection *selection, unsigned topics)
{
    const struct profile *profile = selection->profile;
    const char *limits =
        FORMAT("%s%s", some_vm_did_not_count(profile) ? " count=n" : "",
               find_options(profile->options, (const char *[]){"include=", "exclude=", NULL}));
    uint64_t intrinsic = count_flagged(selection, PROFILE_INTRINSIC, true);
    uint64_t inexact = count_flagged(selection, PROFILE_INEXACT, false);
    uint64_t codeless = count_flagged(selection, PROFILE_NO_CODE, false);
    if (*limits)
        NOTE("Counting was limited by%s", limits);
    if (selection->lacks_counts && !(topics & NOTE_OWN_THREADS) &&
        (!profile->timing.path_count || topics & NOTE_SITES))
        NOTE("Instruction counts are left out: for --thread they need bprof run --thread y");
    const char *skips = describe_skips(profile);
    if (skips)
        list_add(notes, skips);
    if (intrinsic)
        NOTE("[intrinsic] on %s: not counted when the VM ran its own code instead",
             quantity(intrinsic, "method"));
    if (codeless)
        NOTE("[no code] on %s: name their class files with --classpath to see opcodes",
             quantity(codeless, "method"));
    if (inexact)
        NOTE("[inexact by N] on %s: each count may be off by up to N", quantity(inexact, "method"));
}

const char *describe_samples(const struct times *times)
{
    return FORMAT("%s, %s lost", quantity(times->sample_count, "sample"),
                  times->lost_count ? grouped_number(DIGITS, times->lost_count) : "none");
}

static void note_sampling(struct list *notes, const struct selection *selection, unsigned topics)
{
    const struct profile *profile = selection->profile;
    const struct times *times = selection->times;
    bool exact = selection->has_calls || selection->has_bytecodes;
    bool by_paths = topics & NOTE_TREE && times->from_paths;
    NOTE("%s%s sampled: %s, %s", exact ? "Counts are exact. " : "",
         profile_weighs_time(&profile->timing) ? "Times are" : "Self and total are",
         describe_event(profile, by_paths ? times->whole.total : times->sampled_weight),
         describe_samples(times));
    if (topics & NOTE_OWN_THREADS && profile->timing.mechanism)
        NOTE("Sampler: %s", profile->timing.mechanism);
    if (profile->timing.probe_ns && !times->windowed)
        NOTE("Left out of all times: %s in bprof itself", duration(profile->timing.probe_ns));
}

static void note_stacks(struct list *notes, const struct selection *selection, unsigned topics)
{
    const struct times *times = selection->times;
    uint32_t omissions = selection->profile->timing.omissions;
    const char *depth = find_options(selection->profile->options, (const char *[]){"depth=", NULL});
    if (omissions & PROFILE_EVENTS_DIFFER)
        NOTE("Times are left out: the merged JVMs sampled different events");
    if (omissions & PROFILE_SOME_UNTIMED)
        NOTE("Times are of only some of the merged JVMs: the others were not sampled");
    if (omissions & PROFILE_PATHS_DROPPED)
        NOTE("The exact call tree is left out: only some of the merged JVMs had one");
    bool by_samples = !times->from_paths || topics & NOTE_SITES;
    if (*depth && by_samples)
        NOTE("Stacks were cut by%s, so totals lack their outer frames", depth);
    if (times->folded_weight && by_samples)
        NOTE("Too many stacks: %s is under [folded], and missing from some callers' totals",
             percent(DIGITS, share_of(times->folded_weight, times->sampled_weight)));
    if (times->folded.calls && topics & (NOTE_TREE | NOTE_DEPTHS))
        NOTE("Call tree full: %s of calls are under [folded], not in outer total_bytecodes",
             percent(DIGITS, share_of(times->folded.calls, times->whole.calls)));
    if (topics & NOTE_DEPTHS && (times->folded.calls || selection->profile->origin))
        NOTE("Depths are lower bounds");
    else if (topics & NOTE_DEPTHS && selection->profile->timing.path_count)
        NOTE("Depths are exact, but for frames of code that has no probes");
    else if (topics & NOTE_DEPTHS && times->measured)
        NOTE("Depths are sampled (%s); cpu=times finds the very deepest", describe_samples(times));
}

static void note_traces(struct list *notes, const struct selection *selection, unsigned topics)
{
    const struct profile_timing *timing = &selection->profile->timing;
    bool single = topics & NOTE_CALLS || query_filters_samples(selection->query);
    uint64_t calls = 0;
    for (uint32_t i = 0; i < timing->trace_count; i++)
        calls += timing->traces[i].calls;
    if (!calls)
        NOTE("No call was traced; name methods with: bprof run --trace PATTERN");
    else if (single && timing->call_count < calls)
        NOTE("Only %s of %s kept their thread and start, and only those are here",
             grouped_number(DIGITS, timing->call_count), quantity(calls, "traced call"));
    else
        NOTE("Every call was timed by the clock, waiting included%s",
             single ? "" : "; p50 and p99 are within 1%");
}

static void note_pauses(struct list *notes, const struct selection *selection)
{
    const struct profile_timeline *timeline = &selection->profile->timeline;
    const struct sample_choice *choice = &selection->times->choice;
    uint64_t count = 0, total = 0, longest = 0;
    for (uint32_t i = 0; i < timeline->moment_count; i++) {
        const struct profile_moment *moment = &timeline->moments[i];
        if (moment->kind != PROFILE_COLLECTION || moment->time_ns < choice->from_ns ||
            moment->time_ns >= choice->to_ns)
            continue;
        count++;
        total += moment->duration_ns;
        longest = moment->duration_ns > longest ? moment->duration_ns : longest;
    }
    if (count)
        NOTE("The collector made %s: %s in all, and at most %s", quantity(count, "pause"),
             duration(total), duration(longest));
}

static void note_natives(struct list *notes, const struct selection *selection, unsigned topics)
{
    uint64_t partial = count_flagged(selection, PROFILE_PARTIAL, false);
    if (topics & NOTE_NATIVES)
        NOTE("%s", count_flagged(selection, PROFILE_WRAPPED, false)
                       ? "Every call was timed by the clock, waiting and callbacks included"
                       : "No native method was timed; that needs: bprof run --natives y");
    if (partial && !(topics & NOTE_BRIEF))
        NOTE("[partial] on %s: calls that the VM made its own way are missing",
             quantity(partial, "native method"));
}

static void note_window(struct list *notes, const struct selection *selection, unsigned topics)
{
    const struct query *query = selection->query;
    const char *window = FORMAT("%s to %s", query->from_ns ? duration(query->from_ns) : "the start",
                                query->to ? duration(query->to_ns) : "the end");
    if (selection->profile->timing.omissions & PROFILE_SAMPLES_JOINED)
        NOTE("Merging joined samples to save room, so their times are coarse");
    bool exact_depths = topics & NOTE_DEPTHS && selection->profile->timing.path_count;
    if (topics & (NOTE_TRACES | NOTE_CALLS))
        NOTE("Only calls that began from %s", window);
    else if (exact_depths || !(topics & (NOTE_TREE | NOTE_SITES | NOTE_DEPTHS)))
        NOTE("These figures are of the whole run, whatever --from and --to say");
    else
        NOTE("Samples are from %s%s", window,
             topics & NOTE_COUNTS && selection->has_calls ? "; counts are of the whole run" : "");
}

struct list selection_notes(const struct selection *selection, unsigned topics)
{
    struct list notes = {0};
    const struct profile *profile = selection->profile;
    const char *within = find_options(profile->options, (const char *[]){"within=", NULL});
    if (profile->origin)
        note_origin(&notes, profile);
    if (*within)
        list_add(&notes, FORMAT("Only what ran%s was measured", within));
    note_general_skips(&notes, profile, topics);
    if (topics & NOTE_COUNTS)
        note_counts(&notes, selection, topics);
    if (topics & (NOTE_NATIVES | NOTE_TREE))
        note_natives(&notes, selection, topics);
    if (topics & (NOTE_TREE | NOTE_SITES) && selection->times->measured && !(topics & NOTE_BRIEF) &&
        !profile->origin)
        note_sampling(&notes, selection, topics);
    if (topics & (NOTE_TREE | NOTE_SITES | NOTE_DEPTHS))
        note_stacks(&notes, selection, topics);
    if (topics & (NOTE_TRACES | NOTE_CALLS))
        note_traces(&notes, selection, topics);
    if (topics & NOTE_CALLS)
        note_pauses(&notes, selection);
    if (selection->times->windowed)
        note_window(&notes, selection, topics);
    if (!selection->method_count && query_filters_methods(selection->query))
        list_add(&notes, "No method that ran passes --focus and --ignore");
    return notes;
}
