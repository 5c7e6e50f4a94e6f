"""heap= and monitor=y in a VM that is controlled from outside."""
import signal

from control.live import JAR, LiveCase, classes, wait_until
from harness import CVM, MAIN, Dump, agent, classpath, each, jdk
from heap.support import nodes, old_programs, programs

NARROWLY = "--include", "Scenes*:Locks*"


def entries(dump):
    return dump.totals("monitors", lambda row: row["class"], "entries")["Locks$Account"]


class Running(LiveCase):
    def scenes(self, *flags, vm=MAIN):
        puppet = self.puppet(*flags, vm=vm, path=classpath(classes(), JAR, programs()))
        puppet.do("Scenes.play paths")
        return puppet

    @each(jdk(8), MAIN, jdk(25))
    def test_attach_with_every_mode(self, vm):
        puppet = self.scenes(vm=vm)
        client = self.attach(puppet, "-o", "out.hprof", "--heap", "all", "--monitor", "y", "--cpu",
                             "times", *NARROWLY)
        puppet.do("Scenes.play paths", "Scenes.play locks")
        client.kill(signal.SIGINT)
        self.assertEqual(client.finish()[0], 0, client.stderr)
        dump = Dump(self.tmp / "out.hprof")
        self.assertEqual((nodes(dump, "objects"), nodes(dump, "live_objects"), entries(dump)),
                         (13, 3, 5))
        self.assertIn(b"Scenes$Node", (self.tmp / "out.heap.hprof").read_bytes())
        self.assert_unharmed(puppet)

    def test_one_mode_after_another(self):
        puppet = self.scenes()
        for mode, objects, live in ("totals", 13, 0), ("sites", 13, 3), ("off", 0, 0), \
                ("totals", 13, 0):
            self.control("start", puppet, "--heap", mode, "--monitor", "y", *NARROWLY)
            puppet.do("Scenes.play paths", "Scenes.play locks")
            self.control("reset", puppet)
            puppet.do("Scenes.play paths", "Scenes.play locks")
            self.control("stop", puppet)
            puppet.do("Scenes.play paths")
            dump = self.fetch(puppet)
            figures = [nodes(dump, column) for column in ("objects", "bytes", "live_objects")]
            self.assertEqual(figures, [objects, 16 * objects, live], mode)
            self.assertEqual(entries(dump), 5)
        self.assert_unharmed(puppet)

    def test_periodic_heaps_replace_each_other_even_with_force_n(self):
        heap = self.tmp / "out.heap.hprof"
        puppet = self.scenes(agent("heap=dump", "count=n", "cpu=off", "every=100ms", "force=n",
                                   "file=out.hprof"))
        wait_until(heap.exists, "the first heap")
        self.assert_unharmed(puppet)
        self.assertEqual(self.files(), [heap.name, "out.hprof"])

    def bustle(self, vm, *options):
        return self.puppet(agent("doe=n", "verbose=n", "include=Bustle*", *options, vm=vm), vm=vm,
                           path=classpath(classes(vm), JAR, old_programs()))

    @each(MAIN, CVM)
    def test_a_wait_shows_while_it_lasts_and_afterwards(self, vm):
        def waits():
            return [(row["method"], row["entries"], int(row["wait_ns"]))
                    for row in self.fetch(puppet).rows("monitors")
                    if row["class"] == "Bustle$Vault"]

        puppet = self.bustle(vm, "monitor=y")
        puppet.do("Bustle.play block")
        [early] = wait_until(waits, "a contended entry")
        puppet.do("Bustle.play end")
        [late] = waits()
        self.assertEqual({early[:2], late[:2]}, {("Bustle$Vault.stay()V", "1")})
        self.assertGreater(late[2], early[2])
        self.assert_unharmed(puppet)

    @each(MAIN, CVM)
    def test_dumps_while_threads_allocate_and_contend(self, vm):
        def objects():
            dump = self.fetch(puppet)
            self.assertIn(b"Bustle$Vault", dump.path.with_suffix(".heap.hprof").read_bytes())
            return dump.totals("allocations", lambda row: row["class"], "objects")["int[]"]

        puppet = self.bustle(vm, "heap=all", "monitor=y")
        puppet.do("Bustle.play churn")
        counts = [wait_until(objects, "an allocation"), *(objects() for _ in range(4))]
        self.assertEqual(counts, sorted(counts))
        self.assert_unharmed(puppet)
