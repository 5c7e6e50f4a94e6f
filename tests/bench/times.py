"""What cpu=times costs, beside JDK 25's method timing (JEP 520) and JDK 8's hprof.

The peers are too slow for a fixed amount of work, so each run here gets a fixed time.
"""
import dataclasses
import re
import statistics
import tempfile
import unittest
from pathlib import Path

import harness
from measure import WORK, Failure, heading, mentions, row, timed
from programs import DIVISOR, TARGETED

ENDLESS = 10 ** 9  # iterations
# JEP 520's probes call these. Asked to time them all, it overflows the stack as the VM starts.
TOO_BASIC = r"java\.lang\.(Object|Long|System|Thread).*"
GRACE = 6  # seconds to start, to end an iteration and to write a profile


@dataclasses.dataclass(frozen=True)
class Cost:
    """Time against the plain run. Without an iteration after the first, it is a lower bound."""
    ratio: float
    iterations: int

    @property
    def is_bound(self):
        return self.iterations < 2

    def __str__(self):
        return f"{'>' * self.is_bound}{self.ratio:.1f}x ({self.iterations})"


@dataclasses.dataclass(frozen=True)
class Trial:
    """One workload on one JDK. Its runs leave their files in `folder`."""
    session: object
    workload: object
    small: bool
    folder: Path

    def on(self, version):
        return dataclasses.replace(self, session=self.session.but(vm=harness.jdk(version)))

    def run(self, seconds, *flags, limited=False):
        seconds *= self.session.patience
        return timed([*self.session.vm.java, *flags, *self.session.flags,
                      f"-Dbench.millis={seconds * 1000:.0f}",
                      *self.workload.arguments(ENDLESS, self.small)],
                     self.folder, self.session.echo, limit=seconds + GRACE if limited else None)

    def cost(self, plain, run, measured):
        """`measured()` says whether the tool's output shows that it timed the library."""
        if not run.killed_at and run.checksum != plain.checksum:
            raise Failure(f"the results of {self.workload.main} differ")
        if not run.killed_at and not measured():
            raise Failure(f"a tool has no time for {self.workload.witness}")
        done = run.iterations
        if len(done) > 1:
            return Cost(min(done) / min(plain.iterations), len(done))
        began = re.search(r"^began (\d+)$", run.stdout, re.M)
        unfinished = run.killed_at - int(began[1]) / 1e9 - sum(done) if began else 0
        cold = [ours / theirs for ours, theirs in zip([*done, unfinished], plain.iterations)]
        return Cost(max(1, *cold), len(done))


def _bprof(trial, plain_seconds, seconds):
    """Returns the plain run, the cost, and the classes that ran."""
    dump = harness.Dump(trial.folder / "bprof.hprof")
    plain = trial.run(plain_seconds)
    run = trial.run(seconds, f"-agentpath:{trial.session.agent}=cpu=times,file={dump.path}")
    methods = {arc["callee"] for arc in dump.rows("calls") if arc["calls"]}
    cost = trial.cost(plain, run, lambda: any(trial.workload.witness in name for name in methods))
    return plain, cost, {name.partition("(")[0].rpartition(".")[0] for name in methods}


def _method_timing(trial, classes):
    """Its filter has no wildcards. It passes over some JDK classes by itself."""
    timeable = [name for name in classes if not re.fullmatch(TOO_BASIC, name)]
    settings, recording = trial.folder / "timing.jfc", trial.folder / "timing.jfr"
    settings.write_text(f"""<configuration version="2.0"><event name="jdk.MethodTiming">
        <setting name="enabled">true</setting><setting name="period">endChunk</setting>
        <setting name="filter">{';'.join(sorted(timeable))}</setting></event></configuration>""")

    def measured():
        text = harness.run(trial.session.vm.tool("jfr"), "print", recording).stdout
        return re.search(rf"{re.escape(trial.workload.witness)}.*\n\s*invocations = [1-9]", text)

    return trial.cost(trial.run(1.5), trial.run(
        5, f"-XX:StartFlightRecording:settings={settings},filename={recording}", limited=True),
        measured)


def _hprof(trial):
    if trial.workload.oldest_jdk > trial.session.vm.version:
        raise unittest.SkipTest("the library is too new")
    report = trial.folder / "hprof.txt"
    return trial.cost(trial.run(1.5),
                      trial.run(5, f"-agentlib:hprof=cpu=times,file={report}", limited=True),
                      lambda: mentions(report, trial.workload.witness))


def trials(session, small):
    for name, workload in TARGETED.items():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            yield name, Trial(session, workload, small, Path(folder))


def full_size(session):
    heading("cpu=times, the JDK included",
            "The best iteration in a fixed time. In brackets, how many iterations there were.")
    row("", "plain", "cpu=times")
    ratios = []
    for name, trial in trials(session, small=False):
        plain, cost, _ = _bprof(trial, 4, 12)
        row(name, f"{min(plain.iterations) * 1000:.1f} ms", str(cost))
        ratios.append(cost.ratio)
    mean = statistics.geometric_mean(ratios)
    row("geometric mean", "", f"{mean:.2f}x")
    yield "cpu=times: mean at most 5x", mean <= 5, f"{mean:.2f}x"
    yield "cpu=times: the goal, a mean of 2.5x", mean <= 2.5, f"{mean:.2f}x"


def _lead(peer, factor, ours, theirs):
    """The target is met only if every workload shows it."""
    lead, name = min((theirs[name].ratio / ours[name].ratio, name) for name in theirs)
    bound = "at least " if theirs[name].is_bound else ""
    return (f"cpu=times: {factor}x as fast as {peer} on each", lead >= factor,
            f"{bound}{lead:.1f}x, {name}; {len(theirs)} of {len(ours)} workloads")


def peers(session):
    heading("cpu=times beside JEP 520 on JDK 25 and hprof on JDK 8",
            f"With about 1/{DIVISOR} of the work: the best iteration in a fixed time, against that"
            " of the same JDK's plain run.\nIn brackets, how many iterations there were. A run that"
            " timed out before it had two gives a lower bound.")
    row("", "plain", "cpu=times", "JEP 520", "hprof")
    ours, theirs = {}, {"JEP 520": {}, "hprof": {}}
    for name, trial in trials(session, small=True):
        plain, ours[name], classes = _bprof(trial, 1.5, 4)
        for peer, measure in (("JEP 520", lambda: _method_timing(trial.on(25), classes)),
                              ("hprof", lambda: _hprof(trial.on(8)))):
            try:
                theirs[peer][name] = measure()
            except unittest.SkipTest:
                pass
        row(name, f"{min(plain.iterations) * 1000:.2f} ms", str(ours[name]),
            *(str(costs.get(name, "cannot run")) for costs in theirs.values()))
    for peer, factor in ("JEP 520", 4), ("hprof", 40):
        if theirs[peer]:
            yield _lead(peer, factor, ours, theirs[peer])
