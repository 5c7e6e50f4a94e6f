"""Files that JDK 8's hprof and CVM's jvmtihprof wrote for data/Legacy.java."""
import collections
import gzip
import re

from harness import ROOT, Dump, javac, jdk
from test_cli_report import VIEWS, Fixture

DATA = ROOT / "tests" / "data"
MS = 1_000_000
FILES = sorted(path.stem for path in (DATA / "legacy").glob("*.gz"))


def name_of(row):
    return row["method"].partition("(")[0]


def rows_of(text, section):
    """The words of each row of a section of hprof's text."""
    body = re.search(rf"^{section} BEGIN.*^{section} END", text, re.M | re.S)[0]
    return [line.split() for line in body.splitlines() if re.match(r" *\d+ ", line)]


def counts_of(text, section):
    counts = collections.Counter()
    for *_, count, _, method in rows_of(text, section):
        counts[method] += int(count)
    return counts


class Legacy(Fixture):
    def unpack(self, name):
        packed = (DATA / "legacy" / f"{name}.gz").read_bytes()
        (self.tmp / name).write_bytes(gzip.decompress(packed))
        return Dump(self.tmp / name)

    def hprof(self, options):
        self.java(f"-agentlib:hprof={options},file=out", "-cp", javac(DATA / "Legacy.java"),
                  "Legacy", 1000, vm=jdk(8))
        return Dump(self.tmp / "out")

    def test_samples(self):
        for vm in "jdk8", "cvm":
            dump = self.unpack(f"{vm}-samples.txt")
            self.assertEqual(dump.totals("methods", name_of, "samples"),
                             counts_of(dump.path.read_text(), "CPU SAMPLES"))
        self.assertEqual(dump.totals("methods", name_of, "total_events")["Legacy.main"], 7)
        self.assertEqual(dump.totals("lines", lambda row: row["line"], "self_events", "--focus",
                                     "Legacy"), {"18": 6, "7": 1, "14": 1})

    def test_binary_samples(self):
        """The expected total is the first number in the file's CPU SAMPLES record."""
        for vm in "jdk8", "cvm":
            dump = self.unpack(f"{vm}-samples.bin")
            data, at = dump.path.read_bytes(), 31
            while data[at] != 0x0D:
                at += 9 + int.from_bytes(data[at + 5:at + 9], "big")
            samples = dump.totals("methods", lambda row: row["method"], "samples")
            self.assertEqual(samples.total(), int.from_bytes(data[at + 9:at + 13], "big"))
            self.assertIn("Legacy.spin(I)V", samples)

    def test_times(self):
        for vm, total_ms, spin_ms in ("jdk8", 184, 152), ("cvm", 256, 82):
            dump = self.unpack(f"{vm}-times.txt")
            times = dump.totals("methods", name_of, "self_ns")
            self.assertEqual((times.total(), times["Legacy.spin"]), (total_ms * MS, spin_ms * MS))
            self.assertEqual(dump.totals("methods", name_of, "calls"),
                             counts_of(dump.path.read_text(), r"CPU TIME \(ms\)"))

    def test_old_layout(self):
        for vm in "jdk8", "cvm":
            self.dump = self.unpack(f"{vm}-old.txt")
            self.assertEqual(self.dump.calls["Legacy.fib(I)I"], 1973)
        self.assertEqual(self.cells("methods", "self_ns total_ns", "--focus", "Legacy.main"),
                         [((212 - 18 - 117 - 76) * MS, 212 * MS)])
        self.assertIn(("Legacy.main([Ljava/lang/String;)V", 1, 117 * MS),
                      self.cells("calls", "caller calls total_ns", "--focus", "fib"))

    def test_allocations(self):
        for name in (name for name in FILES if "samples" in name):
            with self.subTest(name):
                top = self.unpack(name).rows("allocations")[0]
                self.assertEqual((name_of(top), top["line"], top["class"], top["objects"]),
                                 ("Legacy.allocate", "18", "long[]", "1000"))
                self.assertEqual(top["bytes"], "1036000" if "cvm" in name else "1040000")

    def test_what_hprof_did_not_measure_is_empty(self):
        for name in FILES:
            with self.subTest(name):
                dump = self.unpack(name)
                self.assertEqual({row["bytecodes"] for row in dump.rows("methods")}, {""})
                for view in VIEWS:
                    self.assertIn("From hprof: no bytecodes",
                                  self.bprof("report", "--view", view, name).stdout)

    def test_line_ends_and_blank_lines(self):
        for name in "jdk8-samples.txt", "cvm-times.txt", "cvm-old.txt":
            dump = self.unpack(name)
            expected = dump.rows("tree"), dump.rows("allocations")
            text = dump.path.read_bytes()
            for variant in text.replace(b"\n", b"\r\n"), text.rstrip(), text + b"\n  \n":
                dump.path.write_bytes(variant)
                self.assertEqual((dump.rows("tree"), dump.rows("allocations")), expected)

    def test_merge_and_diff(self):
        times = self.unpack("cvm-times.txt").path
        self.bprof("merge", "-o", "sum.hprof", times, times)
        self.assertEqual(Dump(self.tmp / "sum.hprof").calls["Legacy.fib"], 2 * 1966)
        self.assertIn("Total time: 256 ms to 512 ms", self.bprof("diff", times, "sum.hprof").stdout)
        self.assertRefused("with others of the same kind", "merge", "-o", "x", times, "f.hprof")

    def test_damage(self):
        text = self.unpack("cvm-samples.txt").path.read_bytes()
        for cause, content in [
                ("cut short", text[:-20]), ("cut short", text[:text.index(b"TRACE 300009") + 30]),
                ("cut short", self.unpack("jdk8-samples.bin").path.read_bytes()[:-3]),
                ("cut short", self.unpack("cvm-old.txt").path.read_bytes()[:-9]),
                ("line 104 is not as hprof writes it", text.replace(b"35.71% 35.71%", b"x")),
                ("a stack trace that it lacks", text.replace(b"TRACE 300013", b"TRACE 7")),
                ("no CPU or allocation data", text[:text.index(b"TRACE")])]:
            with self.subTest(cause):
                (self.tmp / "bad").write_bytes(content)
                self.assertRefused(cause, "report", "bad")

    def test_fresh_files_with_a_heap_and_threads(self):
        for form in "a", "b":
            dump = self.hprof(f"heap=all,cpu=samples,thread=y,format={form}")
            self.assertEqual(dump.totals("allocations", name_of, "objects", "--focus", "allocate")
                             ["Legacy.allocate"], 1000)

    def test_the_old_layout_after_allocations(self):
        dump = self.hprof("heap=sites,cpu=old")
        self.assertEqual((dump.calls["Legacy.fib(I)I"],
                          dump.totals("allocations", name_of, "objects")["Legacy.allocate"]),
                         (1973, 1000))

    def test_a_heap_dump_is_called_one(self):
        for form in "a", "b":
            self.assertRefused("a heap dump", "report", self.hprof(f"heap=dump,format={form}").path)
        self.profile("-cp", javac(DATA / "Legacy.java"), "Legacy", 1,
                     options=["count=n", "heap=dump"])
        heap, = self.tmp.glob("*/*.heap.*")
        self.assertRefused("a heap dump", "export", "-o", "x.nps", heap)
