check_PROGRAMS += tests/step/dex-dump
tests_step_dex_dump_SOURCES = tests/step/dex-dump.c
tests_step_dex_dump_LDADD = hprof-format/libhprof.la crw/libcrw.la

# The benchmark needs it, so it is built with the rest.
noinst_LTLIBRARIES += tests/step/libempty.la
tests_step_libempty_la_SOURCES = tests/step/empty.c
tests_step_libempty_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_step_libempty_la_LDFLAGS = $(MODULE_LDFLAGS) -rpath $(libdir)

EXTRA_DIST += \
	tests/step/art.hprof \
	tests/step/cvm \
	tests/step/every.py \
	tests/step/programs \
	tests/step/smali
EXTRA_DIST += tests/step/closed.py tests/step/vms.py
