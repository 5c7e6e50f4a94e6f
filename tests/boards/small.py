"""The programs in programs/, which are Java 1.4, and the tests that every board's VM must pass."""
import contextlib
import re
import subprocess
import threading
from pathlib import Path

from harness import CVM, ROOT, TIMEOUT, Dump, built, need, need_command, run
from test_times import TreeCase
from vm.catalogue import Program

SOURCES = ROOT / "tests" / "boards"
TURN = "Crew.turn()V"
KERNELS = "sorting", "formulas", "packing", "matrices", "words"
MOST_AGENT_BYTES = 300_000


def stripped_size(vm):
    library = need(vm.build / ".libs" / "libbprof.so")
    strip = re.search(r"^STRIP = (.*)", (vm.build / "Makefile").read_text(), re.M)[1]
    folder = built(library, lambda draft: run(strip, "-o", draft / library.name, library))
    return (folder / library.name).stat().st_size


def part_of_cvm(name):
    """A file of CVM's build, if it is in or above the launcher's folder."""
    home = Path(CVM.launcher[0]).resolve().parent
    return next((folder / name for folder in (home, home.parent) if (folder / name).exists()), None)


def compiled(*sources):
    return built(("1.4", sources), lambda folder: run(
        need_command("ecj"), "-1.4", "-target", "1.4", "-nowarn", "-g", "-d", folder, *sources))


def small(main, *arguments, status=0):
    classes = compiled(*sorted((SOURCES / "programs").glob("*.java")))
    return Program((classes,), (main, *arguments), (f"{main}*",), status=status)


class BoardCase(TreeCase):
    @contextlib.contextmanager
    def started(self, program, vm, *flags):
        """Yields the process once it has printed "ready"."""
        words = [str(word) for word in [*vm.java, *flags, *program.command()]]
        with subprocess.Popen(words, cwd=self.tmp, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            watchdog = threading.Timer(3 * TIMEOUT, process.kill)
            watchdog.start()
            try:
                self.assertEqual(process.stdout.readline(), "ready\n")
                yield process
            finally:
                watchdog.cancel()
                process.kill()

    def order(self, process, word):
        print(word, file=process.stdin, flush=True)
        self.assertEqual(process.stdout.readline(), "done\n")

    def control(self, vm, *words):
        """Runs the board's own build of the command."""
        root = (vm.build / "sysroot").resolve()
        qemu = "qemu-aarch64" if vm.build.name == "arm64" else "qemu-arm"
        return run(need_command(qemu), "-L", root, vm.build / "bprof", *words, cwd=self.tmp)

    def dump_of(self, vm, process):
        dump = Dump(self.tmp / f"live-{len(list(self.tmp.iterdir()))}.hprof")
        self.control(vm, "dump", process.pid, "-o", dump.path)
        return dump

    def assert_crew(self, dump, turns, waves):
        self.assertEqual([dump.calls[method] for method in (TURN, "Crew.next(J)J", "Crew.run()V")],
                         [4 * turns * waves, 4 * turns * waves, 4 * waves])
        self.assertEqual(dump.bytecodes["Crew.next(J)J"], 6 * 4 * turns * waves)
        self.assertEqual({name for name in dump.marked("inexact") if "Crew" in name}, set())

    def assert_spinners_exact(self, dump):
        """Each of two threads is somewhere in the loop, so counts along it fall by at most two."""
        def counts(name):
            return [count for key, count in sorted(dump.instructions.items())
                    if key[0] == f"Crew.{name}()V"]

        loop = counts("spin")
        chain = [*loop[:1], *counts("first"), *loop[1:2], *counts("second"), *loop[2:]]
        self.assertEqual(len(chain), 5)
        self.assertEqual(chain, sorted(chain, reverse=True))
        self.assertLessEqual(chain[0] - chain[-1], 2)
        self.assertEqual({name for name in dump.marked("inexact") if "Crew" in name}, set())
