"""The limits of size and depth that docs/commands.md states, under a cap on memory and time."""
import os

from browser import synthetic
from export import described
from harness import BPROF, Dump, run
from test_cli_report import SOURCE, VIEWS, Fixture

GB = 2 ** 30
TEXT = b"JAVA PROFILE 1.0.1, created Sat Jan  2 13:29:32 2027\n--------\n"


class Limits(Fixture):
    cap_mb = 300

    def bprof(self, *arguments, **how):
        """With a small stack too. The time is the processor's, which load does not stretch."""
        return run("sh", "-c", f'ulimit -d {self.cap_mb << 10}; ulimit -t 20; ulimit -s 256; '
                   'exec "$@"', "sh", BPROF, *arguments, cwd=self.tmp, **how)

    def sparse(self, name, start, size):
        (self.tmp / name).write_bytes(start)
        os.truncate(self.tmp / name, size)
        return name

    def test_a_dump_of_more_than_16_gb(self):
        self.sparse("huge", self.dump.path.read_bytes(), 16 * GB + 1)
        for arguments in ["report"], ["merge", "-o", "sum", "f.hprof"], ["diff", "f.hprof"]:
            self.assertRefused("huge: the dump is larger than 16 GB", *arguments, "huge")

    def test_a_heap_dump_of_any_size(self):
        header = b"JAVA PROFILE 1.0.2\0" + (8).to_bytes(4, "big") + bytes(8) + b"\1"
        self.assertRefused("a heap dump", "report", self.sparse("heap", header, 64 * GB))

    def test_a_line_of_more_than_1_mb(self):
        self.sparse("text", TEXT, 64 * GB)
        self.assertRefused("line 3 is longer than 1 MB", "report", "text")

    def test_a_stack_of_hprof_with_many_rows(self):
        rows = 100_000
        (self.tmp / "text").write_bytes(
            TEXT + b"TRACE 1:\n" + b"\tA.f(A.java:1)\n" * 100_000 +
            b"CPU TIME (ms) BEGIN (total = 1)\n" + b"1 0.00% 0.00% 1 1 A.f\n" * rows +
            b"CPU TIME (ms) END\n")
        self.assertIn(f"{rows:,} calls", self.bprof("report", "--view", "methods", "text").stdout)

    def test_a_source_file_of_more_than_64_mb(self):
        self.sparse("Calc.java", SOURCE.encode(), 64 * 2 ** 20 + 1)
        done = self.bprof("annotate", "sum", "f.hprof")
        self.assertIn("Calc.java: unreadable, or larger than 64 MB", done.stderr)
        self.assertIn("iinc 0, -1", done.stdout)

    def test_sums_of_more_than_64_bits(self):
        dump = described.Described()
        dump.owner("A")
        dump.path(described.ROOT, dump.method("f"), 2 ** 62 + 1)
        dump.save(self.tmp / "big")
        self.assertRefused("cannot merge big: the sum would not fit in 64 bits", "merge", "-o",
                           "sum", "big", "big")

    def test_a_dump_that_does_not_fit_in_memory(self):
        dump = synthetic("methods=5000", "paths=200000")
        for self.cap_mb in 8, 20:
            for verb in ["report"], ["export", "-o", "x.pprof"], ["merge", "-o", "sum", dump]:
                self.assertRefused("memory", *verb, dump)
        self.assertEqual(os.listdir(self.tmp), ["f.hprof"])

    def test_no_stack_is_too_deep(self):
        described.deep(20_000, 3).save(self.tmp / "deep")
        for view in VIEWS:
            self.bprof("report", "--view", view, "deep")
        self.assertIn("No row differs", self.bprof("diff", "--view", "tree", "deep", "deep").stdout)
        self.bprof("merge", "-o", "sum", "deep", "deep")
        self.assertEqual(Dump(self.tmp / "sum").rows("stacks")[0]["depth"], "20002")
        for form in "html", "nps", "hprof-text", "gmon", "pprof", "callgrind", "collapsed":
            self.bprof("export", "--format", form, "-o", "out", "sum")
