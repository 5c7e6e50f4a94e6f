"""bprof merge and bprof diff."""
import collections
import json
import os
import shutil

from browser import synthetic
from export.described import MS, ODD, ROOT as TOP, Described, odd_names
from harness import BPROF, MAIN, ROOT, Dump, each, javac, jdk, run
from test_cli_report import SUM, VIEWS, Fixture

EDITED = ROOT / "tests" / "compare" / "Edited.java"
SMALL = "methods=300", "paths=3000", "extras", "traced"
# Each view that has figures, and the column that a diff compares unless told otherwise.
FIGURES = {"opcodes": "count", "pairs": "count", "methods": "bytecodes", "classes": "bytecodes",
           "packages": "bytecodes", "lines": "bytecodes", "instructions": "count",
           "branches": "taken", "calls": "total_bytecodes", "tree": "total_bytecodes",
           "threads": "bytecodes", "stacks": "frames", "traces": "total_ns",
           "timeline": "duration_ns", "natives": "total_ns", "allocations": "bytes",
           "monitors": "wait_ns"}


def total(rows, column):
    return sum(int(row[column] or 0) for row in rows)


class Comparing(Fixture):
    def flat(self, name, calls, ns=10 * MS):
        """A dump in which each Class.method ran its one instruction so many times."""
        dump = Described()
        for method, count in calls.items():
            owner, _, method = method.rpartition(".")
            dump.owner(owner)
            dump.path(TOP, dump.method(method), count, ns)
        return dump.save(self.tmp / name).path

    def diff(self, *arguments, **how):
        return json.loads(self.bprof("diff", "--format", "json", *arguments, **how).stdout)

    def changes(self, *arguments):
        return [(row["method"], row["old"], row["new"]) for row in self.diff(*arguments)["rows"]]


class Merge(Comparing):
    def merge(self, *arguments):
        self.bprof("merge", "-o", "sum.hprof", *arguments)
        return Dump(self.tmp / "sum.hprof")

    def test_every_view_adds_up(self):
        parts = [Dump(synthetic(*SMALL, f"run={n}")) for n in (1, 2, 2)]
        merged = self.merge(*(part.path for part in parts))
        for view, column in [*FIGURES.items(), ("methods", "self_ns"), ("lines", "self_ns"),
                             ("allocations", "live_objects"), ("monitors", "entries")]:
            if view == "stacks":
                continue
            with self.subTest(view=view, column=column):
                def key(row):
                    return tuple(row.get(name) for name in (
                        "method", "class", "bci", "opcode", "first", "caller", "callee", "thread"))
                expected = sum((part.totals(view, key, column) for part in parts),
                               collections.Counter())
                self.assertTrue(expected)
                self.assertEqual(merged.totals(view, key, column), expected)

    def test_versions_stay_apart(self):
        self.dump = self.merge("f.hprof", self.write("g.hprof", "edited"), self.write("h.hprof"))
        self.assertEqual(self.cells("methods", "method calls marks", "--focus", "sum"),
                         [(SUM, 4, "version 1"), (SUM, 2, "version 2")])
        self.assertEqual(self.cells("instructions", "opcode count", "--focus", "sum")[::12],
                         [("iconst_0", 4), ("iconst_1", 2)])

    def test_a_running_sum(self):
        shutil.copy(self.dump.path, self.tmp / "sum.hprof")
        for runs in 2, 3:
            done = self.bprof("merge", "-o", "sum.hprof", "sum.hprof", "f.hprof")
            self.assertEqual(done.stderr, f"bprof: wrote sum.hprof: {runs} runs\n")
        self.assertEqual(Dump(self.tmp / "sum.hprof").calls[SUM], 6)

    def test_memory_does_not_grow_with_the_number_of_dumps(self):
        one = synthetic("methods=2000", "paths=20000", "samples=500")
        count, cap_kb = 60, 80_000
        self.assertGreater(count * one.stat().st_size, cap_kb * 1024)
        run("sh", "-c", f'ulimit -d {cap_kb // 2}; exec "$@"', "sh", BPROF, "merge", "-o",
            self.tmp / "sum.hprof", *[one] * count)
        self.assertEqual(Dump(self.tmp / "sum.hprof").calls,
                         {name: count * calls for name, calls in Dump(one).calls.items()})

    def test_through_a_pipe(self):
        done = run("sh", "-c", '"$0" merge -o - "$1" "$1" | "$0" report /dev/stdin', BPROF,
                   self.dump.path)
        self.assertIn("80,000,184,180 bytecodes", done.stdout)

    def test_a_sum_in_its_own_folder_is_not_counted_again(self):
        self.write("g.hprof")
        before = self.merge(".").path.read_bytes()
        self.assertRefused("is among the folder's dumps", "merge", "-o", "sum.hprof", ".")
        self.assertEqual((self.tmp / "sum.hprof").read_bytes(), before)

    def test_a_failure_leaves_the_old_sum(self):
        before = self.merge("f.hprof").path.read_bytes()
        (self.tmp / "cut").write_bytes(before[:-1])
        self.assertRefused("cut: the dump is cut short", "merge", "-o", "sum.hprof", "f.hprof",
                           "cut")
        self.assertRefused("cannot write no/sum", "merge", "-o", "no/sum", "f.hprof")
        self.assertRefused("needs an output", "merge", "f.hprof")
        self.assertRefused("to bprof export", "merge", "-o", "sum.html", "f.hprof")
        self.assertEqual((self.tmp / "sum.hprof").read_bytes(), before)
        self.assertEqual(sorted(os.listdir(self.tmp)), ["cut", "f.hprof", "sum.hprof"])


