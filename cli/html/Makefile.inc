bprof_SOURCES += cli/html/html.c
