/* memory=: what the parts that grow with a run may keep. A part that is refused folds its detail or
 * leaves things alone, and the profile says so. */
#ifndef BPROF_BUDGET_H
#define BPROF_BUDGET_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each has a share of the cap to itself, so that none can starve another. */
enum budget_part {
    BUDGET_CLASSES,
    BUDGET_PATHS,
    BUDGET_SAMPLES,
    BUDGET_DETAIL,
    BUDGET_OBJECTS, /* with heap=sites, half of the cap; the others then share the rest */
    BUDGET_PARTS,
};

/* The machine's memory, or the limit of the process's cgroup if that is less. */
uint64_t budget_machine(void);

/* The part's share, in bytes. BUDGET_DETAIL is for traces, the timeline, allocations, monitors and
 * the rows of ended threads. */
size_t budget_share(enum budget_part part);

/* Books memory, unless that would exceed the share. These take no lock. */
bool budget_take(enum budget_part part, size_t size);
void budget_return(enum budget_part part, size_t size);
/* For a part that sizes itself by budget_share: it has had to fold. */
void budget_reached(enum budget_part part);

/* For the session. The first gives a phrase for a profile's skips, or NULL. */
const char *budget_complaint(enum budget_part part);
void budget_reset(void);
#endif
