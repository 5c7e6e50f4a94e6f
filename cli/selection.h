/* The part of a profile that the filters leave: the input of every view. */
#ifndef BPROF_SELECTION_H
#define BPROF_SELECTION_H
#include "cli.h"
#include "profile.h"

/* What the options that all views share ask for. Starts as {0}. */
struct query {
    struct list focus, ignore, threads;
    const char *sort;
    bool has_top;
    size_t top; /* SIZE_MAX for all */
};

enum { QUERY_FOCUS = 256, QUERY_IGNORE, QUERY_THREAD, QUERY_SORT, QUERY_TOP };
#define QUERY_OPTIONS                                                                              \
    {"focus", required_argument, NULL, QUERY_FOCUS},                                               \
        {"ignore", required_argument, NULL, QUERY_IGNORE},                                         \
        {"thread", required_argument, NULL, QUERY_THREAD},                                         \
        {"sort", required_argument, NULL, QUERY_SORT},                                             \
    {                                                                                              \
        "top", required_argument, NULL, QUERY_TOP                                                  \
    }
extern const char query_help[];

/* Takes one of QUERY_OPTIONS from getopt_long. */
void query_set(struct query *query, int option, const char *value);
bool query_keeps(const struct query *query, const char *class_name, const char *method,
                 const char *descriptor);
bool query_keeps_thread(const struct query *query, const struct profile_thread *thread);

struct method {
    const struct profile_method *data;
    const struct profile_class *owner;
    const char *package;
    uint32_t version;     /* of the class, from 1; 0 if the profile has no other */
    struct counts counts; /* of the selected threads */
    uint64_t bytecodes;
};

struct selection {
    const struct profile *profile;
    const struct query *query;
    struct method *methods; /* sorted by package, class, version, name and descriptor */
    size_t method_count;
    uint64_t bytecodes, calls;
};

/* Ends the command if the query asks for what the profile does not hold. */
struct selection select_methods(const struct profile *profile, const struct query *query);
void selection_add(struct selection *selection, const struct method *method);

/* What a reader must know before trusting a total: a short line for each matter. */
struct list selection_notes(const struct selection *selection);

/* java.util.Map.get(Ljava/lang/Object;)Ljava/lang/Object; */
const char *method_name(const struct method *method);
/* java.util.Map.get(Object) [marks], or without the package. */
const char *method_label(const struct method *method, bool with_package);
/* Such as "intrinsic, version 2", or empty. */
const char *method_marks(const struct method *method);
#endif
