noinst_LTLIBRARIES += crw/libcrw.la
crw_libcrw_la_SOURCES = \
	crw/analyse.c crw/arena.c crw/bytes.c crw/classfile.c crw/code.c crw/dalvik.c crw/estimate.c \
	crw/flow.c crw/flow.h crw/frames.c crw/graph.c crw/graph.h crw/layout.c crw/layout.h \
	crw/locate.c crw/loops.c crw/opcodes.c crw/plan.c crw/plan.h crw/pool.c crw/probes.c crw/probes.h \
	crw/readable.c crw/rewrite.c crw/solve.c crw/stack.c crw/stack.h crw/types.c crw/types.h
