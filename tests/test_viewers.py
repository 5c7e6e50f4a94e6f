"""Dumps in other people's readers, other people's files in ours, and dumps of earlier versions."""
import json

from harness import MAIN, ROOT, Case, Dump, jdk, need, run, samples

HEAP_LIBRARY = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"


class Viewers(Case):
    def real_dump(self):
        return self.profile("-cp", samples(), "Workers", options=["thread=y"])

    def test_jhat(self):
        done = run(jdk(8).tool("jhat"), "-debug", 2, self.real_dump().path)
        self.assertIn("Snapshot resolved.", done.stdout)
        self.assertNotRegex(done.stdout + done.stderr, "(?i)warning|exception in")

    def test_visualvm_finds_our_figures(self):
        dump = self.real_dump()
        done = self.java("-cp", need(HEAP_LIBRARY), ROOT / "tests" / "viewers" / "OpenHeap.java",
                         dump.path)
        expected = ["biggest\tbprof.Profile"]
        expected += [f"{row['method']}\t{row['bytecodes']}" for row in dump.rows("methods")]
        expected += [f"{row['opcode']}\t{row['count']}" for row in dump.rows("opcodes")]
        self.assertGreater(len(expected), 100)
        self.assertCountEqual(done.stdout.splitlines(), expected)

    def test_files_of_hprof_itself_are_named(self):
        for options, cause in {"format=b": "a heap dump", "format=a": "a text dump"}.items():
            self.java(f"-agentlib:hprof=heap=sites,file=old,{options}", "-version", vm=jdk(8))
            self.assertIn(cause, self.bprof("report", "old", status=2).stderr)

    def test_jdk_source_is_found(self):
        need((MAIN.home / "lib" / "src.zip").resolve())
        dump = self.profile("-cp", samples(), "Readings")
        done = self.bprof("annotate", "Integer.parseInt(String)", dump.path,
                          env={"JAVA_HOME": str(MAIN.home)})
        self.assertRegex(done.stdout, r"\n *1,4\d\d +100.0% +\d+ +return parseInt\(s, ?10\);\n")


class FormatVersion1(Case):
    """Never make this dump anew: it stands for those that users have kept."""
    dump = Dump(ROOT / "tests" / "data" / "readings-v1.hprof")

    def test_opens_whole(self):
        average = "Readings.average(Ljava/lang/String;)I"
        report = json.loads(self.bprof("report", "--format", "json", self.dump.path).stdout)
        self.assertEqual((report["command"], report["runs"]), ("Readings", 1))
        self.assertIn("17.0", report["vm"])
        self.assertEqual(self.dump.calls[average], 1000)
        self.assertEqual([row["count"] for row in self.dump.rows(
            "lines", "--focus", average, "--sort", "line", "--thread", "main")],
            ["1000", "800", "800", "600", "600", "400"])
        self.assertEqual(self.dump.pairs["invokestatic", "astore"], 600)
        self.assertRegex(self.bprof("annotate", "average", "--show", "code", self.dump.path).stdout,
                         r" 800 .* invokevirtual java.lang.String.substring\(II\)")
