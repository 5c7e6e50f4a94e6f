"""Dumps in other people's readers, other people's files in ours, and dumps of earlier versions."""
import collections
import json
import os
import re
import struct
import sys

from export.readers import VISUALVM
from harness import MAIN, ROOT, Case, Dump, agent, classpath, jar, javac, jdk, need, run, samples

SCRIPTING = "/usr/share/netbeans/platform18/modules/org-netbeans-api-scripting.jar"
HEAP_LIBRARY = f"{VISUALVM}-jfluid-heap.jar"


class Viewers(Case):
    def real_dump(self):
        return self.profile("-cp", samples(), "Workers",
                            options=["thread=y", "cpu=times", "interval=1", "trace=Workers.*"])

    def test_jhat(self):
        done = run(jdk(8).tool("jhat"), "-debug", 2, self.real_dump().path)
        self.assertIn("Snapshot resolved.", done.stdout)
        self.assertNotRegex(done.stdout + done.stderr, "(?i)warning|exception in")

    def test_visualvm_finds_our_figures(self):
        dump = self.real_dump()
        done = self.java("-cp", need(HEAP_LIBRARY), ROOT / "tests" / "viewers" / "OpenHeap.java",
                         dump.path)
        expected = ["biggest\tbprof.Profile"]
        expected += [f"{row['method']}\t{row['bytecodes']}" for row in dump.rows("methods")
                     if row["bytecodes"]]
        expected += [f"{row['opcode']}\t{row['count']}" for row in dump.rows("opcodes")]
        found = [line for line in done.stdout.splitlines() if not line.endswith("\t0")]
        self.assertGreater(len(expected), 100)
        self.assertCountEqual(found, [line for line in expected if not line.endswith("\t0")])

    def test_the_queries_of_the_manual(self):
        """On JDK 11, which has the JavaScript engine that OQL needs."""
        dump = self.profile("-cp", samples(), "Demo", options=["cpu=off"])
        jars = [need(HEAP_LIBRARY), need(f"{VISUALVM}-profiler-oql.jar"), jar("org-openide-util"),
                jar("org-openide-util-lookup"), need(SCRIPTING)]
        queries = re.findall(r"```js\n//.*\n([^`]*)```", (ROOT / "docs" / "viewers.md").read_text())
        done = self.java("-Dnashorn.args=--no-deprecation-warning", "-cp", classpath(*jars),
                         ROOT / "tests" / "viewers" / "RunQuery.java", dump.path, *queries,
                         vm=jdk(11))
        hottest, calls, invokes, large, skipped = [
            text.splitlines() for text in done.stdout.removesuffix("\n\n").split("\n\n")]

        def listed(counts, pattern):
            return [f"{count} {found[1]}" for name, count in counts.most_common()
                    if (found := re.match(pattern, name))]

        self.assertEqual(hottest, listed(dump.bytecodes, r"(.*)\(")[:5])
        self.assertCountEqual(calls, listed(dump.calls, r"Demo\.(.*)\("))
        self.assertEqual(invokes, listed(dump.totals("opcodes", lambda row: row["opcode"]),
                                         "(invoke.*)"))
        self.assertIn("java.util.concurrent.ConcurrentHashMap.putVal", large)
        self.assertCountEqual(skipped, [f"{row['name']}: {row['reason']}"
                                        for row in dump.rows("skipped")])

    def test_jdk_source_is_found(self):
        need((MAIN.home / "lib" / "src.zip").resolve())
        dump = self.profile("-cp", samples(), "Readings", options=["cpu=off"])
        done = self.bprof("annotate", "Integer.parseInt(String)", dump.path,
                          env={"JAVA_HOME": str(MAIN.home)})
        self.assertRegex(done.stdout, r"\n *1,4\d\d +100.0% +\d+ +return parseInt\(s, ?10\);\n")


