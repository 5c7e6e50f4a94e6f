include tests/unit/Makefile.inc
include tests/vm/Makefile.inc
include tests/bench/Makefile.inc
include tests/boards/Makefile.inc
include tests/compare/Makefile.inc
include tests/control/Makefile.inc
include tests/export/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/heap/Makefile.inc
include tests/html/Makefile.inc
include tests/step/Makefile.inc

.PHONY: build-tests

TEST_ENV = BPROF_BUILD="$(abs_builddir)" JAVA_HOME="$(JDK_HOME)"

build-tests: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS)

# CHECK_FLAGS goes to run.py: `make check CHECK_FLAGS=test_exit` selects VM tests by name.
check-local: all-am $(check_LTLIBRARIES) $(check_PROGRAMS)
	@$(TEST_ENV) $(SHELL) $(srcdir)/tests/check.sh $(check_PROGRAMS) \
		-- "$(PYTHON)" $(srcdir)/tests/run.py $(CHECK_FLAGS)

installcheck-local:
	$(TEST_ENV) $(SHELL) $(srcdir)/tests/installed.sh \
		"$(DESTDIR)$(bindir)" "$(DESTDIR)$(libdir)" "$(DESTDIR)$(mandir)" "$(DESTDIR)$(datadir)"

# Only the top of tests/ is listed by pattern: its folders hold build products too.
EXTRA_DIST += $(srcdir)/tests/*.py $(srcdir)/tests/*.sh
