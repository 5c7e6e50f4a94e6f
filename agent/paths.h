/* cpu=times: what each thread counts at the nodes of the calling-context tree. */
#ifndef BPROF_PATHS_H
#define BPROF_PATHS_H
#include "agent.h"
#include "catalog.h"
#include "contexts.h"
#include "tally.h"

/* One thread's figures for one node. Off-heap, probes find them at node * sizeof(struct cell). */
struct cell {
    uint64_t calls;
    uint64_t bytecodes; /* less what its calls stand for */
    uint64_t ns;
    uint64_t current; /* in the root's cell: where the thread stands; see enum crw_move */
};

/* A thread's cells. Starts out as {0}, apart from `flat`. */
struct walker {
    struct cell *flat;              /* all of them, in the thread's off-heap region; or NULL */
    struct table *paged;            /* otherwise these, made as they are needed */
    struct cell *_Atomic innermost; /* of the paged ones */
    struct paths_memo *memo;        /* cni.c's; or NULL */
    uint64_t current;
    uint32_t before_mount;
    size_t booked; /* bytes, with the budget */
    struct arena arena;
};

/* Charges time to the current thread's innermost path. Safe in a signal handler. */
void paths_tick(uint64_t ns);

/* The probe at a method's entry, for a caller that cannot look at the stack. Where that is needed,
 * it does nothing and returns -1. */
jlong paths_enter_unless_unsure(jint id);

/* A JNI method as a node. `native` is any number below PATHS_MAX_NATIVES that stands for it.
 * paths_leave_native takes what paths_enter_native returned. Both do nothing without cpu=times. */
enum { PATHS_MAX_NATIVES = 1 << 20 };
uint32_t paths_enter_native(uint32_t native);
void paths_leave_native(uint32_t entered);

/* A virtual thread takes its node from carrier to carrier. A new one has 0, and stays where its
 * carrier stands. */
void paths_mount(struct walker *walker, uint32_t node);
uint32_t paths_unmount(struct walker *walker);

/* Adds a thread's cells to the tally. Unless frames migrate, it has only nodes below its own. */
void paths_read(const struct walker *walker, bool migrates, struct tally *tally);

/* Follows a live stack from its outermost frame, starting with *node at CONTEXT_ROOT, and adds what
 * each open frame stands for. `native` is a JNI method's number. */
void paths_follow(uint32_t *node, const struct method *method, int32_t weight, struct tally *tally);
void paths_follow_native(uint32_t *node, uint32_t native);

/* Forgets the cells that have been read into `tally`, which may be NULL, and frees the walker's
 * memory. */
void paths_clear(struct walker *walker, const struct tally *tally);

/* Adds the ledger's trees to the profile, whose first threads are the ledger's rows.
 * `native_method` gives a JNI method's index. */
void paths_add_to(struct catalog *catalog, const struct ledger *ledger,
                  uint32_t (*native_method)(struct catalog *, uint32_t));

/* Adds a path without figures. False when memory is short. */
bool paths_append(struct profile *profile, uint32_t parent, uint32_t thread, uint32_t method);
#define PATHS_OUTSIDE_JAVA "[outside Java]"
#endif