class Diff(Comparing):
    def setUp(self):
        super().setUp()
        self.flat("old", {"a.A.same": 5000, "a.A.grows": 1000, "a.B.shrinks": 3700,
                          "a.B.gone": 300})
        self.flat("new", {"a.A.same": 5000, "a.A.grows": 1500, "a.B.shrinks": 3000,
                          "a.C.fresh": 600}, 15 * MS)

    def test_table(self):
        self.assertEqual(self.bprof("diff", "old", "new").stdout, """\
Total bytecodes: 10,000 to 10,100, +100 (+1.00%)

  old    new  change  relative  method
3,700  3,000    -700   -18.92%  a.B.shrinks()
    0    600    +600         -  a.C.fresh()
1,000  1,500    +500   +50.00%  a.A.grows()
  300      0    -300     -100%  a.B.gone()
""")

    def test_tsv(self):
        self.bprof("diff", "-o", "out.tsv", "--view", "classes", "old", "new")
        self.assertEqual((self.tmp / "out.tsv").read_text(), """\
class\told\tnew\tchange\trelative\tstatus
a.B\t4000\t3000\t-1000\t-0.250000\t
a.C\t0\t600\t600\t\tadded
a.A\t6000\t6500\t500\t0.083333\t
""")

    def test_an_extension_in_capitals(self):
        self.bprof("diff", "-o", "OUT.JSON", "old", "new")
        self.assertEqual((self.tmp / "OUT.JSON").read_text(),
                         self.bprof("diff", "--format", "json", "old", "new").stdout)

    def test_metrics(self):
        for metric, totals in {"calls": (10_000, 10_100), "time": (40 * MS, 60 * MS)}.items():
            report = self.diff("--metric", metric, "old", "new")
            self.assertEqual((report["metric"], report["old"]["total"], report["new"]["total"]),
                             (metric, *totals))
        self.assertEqual([row["change_ns"] for row in report["rows"]],
                         [15 * MS, -10 * MS, 5 * MS, 5 * MS, 5 * MS])

    def test_filters(self):
        self.assertEqual(self.changes("--focus", "A", "old", "new"),
                         [("a.A.grows()V", 1000, 1500), ("a.A.same()V", 5000, 5000)])
        self.assertEqual(self.changes("--sort", "old", "--top", 1, "old", "new"),
                         [("a.A.same()V", 5000, 5000)])

    def test_every_view_has_the_figures_of_both_reports(self):
        self.assertCountEqual(VIEWS, [*FIGURES, "summary", "skipped"])
        old, new = (Dump(synthetic(*SMALL, f"run={n}")) for n in (1, 2))
        for view, column in FIGURES.items():
            with self.subTest(view):
                rows = self.diff("--view", view, old.path, new.path)["rows"]
                unit = "_ns" * column.endswith("_ns")
                self.assertTrue(rows)
                for side, dump in ("old", old), ("new", new):
                    self.assertEqual(total(rows, side + unit), total(dump.rows(view), column))
                sizes = [abs(row["change" + unit]) for row in rows
                         if row["change" + unit] is not None]
                if view != "tree":
                    self.assertEqual(sizes, sorted(sizes, reverse=True))
                if view not in ("stacks", "monitors", "timeline"):
                    self.assertEqual({row["status"] for row in rows}, {""})

    def test_a_run_equals_itself(self):
        dump = synthetic(*SMALL, "hostile")
        for view in VIEWS:
            with self.subTest(view):
                self.assertRegex(self.bprof("diff", "--view", view, dump, dump).stdout,
                                 r", 0( ns)?\. No row differs\n\Z")

    def test_names_stay_text(self):
        odd_names().save(self.tmp / "odd")
        names = {method for method, *_ in self.changes("old", "odd")}
        self.assertLessEqual({f"odd.{text}.{text}(IJ)V" for text in ODD}, names)
        for form in "table", "tsv":
            done = self.bprof("diff", "--format", form, "--top", 0, "--fail-above", 0, "--focus",
                              "odd:gone", "old", "odd", status=1)
            self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x7f]")

    def test_generated_classes_are_matched(self):
        shapes = ["a.A$$Lambda$%d/0x0000000800c0%04d", "a.A$$Lambda/0x00007f%d%04d",
                  "jdk.proxy%d.$Proxy%d", "com.sun.proxy.$Proxy%d%d",
                  "jdk.internal.reflect.GeneratedMethodAccessor%d%d",
                  "java.lang.invoke.LambdaForm$MH/0x000000080%d%04d",
                  "a.B$$EnhancerBySpringCGLIB$$%da%d", "a.B$MockitoMock$x%dy%d"]
        for name, n in ("old", 1), ("new", 2):
            self.flat(name, {f"{shape % (n, n)}.run{i}": 10 * n for i, shape in enumerate(shapes)})
        self.assertEqual([figures for _, *figures in self.changes("old", "new")],
                         [[10, 20]] * len(shapes))

    def test_a_hidden_class_is_in_its_host_s_package(self):
        self.dump = Dump(self.flat("one", {"a.A$$Lambda$1.0x0000000800c01000.run": 1,
                                           "a.A$$Lambda$2.1418481495.run": 2}))
        self.assertEqual(self.cells("packages", "package calls"), [("a", 3)])

    def test_classes_that_people_numbered_are_not(self):
        self.flat("old", {"a.Sha1.run": 3, "a.A$1.run": 2, "a.A.step1": 1})
        self.flat("new", {"a.Sha2.run": 3, "a.A$2.run": 2, "a.A.step2": 1})
        self.assertCountEqual([row["status"] for row in self.diff("old", "new")["rows"]],
                              ["added", "removed"] * 3)

    def test_what_one_run_did_not_count_is_not_zero(self):
        self.flat("counted", {"demo.Huge.table": 9})
        rows = self.diff("--focus", "Huge", "counted", "f.hprof")["rows"]
        self.assertEqual([(row["old"], row["new"], row["change"]) for row in rows],
                         [(9, None, None)])

    def test_refusals(self):
        self.write("uncounted", "samples", "uncounted")
        self.write("faults", "samples", "faults")
        for cause, words in {
                "needs two dumps": "old", "missing: No such file": "old missing",
                "no figure 'x'": "--metric x old new", "no format 'csv'": "--format csv old new",
                "f.hprof has no times": "--metric time old f.hprof",
                "uncounted has no counts": "--metric bytecodes old uncounted",
                "samples of cpu, and faults of page-faults": "--metric time old faults",
                "which need heap=sites": "--view allocations old new",
                "new is the dump that is being read": "-o new old new"}.items():
            with self.subTest(words):
                self.assertRefused(cause, "diff", *words.split())

    def test_a_regression_is_named(self):
        done = self.bprof("diff", "--fail-above", "0.9%", "old", "new", status=1)
        self.assertEqual(done.stderr, """\
bprof: regression: bytecodes +100 (+1.00%), above the limit of 0.9%
bprof:   +600 in a.C.fresh()
bprof:   +500 (+50.00%) in a.A.grows()
""")
        for arguments in ("1%", "old", "new"), ("0", "new", "old"), ("0%", "old", "old"):
            self.assertEqual(self.bprof("diff", "--fail-above", *arguments).stderr, "")

    def test_a_gate_that_sees_nothing_is_an_error(self):
        self.write("uncounted", "samples", "uncounted")
        for cause, words in {"nothing to judge": "2% --focus typo old new",
                             "has no counts": "2% uncounted uncounted",
                             "needs a percentage": "2x old new", "not '-1'": "-1 old new"}.items():
            with self.subTest(words):
                self.assertRefused(cause, "diff", "--fail-above", *words.split())


