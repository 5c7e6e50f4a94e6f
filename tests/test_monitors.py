"""monitor=y on real VMs, and beside hprof."""
import re

from harness import LOOM, MAIN, VMS, ZERO, Case, Dump, agent, each, jdk
from heap.support import line_of, programs, traces

BLOCK, DEPOSIT = "Locks.block()V", "Locks$Account.deposit()V"


def ours(dump, *flags):
    return [row for row in dump.rows("monitors", *flags)
            if row["class"] in ("int[]", "Locks$Account") and row["method"].startswith("Locks")]


class Monitors(Case):
    def locks(self, scene, *options, vm=MAIN):
        return self.profile("-cp", programs(), "Locks", scene, vm=vm,
                            options=["monitor=y", "cpu=off", "include=Locks*", *options])

    def assert_rows(self, dump):
        rows = {(row["class"], row["method"], int(row["line"]),
                 "" if row["method"] == BLOCK else row["callers"].split(":")[0]):
                int(row["entries"]) for row in ours(dump)}
        block, deposit = line_of("Locks", "in block"), line_of("Locks", "in deposit")
        self.assertEqual(rows, {("int[]", BLOCK, block, ""): 4,
                                ("Locks$Account", DEPOSIT, deposit, "Locks.teller"): 3,
                                ("Locks$Account", DEPOSIT, deposit, "Locks.machine"): 2})
        for row in ours(dump):
            self.assertGreater(int(row["wait_ns"]), 0)

    @each(*VMS)
    def test_entries_by_class_and_stack(self, vm):
        dump = self.locks("plain", vm=vm)
        self.assert_rows(dump)
        self.assertEqual([row["entries"] for row in ours(dump, "--thread", "teller")], ["3"])

    @each(MAIN, ZERO)
    def test_without_counts(self, vm):
        self.assert_rows(self.locks("plain", "count=n", vm=vm))

    @each(*LOOM)
    def test_virtual_threads(self, vm):
        self.assert_rows(self.locks("virtual", vm=vm))

    def test_within_and_depth(self):
        [row] = ours(self.locks("plain", "within=Locks.teller", "depth=2"))
        self.assertEqual(row["entries"], "3")
        self.assertRegex(row["callers"], r"^Locks\.teller:\d+$")

    def test_start_stop_and_reset(self):
        self.java(agent("start=n", "doe=n", "verbose=n", "include=Locks*"), "-cp", programs(),
                  "Locks", "sessions")
        self.assertEqual([sum(int(row["entries"]) for row in ours(Dump(self.tmp / name)))
                          for name in ("first.hprof", "second.hprof")], [5, 1])

    def test_the_view_names_the_option(self):
        dump = self.locks("plain", "monitor=n")
        self.assertIn("--monitor y", self.bprof("report", "--view", "monitors", dump.path).stdout)

    def test_text_beside_hprof(self):
        """hprof leaves its table out of so short a run, but it does list the traces."""
        options = "monitor=y,format=a,cutoff=0,depth=2,file=text"
        self.java(agent(options, "count=n"), "-cp", programs(), "Locks", "plain", vm=jdk(8))
        text = (self.tmp / "text").read_text()
        body = re.search(r"^MONITOR TIME BEGIN \(total = \d+ ms\) .*\n"
                         r"rank   self  accum   count trace monitor\n((?:.*\n)*)MONITOR TIME END$",
                         text, re.M)[1]
        rows = re.findall(r"^ +\d+ +\d+\.\d\d% +\d+\.\d\d% +(\d+) (\d+) (\S+) \(Java\)$", body,
                          re.M)
        self.assertEqual(len(rows), body.count("\n"))
        self.assertEqual({traces(text)[trace][1][0]: count for count, trace, name in rows
                          if name == "Locks$Account"}, {"Locks.teller": "3", "Locks.machine": "2"})
        self.java(f"-agentlib:hprof={options}", "-cp", programs(), "Locks", "plain", vm=jdk(8))
        theirs = traces((self.tmp / "text").read_text()).values()
        for trace in (trace for _, trace, name in rows if name == "Locks$Account"):
            self.assertIn(traces(text)[trace], theirs)
