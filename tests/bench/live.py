"""What live control costs H2: the pauses of start, dump and stop, and the speed after a stop."""
import statistics
import subprocess
import time

import harness
from measure import WORK, Failure, heading, row
from programs import HEAP, TARGETED, compiled

DUMPS = 10
WARM_UP, SETTLE = 18, 0.05  # seconds


class Subject:
    """A VM that runs Hiccups, and has no agent at first."""

    def __init__(self, process):
        self.process = process

    def read(self):
        """The longest pause and the best iteration or 0 since the last reading, in ms."""
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        figures = self.process.stdout.readline().split()
        if len(figures) != 2:
            raise Failure(f"Hiccups ended with {self.process.wait()}")
        return [int(ns) / 1e6 for ns in figures]

    def best_after(self, seconds):
        """On a slow machine it waits for two iterations, of which the second is a whole one."""
        self.read()
        times, end = [], time.monotonic() + seconds
        while time.monotonic() < end or len(times) < 2:
            time.sleep(1)
            times += [ms for ms in self.read()[1:] if ms]
        return min(times[1:])

    def cost(self, verb, *flags):
        """How long a command takes, and the longest pause meanwhile, in milliseconds."""
        self.read()
        began = time.monotonic()
        harness.run(harness.BPROF, verb, self.process.pid, *flags)
        took = (time.monotonic() - began) * 1000
        time.sleep(SETTLE)
        return took, self.read()[0]


def _cost_row(label, costs):
    took, pauses = zip(*costs)
    row(label, *(f"{ms:.0f} ms" for ms in (statistics.median(took), statistics.median(pauses),
                                           max(pauses))))
    return max(pauses)


def live_control(session):
    heading("Live control on H2",
            "A pause is the longest wait of a thread that sleeps for 1 ms at a time, so it holds\n"
            f"the collector's too. The agent is attached; status and dump are run {DUMPS} times.")
    h2, dump = TARGETED["h2"], WORK / "live.hprof"
    seconds = WARM_UP * session.patience
    path = compiled(("Hiccups", h2.main), h2.jars)
    words = [*session.vm.java, *session.flags, *HEAP, "-cp", path, "Hiccups", h2.main]
    with subprocess.Popen([str(word) for word in words], cwd=WORK, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        vm = Subject(process)
        before = vm.best_after(seconds)
        row("", "command", "median pause", "longest")
        _cost_row("start", [vm.cost("start", "--agent", session.agent, "--doe", "n")])
        during = vm.best_after(seconds)
        _cost_row("status (for comparison)", [vm.cost("status") for _ in range(DUMPS)])
        pause = _cost_row("dump", [vm.cost("dump", "-o", dump) for _ in range(DUMPS)])
        _cost_row("stop", [vm.cost("stop")])
        after = vm.best_after(seconds)
    if not any(name.startswith(h2.witness) for name in harness.Dump(dump).bytecodes):
        raise Failure(f"{dump} has no counts for {h2.witness}")
    print()
    row("", "before start", "measuring", "after stop")
    row("best iteration", *(f"{ms:.0f} ms" for ms in (before, during, after)))
    return [("a dump pauses H2 for less than 100 ms", pause < 100, f"{pause:.0f} ms at most"),
            ("full speed after stop, within 10%", after <= 1.1 * before, f"{after / before:.2f}x")]