class RealRuns(Comparing):
    def edited(self, vm, edit, *options):
        source = self.tmp / str(edit) / EDITED.name
        source.parent.mkdir(exist_ok=True)
        source.write_text(EDITED.read_text().replace("//+ ", "" if edit else "// "))
        return self.profile("-cp", javac(source), "Edited", vm=vm,
                            options=["include=Edited*:*.$Proxy*", *options]).path

    @each(jdk(8), MAIN)
    def test_lambdas_and_proxies_are_matched(self, vm):
        old, new = (self.edited(vm, edit) for edit in (False, True))
        calls = {method.partition("(")[0].replace("com.sun.proxy", "jdk.proxy*"): tuple(figures)
                 for method, *figures in self.changes("--metric", "calls", old, new)}
        self.assertEqual([calls[f"Edited.lambda$main${n}"] for n in (1, 2, 3)],
                         [(0, 7), (100, 100), (2000, 2000)])
        self.assertEqual(calls["jdk.proxy*.$Proxy*.applyAsInt"], (50, 50))
        report = self.diff("--view", "lines", "--focus", "Edited.repeat", old, new)
        self.assertEqual(sorted((row["line"], row["status"]) for row in report["rows"]),
                         [(line, "") for line in (19, 20, 21, 23)])
        self.assertEqual([note for note in report["notes"] if "Warning" in note], [])

    def test_another_jdk_or_other_options_are_said(self):
        old, new = self.edited(jdk(8), False), self.edited(jdk(25), False, "lineno=n", "doe=y")
        output = self.bprof("diff", old, new).stdout
        self.assertRegex(output, r"Warning: the JVMs differ\. Old: .* 25\.\d+-b.*\. New: .* 25")
        self.assertIn("Warning: the agent's options differ. Old: include=Edited*:*.$Proxy*. "
                      "New: include=Edited*:*.$Proxy*,lineno=n\n", output)
