"""Android's runtime, if BPROF_TEST_ART names one."""
import signal

from control.live import Process
from harness import AGENT, Dump, agent, each
from step.closed import DIVIDE, DOWN, WORK, ClosedCase
from step.vms import ART, HERE, assemble, dex

THROWABLE = "java.lang.Throwable.<init>(Ljava/lang/String;)V"


class Counts(ClosedCase):
    def closed(self, *arguments, **how):
        dump = self.profile("-Xcheck:jni", "-cp", dex(), "Closed", *arguments, vm=ART, **how)
        self.assertEqual(dump.process.stdout, "checksum 0\n")
        return dump

    @each(ART)
    def test_switches_exceptions_and_four_threads(self, vm):
        dump = self.closed(2000, options=["thread=y"])
        self.assert_closed_form(dump, 2000, 4)
        self.assertGreaterEqual(dump.calls[THROWABLE], 2000)
        self.assertEqual((dump.skipped, dump.process.stderr), ({}, ""))
        one = dump.totals("methods", lambda row: row["method"], "calls", "--thread", "Thread-2")
        self.assertEqual([one[WORK], one[DOWN]], [1, 2000])

    @each(ART)
    def test_system_exit_leaves_a_dump(self, vm):
        for options in [], ["include=Closed"], ["within=Closed.work"]:
            self.assert_closed_form(self.closed(100, "exit", status=7, options=options), 100, 4)

    @each(ART)
    def test_include_and_within(self, vm):
        self.assertEqual({name.partition(".")[0] for name in
                          self.closed(100, options=["include=Closed"]).calls}, {"Closed"})
        calls = self.closed(100, options=["within=Closed.divide"]).calls
        self.assertEqual([calls[name] for name in (WORK, DOWN, DIVIDE, THROWABLE)],
                         [0, 0, 300, 100])

    @each(ART)
    def test_stepping_resumes_after_long_library_calls(self, vm):
        path = assemble(HERE / "programs" / "Dozing.smali", self.tmp)
        dump = self.profile("-Xjitthreshold:200", "-cp", path, "Dozing", vm=vm, status=5,
                            options=["include=Dozing"])
        self.assertEqual([count for (method, _, _), count in dump.instructions.items()
                          if not method.startswith("Dozing.main")], [20] * 17)  # all but the nop
        self.assertEqual([dump.calls["Dozing.hashCode()I"], len(dump.calls)], [20, 4])

    @each(ART)
    def test_the_summary_names_the_platform(self, vm):
        self.assertIn("in the platform", self.bprof("report", self.closed(4).path).stdout)

    @each(ART)
    def test_call_paths_and_times(self, vm):
        dump = self.closed(20000, options=["cpu=times"])
        self.assert_closed_form(dump, 20000, 4)
        arcs = dump.totals("calls", lambda row: (row["caller"], row["callee"]), "calls")
        self.assertEqual([arcs[WORK, DOWN], arcs[DOWN, DOWN], arcs[WORK, DIVIDE]],
                         [20000, 60000, 60000])
        self.assertGreater(dump.totals("methods", lambda row: row["method"], "total_ns")[WORK], 0)

    @each(ART)
    def test_samples_fall_on_lines_and_instructions(self, vm):
        dump = self.closed(40000, options=["interval=1"])
        own = dump.totals("methods", lambda row: row["method"], "self_ns")[WORK]
        lines = dump.totals("lines", lambda row: (row["method"], row["line"]), "self_ns")
        self.assertGreater(own, 0)
        self.assertAlmostEqual(sum(lines[WORK, str(line)] for line in range(10, 15)), own, delta=99)
        opcodes = dump.totals("opcodes", lambda row: row["opcode"], "self_ns")
        self.assertGreater(opcodes["packed-switch"] + opcodes["if-nez"], 0)

    @each(ART)
    def test_what_needs_probes_is_named(self, vm):
        dump = self.closed(4, options=["trace=Closed.work", "heap=sites"])
        self.assert_closed_form(dump, 4, 4)
        self.assertIn("(traces and allocation sites)", dump.skipped)
        self.assertIn("trace= and heap=sites need", dump.process.stderr)

    @each(ART)
    def test_attach(self, vm):
        done = self.java("-cp", dex(), "Closed", 100, "exit", f"{AGENT}=file=late.hprof",
                         vm=vm, status=7)
        self.assertEqual(done.stdout, "checksum 0\n")
        self.assert_closed_form(Dump(self.tmp / "late.hprof"), 100, 4)


class Control(ClosedCase):
    @each(ART)
    def test_halt_leaves_a_dump_while_stepping_and_after_a_stop(self, vm):
        path = assemble(HERE / "programs" / "Halting.smali", self.tmp)
        for option, stop in ("cpu=off", False), ("exclude=java.*", False), ("cpu=off", True):
            app = Process(self, [*vm.java, agent(option), "-cp", path, "Halting"])
            self.assertEqual(app.line(), "ready")
            if stop:
                self.control("stop", app)
            self.assertEqual(app.finish(), (5, ""))
            dump = Dump(self.tmp / f"bprof-{app.pid}.hprof")
            self.assertIn(dump.bytecodes["Halting.main([Ljava/lang/String;)V"],
                          [5, 6, 7] if stop else [9])

    @each(ART)
    def test_sigterm_leaves_a_dump(self, vm):
        app = Process(self, [*vm.java, agent(), "-cp", dex(), "Orders"])
        self.assertEqual([app.line(), app.ask("")], ["ready", "done"])
        app.kill(signal.SIGTERM)
        self.assertEqual(app.wait(), -signal.SIGTERM)
        self.assert_closed_form(Dump(self.tmp / f"bprof-{app.pid}.hprof"), 40, 1)

    @each(ART)
    def test_start_stop_reset_and_dump(self, vm):
        app = Process(self, [*vm.java, agent("start=n"), "-cp", dex(), "Orders"])
        self.assertEqual([app.line(), app.ask("")], ["ready", "done"])
        for words, calls in ((["start"], 1), (["stop"], 1), (["start"], 2), (["reset"], 1),
                             (["stop"], 1), (["start", "--within", "Closed.work"], 1)):
            self.control(words[0], app, *words[1:])
            self.assertEqual(app.ask(""), "done")
            self.assert_closed_form(self.fetch(app), 40, calls)
        self.assertEqual(app.finish(), (0, ""))
        self.assert_closed_form(Dump(self.tmp / f"bprof-{app.pid}.hprof"), 40, 1)
