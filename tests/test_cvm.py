"""phoneME's CVM, if BPROF_TEST_CVM names one. The truth is single-stepping on the main JDK."""
import signal

from boards.small import KERNELS, BoardCase, compiled, small
from harness import CVM, VM_TESTS, Dump, agent, each
from vm.catalogue import own
from vm.stepping import extrapolate, include, step

COMPILED, INTERPRETED = "-Xjit:compile=all", "-Xjit:compile=none"


class Loading(BoardCase):
    @each(CVM)
    def test_help_needs_no_main_class(self, vm):
        done = self.java("-agentlib:bprof=help", vm=vm,
                         env={"LD_LIBRARY_PATH": f"{vm.build}/.libs"})
        self.assertIn("count=", done.stdout)

    @each(CVM)
    def test_a_bad_option_keeps_the_program_from_running(self, vm):
        done = self.java(agent("colour=y", vm=vm), *small("Kernels", "words", 1, 1).command(),
                         vm=vm, status=1)
        self.assertIn("colour", done.stderr)
        self.assertEqual(done.stdout, "")

    @each(CVM)
    def test_reports_say_first_that_rom_classes_were_not_counted(self, vm):
        dump = self.profile_program(small("Crew", 10, 1), vm)
        self.assertRegex(dump.skipped["java.lang.String"], "^ROM class")
        for view, total in ("summary", "bytecodes in"), ("methods", "Crew.turn"):
            text = self.bprof("report", "--view", view, dump.path).stdout
            self.assertLess(text.index("ROM class"), text.index(total))


class Counts(BoardCase):
    @each(CVM)
    def test_four_threads_lose_nothing(self, vm):
        self.assert_crew(self.profile_program(small("Crew", 300000, 3), vm), 300000, 3)
        for flag in COMPILED, INTERPRETED, "-Xverify:all":
            self.assert_exact(small("Crew", 1000, 3), vm, flag)

    @each(CVM)
    def test_exceptions_and_subroutines(self, vm):
        program = own("Throwing", 2).but(path=(compiled(VM_TESTS / "programs" / "Throwing.java"),))
        for flag in COMPILED, INTERPRETED:
            self.assert_exact(program, vm, flag)

    @each(CVM)
    def test_code_that_gets_hot(self, vm):
        for kernel in KERNELS:
            program = small("Kernels", kernel, 1)
            dump = self.profile_program(program.given(30), vm, options=[include(program)])
            self.assert_counts(program, extrapolate(program, vm, 30), dump)

    @each(CVM)
    def test_frames_that_never_return(self, vm):
        for rounds, flags in (1, [INTERPRETED]), (1, [COMPILED]), (600, []):
            self.assert_exact(small("Open", "exit", rounds, status=3), vm, *flags)


class Times(BoardCase):
    @each(CVM)
    def test_samples_find_the_hot_method(self, vm):
        dump = self.profile_program(small("Kernels", "matrices", 600, 1), vm)
        times = dump.totals("methods", lambda row: row["method"], "total_ns")
        self.assertGreater(times["Kernels$Matrices.run()I"],
                           times["Kernels.main([Ljava/lang/String;)V"] / 2)

    @each(CVM)
    def test_paths_equal_single_stepping(self, vm):
        for flag in COMPILED, INTERPRETED:
            self.assert_stepped(small("Open", "exit", 2, status=3), vm, flag)
        self.assert_stepped(small("Crew", 2000, 1), vm)


class Control(BoardCase):
    @each(CVM)
    def test_start_stop_reset_and_dump(self, vm):
        with self.started(small("Crew", 5000), vm, agent("start=n", vm=vm)) as process:
            self.order(process, "work")
            for verb, waves in ("start", 1), ("stop", 1), ("start", 2), ("reset", 1):
                self.control(vm, verb, process.pid)
                self.order(process, "work")
                self.assert_crew(self.dump_of(vm, process), 5000, waves)
            self.assertIn("measuring", self.control(vm, "status", process.pid).stdout)

    @each(CVM)
    def test_dumps_of_running_threads_are_exact(self, vm):
        for options in ["cpu=samples"], ["cpu=times"]:
            with self.started(small("Crew", 1), vm, agent(*options, vm=vm)) as process:
                self.order(process, "spin")
                for _ in range(3):
                    self.assert_spinners_exact(self.dump_of(vm, process))

    @each(CVM)
    def test_sigterm_leaves_a_dump(self, vm):
        dump = Dump(self.tmp / "term.hprof")
        flag = agent(f"file={dump.path}", "verbose=n", vm=vm)
        with self.started(small("Open", "wait", 600), vm, flag) as dump.process:
            dump.process.terminate()
            self.assertEqual(dump.process.wait(), -signal.SIGTERM)
        program = small("Open", "exit", 600, status=3)
        self.assert_counts(program, step(program, vm)[0], dump)
