#!/usr/bin/env python3
"""Runs the tests in tests/test_*.py, several at a time, and ends with a line of totals.

A NAME selects the tests whose full name contains it or matches it as a shell pattern: test_exact,
Exceptions, jdk25, 'test_exit.*halt*'.
"""
import argparse
import collections
import concurrent.futures
import multiprocessing
import os
import sys
import time
import unittest

sys.dont_write_bytecode = True  # the source tree may be read-only
import harness  # noqa: E402

# What one worker runs in a row: a single test, or a class whose tests share their set-up.
BATCHES = collections.defaultdict(list)


class Progress(unittest.TestResult):
    """Prints a line for each test, and keeps what went wrong for the end."""

    def __init__(self):
        super().__init__()
        self.totals = collections.Counter()
        self.started = time.monotonic()

    def problems(self):
        return self.errors + self.failures

    def note(self, outcome, test, remark=""):
        self.totals[outcome] += 1
        seconds = time.monotonic() - self.started
        print(f"{outcome:7} {seconds:5.1f}s {test.id()}{remark}", flush=True)

    def startTest(self, test):
        super().startTest(test)
        self.started = time.monotonic()

    def addSuccess(self, test):
        self.note("passed", test)

    def addSkip(self, test, reason):
        self.note("skipped", test, f": {reason}")

    def addFailure(self, test, err):
        super().addFailure(test, err)
        self.note("failed", test)

    def addError(self, test, err):
        super().addError(test, err)
        self.note("failed", test)

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        if err:
            self.note("failed", subtest)


def collect(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            collect(test)
        elif test.setUpClass.__func__ is unittest.TestCase.setUpClass.__func__:
            BATCHES[test.id()].append(test)
        else:
            BATCHES[repr(type(test))].append(test)


def run_batch(name):
    result = Progress()
    unittest.TestSuite(BATCHES[name]).run(result)
    return result.totals, [f"\n==== {test.id()}\n{trace}" for test, trace in result.problems()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 8))
    parser.add_argument("names", metavar="NAME", nargs="*")
    arguments = parser.parse_args()
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{name}*" for name in arguments.names] or None
    collect(loader.discover(str(harness.ROOT / "tests")))
    if not BATCHES:
        parser.error("no test has such a name")

    harness.scratch()
    totals, problems = collections.Counter(), []
    fork = multiprocessing.get_context("fork")
    with concurrent.futures.ProcessPoolExecutor(arguments.jobs, fork) as pool:
        for counts, traces in pool.map(run_batch, BATCHES):
            totals += counts
            problems += traces
    print(*problems, sep="")
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
