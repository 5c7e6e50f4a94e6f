# What a board needs, which is only libc.
bin_PROGRAMS += bprof
bprof_SOURCES = \
	cli/cli.c \
	cli/cli.h \
	cli/inject.c \
	cli/inject.h \
	cli/input.c \
	cli/input.h \
	cli/main.c \
	cli/process.c \
	cli/process.h \
	cli/result.c \
	cli/result.h \
	cli/run.c \
	cli/settings.c \
	cli/settings.h \
	cli/text.c \
	cli/text.h
bprof_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"'
bprof_CFLAGS = $(AM_CFLAGS)
bprof_LDADD = hprof-format/libhprof.la crw/libcrw.la
include cli/control/Makefile.inc

if HOST_TOOLS
bprof_SOURCES += \
	cli/annotate.c \
	cli/disassemble.c \
	cli/disassemble.h \
	cli/names.c \
	cli/names.h \
	cli/notes.c \
	cli/render_data.c \
	cli/render_table.c \
	cli/report.c \
	cli/report.h \
	cli/selection.c \
	cli/selection.h \
	cli/source.c \
	cli/source.h \
	cli/table.c \
	cli/table.h \
	cli/times.c \
	cli/times.h \
	cli/views/allocations.c \
	cli/views/branches.c \
	cli/views/calls.c \
	cli/views/groups.c \
	cli/views/instructions.c \
	cli/views/lines.c \
	cli/views/methods.c \
	cli/views/monitors.c \
	cli/views/opcodes.c \
	cli/views/pairs.c \
	cli/views/sites.h \
	cli/views/skipped.c \
	cli/views/stacks.c \
	cli/views/summary.c \
	cli/views/summary.h \
	cli/views/summary_print.c \
	cli/views/threads.c \
	cli/views/traces.c \
	cli/views/tree.c \
	cli/views/view.h \
	cli/views/views.def
bprof_CPPFLAGS += -DHOST_TOOLS
bprof_CFLAGS += $(JANSSON_CFLAGS) $(LIBZIP_CFLAGS)
bprof_LDADD += $(JANSSON_LIBS) $(LIBZIP_LIBS)
include cli/code/Makefile.inc
include cli/compare/Makefile.inc
include cli/export/Makefile.inc
include cli/html/Makefile.inc
endif

pkglib_LTLIBRARIES = cli/relay.la
cli_relay_la_SOURCES = cli/relay.c
cli_relay_la_LDFLAGS = $(MODULE_LDFLAGS)

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/bprof

dist_man_MANS += docs/bprof.1
