/* The part of a profile that the filters leave: the input of every view. */
#ifndef BPROF_SELECTION_H
#define BPROF_SELECTION_H
#include "cli.h"
#include "times.h"

/* What the options that all views share ask for. Starts as {0}. */
struct query {
    struct list focus, ignore, threads;
    const bool *thread_choice; /* by index, in place of matching `threads`; or NULL */
    const char *sort, *from, *to;
    uint64_t from_ns, to_ns;
    bool has_top;
    size_t top; /* SIZE_MAX for all */
};

enum {
    QUERY_FOCUS = 256,
    QUERY_IGNORE,
    QUERY_THREAD,
    QUERY_FROM,
    QUERY_TO,
    QUERY_SORT,
    QUERY_TOP,
    QUERY_CLASSPATH
};
#define QUERY_OPTIONS                                                                              \
    {"focus", required_argument, NULL, QUERY_FOCUS},                                               \
        {"ignore", required_argument, NULL, QUERY_IGNORE},                                         \
        {"thread", required_argument, NULL, QUERY_THREAD},                                         \
        {"from", required_argument, NULL, QUERY_FROM}, {"to", required_argument, NULL, QUERY_TO},  \
        {"classpath", required_argument, NULL, QUERY_CLASSPATH},                                   \
        {"sort", required_argument, NULL, QUERY_SORT},                                             \
    {                                                                                              \
        "top", required_argument, NULL, QUERY_TOP                                                  \
    }
extern const char query_help[];

/* Takes one of QUERY_OPTIONS from getopt_long. */
void query_set(struct query *query, int option, const char *value);
bool query_keeps(const struct query *query, const char *class_name, const char *method,
                 const char *descriptor);

static inline bool query_filters_methods(const struct query *query)
{
    return query->focus.count || query->ignore.count;
}

static inline bool query_filters_samples(const struct query *query)
{
    return query->threads.count || query->from || query->to;
}

struct method {
    const struct profile_method *data;
    const struct profile_class *owner;
    const char *package;
    uint32_t index;       /* in the profile */
    uint32_t version;     /* of the class, from 1; 0 if the profile has no other */
    struct counts counts; /* of the selected threads */
    uint64_t bytecodes;
    bool has_calls, has_bytecodes, has_time; /* whether those figures were measured */
    bool among_counted;                      /* false with count=n, where no mark is needed */
};

/* Whether it has a count for each instruction. */
static inline bool has_counts(const struct method *method)
{
    return method->counts.insn_count;
}

static inline bool has_frame_size(const struct method *method)
{
    return method->data->max_locals || method->data->max_stack;
}

struct selection {
    const struct profile *profile;
    const struct query *query;
    struct times *times;
    const struct method **by_index; /* all the profile's methods */
    const bool *kept;               /* by index: whether --focus and --ignore leave it */
    bool counting;                  /* the profile has instruction counts */
    bool lacks_counts;              /* but not for single threads, which --thread asks for */
    struct method *methods;         /* sorted by package, class, version, name and descriptor */
    size_t method_count, called_count;
    uint64_t bytecodes, calls, weight;
    bool has_calls, has_bytecodes; /* in any method */
};

/* Ends the command if the query asks for what the profile does not hold. */
struct selection select_methods(const struct profile *profile, const struct query *query);
/* A selection like `all` that has room for its methods, and none of them yet. */
struct selection selection_part(const struct selection *all);
void selection_add(struct selection *selection, const struct method *method);
/* Ends the command if --thread needs counts that the profile lacks. */
void selection_need_counts(const struct selection *selection);

/* What a report shows, and so needs notes on. */
enum note_topic {
    NOTE_COUNTS = 1,
    NOTE_TREE = 2,  /* times of methods, paths or threads */
    NOTE_SITES = 4, /* times of lines or instructions */
    NOTE_DEPTHS = 8,
    NOTE_TRACES = 16,
    NOTE_CALLS = 32, /* single traced calls */
    NOTE_NATIVES = 64,
    NOTE_BRIEF = 128,       /* the report itself says how times were sampled */
    NOTE_OWN_THREADS = 256, /* its counts follow --thread without thread=y */
};
/* What a reader must know before trusting a figure: a short line for each matter. */
struct list selection_notes(const struct selection *selection, unsigned topics);
/* "123 samples, 2 lost" */
const char *describe_samples(const struct times *times);

/* java.util.Map.get(Ljava/lang/Object;)Ljava/lang/Object; */
const char *method_name(const struct method *method);
/* java.util.Map.get(Object) [marks], or without the package. */
const char *method_label(const struct method *method, bool with_package);
/* Such as "intrinsic, version 2", or empty. */
const char *method_marks(const struct method *method);
#endif
