#!/usr/bin/env python3
"""Controls a busy VM at random for a long time, and checks every dump against the VM's own books.

The VM starts and ends threads, virtual ones too, and loads and unloads classes, while it is sampled
each millisecond. BPROF_BUILD names the build folder, and BPROF_JDKS further JDK homes.
"""
import argparse
import collections
import contextlib
import json
import random
import re
import signal
import statistics
import sys
import time
from pathlib import Path

sys.dont_write_bytecode = True  # the source tree may be read-only
sys.path.append(str(Path(__file__).resolve().parent.parent))
from control.live import JAR, WITNESS, LiveCase, classes  # noqa: E402
from harness import JDKS, TIMEOUT, Dump, agent, classpath, javac, jdk, run  # noqa: E402

# In the order of Churn's books, each with its number of instructions.
METHODS = {"Churn.steady(I)I": 8, "Churn.platform(I)I": 7, "Churn.virtual(I)I": 12,
           "Churn$Plugin.applyAsInt(I)I": 6}
# Most leave the bulk of the JDK alone, which makes a start quick enough to have many of them.
SOME = "--include Churn*:java.lang.*Thread*:java.lang.ClassLoader:java.util.concurrent.locks.*"
MODES = ("", "--cpu times", *(f"{SOME} {mode}" for mode in (
    "", "--cpu times", "--event wall", "--thread y", "--monitor y", "--heap sites",
    "--trace Churn.platform:Churn.virtual")))
VIRTUAL_PER_SECOND = 1000
VM_FLAGS = ("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:NativeMemoryTracking=summary",
            WITNESS)
# Memory is judged on a run of this many seconds or more: from its third quarter to its last, the
# usual figure may grow by so many megabytes, and by so many more for each stop. HotSpot keeps some
# memory whenever classes are changed, by any agent.
LONG_RUN = 600
MOST_GROWTH = {"agent's malloc": (4, 0), "VM's malloc": (4, 1), "VM's code": (8, 2),
               "resident": (12, 3)}


class Ledger:
    """The least and the most calls that each method can have in the profile.

    A request takes effect at some moment between its beginning and its end. If the work is paused
    for two requests in a row, the least and the most are the same.
    """

    def __init__(self):
        self.clear()
        self.since = None  # the moment from which it has been measuring

    def clear(self):
        self.bounds = [(0, 0)] * len(METHODS)

    def advance(self, moment, measuring):
        if self.since:
            self.bounds = [(low + max(0, end[0] - start[1]), high + end[1] - start[0])
                           for (low, high), start, end in zip(self.bounds, self.since, moment)]
        self.since = moment if measuring else None


