"""trace=METHODS: each call of the chosen methods has its real start and duration."""
import collections

from harness import LOOM, MAIN, VMS, ZERO, each
from vm.stepping import ExactCase, step
from vm.timing import by_method, moving, short, timed

MS = 1000000
LOGGED = 16384  # calls of one method


class TraceCase(ExactCase):
    def trace(self, program, patterns, vm=MAIN, *flags, options=()):
        """Returns the dump, with its `traces` by method and its `log` of single calls."""
        dump = self.profile_program(program, vm, *flags, options=[f"trace={patterns}", *options])
        dump.traces, dump.log = by_method(dump, "traces"), dump.rows("timeline")
        for row in dump.traces.values():
            order = [row[f"{name}_ns"] for name in ("min", "p50", "p99", "max", "total")]
            self.assertEqual(order, sorted(order))
        return dump

    def durations(self, dump):
        return sorted(int(row["duration_ns"]) for row in dump.log)


class Calls(TraceCase):
    def check_shapes(self, vm, count, *flags, options=()):
        program = timed("Traced", "shapes", count)
        dump = self.trace(program, "Traced.tiny:Traced.[fpr]*:Traced$*.<init>", vm, *flags,
                          options=options)
        self.assertEqual(dump.process.stdout, self.java(*program.command(), vm=vm).stdout)
        self.assertEqual(dump.process.stderr, "")
        calls = {method: row["calls"] for method, row in dump.traces.items()}
        # No handler may cover super(), so a call that ends in there is not seen.
        self.assertEqual(calls.pop("Traced$Derived.<init>(I)V"), count * 3 // 4)
        self.assertEqual(calls, {
            "Traced.tiny(J)J": count, "Traced.tiny(D)D": count, "Traced.fail(I)V": 2 * count,
            "Traced.passOn(I)V": count, "Traced.recurse(I)I": 5 * count,
            "Traced$Base.<init>(I)V": count})
        return dump

    @each(*VMS)
    def test_each_entry_has_one_exit_under_exceptions(self, vm):
        dump = self.check_shapes(vm, 100, "-Xverify:all")
        thrown = collections.Counter(short(row["method"]) for row in dump.log
                                     if row["ended"] == "exception")
        self.assertEqual([thrown[name] for name in ("fail", "passOn", "Base.<init>", "tiny")],
                         [50, 25, 25, 0])
        self.assertEqual(len(dump.log), sum(row["calls"] for row in dump.traces.values()))
        program = timed("Traced", "shapes", 100)
        self.assert_counts(program, step(program, vm)[0], dump)

    def test_the_same_in_compiled_code_and_with_the_tree(self):
        self.check_shapes(MAIN, 40000)
        self.check_shapes(MAIN, 40000, options=["cpu=times"])

    @each(MAIN, ZERO)
    def test_racing_threads_lose_nothing(self, vm):
        dump = self.trace(timed("Traced", "threads", 50000), "Traced.tiny", vm)
        self.assertEqual(dump.traces["Traced.tiny(J)J"]["calls"], 8 * 50000)
        self.assertEqual(len(dump.log), LOGGED)

    def test_calls_keep_their_thread(self):
        dump = self.trace(timed("Traced", "threads", 10), "Traced.tiny")
        self.assertEqual(collections.Counter(row["thread"] for row in dump.log),
                         {f"caller {letter}": 10 for letter in "abcdefgh"})

    @each(*VMS)
    def test_stack_overflow_stays_catchable(self, vm):
        dump = self.trace(timed("Traced", "overflow", 1), "Traced.endless", vm, "-Xss400k")
        self.assertEqual(dump.process.stdout, "caught\n")
        self.assertEqual({row["ended"] for row in dump.log}, {"exception"})
        self.assertLessEqual(dump.traces["Traced.endless(I)I"]["calls"],
                             dump.calls["Traced.endless(I)I"])

    @each(MAIN, ZERO)
    def test_the_whole_jdk_can_be_traced(self, vm):
        program = timed("Traced", "shapes", 8)
        dump = self.trace(program, "*", vm)
        self.assertEqual(dump.process.stdout, self.java(*program.command(), vm=vm).stdout)
        self.assertEqual(dump.traces["Traced.main([Ljava/lang/String;)V"]["calls"], 1)
        self.assertEqual([method for method, row in dump.traces.items()
                          if row["calls"] > dump.calls[method]], [])

    def test_a_pattern_that_matches_nothing_is_named(self):
        dump = self.trace(timed("Traced", "shapes", 4), "Traced.tiny:Traced.absent:Traced")
        self.assertEqual([line.split()[1:3] for line in dump.process.stderr.splitlines()],
                         [["trace=Traced.absent", "matched"], ["trace=Traced", "matched"]])


class Durations(TraceCase):
    @each(*VMS)
    def test_they_lie_between_the_sleep_and_the_callers_own_clock(self, vm):
        dump = self.trace(timed("Traced", "naps", 11), "Traced.nap", vm)
        around = [[int(ns) for ns in line.split()] for line in dump.process.stdout.splitlines()]
        calls = sorted((int(row["start_ns"]), int(row["duration_ns"])) for row in dump.log)
        for number, ((_, duration), (before, after)) in enumerate(zip(calls, around, strict=True)):
            self.assertTrue(2 * (number + 1) * MS <= duration <= after - before, number)
        # Both clocks are CLOCK_MONOTONIC, so one offset puts every call inside its caller's span.
        self.assertLessEqual(max(a[0] - c[0] for a, c in zip(around, calls)),
                             min(a[1] - sum(c) for a, c in zip(around, calls)))

        row, durations = dump.traces["Traced.nap(I)V"], self.durations(dump)
        self.assertEqual([row[name] for name in ("calls", "min_ns", "max_ns", "total_ns")],
                         [11, durations[0], durations[-1], sum(durations)])
        self.assertAlmostEqual(row["p50_ns"] / durations[5], 1, delta=0.01)
        self.assertAlmostEqual(row["p99_ns"] / durations[-1], 1, delta=0.01)

    def test_a_full_log_keeps_the_slowest_calls(self):
        dump = self.trace(timed("Traced", "uneven", 200000), "Traced.uneven")
        row, durations = dump.traces["Traced.uneven(I)V"], self.durations(dump)
        self.assertEqual((row["calls"], len(durations)), (200000, LOGGED))
        self.assertEqual(durations[-1], row["max_ns"])
        self.assertGreaterEqual(durations[-10], 20 * MS)
        self.assertAlmostEqual(row["p99_ns"] / durations[-2001], 1, delta=0.02)

    @each(*LOOM)
    def test_they_follow_virtual_threads_between_carriers(self, vm):
        dump = self.trace(moving(300), "Moving.nap:Moving.failing:Moving.parked", vm)
        self.assertEqual({short(method): row["calls"] for method, row in dump.traces.items()},
                         {"nap": 600, "failing": 300})
        self.assertGreaterEqual(self.durations(dump)[0], 2 * MS)
        self.assertEqual({(short(row["method"]), row["ended"], "virtual" in row["thread"])
                          for row in dump.log},
                         {("nap", "return", True), ("failing", "exception", True)})
