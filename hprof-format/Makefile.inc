noinst_LTLIBRARIES += hprof-format/libhprof.la
hprof_format_libhprof_la_SOURCES = \
	hprof-format/call_tree.c \
	hprof-format/check.c \
	hprof-format/heap_index.c \
	hprof-format/heap_index.h \
	hprof-format/merge.c \
	hprof-format/merge_timing.c \
	hprof-format/merge_timing.h \
	hprof-format/order.h \
	hprof-format/profile.c \
	hprof-format/read.c \
	hprof-format/save.c \
	hprof-format/schema.c \
	hprof-format/schema.h \
	hprof-format/sink.c \
	hprof-format/sink.h \
	hprof-format/sites.c \
	hprof-format/sites.h \
	hprof-format/text.h \
	hprof-format/triple_map.c \
	hprof-format/utf8.c \
	hprof-format/utf8.h \
	hprof-format/wire.c \
	hprof-format/write_binary.c \
	hprof-format/write_stacks.c \
	hprof-format/write_text.c
