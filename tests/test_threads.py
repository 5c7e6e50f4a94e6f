"""Platform, native and virtual threads, and stacks that overflow."""
import collections
import re
from pathlib import Path

from control.live import NARROW, LiveCase
from harness import JDKS, LOOM, MAIN, VMS, ZERO, Dump, agent, each, run
from vm.catalogue import TOOLS, own, sample, virtual
from vm.stepping import ExactCase

NEXT = "Workers.next(J)J"
BRIEF = "Virtual.brief(I)I"


def counts_of(dump, method):
    """The counts of the instructions that ran, in code order."""
    return [count for key, count in sorted(dump.instructions.items()) if key[0] == method]


class ThreadCase(ExactCase):
    def thread_totals(self, dump):
        totals = dump.totals("threads", lambda row: row["thread"], "bytecodes")
        self.assertEqual(totals.total(), dump.bytecodes.total())
        return totals


class Platform(ThreadCase):
    @each(*VMS)
    def test_ten_threads_in_one_loop_lose_nothing(self, vm):
        turns = 100000 if vm == ZERO else 1000000
        dump = self.profile_program(sample("Workers", turns), vm)
        self.assertEqual(counts_of(dump, NEXT), [10 * turns] * 6)
        totals = self.thread_totals(dump)
        for number in range(10):
            self.assertGreater(totals[f"worker-{number}"], 6 * turns)

    @each(*VMS)
    def test_thread_totals_add_up_with_exceptions_and_open_frames(self, vm):
        for program in own("Throwing", 2), own("Ending", "exit", status=3):
            self.assertGreater(self.thread_totals(self.profile_program(program, vm))["main"], 10000)

    @each(*VMS)
    def test_instructions_can_be_kept_apart_by_thread(self, vm):
        dump = self.profile_program(sample("Workers", 1000), vm, options=["thread=y"])
        self.assertEqual(dump.calls[NEXT], 10000)
        for thread, calls in ("worker-3", 1000), ("main", 0):
            own_calls, bytecodes = (dump.totals("methods", lambda row: row["method"], column,
                                                "--thread", thread)
                                    for column in ("calls", "bytecodes"))
            self.assertEqual(own_calls[NEXT], calls)
            self.assertEqual(bytecodes.total(), self.thread_totals(dump)[thread])

    @each(*VMS)
    def test_native_threads_that_attach_all_at_once(self, vm):
        dump = self.assert_exact_by_default(own("Attach", TOOLS / ".libs" / "libattach.so"), vm)
        self.assertEqual(dump.calls["Attach.work()V"], 400)
        self.thread_totals(dump)


class AddressSpace(ThreadCase, LiveCase):
    def test_little_is_taken(self):
        """qemu needs gigabytes of memory for each terabyte that is reserved."""
        def gigabytes(*flags):
            status = Path(f"/proc/{self.puppet(*flags).pid}/status").read_text()
            return int(re.search(r"VmSize:\s*(\d+)", status)[1]) >> 20

        self.assertLess(gigabytes(agent(NARROW)) - gigabytes(), 4)

    def test_the_heap_may_lie_among_the_counters(self):
        for offset in 0, 1 << 29:
            dump = self.profile_program(sample("Workers", 100000), MAIN, "-Xmx512m",
                                        f"-XX:HeapBaseMinAddress={(4 << 40) + offset}")
            self.assertEqual(counts_of(dump, NEXT), [10 ** 6] * 6)
            self.assertEqual(dump.marked("inexact"), set())

    def test_under_a_limit(self):
        for gigabytes in 16, 2048:
            run("sh", "-c", f'ulimit -v {gigabytes << 20}; exec "$@"', "sh", *MAIN.java, "-Xmx64m",
                agent("file=out.hprof"), *sample("Workers", 100000).command(), cwd=self.tmp)
            self.assertEqual(counts_of(Dump(self.tmp / "out.hprof"), NEXT), [10 ** 6] * 6)


