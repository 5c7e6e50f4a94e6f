bprof_SOURCES += \
	cli/compare/comparison.c \
	cli/compare/comparison.h \
	cli/compare/diff.c \
	cli/compare/difference.c \
	cli/compare/gate.c \
	cli/compare/gate.h \
	cli/compare/join.c \
	cli/compare/join.h \
	cli/compare/matching.c \
	cli/compare/matching.h \
	cli/compare/merge.c
include cli/legacy/Makefile.inc
