/* The list of what was not measured. Nothing here calls the VM. */
#ifndef BPROF_SKIPS_H
#define BPROF_SKIPS_H
#include "classfile.h"
#include "profile.h"

/* Lists a class, or with `method` one of its methods. */
void skips_add(struct crw_text name, const struct crw_method *method, const char *reason);
/* Lists a frame that runs code from before the probes. A reset forgets these. */
void skips_add_running(struct crw_text name, const struct crw_method *method);

void skips_forget_running(void);
void skips_forget_all(void);

/* Appends the list, or one more entry, to a profile's skips. Both copy their text. */
void skips_copy_to(struct profile *profile);
void skips_append(struct profile *profile, const char *name, const char *reason);
#endif
