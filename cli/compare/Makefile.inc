bprof_SOURCES += cli/compare/diff.c cli/compare/merge.c
