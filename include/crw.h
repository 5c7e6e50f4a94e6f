/* The class rewriter: class bytes in, class bytes with probes out, and counters back to counts.
 * It keeps no shared state and does no I/O. docs/counting.md explains the method. */
#ifndef BPROF_CRW_H
#define BPROF_CRW_H
#include "classfile.h"
#include "counts.h"

/* What rewritten code calls: static methods of this class. */
#define CRW_RUNTIME "java/lang/Bprof"
#define CRW_ADD "add" /* off-heap style: adds to a slot of the current thread */
#define CRW_ADD_TYPE "(IJ)V"
#define CRW_COUNTERS "counters" /* array style: the current thread's counters for a method id */
#define CRW_COUNTERS_TYPE "(I)[J"
/* With crw_options.tree, these take the place of CRW_ADD, or come beside the arrays. */
#define CRW_ENTER "enter" /* counts a call of a method id and its first slot; returns a frame */
#define CRW_ENTER_TYPE "(II)J"
#define CRW_MOVE "move" /* takes a frame and an enum crw_move */
#define CRW_MOVE_TYPE "(JI)V"
#define CRW_CHARGE "charge" /* adds to a slot, and its weight to a frame */
#define CRW_CHARGE_TYPE "(IJJ)V"
/* Off-heap, the commonest of these are shorter: CRW_MOVE_RETURN, and a charge of one. */
#define CRW_LEAVE "leave"
#define CRW_LEAVE_TYPE "(J)V"
#define CRW_PASS "pass" /* takes a slot, its weight and a frame */
#define CRW_PASS_TYPE "(IIJ)V"
/* For traced methods. */
#define CRW_CLOCK "clock"
#define CRW_CLOCK_TYPE "()J"
#define CRW_TRACED "traced" /* a method id, the clock at its entry, and whether it threw */
#define CRW_TRACED_TYPE "(IJZ)V"
/* For methods that reveal or hide: the first takes the role, and the second what that returned. */
#define CRW_SCOPE "scope"
#define CRW_SCOPE_TYPE "(I)I"
#define CRW_UNSCOPE "unscope"
#define CRW_UNSCOPE_TYPE "(I)V"
#define CRW_MADE "made" /* a new object, a method id, and bci * CRW_MADE_KINDS + enum crw_made */
#define CRW_MADE_TYPE "(Ljava/lang/Object;II)V"
#define CRW_ADOPT "adopt" /* see crw_options.thread_field */
#define CRW_ADOPT_TYPE "()V"

enum { CRW_MAX_VALUES = 32768 }; /* of one method; see crw_slots */

/* A thread stands at two nodes: where calls hang, and where it will stand if they throw. These
 * differ only during super(), which no handler of the constructor can cover. A frame packs, from
 * its top down, the two nodes that it found and its own. A move is the shifts that pick the new
 * two. */
enum { CRW_NODE_BITS = 21 };
enum crw_move {
    CRW_MOVE_RESUME = 0,
    CRW_MOVE_SUPER = 2 * CRW_NODE_BITS << 8,
    CRW_MOVE_RETURN = CRW_MOVE_SUPER | CRW_NODE_BITS,
    CRW_MOVE_THROW = CRW_MOVE_SUPER | 2 * CRW_NODE_BITS,
};

enum crw_style { CRW_OFF_HEAP, CRW_ARRAYS };

enum crw_role {
    CRW_IS_TRACED = 1,
    /* It and all that it calls are to be counted, or are not. The runtime class sees to that. */
    CRW_REVEALS = 2,
    CRW_HIDES = 4,
    CRW_IS_LEFT_OUT = 8, /* it gets no probes, as if it had no code */
    /* The plan's answer to CRW_REVEALS where super() could end the frame unseen. */
    CRW_CANNOT_REVEAL = 16,
};

enum crw_allocating {
    CRW_UNMEASURED,
    CRW_COUNTED,  /* from counts and counters, where the class is known; off-heap, with no tree */
    CRW_REPORTED, /* every object is passed to CRW_MADE */
};

/* How allocations are measured, and for CRW_COUNTED how the VM lays out objects. */
struct crw_heap {
    uint8_t allocations;  /* enum crw_allocating */
    uint8_t array_header; /* the bytes before the elements of a byte[] */
    uint8_t alignment_shift, reference_shift;
};

struct crw_options {
    enum crw_style style;
    /* For java.lang.Thread, else NULL: the field that leads to a thread's counters. Constructors
     * call CRW_ADOPT first, and so does whatever has just assigned to the field. */
    const char *thread_field;
    bool tree; /* report entries and exits, for a calling-context tree */
    /* Start an entry of the exception table at each instruction that can throw. CVM's JIT maps only
     * such offsets and jump targets, and places a frame at the latest. */
    bool marks_sites;
    /* A set of enum crw_role, or NULL for none. */
    unsigned (*role)(const struct crw_class *cls, const struct crw_method *method);
    struct crw_heap heap;
};

/* A method has `counters` for its probes, the first of which counts its calls, and `throws` for
 * the ways in which an exception can leave an instruction. Together, in that order, they are its
 * values. Off-heap, the two kinds are numbered apart, to keep the rarely used ones out of the
 * cache; in the array style, the method's id stands for one array of all its values. */
