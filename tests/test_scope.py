"""within= counts exactly what runs beneath its methods, and memory= names what it leaves out."""
import collections

from harness import JDKS, LOOM, MAIN, VMS, ZERO, each
from vm.catalogue import own, sample
from vm.stepping import ExactCase

WITHIN = "within=Scopes$Work.phase"


def work(counts):
    return collections.Counter({key: count for key, count in counts.items()
                                if key[0].startswith("Scopes$Work.")})


class Within(ExactCase):
    def check(self, vm, *arguments, options=(), flags=()):
        """The truth is a plain profile of a run that does nothing outside."""
        truth = self.profile_program(own("Scopes", "only", *arguments, status=3), vm,
                                     options=["include=Scopes*"])
        dump = self.profile_program(own("Scopes", "all", *arguments, status=3), vm, *flags,
                                    options=[WITHIN, *options])
        self.assertGreater(len(work(truth.instructions)), 40)
        self.assert_same(work(truth.instructions), work(dump.instructions), dump)
        self.assertEqual({name for name in dump.bytecodes
                          if name.startswith("Scopes.") and ".lambda$" not in name}, set())
        self.assertEqual({name for name in dump.marked("inexact") if "Scopes" in name}, set())
        return dump

    @each(*VMS)
    def test_recursion_exceptions_threads_and_an_exit(self, vm):
        dump = self.check(vm, 12)
        self.assertEqual(dump.calls["java.lang.IllegalStateException.<init>()V"], 3)

    @each(*JDKS)
    def test_compiled_code(self, vm):
        self.check(vm, 20000, flags=["-Xbatch"], options=["include=Scopes*"])

    @each(*LOOM)
    def test_it_follows_virtual_threads(self, vm):
        for cpu in "samples", "times":
            self.check(vm, 4, "virtual", options=[f"cpu={cpu}"])

    @each(MAIN, ZERO)
    def test_paths_begin_at_the_method(self, vm):
        dump = self.check(vm, 12, options=["cpu=times"])
        callers = dump.totals("calls", lambda row: (row["caller"], row["callee"]), "calls")
        phase = "Scopes$Work.phase(ILjava/lang/Runnable;)I"
        self.assertEqual(callers[phase, phase], 12 + 20 + 2)
        self.assertEqual({caller for caller, callee in callers
                          if callee == "Scopes$Work.sum(I)I"}, {phase})

    def test_the_method_may_be_in_a_class_that_is_not_included(self):
        dump = self.profile_program(own("Scopes", "all", 12, status=3),
                                    options=[WITHIN, "include=java.lang.*"])
        self.assertEqual(dump.calls["java.lang.IllegalStateException.<init>()V"], 3)
        self.assertEqual({name.partition("(")[0] for name in dump.calls if "Scopes" in name
                          and dump.calls[name]}, {"Scopes$Work.phase"})

    def test_a_constructor_that_calls_another_is_named(self):
        dump = self.profile_program(own("Scopes", "constructors"),
                                    options=["within=Scopes$*.<init>"])
        self.assertEqual(dump.calls["Scopes$Work.square(I)I"], 3)
        self.assertIn("constructor", dump.skipped["Scopes$Derived.<init>()V"])

    def test_a_pattern_that_matches_nothing_is_named(self):
        dump = self.profile_program(own("Scopes", "constructors"), options=["within=phase"])
        self.assertEqual(dump.bytecodes, {})
        self.assertIn("within= matched no method; write Class.method", dump.skipped.values())


class Memory(ExactCase):
    def test_classes_past_the_cap_run_unchanged_and_are_named(self):
        program = sample("Readings")
        dump = self.profile_program(program, options=["memory=1m"])
        self.assertEqual(dump.process.stdout, self.java(*program.command()).stdout)
        self.assertEqual(dump.skipped["(later classes)"], "the cap of memory= was reached")
        self.assertTrue(dump.bytecodes)
