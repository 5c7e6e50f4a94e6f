/* A profile in memory: what the agent fills in, a dump holds and the views read.
 * All text is UTF-8 and never NULL. Everything lives in the profile's arena. */
#ifndef BPROF_PROFILE_H
#define BPROF_PROFILE_H
#include <stdint.h>

#include "arena.h"
#include "counts.h"
#include "opcodes.h"

enum profile_isa { PROFILE_ISA_JVM, PROFILE_ISA_DALVIK };

/* A constant pool entry as a disassembly shows it: `java.util.List.size()I`, `"text"`, `42L`. */
struct profile_constant {
    uint32_t index;
    const char *text;
};

/* One version of a class. Loaders that define the same bytes share it; other bytes under the same
 * name are another entry. */
struct profile_class {
    const char *name;                   /* java.util.HashMap$Node */
    const char *source;                 /* HashMap.java, or empty */
    struct profile_constant *constants; /* those that its listed methods use, sorted by index */
    uint32_t constant_count;
};

struct profile_line {
    uint32_t bci, line;
};

/* isa.h has more. */
enum profile_method_flag {
    PROFILE_INTRINSIC = 1, /* the VM may run its own code instead, and then nothing is counted */
    PROFILE_INEXACT = 2,   /* each count may be off by up to `bound` */
    /* It has no instruction counts: it is native, hidden or excluded, or count=n. It may still have
     * code and lines. Its calls are known only with PROFILE_WRAPPED. */
    PROFILE_UNCOUNTED = 4,
    /* Not Java, and so also uncounted: a C symbol or a stub, whose class is named after its
     * library, or in the class PROFILE_VM_CLASS a label in brackets, such as [lost]. No descriptor.
     */
    PROFILE_SYMBOL = 8,
    PROFILE_WRAPPED = 16, /* a JNI method, whose counts.calls and native_ns were measured */
    PROFILE_PARTIAL = 32, /* wrapped, but the VM can bypass the wrapper: those are lower bounds */
};

#define PROFILE_VM_CLASS "(vm)"
#define PROFILE_LOST "[lost]"
#define PROFILE_FOLDED "[folded]"
#define PROFILE_NONE UINT32_MAX

/* A method that ran. */
struct profile_method {
    uint32_t class_index;
    const char *name, *descriptor;
    uint32_t access; /* JVMS 4.6 */
    uint32_t flags;  /* enum profile_method_flag */
    uint64_t bound;
    uint64_t native_ns;             /* elapsed in all its calls, if wrapped */
    uint32_t max_stack, max_locals; /* of the original code */
    const uint8_t *code;
    struct profile_line *lines; /* sorted by bci; none without debug data or with lineno=n */
    uint32_t code_size, line_count;
    struct counts counts; /* of all threads */
};

/* What one thread executed of one method. */
struct profile_share {
    uint32_t method_index;
    struct counts counts;
};

enum profile_thread_kind { PROFILE_PROGRAM, PROFILE_JIT, PROFILE_GC, PROFILE_OTHER_VM };

/* A thread, or `members` threads folded into one row. */
struct profile_thread {
    const char *name;
    uint64_t members, bytecodes;
    uint32_t kind;                /* enum profile_thread_kind */
    struct profile_share *shares; /* only with thread=y; sorted by method_index */
    uint32_t share_count;
};

/* A class or method that was not measured. Reasons are short fixed phrases, fit for grouping. */
struct profile_skip {
    const char *name, *reason;
};

/* Sampled stacks share their outer frames. A parent comes before its children. */
struct profile_frame {
    uint32_t parent; /* the caller, or PROFILE_NONE */
    uint32_t method_index;
    uint32_t bci; /* in the original code, or PROFILE_NONE */
};

/* `count` ticks of one thread on one stack. A tick whose stack is unknown has the frame [lost].
 * To bound memory, a long run's older samples are joined, and keep the earliest time. */
struct profile_sample {
    uint64_t time_ns; /* since the start */
    uint64_t weight;  /* nanoseconds, or events */
    uint32_t count, thread_index, frame_index;
};

/* A node of a thread's calling-context tree. A parent comes before its children. Calls and
 * bytecodes are exact, and time comes from ticks. Once the tree is full, new paths continue under
 * the root [folded] and are cut to the caller and the callee; the caller's node there has no calls.
 * Code that has no probes has no node: what it calls hangs under its own caller. */
