"""count=step on HotSpot: it agrees with rewriting, and with the tests' own stepping agent."""
import collections
import re

from control.live import UNIT, LiveCase
from harness import JDKS, MAIN, ROOT, ZERO, agent, each, javac, jdk
from vm import catalogue
from vm.catalogue import Program, own, random_code, sample
from vm.stepping import ExactCase, include, step

PROGRAMS = ROOT / "tests" / "step" / "programs"


def stepped():
    return Program(path=(javac(PROGRAMS / "Stepped.java"),), words=("Stepped",),
                   patterns=("Stepped*",))


def chains(dump):
    """Calls and bytecodes by call path, leaving out the nodes that have no bytecodes."""
    sums, stack = collections.Counter(), []
    for row in dump.rows("tree"):
        stack[int(row["depth"]):] = [row["method"]]
        if int(row["self_bytecodes"] or 0):
            sums[tuple(stack), "calls"] += int(row["calls"])
            sums[tuple(stack), "bytecodes"] += int(row["self_bytecodes"])
    return sums


class StepCase(ExactCase):
    def both(self, program, vm, *options):
        """The dumps of rewriting and of stepping."""
        return [self.profile_program(program, vm, options=[how, *options])
                for how in ("count=y", "count=step")]

    def assert_agree(self, program, vm=MAIN, *options):
        rewritten, dump = self.both(program, vm, include(program), *options)
        self.assertEqual(dump.process.stdout, rewritten.process.stdout)
        self.assertGreater(len(dump.instructions), 5)
        for view in "instructions", "calls", "pairs":
            self.assert_same(getattr(rewritten, view), getattr(dump, view), dump)
        return rewritten, dump


class SameAsRewriting(StepCase):
    @each(*JDKS, ZERO)
    def test_steps_that_are_withheld_hidden_or_switched_off(self, vm):
        self.assert_agree(stepped(), vm)

    @each(jdk(8), MAIN, jdk(25))
    def test_exceptions(self, vm):
        self.assert_agree(own("Throwing", 2), vm)

    def test_linkage_errors(self):
        self.assert_agree(catalogue.linkage().given(2))

    def test_random_code_with_subroutines(self):
        self.assert_agree(random_code(1001, 49).given(1))

    def test_a_library(self):
        self.assert_agree(catalogue.math())

    def test_listings(self):
        rewritten, dump = self.assert_agree(own("Shapes", 2), MAIN, "cpu=off")
        for view in "lines", "opcodes":
            self.assertCountEqual(dump.rows(view), rewritten.rows(view))
        # A branch to the very next instruction makes the same step whether it is taken or not.
        self.assertCountEqual(dump.rows("branches"), [
            {**row, "taken": "", "ratio": ""} if row["opcode"].startswith("if")
            and int(row["target"]) == int(row["bci"]) + 3 else row
            for row in rewritten.rows("branches")])
        listings = [self.bprof("annotate", "Shapes.*", "--show", "code", one.path).stdout
                    for one in (rewritten, dump)]
        self.assertIn("invokedynamic", listings[0])
        self.assertEqual(*(re.sub(r"  \(taken.*", "", text[text.index("Shapes"):]).splitlines()
                           for text in listings))

    def test_threads(self):
        rewritten, dump = self.assert_agree(sample("Workers", 1000), MAIN, "thread=y")
        totals = [one.totals("threads", lambda row: row["thread"], "bytecodes")
                  for one in (rewritten, dump)]
        self.assertEqual(*totals)
        self.assertGreater(len(totals[0]), 2)
        for name in totals[0]:
            self.assertEqual(*(one.totals("instructions", lambda r: (r["method"], r["bci"]),
                                          "count", "--thread", name) for one in (rewritten, dump)))

    def test_call_paths(self):
        for program in stepped(), own("Throwing", 2):
            rewritten, dump = self.assert_agree(program, MAIN, "cpu=times", "natives=n")
            self.assertGreater(len(chains(dump)), 20)
            self.assert_same(chains(rewritten), chains(dump), dump)

    @each(MAIN, jdk(25))
    def test_within(self, vm):
        _, dump = self.assert_agree(stepped().but(patterns=("Stepped*", "Outside")), vm,
                                    "within=Stepped.outing")
        self.assertEqual(dump.calls["Outside.spin(I)I"], 4 * 3)

    @each(jdk(21))
    def test_virtual_threads(self, vm):
        source = PROGRAMS / "Parking.java"
        program = Program(path=(javac(source, release=21),), words=("Parking",),
                          patterns=("Parking*",))
        rewritten, dump = self.assert_agree(program, vm)
        everything = self.profile_program(program, vm, options=["count=step"])
        self.assertEqual({key: count for key, count in everything.instructions.items()
                          if program.covers(key[0])}, dump.instructions)


class EverythingStepped(StepCase):
    @each(jdk(8), MAIN)
    def test_equals_the_stepping_agent_of_the_tests(self, vm):
        for program in stepped(), own("Throwing", 2):
            truth, output = step(program, vm)
            checks = ["-Xcheck:jni"] if vm.version > 8 else []  # 8 finds fault with its own code
            dump = self.profile_program(program, vm, *checks, options=["count=step"])
            self.assertEqual(dump.process.stdout, output)
            counted = collections.Counter({key: count for key, count in dump.instructions.items()
                                           if program.covers(key[0])})
            self.assert_same(truth.instructions, counted, dump)
            self.assertIn("java.lang.ClassLoader.loadClass(Ljava/lang/String;)Ljava/lang/Class;",
                          dump.calls)


class Live(LiveCase):
    @each(jdk(8), MAIN, jdk(25))
    def test_only_what_runs_between_start_and_stop_counts(self, vm):
        puppet = self.puppet(agent("count=step", "start=n"), vm=vm)
        puppet.do("work 200000")  # so that it is compiled
        for words, calls in ((["start"], 20), (["stop"], 20), (["start"], 40), (["reset"], 20),
                             (["stop"], 20), (["start", "--within", "Puppet.unit"], 20),
                             (["stop"], 20), (["start", "--include", "Puppet"], 20)):
            self.control(words[0], puppet, *words[1:])
            puppet.do("work 20")
            dump = self.fetch(puppet)
            self.assertEqual([dump.calls[UNIT], dump.bytecodes[UNIT]], [calls, 10 * calls], words)
        self.assertEqual(puppet.finish(), (0, ""))

    def test_a_vm_that_was_not_prepared_says_how_to(self):
        self.refused("count=step,start=n", "start", self.puppet(), "--count", "step")

    def test_traces_are_refused(self):
        done = self.java(agent("count=step", "trace=A.b"), "-version", status=1)
        self.assertIn("trace= needs probes", done.stderr)
