"""What the JIT does for a program, it still does under bprof. -Xbatch makes that repeatable."""
import re

from harness import JDKS, MAIN, VM_TESTS, each, javac, jdk
from vm import catalogue
from vm.catalogue import ecj, odd, own, random_code, random_java, seeds
from vm.stepping import ExactCase

C1 = ("-XX:TieredStopAtLevel=1",)
C2 = ("-XX:-TieredCompilation",)
PROBES = ("java.lang.Bprof*", "*.misc.Unsafe")
TASK = re.compile(r"^ *\d+ +(\d+) ([ %sb!n]{5,}) (?:\d +)? *(\S+::\S+) (.*)", re.M)


def compiled(output):
    """From PrintCompilation: (method, whether on-stack) for each compilation that succeeded."""
    tasks = TASK.findall(output)
    failed = {number for number, _, _, rest in tasks if "COMPILE SKIPPED" in rest}
    return {(method, "%" in marks) for number, marks, method, _ in tasks if number not in failed}


def left_to_c2(output):
    """The methods that hit one of C1's two known limits. compare_everything has C2 take them."""
    return {method for _, _, method, rest in TASK.findall(output)
            if "out of virtual registers" in rest or "error while joining" in rest}


class JitCase(ExactCase):
    def compare(self, program, vm, *flags):
        """Asserts that the methods followed compile no worse, and returns those that did."""
        commands = [*(f"compileonly,{pattern}::*" for pattern in (*program.patterns, *PROBES)),
                    *(f"dontinline,{pattern}::*" for pattern in program.patterns)]
        flags = ("-Xbatch", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet",
                 *(f"-XX:CompileCommand={command}" for command in commands), *flags)
        output = self.profile_program(program, vm, *flags).process.stdout
        plain = self.java(*flags, *program.command(), vm=vm).stdout
        before = {(method, osr) for method, osr in compiled(plain)
                  if program.covers(method.partition("::")[0])}
        kept = before & compiled(output)
        self.assertGreater(len(kept), 0.95 * len(before))
        # -Xcomp compiles an override only if a call site happens to resolve to it first. The VM
        # reports every refusal but that of a huge method, so other absences are of that kind.
        long = {method for _, _, method, rest in TASK.findall(plain)
                if re.search(r"\(\d{4,} bytes", rest)}
        lost = {method for method, _ in before - kept if method in long or f"{method} " in output}
        if C1[0] in flags and "-Xcomp" in flags:
            lost -= left_to_c2(output)
        self.assertEqual(lost, set(), [line for line in output.splitlines()
                                       if lost & set(line.split()) and "SKIPPED" in line][:20])
        return kept

    def compare_everything(self, program, vm):
        for compiler in C1, C2:
            self.compare(program, vm, "-Xcomp", *compiler)


class EveryMethodCompiles(JitCase):
    @each(*JDKS)
    def test_with_locks_handlers_and_constructors(self, vm):
        self.compare_everything(own("Throwing", 1), vm)
        self.compare_everything(own("Shapes", 1), vm)

    @each(jdk(8), MAIN, jdk(25))
    def test_with_subroutines(self, vm):
        classes = ecj(VM_TESTS / "programs" / "Throwing.java")
        self.compare_everything(own("Throwing", 1).but(path=(classes,)), vm)

    @each(jdk(8), MAIN, jdk(25))
    def test_from_kotlin(self, vm):
        self.compare_everything(catalogue.kotlin().given(1), vm)

    @each(jdk(8), MAIN, jdk(25))
    def test_from_scala(self, vm):
        self.compare_everything(catalogue.scala().given(1), vm)

    def test_from_clojure(self):
        self.compare_everything(catalogue.clojure().given(1), MAIN)

    @each(jdk(8), MAIN, jdk(25))
    def test_of_random_programs(self, vm):
        for seed in seeds(vm):
            with self.subTest("javac", seed=seed):
                self.compare_everything(random_java(seed, javac).given(1), vm)
            with self.subTest("irreducible", seed=seed):
                self.compare_everything(random_code(seed, 52).given(1), vm)

    def test_of_libraries(self):
        for program in catalogue.h2(), catalogue.rhino(), catalogue.compress():
            self.compare_everything(program, MAIN)


class HotCode(JitCase):
    @each(*JDKS)
    def test_a_method_that_probes_push_past_8000_bytes_is_compiled(self, vm):
        self.assertIn(("NearlyHuge::hot", False),
                      self.compare(odd("NearlyHuge").given(2000), vm, *C2))

    @each(*JDKS)
    def test_long_loops_are_replaced_on_the_stack_also_under_a_lock(self, vm):
        for compiler in C1, C2:
            self.assertLessEqual({(f"Hot::{name}", True) for name in
                                  ("longLoop", "longLoopUnderLock", "locksInLongLoop")},
                                 self.compare(own("Hot"), vm, *compiler))

    @each(*JDKS)
    def test_small_methods_are_inlined_and_their_objects_never_allocated(self, vm):
        """A million objects would take 24 MB."""
        for process in (self.java("-Xbatch", *own("Hot").command(), vm=vm),
                        self.profile_program(own("Hot"), vm, "-Xbatch").process):
            self.assertLess(int(process.stdout.split()[1]), 100000, process.args)
