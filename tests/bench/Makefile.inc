.PHONY: bench

# BENCH_FLAGS goes to the driver: `make bench BENCH_FLAGS=--help`.
bench: build-tests
	@$(TEST_ENV) "$(PYTHON)" $(srcdir)/tests/bench/bench.py $(BENCH_FLAGS)

clean-local:
	rm -rf bench-work

EXTRA_DIST += $(srcdir)/tests/bench/*.py tests/bench/workloads
