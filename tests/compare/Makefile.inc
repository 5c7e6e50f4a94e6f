check_PROGRAMS += tests/compare/write-synthetic
tests_compare_write_synthetic_SOURCES = tests/compare/write-synthetic.c
tests_compare_write_synthetic_LDADD = $(HPROF_LIBS)

EXTRA_DIST += tests/compare/Edited.java tests/compare/Steady.java
EXTRA_DIST += tests/data/Kept.java tests/data/kept-v1.hprof tests/data/Legacy.java tests/data/legacy