class HprofText(Case):
    """format=a beside the hprof agent of JDK 8, on the same program."""
    ROW = r"^ *\d+ +\d+\.\d\d% +\d+\.\d\d% +(\d+) (\d+) (\S+)$"

    def text(self, flag, rounds=1, vm=jdk(8)):
        self.java(flag, "-cp", javac(ROOT / "tests" / "viewers" / "Calls.java"), "Calls", rounds,
                  vm=vm)
        return (self.tmp / "text").read_text()

    def both(self, cpu, rounds=1):
        options = f"cpu={cpu},format=a,cutoff=0,file=text"
        return [self.text(flag, rounds) for flag in (agent(options), f"-agentlib:hprof={options}")]

    def section(self, text, name):
        """The count and the frames of each row, by one grammar for both writers."""
        self.assertRegex(text,
                         r"\AJAVA PROFILE 1.0.1, created \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\n")
        traces = {number: re.findall(r"\t(\S+)\(.*:(\d+|Unknown line)\)\n", frames)
                  for number, frames in re.findall(r"^TRACE (\d+):\n((?:\t.*\n)+)", text, re.M)}
        body = re.search(rf"^{name} BEGIN \(total = \d+\) .*\nrank   self  accum   count trace "
                         rf"method\n((?:.*\n)*){name} END$", text, re.M)[1]
        rows = re.findall(self.ROW, body, re.M)
        self.assertEqual(len(rows), body.count("\n"))
        for _, trace, method in rows:
            self.assertEqual(traces[trace][0][0], method)
        return [(int(count), traces[trace]) for count, trace, _ in rows]

    def test_samples(self):
        for text in self.both("samples", 500_000_000):
            rows = self.section(text, "CPU SAMPLES")
            (leaf, line), caller = next(frames for _, frames in rows
                                        if frames[0][0].startswith("Calls."))
            self.assertEqual((leaf, caller), ("Calls.spin", ("Calls.main", "39")))
            self.assertIn(line, ("26", "27"))

    def test_times(self):
        """hprof leaves out the paths that took less than a millisecond."""
        ours, theirs = calls = collections.Counter(), collections.Counter()
        for counter, text in zip(calls, self.both("times", 100_000_000)):
            for count, frames in self.section(text, r"CPU TIME \(ms\)"):
                if re.match(r"Calls\.\w", frames[0][0]):
                    counter[tuple(name for name, _ in frames[:4])] += count
        self.assertEqual(theirs["Calls.leaf", "Calls.twice", "Calls.main"], 200)
        self.assertEqual({path: ours[path] for path in theirs}, theirs)

    def test_old(self):
        """hprof repeats a row for each call site, so the rows are compared as sets."""
        ours, theirs = [set(re.findall(r"^(\d+) (Calls\.\w\S+) (\S+|<unknown caller>) \d+$", text,
                                       re.M))
                        for text in self.both("old")
                        if text.startswith("count callee caller time\n")]
        self.assertIn(("14", "Calls.fib(I)I", "Calls.fib(I)I"), ours)
        self.assertEqual(ours, theirs)

    def test_old_through_the_command(self):
        self.bprof("run", "--cpu", "old", "-o", "text", "--", *MAIN.java, "-cp",
                   javac(ROOT / "tests" / "viewers" / "Calls.java"), "Calls", 1)
        self.assertIn("\n200 Calls.leaf()V Calls.twice()V ", (self.tmp / "text").read_text())

    def test_gprof2dot(self):
        reader = need(os.environ.get("BPROF_GPROF2DOT", "$BPROF_GPROF2DOT") + "/gprof2dot.py")
        for cpu in "samples", "times":
            self.text(agent(f"cpu={cpu},format=a,file=text"), 500_000_000, MAIN)
            graph = run(sys.executable, reader, "-f", "hprof", self.tmp / "text").stdout
            self.assertIn('"Calls.main" -> "Calls.spin"', graph)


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


class FormatVersion1WithTimes(Case):
    """Nor this one: viewers/Calls.java with cpu=times,trace=Calls.twice,include=Calls."""
    dump = Dump(ROOT / "tests" / "data" / "calls-v1.hprof")

    def test_opens_whole(self):
        calls = self.dump.totals("calls", lambda row: (row["caller"], row["callee"]), "calls")
        self.assertEqual((calls["Calls.twice()V", "Calls.leaf()V"],
                          calls["Calls.fib(I)I", "Calls.fib(I)I"]), (200, 14))
        self.assertEqual(self.dump.totals("traces", lambda row: row["method"], "calls"),
                         {"Calls.twice()V": 100})
        self.assertEqual(len(self.dump.rows("timeline")), 100)
        hottest = self.dump.rows("lines", "--sort", "self")[0]
        self.assertEqual((hottest["method"], hottest["self_ns"]),
                         ("Calls.spin(J)V", "189908145"))
        self.assertIn("jit", {row["kind"] for row in self.dump.rows("threads")})
        self.assertEqual([(row["depth"], row["frames"], row["slots"])
                          for row in self.dump.rows("stacks", "--focus", "fib")],
                         [("6", "5", "20")])
        self.assertIn("Calls.main > Calls.spin\n", self.bprof("report", self.dump.path).stdout)


class FormatVersion1WithEverything(Case):
    """Nor this one: data/Kept.java with cpu=times, heap=sites, monitor=y, thread=y and trace=."""
    dump = Dump(ROOT / "tests" / "data" / "kept-v1.hprof")

    def cells(self, view, columns, *flags):
        return [" ".join(row[name] for name in columns.split()).strip()
                for row in self.dump.rows(view, *flags)]

    def test_opens_whole(self):
        self.assertEqual(self.dump.bytecodes.total(), 300_013_056)
        self.assertEqual(self.cells("methods", "method calls", "--thread", "waiter", "--focus",
                                    "Kept.enter"), ["Kept.enter()V 1"])
        self.assertEqual(
            self.cells("allocations", "method line class objects bytes live_bytes callers")[0],
            "Kept.allocate()V 10 long[] 1000 144000 1440 Kept.main")
        self.assertEqual(self.cells("monitors", "method line class entries wait_ns", "--thread",
                                    "waiter"), ["Kept.enter()V 15 java.lang.Class 1 55444545"])
        self.assertEqual(self.cells("timeline", "start_ns duration_ns mark"),
                         ["779089086  allocating", "779096137 9334822", "850497090  waiting",
                          "1113431549 56034"])
        self.assertIn("2 pauses: 73.0 ms in all",
                      self.bprof("report", "--view", "timeline", self.dump.path).stdout)
        self.assertEqual(self.dump.totals("threads", bool, "samples")[True], 49)

    def test_periods_are_read_and_written_again(self):
        """Only the page shows them: the classes that were loaded in each, and the bytecodes."""
        self.bprof("merge", "-o", "again", self.dump.path)
        for start in (56, 65, 15, 22, 18, 21, 62, 1), (0, 0, 0, 16, 13022, 0, 0, 1142828):
            self.assertTrue(struct.pack(">8q", *start) in (self.tmp / "again").read_bytes(), start)
