"""Every count equals that of single-stepping: on samples, awkward programs and real libraries."""
import collections
import re

from harness import JDKS, MAIN, SAMPLES, VMS, VM_TESTS, ZERO, each, javac, jdk
from vm import catalogue
from vm.catalogue import ecj, linkage, own, random_code, random_java, sample, seeds
from vm.stepping import ExactCase, step


class Samples(ExactCase):
    def check_expectations(self, source, vm):
        dump = self.profile_program(sample(source.stem), vm, options=[f"include={source.stem}"])
        actual = dump.totals("lines", lambda row: int(row["line"]))
        expected = {number: int(found[1])
                    for number, line in enumerate(source.read_text().splitlines(), 1)
                    if (found := re.search(r"// expect (\d+)", line))}
        self.assertTrue(expected)
        self.assertEqual({line: actual[line] for line in expected}, expected)

    @each(*JDKS)
    def test_lines_run_as_often_as_their_comments_expect(self, vm):
        for source in SAMPLES.glob("*.java"):
            with self.subTest(source.stem):
                self.check_expectations(source, vm)

    def test_single_stepping_agrees_with_arithmetic(self):
        truth, _ = step(sample("Readings"), MAIN)
        ran = [count for (method, _, opcode), count in truth.instructions.items()
               if ".average(" in method and opcode in ("invokestatic", "idiv", "ireturn")]
        self.assertEqual(ran, [800, 600, 600, 400])

    @each(MAIN, ZERO)
    def test_equal_single_stepping(self, vm):
        for program in sample("Demo", 1), sample("Sieve"), sample("Readings"), \
                sample("Workers", 1000):
            self.assert_exact(program, vm)


class Exceptions(ExactCase):
    @each(*VMS)
    def test_counts_stop_at_the_instruction_that_throws(self, vm):
        self.assert_exact(own("Throwing", 2), vm, "-Xint")
        self.assert_exact_by_default(own("Throwing", 2), vm)

    @each(*JDKS)
    def test_counts_stop_there_in_compiled_code_too(self, vm):
        self.assert_exact_when_hot(own("Throwing"), vm, 3000)

    @each(*VMS)
    def test_finally_as_a_subroutine(self, vm):
        classes = ecj(VM_TESTS / "programs" / "Throwing.java")
        dump = self.assert_exact(own("Throwing", 2).but(path=(classes,)), vm)
        self.assertLessEqual({"jsr", "ret"}, {opcode for _, _, opcode in dump.instructions})

    @each(*VMS)
    def test_linkage_errors(self, vm):
        dump = self.assert_exact(linkage().given(2), vm)
        self.assertEqual(dump.process.stdout.count("Error\n"), 14)

    def test_linkage_errors_in_compiled_code(self):
        self.assert_exact_when_hot(linkage(), MAIN, 3000)


class Language(ExactCase):
    @each(*VMS)
    def test_switches_lambdas_loops_and_resources(self, vm):
        self.assert_exact(own("Shapes", 2), vm, "-Xint")

    @each(*JDKS)
    def test_the_same_in_compiled_code(self, vm):
        self.assert_exact_when_hot(own("Shapes"), vm, 5000)

    @each(*JDKS)
    def test_class_files_of_the_vms_own_version(self, vm):
        source = VM_TESTS / "programs" / "Shapes.java"
        classes = javac(source, release=vm.version, flags=("-g:none",))
        self.assert_exact_by_default(own("Shapes", 2).but(path=(classes,)), vm)

    @each(*JDKS)
    def test_loops_replaced_on_the_stack_and_then_deoptimised(self, vm):
        dump = self.assert_exact_when_hot(own("Surprises"), vm, 5000)
        for method in "rareBranch", "runsOffTheEnd", "newSubclass":
            self.assertRegex(dump.process.stdout, rf"%.* 4 +Surprises::{method} .*made not entrant")


