.PHONY: bench

check_PROGRAMS += tests/bench/crw-speed
tests_bench_crw_speed_SOURCES = tests/bench/crw-speed.c
tests_bench_crw_speed_LDADD = crw/libcrw.la

# BENCH_FLAGS goes to the driver: `make bench BENCH_FLAGS=--help`.
bench: build-tests
	@$(TEST_ENV) "$(PYTHON)" $(srcdir)/tests/bench/bench.py $(BENCH_FLAGS)

clean-local:
	rm -rf bench-work

EXTRA_DIST += $(srcdir)/tests/bench/*.py tests/bench/JacocoSpeed.java tests/bench/workloads