struct crw_slots {
    uint32_t methods, counters, throws;
};

/* What became of one method. */
struct crw_probed {
    struct crw_slots first; /* its id, and its first slot of each kind */
    uint32_t counters, throws;
    uint16_t code_size, max_locals; /* with probes */
    uint8_t status;                 /* enum crw_status; unless CRW_OK, the method is unchanged */
    uint8_t role;                   /* enum crw_role */
    bool compact;                   /* it only fits without loop counters */
};

/* The off-heap slot of one of a method's values. Those of throws run down from -1, and the runtime
 * class wraps them around to the end. So both kinds start out small enough to need no constant. */
static inline int32_t crw_slot(const struct crw_probed *probed, uint32_t value)
{
    return value < probed->counters
               ? (int32_t)(probed->first.counters + value)
               : -1 - (int32_t)(probed->first.throws + value - probed->counters);
}

struct crw_plan;

struct crw_rewrite {
    const struct crw_class *cls;
    struct crw_options options;
    struct crw_slots needed;
    struct crw_plan **plans;   /* per method; NULL for one that is left alone */
    struct crw_probed *probed; /* per method; complete after crw_emit_class */
};

/* Decides where the probes go, and so how many slots the class needs. */
enum crw_status crw_plan_class(struct arena *arena, const struct crw_class *cls,
                               const struct crw_options *options, struct crw_rewrite *out);

/* Writes the class with probes that use the slots from `first` on. Equal input gives equal output.
 * CRW_NO_CODE means that no method was changed. */
enum crw_status crw_emit_class(struct arena *arena, struct crw_rewrite *rewrite,
                               struct crw_slots first, struct writer *out);

/* Bytecodes executed are linear in a method's values: this gives the factor of each. */
void crw_plan_weights(const struct crw_plan *plan, int32_t *weights);

/* Makes the plan of a rewritten method again. NULL when memory is short. */
struct crw_plan *crw_replan(struct arena *arena, const struct crw_class *cls, uint32_t method,
                            const struct crw_options *options, const struct crw_probed *probed);

enum crw_made {
    CRW_MADE_INSTANCE,
    CRW_MADE_LAMBDA,
    CRW_MADE_ARRAY,
    /* Of these, only the object tells the class. */
    CRW_MADE_ANY,
    CRW_MADE_NEST,  /* an array, and the arrays in it */
    CRW_MADE_CLONE, /* it is new only if its class does not override clone() */
    CRW_MADE_KINDS,
};

/* Instruction number `step` makes one object whenever control falls from it to the next. */
struct crw_allocation {
    uint32_t step, bci;
    enum crw_made kind;
    const char *type; /* a descriptor, or NULL */
    uint32_t size;    /* of each object if the plan knows it, or else 0 */
    uint32_t value;   /* that adds up their sizes, in units of the alignment; or UINT32_MAX */
    /* Objects go to CRW_MADE: those of `new` only if a constructor returns, with a copy at hand. */
    bool reported;
};

/* In code order. */
const struct crw_allocation *crw_allocations(const struct crw_plan *plan, uint32_t *count);

enum crw_stop_kind {
    CRW_STOP_AT,          /* instruction number `place` has begun */
    CRW_STOP_BETWEEN,     /* at a node of the flow graph, just before a probe counts */
    CRW_STOP_IN_LOOP,     /* in a loop that counts in locals: the counters stand at its entry */
    CRW_STOP_IN_PROBE,    /* in other code of ours, where the counters may be half updated */
    CRW_STOP_NOT_ENTERED, /* the call has not been counted */
};

/* Where `frames` live frames stand. */
struct crw_stop {
    enum crw_stop_kind kind;
    uint32_t place;
    uint64_t frames;
};

/* What the rest of the stack tells about a frame. */
enum crw_hint {
    CRW_HINT_NONE,
    CRW_HINT_INNERMOST, /* it has called nothing */
    CRW_HINT_LOCKING,   /* it waits for a monitor: interpreters report the offset after monitorenter
                         */
    CRW_HINT_UNCOUNTED, /* if it is in a probe, that has not counted yet */
    CRW_HINT_CONSTRUCTING, /* the same, and what it has called is a constructor */
};

/* Finds `offset` of the rewritten code. False when memory is short. */
bool crw_locate(struct arena *arena, struct crw_plan *plan, uint32_t offset, enum crw_hint hint,
                struct crw_stop *out);

/* The bci of the instruction at `offset`, or of the one that the probe there stands before.
 * UINT32_MAX in our catch-all handlers, and when memory is short. */
uint32_t crw_original_bci(struct arena *arena, struct crw_plan *plan, uint32_t offset);

/* Whether any loop of the method counts in locals. */
bool crw_keeps_counts(const struct crw_plan *plan);

/* What one frame at `stop` adds to the weighted sum of the values. */
int32_t crw_stop_weight(const struct crw_plan *plan, const struct crw_stop *stop);

/* Turns a method's values and its live frames into counts, allocated in `arena`. If the values
 * contradict each other, counts stay at zero or above and *error grows by the discrepancy.
 * False when memory is short. */
bool crw_solve(struct arena *arena, struct arena *scratch, const struct crw_plan *plan,
               const uint64_t *values, const struct crw_stop *stops, uint32_t stop_count,
               struct counts *out, uint64_t *error);
#endif
