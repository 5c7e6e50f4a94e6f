ACLOCAL_AMFLAGS = -I m4
AM_MAKEFLAGS = --no-print-directory

# A target with flags of its own starts them with $(AM_CPPFLAGS) or $(AM_CFLAGS).
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARN_CFLAGS)

# For a library that a JVM loads: a plain .so with every symbol resolved, and no unused code.
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,-z,defs -Wl,--gc-sections

# Each folder's Makefile.inc adds to these.
bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
noinst_HEADERS =
check_PROGRAMS =
check_LTLIBRARIES =
man_MANS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md README.md bootstrap docs include samples

include crw/Makefile.inc
include hprof-format/Makefile.inc
include agent/Makefile.inc
include api/Makefile.inc
include cli/Makefile.inc
include tests/Makefile.inc

# Nothing links against these libraries, so libtool's descriptions of them are of no use.
install-exec-hook:
	rm -f "$(DESTDIR)$(libdir)/libbprof.la" "$(DESTDIR)$(pkglibdir)/relay.la"

uninstall-hook:
	rm -f "$(DESTDIR)$(libdir)/libbprof.so" "$(DESTDIR)$(pkglibdir)/relay.so"

dist-hook:
	find "$(distdir)" -name __pycache__ -prune -exec rm -rf {} +