class Overflow(ThreadCase):
    def overflow(self, vm, rounds, *flags):
        """Returns the dump, and the program's own counts."""
        dump = self.profile_program(own("Overflow", rounds), vm, "-Xss400k", *flags)
        return dump, self.own_counts(dump.process)

    def own_counts(self, process):
        return {name: int(n) for name, n in re.findall(r"(\w+) (\d+)", process.stdout)}

    def check_books(self, vm, rounds, *flags):
        dump, own_counts = self.overflow(vm, rounds, *flags)
        self.assertEqual(own_counts["caught"], 4 * rounds)
        stores = collections.Counter()
        for (method, _, opcode), count in dump.instructions.items():
            if found := re.match(r"Overflow\.(plain|cleaned|locked|looped)\(", method):
                self.assertNotIn("return", opcode)
                stores[found[1]] += count if opcode == "putstatic" else 0
        own_counts["cleaned"] += own_counts["cleanups"]
        self.assertEqual(stores, {name: own_counts[name]
                                  for name in ("plain", "cleaned", "locked", "looped")})

    @each(*VMS)
    def test_the_error_is_catchable_and_the_books_balance(self, vm):
        self.check_books(vm, 3, "-Xint")

    @each(*JDKS)
    def test_the_same_in_compiled_code(self, vm):
        self.check_books(vm, 100)

    @each(*VMS)
    def test_frames_less_than_double(self, vm):
        plain = self.java("-Xint", "-Xss400k", *own("Overflow", 1).command(), vm=vm)
        _, profiled = self.overflow(vm, 1, "-Xint")
        for name, depth in self.own_counts(plain).items():
            self.assertGreater(profiled[name], depth / 2, name)


class Virtual(ThreadCase):
    CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=4"

    @each(*LOOM)
    def test_a_million_short_threads_make_one_row(self, vm):
        dump = self.profile_program(virtual("brief", 1000000), vm, self.CARRIERS)
        self.assertEqual(counts_of(dump, BRIEF), [1000000] * 7)
        totals = self.thread_totals(dump)
        self.assertLess(len(totals), 50)
        self.assertGreater(sum(n for name, n in totals.items() if "virtual" in name), 7000000)

    @each(*LOOM)
    def test_a_dump_while_a_thread_is_being_constructed(self, vm):
        dump = self.profile_program(virtual("unfinished", 10), vm)
        self.assertEqual(counts_of(dump, BRIEF), [10] * 7)

    @each(*LOOM)
    def test_threads_that_change_carrier_in_the_middle_of_a_loop(self, vm):
        dump = self.profile_program(virtual("moving", 5000), vm, self.CARRIERS)
        self.assertEqual(dump.process.stdout, f"{5000 * 17}\n")
        self.assertEqual(dump.calls[BRIEF], 50000)
        self.assertEqual(set(counts_of(dump, "Virtual.moving()V")), {5000, 50000, 55000})
        self.thread_totals(dump)

    def check_parked(self, dump):
        """Each thread has three frames open: two in the recursive call, and one in await()."""
        ran = [(opcode, count) for (method, _, opcode), count in sorted(dump.instructions.items())
               if method == "Virtual.parked(I)V"]
        self.assertEqual([entry for entry in ran if re.match("invoke|return", entry[0])],
                         [("invokestatic", 4500), ("invokestatic", 1000), ("invokevirtual", 500)])
        self.assertEqual(ran[-1], ("invokevirtual", 500))
        self.assertNotIn("Virtual.parked(I)V", dump.marked("inexact"))
        self.thread_totals(dump)

    @each(*LOOM)
    def test_open_frames_of_parked_threads_are_exact(self, vm):
        self.check_parked(self.profile_program(virtual("parked", 500), vm, self.CARRIERS))

    @each(*LOOM)
    def test_exit_from_a_virtual_thread(self, vm):
        self.check_parked(self.profile_program(virtual("exit", 500, status=1), vm, self.CARRIERS))

    @each(*LOOM)
    def test_a_dump_while_threads_take_turns(self, vm):
        dump = self.profile_program(virtual("running", 50), vm, self.CARRIERS)
        loop = counts_of(dump, "Virtual.running()V")
        self.assertEqual(loop, sorted(loop, reverse=True))
        self.assertLessEqual(loop[0] - loop[-1], dump.calls["Virtual.running()V"])
        self.assertLessEqual(loop[2], dump.calls[BRIEF])
        self.assertLessEqual(dump.calls[BRIEF], loop[1])
        self.assertEqual([method for method in dump.marked("inexact") if "Virtual." in method], [])

    @each(*LOOM)
    def test_a_dump_while_a_thread_keeps_its_carrier(self, vm):
        dump = self.profile_program(virtual("spinning", 1), vm, self.CARRIERS)
        self.assertEqual(dump.calls["Busy.calling()V"], 1)
        self.assertIn(dump.calls["Busy.first(I)I"] - dump.calls["Busy.second(I)I"], (0, 1))
        self.assertNotIn("Busy.calling()V", dump.marked("inexact"))
