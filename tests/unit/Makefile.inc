# Check programs. `make check` runs every one of check_PROGRAMS that is in this folder.
UNIT_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
UNIT_SUPPORT = tests/unit/support.c tests/unit/support.h
# support.c makes these fail on demand.
UNIT_WRAP = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc \
	-Wl,--wrap=arena_alloc,--wrap=arena_copy,--wrap=arena_strdup,--wrap=arena_grow

HPROF_FIXTURE = tests/unit/hprof_fixture.c tests/unit/hprof_fixture.h
HPROF_LIBS = hprof-format/libhprof.la crw/libcrw.la

check_PROGRAMS += tests/data/write-fixture
tests_data_write_fixture_SOURCES = tests/data/write-fixture.c $(HPROF_FIXTURE)
tests_data_write_fixture_LDADD = $(HPROF_LIBS)
EXTRA_DIST += tests/data/Guest.java tests/data/readings-v1.hprof tests/viewers/OpenHeap.java \
	tests/data/calls-v1.hprof tests/viewers/Calls.java

if HAVE_CHECK
HPROF_SUPPORT = $(UNIT_SUPPORT) $(HPROF_FIXTURE) tests/unit/hprof_support.c tests/unit/hprof_support.h

check_PROGRAMS += tests/unit/check_hprof_merge
tests_unit_check_hprof_merge_SOURCES = tests/unit/check_hprof_merge.c $(HPROF_SUPPORT)
tests_unit_check_hprof_merge_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_hprof_merge_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_hprof_merge_LDADD = $(HPROF_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_hprof_random
tests_unit_check_hprof_random_SOURCES = tests/unit/check_hprof_random.c $(HPROF_SUPPORT)
tests_unit_check_hprof_random_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_hprof_random_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_hprof_random_LDADD = $(HPROF_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_hprof_read
tests_unit_check_hprof_read_SOURCES = tests/unit/check_hprof_read.c $(HPROF_SUPPORT)
tests_unit_check_hprof_read_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_hprof_read_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_hprof_read_LDADD = $(HPROF_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_hprof_save
tests_unit_check_hprof_save_SOURCES = tests/unit/check_hprof_save.c $(HPROF_SUPPORT)
tests_unit_check_hprof_save_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_hprof_save_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_hprof_save_LDADD = $(HPROF_LIBS) $(CHECK_LIBS)

CRW_SUPPORT = $(UNIT_SUPPORT) tests/unit/crw_support.c tests/unit/crw_support.h

check_PROGRAMS += tests/unit/check_agent
tests_unit_check_agent_SOURCES = tests/unit/check_agent.c $(CRW_SUPPORT) \
	agent/budget.c agent/options.c agent/sampler/events.c agent/tally.c
tests_unit_check_agent_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_agent_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_agent_LDADD = crw/libcrw.la $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_crw_class
tests_unit_check_crw_class_SOURCES = tests/unit/check_crw_class.c $(CRW_SUPPORT)
tests_unit_check_crw_class_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_crw_class_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_crw_class_LDADD = crw/libcrw.la $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_crw_decode
tests_unit_check_crw_decode_SOURCES = tests/unit/check_crw_decode.c $(CRW_SUPPORT)
tests_unit_check_crw_decode_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_crw_decode_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_crw_decode_LDADD = crw/libcrw.la $(CHECK_LIBS)

check_PROGRAMS += tests/unit/check_crw_graph
tests_unit_check_crw_graph_SOURCES = tests/unit/check_crw_graph.c $(CRW_SUPPORT)
tests_unit_check_crw_graph_CFLAGS = $(UNIT_CFLAGS)
tests_unit_check_crw_graph_LDFLAGS = $(UNIT_WRAP)
tests_unit_check_crw_graph_LDADD = crw/libcrw.la $(CHECK_LIBS)
endif
