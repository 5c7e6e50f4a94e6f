"""Debian's OpenJDK for ARM under qemu-user, with the cross builds. The host reads the dumps."""
import re

from boards.small import MOST_AGENT_BYTES, BoardCase, small, stripped_size
from harness import ARMHF, BOARDS, each, need_command, run
from test_natives import VALUES
from vm.catalogue import own
from vm.stepping import extrapolate, include
from vm.timing import LIBRARY, by_method, short, timed


class Builds(BoardCase):
    @each(*BOARDS)
    def test_only_libc_is_needed(self, vm):
        for path in vm.build / ".libs" / "libbprof.so", vm.build / "bprof":
            needed = re.findall(r"NEEDED.*\[(.*)]", run(need_command("readelf"), "-d", path).stdout)
            self.assertEqual([name for name in needed if not name.startswith("ld-linux")],
                             ["libc.so.6"])

    @each(ARMHF)
    def test_the_stripped_agent_is_at_most_300_kb(self, vm):
        self.assertLessEqual(stripped_size(vm), MOST_AGENT_BYTES)


class Counts(BoardCase):
    @each(*BOARDS)
    def test_exceptions_with_the_jdk_counted_too(self, vm):
        dump = self.assert_exact_by_default(own("Throwing", 2), vm)
        self.assertGreater(dump.calls["java.lang.String.length()I"], 0)

    @each(*BOARDS)
    def test_switches_lambdas_loops_and_resources(self, vm):
        self.assert_exact(own("Shapes", 2), vm)

    @each(*BOARDS)
    def test_frames_that_never_return(self, vm):
        self.assert_exact(own("Ending", "exit", status=3), vm)

    @each(*BOARDS)
    def test_four_threads_lose_nothing(self, vm):
        program = small("Crew", 50000, 3)
        self.assert_crew(self.profile_program(program, vm, options=[include(program)]), 50000, 3)

    @each(*BOARDS[:2])
    def test_compiled_code(self, vm):
        program = small("Kernels", "sorting", 1)
        dump = self.profile_program(program.given(100), vm, "-Xbatch", "-XX:+PrintCompilation",
                                    options=[include(program)])
        self.assertRegex(dump.process.stdout, r"Kernels\$Sorting::sort")
        self.assert_counts(program, extrapolate(program, vm, 100), dump)


class Times(BoardCase):
    @each(*BOARDS)
    def test_samples_find_the_hot_method(self, vm):
        size = 30 if vm.name == "armel" else 1500
        dump = self.profile_program(small("Kernels", "matrices", size, 1), vm,
                                    options=["count=n", "interval=2"])
        times = dump.totals("methods", lambda row: row["method"], "self_ns")
        own_times = {name: ns for name, ns in times.items() if name.startswith("Kernels")}
        self.assertEqual(max(own_times, key=own_times.get), "Kernels$Matrices.run()I")

    @each(*BOARDS)
    def test_paths_equal_single_stepping(self, vm):
        program = small("Open", "exit", 2, status=3)
        self.assert_stepped(program, vm, options=[include(program)])

    @each(*BOARDS)
    def test_wrappers_pass_every_type_and_pending_exceptions(self, vm):
        library = vm.build / "tests" / "vm" / ".libs" / LIBRARY.name
        dump = self.profile_program(timed("Natives", library, "values", 50), vm,
                                    options=["natives=y", "count=n"])
        self.assertEqual((dump.process.stdout, dump.process.stderr), ("", ""))
        self.assertEqual({short(method): row["calls"]
                          for method, row in by_method(dump, "natives").items()
                          if method.startswith("Natives")},
                         {name: 50 * calls for name, calls in VALUES.items()})


class Attach(BoardCase):
    @each(*BOARDS)
    def test_the_boards_command_attaches_dumps_and_stops(self, vm):
        with self.started(small("Crew", 2000), vm) as process:
            self.order(process, "work")
            self.control(vm, "start", process.pid, "--include", "Crew")
            self.order(process, "work")
            self.assert_crew(self.dump_of(vm, process), 2000, 1)
            self.order(process, "spin")
            self.assert_spinners_exact(self.dump_of(vm, process))
            self.control(vm, "stop", process.pid)
            self.order(process, "work")
            self.assertEqual(self.dump_of(vm, process).calls["Crew.turn()V"], 8000)
