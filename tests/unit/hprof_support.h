/* What the suites for hprof-format share. */
#ifndef BPROF_HPROF_SUPPORT_H
#define BPROF_HPROF_SUPPORT_H
#include "hprof.h"
#include "hprof_fixture.h"
#include "support.h"

/* Made anew for each test, which runs in an empty folder of its own. */
extern struct profile fixture;
extern const struct hprof_style binary;
void use_timed_fixture(void);

struct file {
    uint8_t *bytes; /* followed by a NUL; lasts as long as `fixture` */
    size_t size;
};
struct file read_whole(const char *path);
void write_whole(const char *path, const char *text);
struct file dump_of(const struct profile *profile);
/* The entries of the current folder, hidden ones too. */
int count_files(void);

int run_suite(const char *name, void (*add_tests)(TCase *tests));
#endif
