"""Command lines that were written for hprof."""
import re

from harness import AGENT, ROOT, Case, agent, each, jdk
from heap.support import programs, traces

VALUES = {"<file>": "out", "<size>": "4", "<ms>": "20", "<value>": "0.01"}


class HprofOptions(Case):
    def listed(self):
        """Each option of hprof's help, with its values."""
        text = self.java("-agentlib:hprof=help", vm=jdk(8)).stdout
        options = dict(re.findall(r"^(\w+)=(\S+)", text, re.M))
        self.assertEqual(len(options), 16)
        return options

    def test_every_value_of_every_option_is_accepted(self):
        words = [f"{name}={VALUES.get(value, value)}" for name, values in self.listed().items()
                 for value in values.split("|")]
        words = [word.replace("<host>:<port>", "localhost:1") for word in words]
        for word in *words, "cpu=y", "depth=0":
            done = self.java(agent(word, "help"), vm=jdk(8))
            self.assertEqual(done.stderr, "", word)

    def test_the_manual_has_every_option(self):
        table = (ROOT / "docs" / "hprof.md").read_text()
        for name in self.listed():
            self.assertRegex(table, rf"(?m)^\|[^|]*`{name}=")

    @each(jdk(8), jdk(25))
    def test_xrun_with_everything(self, vm):
        self.java("-Xrunbprof:heap=all,cpu=samples,monitor=y,format=a,file=out.txt,depth=6,"
                  "interval=20,cutoff=0,lineno=y,thread=y,doe=y,msa=n,force=y,verbose=n,gc_okay=y",
                  "-cp", programs(), "Sites", vm=vm, env={"LD_LIBRARY_PATH": str(AGENT.parent)})
        text = (self.tmp / "out.txt").read_text()
        for section in "CPU SAMPLES", "MONITOR TIME", "SITES":
            self.assertIn(f"\n{section} END\n", text)
        self.assertTrue((self.tmp / "out.txt.heap.hprof").exists())

    def test_repeating_heap_adds_up(self):
        self.java(agent("heap=sites", "heap=dump", "cpu=old", "include=Sites*", "file=out"), "-cp",
                  programs(), "Sites")
        self.assertRegex((self.tmp / "out").read_text(), r"(?s)\Acount callee.*\nSITES END\n")
        self.assertTrue((self.tmp / "out.heap.hprof").exists())

    def test_depth_joins_the_traces_of_cpu_times(self):
        """hprof lists no method that took less than a millisecond, hence the many rounds."""
        def calls(flag):
            self.java(flag, "-cp", programs(), "Scenes", "bytes", 20000, vm=jdk(8))
            text = (self.tmp / "out").read_text()
            rows = re.findall(r"(\d+) (\d+) Scenes\.mixture$", text.partition("CPU TIME")[2], re.M)
            return [(count, len(traces(text)[trace])) for count, trace in rows]

        options = "cpu=times,depth=1,format=a,cutoff=0,lineno=n,file=out"
        self.assertEqual(calls(agent(options, "include=Scenes*")), [("20001", 1)])
        self.assertEqual(calls(f"-agentlib:hprof={options}"), [("20001", 1)])
