"""cpu=times: the calls and bytecodes of every path are exact."""
import collections
import re

from harness import LOOM, MAIN, VMS, ZERO, each, jdk
from test_sampling import MS, methods, scene
from vm import catalogue
from vm.catalogue import TOOLS, linkage, own, random_code, virtual
from vm.stepping import ExactCase, drop_empty_initialisers, extrapolate, include, step
from vm.timing import by_method, column, moving, nodes, paths, short, timed

TIMES = "cpu=times"


class TreeCase(ExactCase):
    def tree(self, program, vm=MAIN, *flags, options=()):
        dump = self.profile_program(program, vm, *flags, options=[TIMES, *options])
        self.assert_sums(dump)
        return dump

    def assert_sums(self, dump):
        """A method's paths add up to its own counts, which come from other counters."""
        sums, counts = collections.Counter(), collections.Counter()
        for row in nodes(dump):
            sums[row["method"], "calls"] += int(row["calls"] or 0)
            sums[row["method"], "bytecodes"] += int(row["self_bytecodes"] or 0)
        for row in dump.rows("methods"):
            for name in "calls", "bytecodes":
                key = row["method"], name
                doubtful = re.search("inexact|partial|uncounted|native", row["marks"])
                counts[key] += sums[key] if doubtful else int(row[name] or 0)
        self.assert_same(+counts, +sums, dump)

    def assert_paths(self, program, truth, dump):
        """Natives have no bytecodes, and single-stepping leaves them out."""
        for method in by_method(dump, "natives"):
            del dump.calls[method]
        drop_empty_initialisers(truth, dump)
        actual = paths(dump, lambda method: program.covers(method) and method in dump.calls)
        self.assert_same(truth.paths, collections.Counter(
            {key: count for key, count in actual.items() if key[1] != "total"}), dump)
        self.assert_counts(program, truth, dump)

    def assert_stepped(self, program, vm=MAIN, *flags, options=()):
        """Paths, and the instruction counts beside them, equal those of single-stepping."""
        truth, output = step(program, vm)
        dump = self.tree(program, vm, *flags, options=options)
        self.assertEqual(dump.process.stdout, output)
        self.assert_paths(program, truth, dump)
        return dump

    def shape(self, name, size, vm=MAIN, *flags, options=()):
        """Returns the dump and its paths, for one of the shapes of Paths.java."""
        program = timed("Paths", name, size)
        dump = self.tree(program, vm, *flags, options=options)
        return dump, paths(dump, program.covers, short)

    def arcs(self, dump):
        return dump.totals("calls", lambda row: (short(row["caller"]), short(row["callee"])),
                           "calls")

    def beneath(self, sums, start, name="calls"):
        return {chain.removeprefix(f"{start} "): count
                for chain, count in column(sums, name).items() if chain.startswith(f"{start} ")}


class ClosedForm(TreeCase):
    @each(*VMS)
    def test_virtual_calls_reach_their_real_targets(self, vm):
        n = 100 if vm == ZERO else 250000
        dump, sums = self.shape("virtual", 4 * n, vm)
        calls = {chain: count for chain, count in self.beneath(sums, "main virtual").items()
                 if "<init>" not in chain}
        self.assertEqual(calls, {
            "Triangle.sides": n, "Triangle.sides leaf": n, "Square.sides": 2 * n,
            "Square.sides Triangle.sides": 2 * n, "Square.sides Triangle.sides leaf": 2 * n,
            "Square.sides leaf": 2 * n, "lambda$virtual$0": n, "lambda$virtual$0 twig": n,
            "lambda$virtual$0 twig leaf": 2 * n})
        own_code, total = (self.beneath(sums, "main virtual", name)
                           for name in ("bytecodes", "total"))
        self.assertEqual([own_code["lambda$virtual$0 twig"], total["lambda$virtual$0 twig"],
                          own_code["Square.sides"], total["Square.sides"]],
                         [6 * n, 14 * n, 4 * 2 * n, (4 + 3 + 4 + 4) * 2 * n])
        self.assertEqual({caller: count for (caller, callee), count in self.arcs(dump).items()
                          if callee == "Triangle.sides"},
                         {"virtual": n, "Square.sides": 2 * n})

    @each(*VMS)
    def test_exceptions_through_many_frames_and_from_super(self, vm):
        n = 10 if vm == ZERO else 3000
        _, sums = self.shape("exceptions", 10 * n, vm)
        middle = "Derived.<init> Middle.<init>"
        self.assertEqual(self.beneath(sums, "main exceptions"), {
            **{" ".join(["outer"] * depth): 10 * n for depth in range(1, 32)},
            "outer " * 31 + "inner": 10 * n, "Derived.<init>": 20 * n, middle: 20 * n,
            f"{middle} inner": 4 * n, f"{middle} Base.<init>": 16 * n,
            f"{middle} Base.<init> inner": 16 * n, "Derived.<init> leaf": 8 * n, "leaf": 17 * n})
        self.assertEqual(column(sums, "calls")["main leaf"], 1)

    @each(MAIN, ZERO)
    def test_recursion_is_not_counted_twice(self, vm):
        dump, sums = self.shape("recursion", 22, vm)
        calls, leaves = 57313, 28657
        bytecodes = 6 * leaves + 13 * (calls - leaves)
        self.assertEqual(sum(self.beneath(sums, "main").values()), calls + 1)
        self.assertEqual(column(sums, "total")["main fib"], bytecodes)
        self.assertEqual(column(sums, "calls")["main" + " fib" * 11], 2 ** 10)
        methods = by_method(dump, "methods")
        self.assertLessEqual(methods["Paths.fib(I)I"]["total_ns"],
                             methods["Paths.main([Ljava/lang/String;)V"]["total_ns"])
        self.assertEqual([int(row["total_bytecodes"]) for row in dump.rows("calls")
                          if (short(row["caller"]), short(row["callee"])) == ("main", "fib")],
                         [bytecodes])

    @each(MAIN, ZERO)
    def test_a_full_tree_is_folded_and_loses_no_call(self, vm):
        depth = 21
        dump = self.profile_program(timed("Paths", "wide", depth), vm,
                                    options=[TIMES, "include=Paths"])
        self.assertIn("[folded]", self.bprof("report", dump.path).stdout)
        arcs = self.arcs(dump)
        half = 2 ** (depth - 1)
        self.assertEqual([arcs[caller, callee] for caller in ("left", "right")
                          for callee in ("left", "right")], [half, half, half - 1, half - 1])
        self.assertEqual(arcs["main", "leaf"], 1)