class OtherCompilers(ExactCase):
    def check(self, program, vm):
        self.assert_exact(program.given(2), vm)
        if vm == MAIN:
            self.assert_exact_when_hot(program.but(patterns=program.patterns[:1]), vm, 3000)

    @each(jdk(8), MAIN, jdk(25), ZERO)
    def test_kotlin(self, vm):
        self.check(catalogue.kotlin(), vm)

    @each(jdk(8), MAIN, jdk(25), ZERO)
    def test_scala(self, vm):
        self.check(catalogue.scala(), vm)

    @each(jdk(11), MAIN, jdk(25))
    def test_clojure(self, vm):
        self.check(catalogue.clojure(), vm)


class Libraries(ExactCase):
    def check(self, program, vm):
        self.assert_exact(program, vm)
        if vm != ZERO:
            self.assert_exact_by_default(program, vm)

    @each(MAIN, jdk(25), ZERO)
    def test_h2(self, vm):
        self.check(catalogue.h2(), vm)

    @each(jdk(8), MAIN, ZERO)
    def test_rhino(self, vm):
        self.check(catalogue.rhino(), vm)

    @each(MAIN, jdk(21), ZERO)
    def test_commons_compress(self, vm):
        self.check(catalogue.compress(), vm)

    @each(jdk(11), MAIN, ZERO)
    def test_commons_math(self, vm):
        self.check(catalogue.math(), vm)

    @each(*VMS)
    def test_classes_of_the_jdk(self, vm):
        patterns = ("java.util.TreeMap*", "java.util.PriorityQueue*", "java.util.BitSet",
                    "java.util.LinkedList*", "java.util.DualPivotQuicksort", "java.util.regex.*",
                    "java.math.BigDecimal", "java.math.MutableBigInteger", "java.util.Random*")
        self.assert_exact(own("UsesJdk", "library", 2).but(patterns=patterns), vm, "-Xint")


class RandomPrograms(ExactCase):
    def check(self, vm, make):
        for seed in seeds(vm):
            with self.subTest(seed=seed):
                self.assert_exact(make(seed).given(1), vm)

    @each(*VMS)
    def test_from_javac(self, vm):
        self.check(vm, lambda seed: random_java(seed, javac))

    @each(*VMS)
    def test_from_ecj_with_subroutines(self, vm):
        self.check(vm, lambda seed: random_java(seed + 1000, ecj))

    @each(*VMS)
    def test_irreducible_with_frames(self, vm):
        self.check(vm, lambda seed: random_code(seed, 52))

    @each(*VMS)
    def test_irreducible_without_frames(self, vm):
        self.check(vm, lambda seed: random_code(seed + 1000, (46, 49, 50)[seed % 3]))


class RandomProgramsWhenHot(ExactCase):
    @each(*JDKS)
    def test_from_javac(self, vm):
        for seed in seeds(vm):
            self.assert_exact_when_hot(random_java(seed, javac), vm, 1000)

    @each(MAIN, jdk(25))
    def test_irreducible(self, vm):
        for seed in seeds(vm):
            self.assert_exact_when_hot(random_code(seed, 52), vm, 500)


class Totals(ExactCase):
    @each(MAIN, ZERO)
    def test_the_opcode_histogram_adds_up_the_instructions(self, vm):
        dump = self.profile_program(own("Throwing", 2), vm)
        histogram = collections.Counter()
        for (_, _, opcode), count in dump.instructions.items():
            histogram[opcode] += count
        self.assertEqual(dump.totals("opcodes", lambda row: row["opcode"]), histogram)
        self.assertEqual(dump.bytecodes.total(), histogram.total())

    def test_counts_go_past_32_bits(self):
        source = self.tmp / "Long32.java"
        source.write_text("""class Long32 { public static void main(String[] args) {
            int x = 1;
            for (int i = 0; i < 5; i++) for (int j = 0; j < 1 << 30; j++) x ^= j;
            System.out.println(x); } }""")
        counts = self.profile("-cp", javac(source), "Long32").instructions
        self.assertEqual([count for (method, _, opcode), count in counts.items()
                          if method.startswith("Long32.") and opcode == "ixor"], [5 << 30])