class Soak:
    verbose = False

    def __init__(self, case, vm, seconds, seed, modes=MODES, flags=()):
        self.case, self.seconds, self.modes, self.deck = case, seconds, modes, []
        self.random = random.Random(seed)
        self.ledger, self.tally, self.memory = Ledger(), collections.Counter(), []
        self.paused, self.jcmd = False, vm.tool("jcmd")
        flags = [*VM_FLAGS, *flags]
        if vm.version >= 21:
            flags.append("-XX:+EnableDynamicAgentLoading")
        if seed % 2:
            flags.append(agent("start=n"))
        churn = javac(Path(__file__).resolve().parent / "Churn.java")
        self.vm = case.puppet(*flags, vm=vm, path=classpath(classes(), churn, JAR),
                              lifetime=seconds + 5 * TIMEOUT)
        self.vm.do(f"Churn.begin {VIRTUAL_PER_SECOND if vm.version >= 21 else 0}")

    def log(self, text):
        if self.verbose:
            print(f"{time.monotonic() - self.began:7.1f} s  {text}", flush=True)

    def books(self, name):
        return json.loads(self.vm.ask(f"Churn.{name}"))

    @contextlib.contextmanager
    def moment(self, measuring):
        done = self.books("done")
        yield
        self.ledger.advance(list(zip(done, self.books("begun"))), measuring)

    @property
    def measuring(self):
        return self.ledger.since is not None

    def pause(self, wanted):
        if wanted != self.paused:
            self.vm.do("Churn.pause" if wanted else "Churn.resume")
        self.paused = wanted

    def let_work(self):
        """Lets the work run for a moment, and may then pause it."""
        self.pause(False)
        time.sleep(self.random.uniform(0, min(1.5, self.seconds / 40)))
        self.pause(self.random.random() < 0.6)

    def check(self, dump):
        counts = collections.defaultdict(list)
        for (method, _, _), count in sorted(dump.instructions.items()):
            counts[method].append(count)
        self.case.assertEqual({name for name in dump.marked("inexact") if "Churn" in name}, set())
        for i, (method, length) in enumerate(METHODS.items()):
            found = (counts[method] + [0] * length)[:max(length, len(counts[method]))]
            low, high = self.ledger.bounds[i]
            self.case.assertTrue(low <= min(found) and max(found) <= high,
                                 f"{method} has {found}, not from {low} to {high}")
            self.tally["exact totals" if low == high else "bounded totals"] += high > 0
            self.ledger.bounds[i] = min(found), max(found)
        dump.path.unlink()

    def options(self):
        self.deck = self.deck or self.random.sample(self.modes, len(self.modes))
        mode = self.deck.pop()
        self.log(f"options: {mode}")
        return ["--interval", 1, "--doe", "n", *mode.split()]

    def dump(self):
        with self.moment(self.measuring):
            dump = self.case.fetch(self.vm)
        self.check(dump)

    def dump_by_api(self):
        with self.moment(self.measuring):
            self.vm.do("Api.dump api.hprof")
        self.check(Dump(self.case.tmp / "api.hprof"))

    def reset(self):
        with self.moment(True):
            self.case.control("reset", self.vm)
        self.ledger.clear()

    def stop(self):
        with self.moment(False):
            self.case.control("stop", self.vm)

    def start(self, *options):
        with self.moment(True):
            self.case.control("start", self.vm, *options)

    def stop_and_go_on(self):
        self.stop()
        self.let_work()
        self.dump()
        self.start()

    def attach(self):
        """Ends with a new profile, since `attach` has taken its own away."""
        self.stop()
        with self.moment(True):
            client = self.case.attach(self.vm, "-o", "attach.hprof", *self.options())
        self.ledger.clear()
        self.let_work()
        with self.moment(False):
            client.kill(signal.SIGINT)
            self.case.assertEqual(client.wait(), 0, client.stderr)
        self.check(Dump(self.case.tmp / "attach.hprof"))
        self.weigh()
        self.ledger.clear()
        self.start(*self.options())

    def weigh(self):
        """With the agent stopped and reset, what remains is what the run has left behind."""
        self.case.control("reset", self.vm)
        self.tally["classes unloaded"] = int(self.vm.ask("Churn.unloaded"))
        allocated = int(self.vm.ask("Witness.memory"))
        status = Path(f"/proc/{self.vm.pid}/status").read_text()
        tracked = run(self.jcmd, self.vm.pid, "VM.native_memory").stdout
        by_vm = sum(map(int, re.findall(r"(?:malloc|arena|overhead)=(\d+)KB", tracked))) / 1024
        self.memory.append((time.monotonic(), {
            "agent's malloc": allocated / 2 ** 20 - by_vm,
            "VM's malloc": by_vm,
            "VM's code": int(self.vm.ask("Churn.code")) / 2 ** 20,
            "resident": int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1024}))
        self.log(", ".join(f"{kind} {mb:.1f} MB" for kind, mb in self.memory[-1][1].items()))

    def steps(self):
        """Each kind once, and then at random."""
        weights = {self.dump: 16, self.reset: 4, self.dump_by_api: 4, self.stop_and_go_on: 1,
                   self.attach: 3}
        yield from weights
        while time.monotonic() < self.began + self.seconds:
            yield from self.random.choices(list(weights), weights.values())

    def run(self):
        self.began = time.monotonic()
        self.start(*self.options())
        for step in self.steps():
            self.let_work()
            self.log(step.__name__)
            step()
            self.tally[step.__name__] += 1
        self.pause(True)
        self.reset()
        done = self.books("done")
        while any(0 < before == now for before, now in zip(done, self.books("done"))):
            self.let_work()
        self.pause(True)
        self.dump()
        _, *totals = self.books("done")
        self.tally.update(dict(zip(("platform threads", "virtual threads", "loaders"), totals)))
        self.case.assert_unharmed(self.vm)
        self.case.assertEqual(self.vm.stderr, "")

    def quarters(self, kind):
        """The median megabytes in each quarter of the run."""
        parts = collections.defaultdict(list)
        for when, figures in self.memory:
            parts[min(3, int((when - self.began) * 4 / self.seconds))].append(figures[kind])
        return [statistics.median(part) for part in parts.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seconds", type=float, help=f"how long; memory is judged from {LONG_RUN} on")
    add("--jdk", type=int, default=max(vm.version for vm in JDKS if vm.home))
    add("--seed", type=int, default=0, help="with an odd one, the VM is launched with the agent")
    add("--mode", action="append", help="only these options for a start, as in --mode='--cpu off'")
    add("--flags", default="", help="VM flags, as in --flags=-XX:+UseZGC")
    add("-v", "--verbose", action="store_true", help="print each step")
    arguments = parser.parse_args()
    Soak.verbose = arguments.verbose
    case = LiveCase()
    case.setUp()
    try:
        soak = Soak(case, jdk(arguments.jdk), arguments.seconds, arguments.seed,
                    arguments.mode or MODES, arguments.flags.split())
        soak.run()
    finally:
        case.doCleanups()
    for name, count in soak.tally.items():
        print(f"{name:<20}{count:>10,}")
    grown = []
    stops = (2 * soak.tally["attach"] + soak.tally["stop_and_go_on"]) / 4
    for kind, (most, per_stop) in MOST_GROWTH.items():
        quarters = soak.quarters(kind)
        print(f"{kind + ', MB':<20}" + "".join(f"{mb:10.1f}" for mb in quarters))
        if arguments.seconds >= LONG_RUN and quarters[-1] - quarters[-2] > most + stops * per_stop:
            grown.append(kind)
    return f"memory grows: {', '.join(grown)}" if grown else 0


if __name__ == "__main__":
    sys.exit(main())
