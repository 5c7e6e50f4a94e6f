/* What the formats for other viewers share: the methods, their names, and the notes. */
#ifndef BPROF_EXPORT_SUBJECT_H
#define BPROF_EXPORT_SUBJECT_H
#include "export.h"

/* What a format can ask --metric to choose. METRIC_TIME is also a perf event. */
enum metric { METRIC_TIME, METRIC_CALLS, METRIC_BYTECODES };

struct subject {
    const struct export_job *job;
    const struct profile *profile;
    struct selection selection; /* what --top leaves of the job's */
    /* By index. The profile's methods are followed by labels, such as the two below. */
    const struct method **methods;
    uint32_t count;
    uint32_t left_out;       /* stands for the callees that the filters rule out */
    uint32_t unknown_caller; /* of a thread's first frame, and of calls that no path records */
    struct list notes;
};

/* `topics` are those of enum note_topic that the format shows. */
struct subject subject_begin(const struct export_job *job, unsigned topics);
/* Prints the notes. They come last, so that a refusal is a single line. */
void subject_end(const struct subject *subject);
#define SUBJECT_NOTE(subject, ...) list_add(&(subject)->notes, FORMAT(__VA_ARGS__))

/* By index: each method as a table shows it, or with its descriptor where two would look alike. */
const char **subject_names(const struct subject *subject);
/* By class: its source file on disk if that is found, or else package/File.java, or empty. */
const char **subject_files(const struct subject *subject);

/* Whether the filters leave it. */
bool subject_has_thread(const struct subject *subject, uint32_t index);
bool subject_has_allocation(const struct subject *subject, const struct profile_allocation *site);
bool subject_has_contention(const struct subject *subject, const struct profile_contention *wait);
/* Whether they leave any allocation or contention. */
bool subject_has_extras(const struct subject *subject);

bool subject_has(const struct subject *subject, enum metric metric);
/* That of --metric, or time if there is any, or bytecodes. Ends the command if none was measured.
 */
enum metric subject_metric(const struct subject *subject);
/* "calls", "bytecodes", "page-faults", or NULL for nanoseconds. */
const char *metric_unit(const struct subject *subject, enum metric metric);

static inline uint64_t metric_self(const struct call_sums *sums, enum metric metric)
{
    return metric == METRIC_TIME    ? sums->self
           : metric == METRIC_CALLS ? sums->calls
                                    : sums->self_bytecodes;
}

/* Each ends the command: if there is a --metric, and if the output is a terminal. */
void refuse_metric(const struct export_job *job);
void refuse_terminal(const struct export_job *job);
#endif
