/* A small profile with one of everything, and counts worked out on paper. */
#ifndef BPROF_HPROF_FIXTURE_H
#define BPROF_HPROF_FIXTURE_H
#include "profile.h"

#define FIXTURE_LOOPS UINT64_C(5000000000)
enum { FIXTURE_SUM, FIXTURE_PICK, FIXTURE_MAX };

/* Each call makes a copy of its own, which the caller may change, and releases. */
struct profile fixture_profile(void);

/* The same with samples, and with cpu=times also paths, a trace and a wrapped native. */
enum { FIXTURE_READ = 3, FIXTURE_MEMCPY, FIXTURE_LOST, FIXTURE_MAIN };
struct profile fixture_timed(enum profile_cpu cpu);

/* Adds a timeline, allocations and contended monitors to a timed profile. */
void fixture_add_extras(struct profile *profile);

/* Makes a dump's checksum fit again, so that a change reaches the code behind it. */
void fixture_seal(uint8_t *bytes, size_t size);
#endif
