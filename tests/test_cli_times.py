"""Samples, paths and traces in reports, on the timed profiles of unit/hprof_fixture.c."""
import json

from harness import Dump
from test_cli_report import LOOPS, MAX, PICK, SUM, VIEWS, Fixture

MS = 1_000_000
MAIN, READ = "demo.Calc.main([Ljava/lang/String;)V", "demo.Calc.read()I"
MEMCPY, LOST = "libc.so.6.memcpy", "(vm).[lost]"


class Timed(Fixture):
    def use(self, *variant):
        self.dump = Dump(self.write("f.hprof", *variant))

    def shown(self, view, *flags):
        return self.bprof("report", "--view", view, *flags, self.dump.path).stdout

    def times(self, view, key, *flags):
        """Self and total in milliseconds, of the rows that have any."""
        return {row[0] if len(row) == 3 else row[:-2]: (row[-2] // MS, row[-1] // MS)
                for row in self.cells(view, f"{key} self_ns total_ns", *flags) if row[-1]}


class Samples(Timed):
    def setUp(self):
        super().setUp()
        self.use("samples")

    def test_recursion_counts_once(self):
        self.assertEqual(self.times("methods", "method"), {
            SUM: (400, 750), MAX: (200, 200), PICK: (30, 30), MAIN: (0, 750), READ: (0, 150),
            MEMCPY: (350, 350), LOST: (20, 20)})
        self.assertEqual(self.times("classes", "class")["demo.Calc"], (430, 780))
        self.assertEqual(self.times("packages", "package")["demo"], (430, 780))
        self.assertEqual(self.times("lines", "line", "--focus", "sum"),
                         {6: (400, 400), 7: (0, 750)})
        self.assertEqual(self.times("instructions", "bci", "--focus", "sum"),
                         {8: (0, 750), 12: (400, 400)})

    def test_self_times_add_up_to_the_process(self):
        for view in "methods classes packages lines calls tree threads".split():
            with self.subTest(view):
                self.assertEqual(sum(time for time, in self.cells(view, "self_ns")), 1000 * MS)
        self.assertEqual(dict(self.cells("opcodes", "opcode self_ns"))["iinc"], 400 * MS)

    def test_threads(self):
        self.assertEqual(self.cells("threads", "kind bytecodes self_ns samples lost"), [
            ("program", 8 * LOOPS + 92012, 770 * MS, 77, 2), ("jit", "", 120 * MS, 12, 0),
            ("gc", "", 80 * MS, 8, 0), ("program", 78, 30 * MS, 3, 0)])

    def test_what_was_not_counted_is_not_zero(self):
        self.assertEqual(self.cells("methods", "calls bytecodes marks", "--focus", "main:read"),
                         [("", "", "uncounted"), ("", "", "native")])
        self.assertEqual(self.cells("lines", "line count", "--focus", "main"), [(3, "")])
        self.assertEqual({calls for calls, in self.cells("calls", "calls")}, {""})

    def test_calls(self):
        self.assertEqual(self.times("calls", "caller callee", "--focus", "sum"), {
            (MAIN, SUM): (0, 750), (SUM, SUM): (400, 600), (SUM, MAX): (200, 200),
            (SUM, READ): (0, 150)})

    def test_window(self):
        window = ("--from", "500ms", "--to", "1.5")
        self.assertEqual(self.times("methods", "method", *window),
                         {SUM: (400, 400), MAIN: (0, 400)})
        self.assertEqual(self.cells("methods", "calls", "--focus", "max", *window), [(46000,)])
        self.assertIn("from 500 ms to 1.50 s; counts are of the whole run",
                      self.shown("methods", *window))
        self.assertIn("of the whole run", self.shown("pairs", *window))
        for cause, words in {"not 'soon'": "--from soon", "not '-1s'": "--to -1s",
                             "not later than 2s": "--from 2s --to 1s"}.items():
            self.assertRefused(cause, "report", *words.split(), "f.hprof")
        self.use()
        self.assertRefused("need samples", "report", "--from", "1", "f.hprof")

    def test_thread_without_its_counts(self):
        self.use("samples", "pooled")
        self.assertEqual(self.cells("methods", "method bytecodes self_ns", "--thread", "pool*"),
                         [(PICK, "", 30 * MS)])
        self.assertIn("they need bprof run --thread y", self.shown("lines", "--thread", "main"))
        self.assertRefused("--thread y", "report", "--view", "pairs", "--thread", "main", "f.hprof")

    def test_events_are_not_called_time(self):
        self.use("samples", "faults")
        self.assertEqual(self.cells("methods", "self_ns self_events total_events", "--top", 1,
                                    "--sort", "self"), [("", 400 * MS, 750 * MS)])
        for view in "summary", "methods", "tree":
            self.assertIn("1,000,000,000 page-faults", self.shown(view))
            self.assertNotRegex(self.shown(view), r"\d ms")

    def test_reports_say_what_is_sampled(self):
        for view in "methods", "lines", "calls", "tree", "threads":
            self.assertIn("Counts are exact. Times are sampled: 1.00 s of CPU time, 100 samples, "
                          "2 lost\n", self.shown(view))
        report = json.loads(self.shown("methods", "--format", "json"))
        self.assertEqual([report[key] for key in ("event", "mechanism", "samples", "lost_samples")],
                         ["cpu", "a test", 100, 2])

    def test_folded_stacks_are_noted(self):
        self.assertNotIn("[folded]", self.shown("summary"))
        self.use("samples", "folded")
        for view in "summary", "methods", "lines", "tree":
            self.assertIn("20.0% is under [folded]", self.shown(view))
        self.assertNotIn("[folded]", self.shown("methods", "--from", "500ms"))

    def test_annotate(self):
        listing = self.bprof("annotate", "sum", "f.hprof").stdout
        self.assertIn("400 ms of CPU time, 40.0% of all; 750 ms with its callees\n", listing)
        self.assertRegex(listing, r"5,000,000,000 +750 ms +8  invokestatic")
        self.assertRegex(listing, r"5,000,000,000 +400 ms +400 ms +6 +12  iinc")
        self.use("samples", "uncounted")
        listing = self.bprof("annotate", "Calc", "f.hprof").stdout
        self.assertRegex(listing, r"\n +400 ms +400 ms +6 +12  iinc")
        self.assertNotRegex(listing, "taken|0 calls")


class Paths(Timed):
    def setUp(self):
        super().setUp()
        self.use("times")

    def test_methods_are_timed_by_paths_and_lines_by_samples(self):
        self.assertEqual(self.times("methods", "method"), {
            SUM: (570, 770), MAX: (200, 200), PICK: (30, 30), MEMCPY: (200, 200)})
        self.assertEqual(self.times("lines", "line", "--focus", "sum")[6], (400, 400))

    def test_calls(self):
        self.assertEqual(self.cells("calls", "caller callee calls total_bytecodes", "--focus",
                                    "max"), [(SUM, MAX, 46000, 92000)])
        self.assertTrue(self.shown("calls", "--focus", "sum").endswith("""\
 calls  total_bytecodes    self   total  total_share  method
     2   40,000,092,012  570 ms  770 ms        77.0%  demo.Calc.sum(int)
     1   40,000,092,012  160 ms  770 ms        77.0%      from (no caller)
     1   40,000,090,000  410 ms  600 ms        60.0%      from demo.Calc.sum(int)
     1   40,000,090,000  410 ms  600 ms        60.0%      to demo.Calc.sum(int)
46,000           92,000  200 ms  200 ms        20.0%      to java.lang.Math.max(int, int) \
[intrinsic]
"""))

    def tree(self, *flags):
        return self.cells("tree", "depth method calls self_bytecodes total_bytecodes", "--thread",
                          "main", *flags)

    def test_tree(self):
        whole = [(0, "", "", "", 8 * LOOPS + 92012), (1, SUM, 1, 12, 8 * LOOPS + 92012),
                 (2, SUM, 1, 8 * LOOPS, 8 * LOOPS + 90000), (3, MAX, 45000, 90000, 90000),
                 (2, MAX, 1000, 2000, 2000)]
        self.assertEqual(self.tree(), whole)
        self.assertEqual(self.tree("--top", 3), whole[:3])
        self.assertEqual(self.tree("--sort", "calls", "--top", 1), whole[:4])
        self.assertEqual(self.tree("--ignore", "max"), whole[:3])
        self.assertEqual(self.tree("--focus", "max"), [whole[0], (1, MAX, 46000, 92000, 92000)])
        depths = {}
        for node, parent, depth in self.cells("tree", "id parent depth"):
            depths[node] = depths[parent] + 1 if depth else 0
            self.assertEqual(depths[node], depth)

    def test_window_puts_samples_on_the_paths(self):
        self.assertEqual(self.cells("tree", "method calls self_ns", "--thread", "main", "--from",
                                    "1s", "--to", "1.6s"),
                         [("", "", 0), (SUM, 1, 150 * MS), (SUM, 1, 100 * MS), (MAX, 45000, 0),
                          (MAX, 1000, 0)])

    def test_paths_count_by_thread(self):
        self.use("times", "pooled")
        self.assertEqual(self.cells("methods", "method calls bytecodes", "--thread", "pool*"),
                         [(PICK, 10, 78)])

    def test_folded(self):
        self.use("times", "folded")
        self.assertCountEqual(self.cells("calls", "caller callee calls", "--focus", "sum"),
                              [("", SUM, 1), (SUM, SUM, 1), (SUM, MAX, 46000)])
        self.assertEqual(self.times("calls", "caller callee")["", SUM], (150, 750))
        self.assertIn("97.8% of calls are under [folded]", self.shown("tree"))

    def test_stacks(self):
        self.assertEqual(self.cells("stacks", "depth method frames max_locals max_stack slots"), [
            (3, MAX, 1, "", "", ""), (3, SUM, 2, 3, 2, 10), (1, PICK, 1, "", "", "")])
        self.assertEqual(self.cells("stacks", "method", "--top", 1), [(MAX,), (PICK,)])
        self.use("samples")
        self.assertIn("Depths are sampled", self.shown("stacks"))
        self.assertIn("thread main: 4 frames deep", self.shown("stacks"))

    def test_traces(self):
        columns = "method calls min_ns mean_ns p50_ns p99_ns max_ns"
        self.assertEqual(self.cells("traces", columns), [(PICK, 10, 1005, 2204, 1005, 9000, 9000)])
        self.assertEqual(self.cells("traces", columns, "--from", 1),
                         [(PICK, 2, 2001, 5500, 2001, 9000, 9000)])
        self.assertIn("Only 3 of 10 traced calls", self.shown("traces", "--from", 1))
        self.assertEqual(self.cells("traces", "calls", "--thread", "main"), [])
        self.assertEqual(self.cells("timeline", "start_ns duration_ns ended", "--to", "1.3"),
                         [(200 * MS, 1005, "return"), (1200 * MS, 9000, "exception")])

    def test_natives(self):
        self.assertEqual(self.cells("natives", "method calls total_ns mean_ns"),
                         [(READ, 4, 600 * MS, 150 * MS)])

    def test_deep_stacks(self):
        for mode in "times", "samples":
            self.use(mode, "deep")
            self.assertEqual(self.cells("methods", "total_ns"), [(100 * MS,), (100 * MS - 1000,)])
            self.assertEqual(self.cells("stacks", "depth frames"), [(100_000, 50_000)] * 2)
            self.assertEqual(self.cells("tree", "depth")[-1], (100_000,))
            self.assertLess(len(self.shown("tree", "--top", 0)), 200 * 100_000)
            self.assertIn("Hottest path", self.shown("summary"))
        self.assertIn("\n50000 com.acme", self.write("t", "times", "deep", "old").read_text())


class Merging(Timed):
    def merge(self, *variants):
        for number, variant in enumerate(variants):
            self.write(f"all/{number}.hprof", *variant.split())
        self.dump = Dump(self.tmp / "all")

    def test_like_dumps_add_up(self):
        self.merge("times", "times")
        self.assertEqual(self.times("methods", "method")[SUM], (1140, 1540))
        self.assertEqual(self.cells("calls", "calls", "--focus", "max"), [(92000,)])
        self.assertEqual(self.cells("traces", "calls p50_ns max_ns"), [(20, 1005, 9000)])

    def test_different_events(self):
        self.merge("samples", "samples faults", "samples")
        self.assertEqual(self.cells("methods", "calls self_ns", "--focus", "sum"), [(6, "")])
        self.assertIn("sampled different events", self.shown("summary"))

    def test_different_modes(self):
        self.merge("times", "samples", "")
        self.assertEqual(self.times("methods", "method")[SUM], (800, 1500))
        self.assertRegex(self.shown("tree"), "only some of the merged JVMs: the others were not "
                         "sampled\nThe exact call tree is left out")


class Summary(Timed):
    def test_with_samples(self):
        self.use("samples")
        self.assertTrue(self.bprof("report", "f.hprof").stdout.endswith("""
1.00 s of CPU time, sampled: 100 samples, 2 lost
        400 ms   40.0%    demo.Calc.sum(int)
        200 ms   20.0%    java.lang.Math.max(int, int) [intrinsic]
        150 ms   15.0%    demo.Calc.read() [native]
Lines:   Calc.java:6 40.0%, Math.java:1500 20.0%
Threads: program 80.0%, JIT 12.0%, GC 8.0%
Hottest path (75.0%): Calc.main > Calc.sum
Next: bprof annotate Calc.sum f.hprof  or  bprof report --view tree f.hprof
"""))

    def test_native_code_can_be_chosen(self):
        self.use("samples")
        self.assertRegex(self.shown("summary", "--focus", "memcpy", "--thread", "main"),
                         r"150 ms +100.0% +memcpy")

    def test_without_counts(self):
        self.use("samples", "uncounted")
        self.assertIn("400 ms   40.0%    demo.Calc.sum(int)\n", self.shown("summary"))
        self.assertNotIn("bytecodes", self.shown("summary"))

    def test_too_short_for_samples(self):
        self.use("times", "short")
        self.assertRegex(self.shown("summary"), r"(?s)hottest lines.*too few to rank by time.*"
                         r"Hottest path \(>99.9% of bytecodes\): Calc.sum\n")

    def test_every_view_of_every_kind_of_profile(self):
        for variant in ("samples", "times", "samples uncounted", "samples short", "times short",
                        "samples uncounted short", "samples faults", "times folded"):
            self.use(*variant.split())
            lines = self.bprof("report", "f.hprof").stdout.splitlines()
            self.assertLess(len(lines), 24, variant)
            self.assertLessEqual(max(map(len, lines)), 80, variant)
            for view in VIEWS:
                with self.subTest(variant=variant, view=view):
                    self.assertEqual(len(json.loads(self.shown(view, "--format", "json"))["rows"]),
                                     len(self.dump.rows(view)))
                    self.assertNotIn("\x1b", self.shown(view, "--top", 0, "--ignore", "max"))