struct profile_path {
    uint32_t parent; /* or PROFILE_NONE */
    uint32_t thread_index, method_index;
    uint64_t calls, self_bytecodes, self_ns;
};

/* The durations of all calls of a traced method. Buckets are sorted and not empty; each holds the
 * calls that took at least `from_ns`, and less than 1% more. */
struct profile_bucket {
    uint64_t from_ns, calls;
};

struct profile_trace {
    uint32_t method_index, bucket_count;
    uint64_t calls, total_ns, min_ns, max_ns;
    struct profile_bucket *buckets;
};

/* One call of a traced method. Only so many are kept. */
struct profile_call {
    uint64_t start_ns, duration_ns;
    uint32_t thread_index, method_index;
    uint32_t thrown; /* 1 if it ended in an exception */
};

/* The time of a method with its callees, when called from another. Only PROFILE_HPROF_OLD has
 * these: its paths are two deep, so they cannot tell. */
struct profile_arc {
    uint32_t caller, callee; /* methods; the caller may be PROFILE_NONE */
    uint64_t total_ns;
};

enum profile_cpu { PROFILE_CPU_OFF, PROFILE_CPU_SAMPLES, PROFILE_CPU_TIMES };

/* What a merged profile lacks because its parts were not measured alike. */
enum profile_omission {
    PROFILE_SOME_UNTIMED = 1,    /* the samples cover only some of the VMs */
    PROFILE_PATHS_DROPPED = 2,   /* only some had paths, so there are none */
    PROFILE_EVENTS_DIFFER = 4,   /* so there is no event, no sample and no time in any path */
    PROFILE_EXTRAS_DIFFER = 8,   /* allocations or monitors cover only some of the VMs */
    PROFILE_SAMPLES_JOINED = 16, /* there were too many, so their times are coarse */
};

/* How time was measured. With PROFILE_CPU_TIMES there are both samples and paths. */
struct profile_timing {
    uint32_t cpu;          /* enum profile_cpu */
    const char *event;     /* cpu, wall, a perf event such as cache-misses, or NULL if off */
    const char *mechanism; /* a short phrase for reports, or NULL if off */
    uint64_t interval;     /* in the unit of the weights */
    uint64_t probe_ns;     /* time spent in bprof's probes, which is in no sample or path */
    struct profile_frame *frames;
    struct profile_sample *samples;
    struct profile_path *paths;
    struct profile_trace *traces;
    struct profile_call *calls;
    struct profile_arc *arcs;
    uint32_t frame_count, sample_count, path_count, trace_count, call_count, arc_count;
    uint32_t omissions; /* enum profile_omission */
};

enum profile_moment_kind { PROFILE_MARK, PROFILE_COLLECTION };

/* A mark that the program set, or a pause of the garbage collector, whose name is empty. */
struct profile_moment {
    uint64_t time_ns, duration_ns;
    uint32_t kind; /* enum profile_moment_kind */
    const char *name;
};

/* What happened in the `duration_ns` from `time_ns` on. The counters were read while they moved, so
 * `bytecodes` is close but not exact. */
struct profile_period {
    uint64_t time_ns, duration_ns, bytecodes, classes_loaded;
};

/* Both lists are sorted by time. In a merged profile, periods may overlap. */
struct profile_timeline {
    struct profile_moment *moments;
    struct profile_period *periods;
    uint32_t moment_count, period_count;
};

/* What one instruction allocated of one class. With cpu=times, each call path has an entry. */
struct profile_allocation {
    uint32_t method_index;
    uint32_t bci;           /* or PROFILE_NONE */
    uint32_t path_index;    /* or PROFILE_NONE */
    const char *class_name; /* java.lang.String, int[] */
    uint64_t objects, bytes, live_objects, live_bytes;
};

/* The times that a thread found a monitor taken, on one stack of profile_timing.frames. */
struct profile_contention {
    const char *class_name;
    uint32_t thread_index, frame_index;
    uint64_t entries, wait_ns;
};

/* What was measured beside counts and times. A merged profile has those of any of its parts. */
enum profile_extra { PROFILE_ALLOCATIONS = 1, PROFILE_LIVE = 2, PROFILE_MONITORS = 4 };

