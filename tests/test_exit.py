"""However the VM ends, and whatever its threads are doing, it leaves one whole and exact dump."""
import concurrent.futures
import contextlib
import signal
import subprocess
import threading

from harness import JDKS, MAIN, TIMEOUT, VMS, ZERO, Dump, agent, each, jdk, run
from vm.catalogue import own, sample
from vm.stepping import ExactCase, step


class ExitCase(ExactCase):
    @contextlib.contextmanager
    def started(self, program, vm, *flags):
        """Yields the process once it has printed "ready"."""
        words = [str(word) for word in [*vm.java, *flags, *program.command()]]
        with subprocess.Popen(words, cwd=self.tmp, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            watchdog = threading.Timer(TIMEOUT, process.kill)
            watchdog.start()
            try:
                self.assertEqual(process.stdout.readline(), "ready\n")
                yield process
            finally:
                watchdog.cancel()
                process.kill()

    def files(self):
        return sorted(path.name for path in self.tmp.iterdir())


class OpenFrames(ExitCase):
    @each(*VMS)
    def test_normal_exit(self, vm):
        self.assert_exact(own("Ending", "return"), vm)

    @each(*VMS)
    def test_system_exit_from_deep_in_a_stack(self, vm):
        self.assert_exact(own("Ending", "exit", status=3), vm)
        dump = self.assert_exact_by_default(own("Ending", "exit", status=3), vm)
        self.assertEqual(dump.marked("inexact"), set())

    @each(*JDKS)
    def test_system_exit_from_compiled_frames(self, vm):
        self.assert_exact(own("Ending", "exit", status=3), vm, "-Xcomp",
                          "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Ending*::*")

    @each(*VMS)
    def test_system_exit_from_a_class_initialiser(self, vm):
        self.assert_exact(own("Ending", "initialiser", status=3), vm)

    @each(*VMS)
    def test_halt(self, vm):
        self.assertEqual(self.assert_exact(own("Ending", "halt", status=4), vm).process.stdout, "")

    @each(*VMS)
    def test_uncaught_exception(self, vm):
        program = own("Ending", "throw", status=1)
        self.assertEqual(self.assert_exact(program, vm).process.stderr,
                         self.java(*program.command(), vm=vm, status=1).stderr)

    @each(*VMS)
    def test_sigterm(self, vm):
        """Only the method that chooses the ending differs from a run that calls System.exit."""
        def common(counts):
            return type(counts)({key: count for key, count in counts.items()
                                 if key[0].startswith("Ending") and ".end(" not in key[0]})

        dump = Dump(self.tmp / "term.hprof")
        with self.started(own("Ending", "wait"), vm, agent("file=term.hprof")) as dump.process:
            dump.process.terminate()
            self.assertEqual(dump.process.communicate()[0], "hook\n")
        self.assertEqual(dump.process.returncode, 128 + signal.SIGTERM)
        truth, _ = step(own("Ending", "exit", status=3), vm)
        self.assert_same(common(truth.instructions), common(dump.instructions), dump)


class RunningThreads(ExitCase):
    def check_busy(self, dump, vm):
        """One thread is somewhere in each loop, so its counts fall by one there, and only there."""
        def counts(name):
            return [count for key, count in sorted(dump.instructions.items())
                    if key[0].startswith(f"Busy.{name}(")]

        inexact = {method for method in dump.marked("inexact") if method.startswith("Busy.")}
        self.assertLessEqual(inexact, {"Busy.filling()V"})
        calling = counts("calling")
        call_free = [] if vm == ZERO else [counts("spinning")]
        for loop in calling[2:], counts("first"), counts("second"), *call_free:
            self.assertGreater(loop[0], 100)
            self.assertEqual(loop, sorted(loop, reverse=True))
            self.assertLessEqual(loop[0] - loop[-1], 1)
        chain = [calling[3], *counts("first"), *calling[4:6], *counts("second"), *calling[6:]]
        self.assertEqual(chain, sorted(chain, reverse=True))
        call, *handler = counts("throwing")
        chain = [call, *counts("fail"), *handler]
        self.assertEqual(chain, sorted(chain, reverse=True))
        self.assertLessEqual(chain[0] - chain[-1], 1)
        if call_free and not inexact:
            filling = counts("filling")
            self.assertLessEqual(abs(filling[5] - 1000 * filling[0]), 1000)

    @each(*VMS)
    def test_two_threads_exit_while_daemons_run(self, vm):
        for mode in ["-Xint"] if vm == ZERO else ["-Xint", "-Xmixed", "-XX:TieredStopAtLevel=1"]:
            self.check_busy(self.profile_program(own("Busy", status=5), vm, mode), vm)

    @each(jdk(8), MAIN, jdk(25))
    def test_what_moves_is_marked_when_a_debugger_owns_suspension(self, vm):
        jdwp = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"
        dump = self.profile_program(own("Busy", status=5), vm, jdwp)
        self.assertGreater(dump.instructions["Busy.first(I)I", 0, "iload_0"], 100)
        self.assertNotIn("Busy.<clinit>()V", dump.marked("inexact"))
        self.assertEqual(dump.calls["Busy.<clinit>()V"], 1)
        if dump.calls["Busy.first(I)I"] - dump.calls["Busy.second(I)I"] not in (0, 1):
            self.assertIn("Busy.first(I)I", dump.marked("inexact"))

    @each(*VMS)
    def test_a_signal_and_an_exit_at_once_leave_one_dump(self, vm):
        with self.started(own("Busy", "wait"), vm, agent("file=%n.hprof")) as process:
            process.stdin.close()
            process.terminate()
            self.assertIn(process.wait(), (5, 128 + signal.SIGTERM))
        [name] = self.files()
        self.check_busy(Dump(self.tmp / name), vm)


class Writing(ExitCase):
    def test_a_full_disk_keeps_the_old_dump_and_the_exit_status(self):
        (self.tmp / "out.hprof").write_text("old")
        done = run("sh", "-c", 'ulimit -f 16 && exec "$@"', "sh", *MAIN.java, "-XX:-UsePerfData",
                   agent("file=out.hprof", "verbose=n"), *own("Ending", "exit").command(),
                   cwd=self.tmp, status=3)
        self.assertRegex(done.stderr, r"\Abprof: .*out\.hprof.*File too large\n\Z")
        self.assertEqual(self.files(), ["out.hprof"])
        self.assertEqual((self.tmp / "out.hprof").read_text(), "old")

    def test_a_killed_vm_keeps_the_old_dump_and_leaves_no_litter(self):
        (self.tmp / "out.hprof").write_text("old")
        with self.started(own("Ending", "wait"), MAIN, agent("file=out.hprof")) as process:
            process.kill()
        self.assertEqual(self.files(), ["out.hprof"])
        self.assertEqual((self.tmp / "out.hprof").read_text(), "old")

    def race(self, *options):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda turns: self.java(agent("file=out.hprof", *options),
                                                  *sample("Workers", turns).command()),
                          (1, 2, 3, 4)))
        return sorted(Dump(self.tmp / name).calls["Workers.next(J)J"] for name in self.files())

    def test_writers_of_one_name_leave_one_whole_dump(self):
        self.assertIn(self.race(), ([10], [20], [30], [40]))

    def test_writers_that_may_not_replace_leave_a_dump_each(self):
        self.assertEqual(self.race("force=n"), [10, 20, 30, 40])
