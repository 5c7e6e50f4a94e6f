check_PROGRAMS += tests/export/write-described
tests_export_write_described_SOURCES = tests/export/write-described.c
tests_export_write_described_LDADD = $(HPROF_LIBS)
EXTRA_DIST += tests/export/OpenSnapshot.java tests/export/Shop.java tests/export/described.py \
	tests/export/readers.py tests/viewers/RunQuery.java