/* Who measured. What hprof wrote has no code, no bytecodes, no elapsed time and no time of a
 * sample. Its stacks are cut, and their bcis are really lines. Its samples are the event "samples".
 */
enum profile_origin { PROFILE_BPROF, PROFILE_HPROF, PROFILE_HPROF_OLD };

struct profile {
    struct arena arena;
    enum profile_isa isa;
    uint32_t origin;     /* enum profile_origin */
    const char *vm;      /* OpenJDK 64-Bit Server VM 17.0.15+6 */
    const char *command; /* main class and arguments, or empty */
    const char *options; /* the agent's, as given */
    uint64_t started_ms; /* since 1970 */
    uint64_t elapsed_ns;
    /* Random, and the same in dumps of which each holds all that the one before it does. 0 if
     * merged. */
    uint64_t series;
    uint32_t runs;   /* VMs that were merged into this profile */
    bool per_thread; /* thread=y */
    struct profile_timing timing;
    struct profile_timeline timeline;
    uint32_t extras; /* enum profile_extra */
    struct profile_allocation *allocations;
    struct profile_contention *contentions;
    uint32_t allocation_count, contention_count;
    struct profile_class *classes;
    struct profile_method *methods;
    struct profile_thread *threads;
    struct profile_skip *skips;
    uint32_t class_count, method_count, thread_count, skip_count;
};

/* Steps through a method's instructions in code order:
 *     for (struct profile_walk w = {.method = m}; profile_walk_next(&w);)
 * It ends early at code that does not decode, which a loaded profile never holds. */
struct profile_walk {
    const struct profile_method *method;
    struct insn insn;
    uint32_t index; /* into counts.insns, unless the method is uncounted */
    uint32_t line;  /* 0 if unknown */
    uint32_t next_line;
};
bool profile_walk_next(struct profile_walk *walk);

/* The source line of a bci, or 0. */
uint32_t profile_line_at(const struct profile_method *method, uint32_t bci);

/* The index of the method that is a label such as PROFILE_LOST, or PROFILE_NONE. */
uint32_t profile_find_label(const struct profile *profile, const char *label);

/* Whether weights are nanoseconds, and not events. */
bool profile_weighs_time(const struct profile_timing *timing);

/* The least duration that `percent` of the calls do not exceed, to the width of a bucket. */
uint64_t profile_percentile(const struct profile_trace *trace, uint64_t percent);

/* The sum of all instruction counts. */
uint64_t profile_bytecodes(const struct counts *counts);

/* Adds `counts`, which belong to `method`, to a histogram of ISA_OPCODES (isa.h). */
void profile_add_opcodes(const struct profile_method *method, const struct counts *counts,
                         uint64_t *totals);

/* Adds up counts of the same code. `into` starts as {0} and grows in `arena`. False when memory is
 * short. */
bool profile_add_counts(struct arena *arena, struct counts *into, const struct counts *from);

/* The text of a constant pool entry, or NULL. */
const char *profile_find_constant(const struct profile_class *owner, uint32_t index);

/* Returns what is wrong with a profile, or NULL if everything that the comments above promise holds
 * and no total overflows. */
const char *profile_check(const struct profile *profile);

/* `text` as valid UTF-8 with control characters escaped as in Java source, so that it stays one
 * field of one line. Returns `text` itself if it already is, and NULL when memory is short. */
const char *profile_printable(struct arena *arena, const char *text);

/* Adds up profiles one at a time. Two classes of one name are the same version unless their source
 * file, a method that ran in both or a constant that both use differs. Threads merge by name.
 * Timing that cannot be added up is left out, and `omissions` says so. */
struct profile_merger;
/* `into` starts as {0}, and its owner releases its arena. NULL when memory is short. */
struct profile_merger *profile_merge_begin(struct profile *into);
/* Copies what it needs from `from`, which has passed profile_check. Returns 0, ENOMEM, EOVERFLOW,
 * ENOEXEC if its instruction set is another, EXDEV if its origin is, or EINVAL if a class lists one
 * method twice. After a failure `into` is fit only for release. */
int profile_merge_add(struct profile_merger *merger, const struct profile *from);
/* Completes `into` and frees the merger. */
void profile_merge_end(struct profile_merger *merger);
#endif
