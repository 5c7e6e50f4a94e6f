"""Compares bprof's counts with those of step.c, which single-steps the unmodified program."""
import collections
import dataclasses

from harness import MAIN, ZERO, Case, built, run
from vm.catalogue import TOOLS

STEP = TOOLS / ".libs" / "libstep.so"


@dataclasses.dataclass
class Counts:
    instructions: collections.Counter
    pairs: collections.Counter
    calls: collections.Counter
    paths: collections.Counter  # by (the chain of methods, "calls" or "bytecodes")


def step(program, vm):
    """Returns the true Counts and the program's output."""
    vm = MAIN if vm == ZERO else vm

    def make(folder):
        done = run(vm.tool("java"), f"-agentpath:{STEP}={folder}/rows,{':'.join(program.patterns)}",
                   "-XX:-RewriteFrequentPairs", *program.command(), status=program.status)
        (folder / "output").write_text(done.stdout)

    folder = built(("step", program, vm.home), make)
    counts = Counts(*(collections.Counter() for _ in range(4)))
    chains = {"0": ()}
    for line in (folder / "rows").read_text().splitlines():
        match line.split("\t"):
            case ["insn", method, bci, opcode, count]:
                counts.instructions[method, int(bci), opcode] += int(count)
            case ["pair", first, second, count]:
                counts.pairs[first, second] += int(count)
            case ["calls", method, count]:
                counts.calls[method] += int(count)
            case ["path", path, parent, method, calls, bytecodes]:
                chains[path] = (*chains[parent], method)
                counts.paths[chains[path], "calls"] += int(calls)
                counts.paths[chains[path], "bytecodes"] += int(bytecodes)
            case _:
                raise AssertionError(f"single-stepping is incomplete: {line}")
    return counts, (folder / "output").read_text()


def extrapolate(program, vm, rounds):
    """The Counts of more rounds than could be stepped, if each after the first is the same."""
    one, two = (vars(step(program.given(n), vm)[0]).values() for n in (1, 2))
    return Counts(*(collections.Counter({key: a[key] + (rounds - 1) * (b[key] - a[key])
                                         for key in b}) for a, b in zip(one, two)))


def drop_empty_initialisers(truth, dump):
    """Some VMs never call a class initialiser that only returns. With a probe, it is called."""
    for method, bci, opcode in list(dump.instructions):
        if method.endswith(".<clinit>()V") and (bci, opcode) == (0, "return") \
                and method not in truth.calls:
            del dump.instructions[method, bci, opcode], dump.calls[method]


def include(program):
    return "include=" + ":".join(program.patterns)


class ExactCase(Case):
    def profile_program(self, program, vm=MAIN, *flags, options=()):
        return self.profile(*flags, *program.command(), vm=vm, options=options,
                            status=program.status)

    def assert_same(self, expected, actual, dump):
        wrong = [f"{key}: {actual[key]}, but should be {expected[key]}"
                 for key in sorted({*expected, *actual}) if expected[key] != actual[key]]
        if wrong:
            self.fail("\n".join([f"{len(wrong)} of {len(expected)} counts differ", *wrong[:12],
                                 " ".join(dump.process.args)]))

    def assert_counts(self, program, truth, dump, skipped=()):
        """Instructions and calls are exact. Just the methods in `skipped` are named instead."""
        self.assertGreater(len(truth.instructions), 5)
        self.assertEqual({name: reason for name, reason in dump.skipped.items()
                          if program.covers(name) and name not in skipped}, {})
        self.assertLessEqual(set(skipped), set(dump.skipped))
        drop_empty_initialisers(truth, dump)
        for view, name in ("instructions", lambda key: key[0]), ("calls", lambda key: key):
            expected, actual = (collections.Counter({
                key: count for key, count in getattr(source, view).items()
                if program.covers(name(key)) and (source is dump or name(key) not in skipped)})
                for source in (truth, dump))
            self.assert_same(expected, actual, dump)

    def assert_exact(self, program, vm=MAIN, *flags):
        """Profiles only the classes that are followed, so that pairs can be compared too."""
        truth, output = step(program, vm)
        dump = self.profile_program(program, vm, *flags, options=[include(program)])
        self.assertEqual(dump.process.stdout, output)
        self.assert_counts(program, truth, dump)
        self.assert_same(truth.pairs, dump.pairs, dump)
        return dump

    def assert_exact_by_default(self, program, vm=MAIN, *flags, skipped=()):
        """Profiles every class, as users do."""
        truth, output = step(program, vm)
        dump = self.profile_program(program, vm, *flags)
        self.assertEqual(dump.process.stdout, output)
        self.assert_counts(program, truth, dump, skipped)
        return dump

    def assert_exact_when_hot(self, program, vm, rounds, *flags):
        """Runs so long that C2 takes over, and checks that it did."""
        dump = self.profile_program(program.given(rounds), vm, "-Xbatch", "-XX:+PrintCompilation",
                                    *flags, options=[include(program)])
        self.assertRegex(dump.process.stdout, rf" 4 +{program.patterns[0].rstrip('*')}\S*::")
        truth = extrapolate(program, vm, rounds)
        self.assert_counts(program, truth, dump)
        self.assert_same(truth.pairs, dump.pairs, dump)
        return dump
