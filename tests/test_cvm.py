"""phoneME's CVM, if BPROF_TEST_CVM names one. The truth is single-stepping on the main JDK."""
import re
import signal

from boards.small import KERNELS, BoardCase, compiled, part_of_cvm, small
from harness import CVM, VM_TESTS, Dump, agent, classpath, each, javac
from step import vms
from vm.catalogue import own
from vm.stepping import extrapolate, include, step

COMPILED, INTERPRETED = "-Xjit:compile=all", "-Xjit:compile=none"
GET, INT_VALUE = "java.util.ArrayList.get(I)Ljava/lang/Object;", "java.lang.Integer.intValue()I"


def lap_so_far():
    """Yields the counts of the three calls in Laps.lap, as they are at each point of a lap."""
    order = [0, 1, 1] * 3 + [2, 2]
    for end in range(len(order) + 1):
        yield [order[:end].count(call) for call in range(3)]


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
    def test_dumps_of_compiled_loops_are_exact(self, vm):
        """The counts must be those of whole laps, and of the start of one more."""
        for options in [], ["cpu=times"]:
            with self.started(small("Laps"), vm, agent(*options, vm=vm)) as process:
                for _ in range(10):
                    dump = self.dump_of(vm, process)
                    self.assertEqual({name for name in dump.marked("inexact") if "Laps" in name},
                                     set())
                    self.assertIn(self.last_lap(dump), list(lap_so_far()))

    def last_lap(self, dump):
        """How often each call of tick has been reached in it."""
        counts = [count for key, count in sorted(dump.instructions.items())
                  if key[0] == "Laps.lap()V" and key[2] == "invokestatic"]
        whole = dump.calls["Laps.lap()V"] - 1
        self.assertIn(sum(counts) - dump.calls["Laps.tick()V"], (0, 1))
        return [count - whole * each_lap for count, each_lap in zip(counts, (3, 6, 2), strict=True)]

    @each(CVM)
    def test_sigterm_leaves_a_dump(self, vm):
        dump = Dump(self.tmp / "term.hprof")
        flag = agent(f"file={dump.path}", "verbose=n", vm=vm)
        with self.started(small("Open", "wait", 600), vm, flag) as dump.process:
            dump.process.terminate()
            self.assertEqual(dump.process.wait(), -signal.SIGTERM)
        program = small("Open", "exit", 600, status=3)
        self.assert_counts(program, step(program, vm)[0], dump)


class Stepping(BoardCase):
    def stepped(self, program, *options):
        return self.profile_program(program, vms.CVM, options=["count=step", *options])

    def completed(self, dump, *path):
        """With the code from `path`. `complaints` are those of the command."""
        whole = Dump(self.tmp / "whole.hprof")
        whole.process = dump.process
        whole.complaints = self.bprof("merge", "--classpath", classpath(*path), "-o", whole.path,
                                      dump.path).stderr
        return whole

    @each(CVM)
    def test_without_xdebug_it_says_what_to_add(self, vm):
        dump = self.profile_program(vms.shelves().given(1), vm, options=["count=step"])
        self.assertIn("add -Xdebug", dump.process.stderr)

    @each(CVM)
    def test_counts_are_those_of_hotspot(self, vm):
        for program in vms.shelves().given(2), small("Kernels", "words", 1, 1):
            for options in [], [include(program)]:
                dump = self.completed(self.stepped(program, *options), *program.path)
                self.assert_counts(program, step(program, vm)[0], dump)

    @each(CVM)
    def test_a_return_that_waits_for_a_sample_counts_once(self, vm):
        for program in small("Crew", 5000, 3), vms.shelves().given(10):
            dump = self.completed(self.stepped(program, "interval=1"), *program.path)
            self.assert_counts(program, step(program, vm)[0], dump)

    @each(CVM)
    def test_rom_classes_are_counted(self, vm):
        dump = self.stepped(vms.shelves().given(3), "within=Shelves.pick")
        self.assertEqual([dump.calls[GET], dump.calls[INT_VALUE], dump.bytecodes[INT_VALUE]],
                         [3 * 133, 3 * 67, 3 * 3 * 67])
        self.assertNotIn("java.lang.String", dump.skipped)

    @each(CVM)
    def test_class_files_give_rom_its_code_or_the_method_is_named(self, vm):
        library = part_of_cvm("btclasses.zip"), part_of_cvm("lib/foundation.jar")
        if not all(library):
            self.skipTest("CVM's class files are not in or above the launcher's folder")
        program = vms.shelves().given(1)
        dump = self.completed(self.stepped(program), *program.path, *library)
        self.assertEqual([key[1:] for key in sorted(dump.instructions) if key[0] == INT_VALUE],
                         [(0, "aload_0"), (1, "getfield"), (4, "ireturn")])
        named = set(re.findall(r"bprof: (\S+) does not match", dump.complaints))
        self.assertEqual(named, {method for method, _, opcode in dump.instructions
                                 if opcode == "(unknown)"})

    @each(CVM)
    def test_another_compilers_class_file_is_refused(self, vm):
        dump = self.completed(self.stepped(vms.shelves().given(1)),
                              javac(vms.HERE / "cvm" / "Shelves.java"))
        self.assertIn("Shelves.fill()Ljava/lang/String; does not match", dump.complaints)

    @each(CVM)
    def test_live_control(self, vm):
        flag = agent("count=step", "start=n", vm=vm)
        with self.started(small("Crew", 500), vms.CVM, flag) as process:
            self.order(process, "work")
            for verb, waves in ("start", 1), ("stop", 1), ("start", 2), ("reset", 1):
                self.control(vm, verb, process.pid)
                self.order(process, "work")
                self.assert_crew(self.dump_of(vm, process), 500, waves)

    @each(CVM)
    def test_paths(self, vm):
        dump = self.stepped(small("Crew", 500, 1), "cpu=times")
        arcs = dump.totals("calls", lambda row: (row["caller"], row["callee"]), "calls")
        self.assertEqual(arcs["Crew.run()V", "Crew.turn()V"], 4 * 500)
