# The targets are compiled with the other tests. Linking them takes clang and libFuzzer: see run.py.
if HOST_TOOLS
check_LTLIBRARIES += tests/fuzz/libtargets.la
endif
tests_fuzz_libtargets_la_SOURCES = \
	tests/fuzz/class.c \
	tests/fuzz/command.c \
	tests/fuzz/control.c \
	tests/fuzz/dalvik.c \
	tests/fuzz/dump.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/main.c \
	tests/fuzz/options.c \
	$(HPROF_FIXTURE) \
	agent/budget.c \
	agent/control/requests.c \
	agent/control/support.c \
	agent/options.c \
	agent/sampler/events.c
tests_fuzz_libtargets_la_CPPFLAGS = $(bprof_CPPFLAGS) $(JDK_CPPFLAGS)
tests_fuzz_libtargets_la_CFLAGS = $(bprof_CFLAGS) -fvisibility=default

# All of the command but its main. command.c has the wrappers.
FUZZ_OBJECTS = $(tests_fuzz_libtargets_la_OBJECTS) $(bprof_OBJECTS:cli/bprof-main.o=)
FUZZ_WRAP = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=free \
	-Wl,--wrap=give_up,--wrap=export_save,--wrap=zip_open

tests/fuzz/fuzz: $(FUZZ_OBJECTS) $(bprof_DEPENDENCIES)
	$(AM_V_CCLD)$(LINK) -fsanitize=fuzzer $(FUZZ_WRAP) $(FUZZ_OBJECTS) $(bprof_LDADD)

CLEANFILES += tests/fuzz/fuzz
EXTRA_DIST += tests/fuzz/Every.smali tests/fuzz/found tests/fuzz/run.py tests/fuzz/seeds.py

.PHONY: built-sources
built-sources: $(BUILT_SOURCES)
