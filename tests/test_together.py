"""Every mode at once, beside other tools and with each collector."""
import os

from harness import MAIN, Case, each, jdk, need, run
from heap.support import CHAIN, nodes, programs

EVERY_MODE = "heap=all", "monitor=y", "cpu=times", "natives=y", "trace=Scenes.chain"


class Together(Case):
    def check(self, vm, *flags, options=()):
        dump = self.profile(*flags, "-cp", programs(), "Scenes", "crowd", 100, 1000, vm=vm,
                            options=[*EVERY_MODE, *options])
        self.assertEqual((dump.process.stdout, nodes(dump, "objects"), nodes(dump, "live_objects"),
                          dump.calls[CHAIN]), ("", 4400, 400, 4004), flags)
        self.assertIn(b"Scenes$Node", dump.path.with_suffix(".heap.hprof").read_bytes())

    @each(jdk(8), MAIN, jdk(25))
    def test_every_collector(self, vm):
        for name in "Serial", "Parallel", "G1", "Z", "Shenandoah", "ConcMarkSweep":
            flags = f"-XX:+Use{name}GC", "-Xmx64m"
            if self.java(*flags, "-version", vm=vm, status=None).returncode == 0:
                self.check(vm, *flags, options=["include=Scenes*"])

    def test_beside_a_debugger(self):
        self.check(MAIN, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,"
                   "address=127.0.0.1:0")

    def test_beside_jacoco(self):
        jacoco = need(os.environ.get("BPROF_JACOCO", "$BPROF_JACOCO") + "/jacocoagent.jar")
        self.check(MAIN, f"-javaagent:{jacoco}", "-XX:TieredStopAtLevel=1")
        self.assertIn(b"Scenes$Node", (self.tmp / "jacoco.exec").read_bytes())

    @each(MAIN, jdk(25))
    def test_beside_flight_recorder(self, vm):
        self.check(vm, "-XX:StartFlightRecording=filename=out.jfr,settings=profile",
                   "-Xlog:jfr+startup=off", "-XX:TieredStopAtLevel=1")
        summary = run(vm.tool("jfr"), "-J-XX:TieredStopAtLevel=1", "summary", self.tmp / "out.jfr")
        self.assertRegex(summary.stdout, r"jdk\.ThreadStart +[1-9]")
