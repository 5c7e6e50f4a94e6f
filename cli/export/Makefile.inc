bprof_SOURCES += \
	cli/export/callgrind.c \
	cli/export/collapsed.c \
	cli/export/export.c \
	cli/export/export.h \
	cli/export/formats.def \
	cli/export/gmon.c \
	cli/export/hprof_text.c \
	cli/export/lcov.c \
	cli/export/nps.c \
	cli/export/output.c \
	cli/export/pprof.c \
	cli/export/stacks.c \
	cli/export/stacks.h \
	cli/export/subject.c \
	cli/export/subject.h \
	cli/export/trace.c

# -isystem, because generated code need not pass our warnings.
bprof_CPPFLAGS += -isystem cli/export $(PROTOBUF_C_CFLAGS) $(ZLIB_CFLAGS)
bprof_LDADD += cli/export/libpprof.la $(PROTOBUF_C_LIBS) $(ZLIB_LIBS)

PPROF_CODE = cli/export/pprof.pb-c.c cli/export/pprof.pb-c.h
noinst_LTLIBRARIES += cli/export/libpprof.la
nodist_cli_export_libpprof_la_SOURCES = $(PPROF_CODE)
cli_export_libpprof_la_CFLAGS = $(PROTOBUF_C_CFLAGS)
BUILT_SOURCES += $(PPROF_CODE)
CLEANFILES += $(PPROF_CODE)
EXTRA_DIST += cli/export/pprof.proto

cli/export/pprof.pb-c.c: cli/export/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) cli/export && $(PROTOC_C) --proto_path=$(srcdir)/cli/export \
		--c_out=cli/export $(srcdir)/cli/export/pprof.proto
cli/export/pprof.pb-c.h: cli/export/pprof.pb-c.c