class Stepped(TreeCase):
    @each(*VMS)
    def test_exceptions_of_every_kind_pass_the_verifier(self, vm):
        self.assert_stepped(own("Throwing", 2), vm, "-Xverify:all")

    @each(MAIN, ZERO)
    def test_language_features_and_linkage_errors(self, vm):
        for program in own("Shapes", 2), linkage().given(2), timed("Paths", "exceptions", 10):
            self.assert_stepped(program, vm, options=[include(program)])

    @each(MAIN, ZERO)
    def test_odd_code_whose_exceptions_are_caught_without_probes(self, vm):
        program = random_code(3, 52).given(1)
        self.assert_stepped(program, vm, options=[include(program)])

    @each(jdk(8), MAIN, jdk(25))
    def test_the_same_in_compiled_code(self, vm):
        program = own("Throwing")
        dump = self.tree(program.given(3000), vm, "-Xbatch", options=[include(program)])
        self.assert_paths(program, extrapolate(program, vm, 3000), dump)

    @each(*VMS)
    def test_system_exit_from_deep_in_a_stack_beside_blocked_daemons(self, vm):
        self.assert_stepped(own("Ending", "exit", status=3), vm)

    @each(MAIN, ZERO)
    def test_native_threads_that_attach(self, vm):
        self.assert_stepped(own("Attach", TOOLS / ".libs" / "libattach.so"), vm)

    def test_a_real_library(self):
        self.assert_stepped(catalogue.rhino(), MAIN, "-Xverify:all")


class Threads(TreeCase):
    @each(*VMS)
    def test_stack_overflow_leaves_the_tree_in_step(self, vm):
        dump = self.tree(own("Overflow", 3), vm, "-Xss300k", options=["include=Overflow"])
        self.assertIn("caught 12 ", dump.process.stdout)
        self.assertEqual({arc: n for arc, n in self.arcs(dump).items() if arc[0] != arc[1]
                          and {"plain", "cleaned", "locked"} & set(arc)},
                         {("main", name): 3 for name in ("plain", "cleaned", "locked")})

    @each(MAIN, ZERO)
    def test_many_ended_threads_share_their_paths(self, vm):
        dump, sums = self.shape("threads", 2000, vm)
        self.assertEqual({chain: n for chain, n in column(sums, "total").items()
                          if chain.startswith("brief")},
                         {"brief": 2000 * 20, "brief twig": 2000 * 14, "brief twig leaf": 2000 * 8})
        self.assertLess(len({row["thread"] for row in nodes(dump)}), 300)

    def test_threads_shorter_than_the_interval_keep_their_time(self):
        dump = self.profile(*scene("brief"), options=[TIMES, "interval=10", "include=Scenes"])
        self.assertAlmostEqual(methods(dump)["Scenes.brief()V"], 700 * MS, delta=280 * MS)
        self.assertAlmostEqual(sum(methods(dump, "self_ns").values()),
                               sum(methods(dump, "self_ns", "--to", "60m").values()), delta=20 * MS)

    @each(*VMS)
    def test_a_dump_while_daemons_run(self, vm):
        _, sums = self.shape("running", 3, vm)
        calls = column(sums, "calls")
        self.assertIn(2 * calls["spin twig"] - calls["spin twig leaf"], range(2 * 3 + 1))
        self.assertEqual({chain for chain in calls if not chain.startswith(("main", "<clinit>"))},
                         {"spin", "spin twig", "spin twig leaf"})

    @each(*LOOM)
    def test_stacks_follow_virtual_threads_between_carriers(self, vm):
        program, n = moving(500), 500
        calls = column(paths(self.tree(program, vm), program.covers, short), "calls")
        expected = dict.fromkeys(["first", "first nap", "second", "second failing",
                                  "second failing nap", "parked", "parked pause",
                                  "parked pause before"], n)
        pauses = {"first": 2, "first nap": 1, "second": 1, "second failing nap": 1}
        for chain, times in pauses.items():
            for rest in "", " before", " after", " after echoInt":
                expected[f"{chain} pause{rest}"] = times * n
        self.assertEqual(calls, {**expected, "main": 1, "<clinit>": 1})

    @each(*LOOM)
    def test_a_dump_while_virtual_threads_take_turns(self, vm):
        program = virtual("running", 50)
        calls = column(paths(self.tree(program, vm), program.covers, short), "calls")
        self.assertEqual({chain for chain in calls if not chain.startswith(("main", "<clinit>"))},
                         {"running", "running brief"})
