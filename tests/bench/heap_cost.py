"""What heap= and monitor=y cost, against the default mode and against JDK 8's hprof."""
import statistics
import unittest

import harness
from measure import Config, Failure, heading, medians, mentions, row
from programs import DIVISOR, TARGETED, Workload
from times import trials

LOCKING = {"uncontended": Workload("Uncontended", "Uncontended", 40, 40), "h2": TARGETED["h2"]}


def _against_default(session, option, workloads):
    """Prints a table, and returns the mean ratios of warm code and of whole runs."""
    heading(f"{option} against the default mode", f"Warm: the best iteration of {session.repeats}"
            " whole runs. Whole: their median wall time.")
    row("", "warm default", "with it", "whole default", "with it")
    flag, dump = f"-agentpath:{session.agent}", "bprof-*.hprof"
    both = session.but(configs=(Config("", (flag,), dump),
                                Config(option, (f"{flag}={option}",), dump)))
    ratios = []
    for name, workload in workloads.items():
        runs = both.compare(workload.arguments(workload.iterations), workload.witness)
        warm = {config: min(min(run.iterations) for run in runs[config]) for config in runs}
        whole = medians(runs, "seconds")
        ratios.append((warm[option] / warm[""], whole[option] / whole[""]))
        row(name, f"{warm[''] * 1000:.1f} ms", f"{ratios[-1][0]:.2f}x", f"{whole['']:.2f} s",
            f"{ratios[-1][1]:.2f}x")
    warm, whole = map(statistics.geometric_mean, zip(*ratios))
    row("geometric mean", "", f"{warm:.2f}x", "", f"{whole:.2f}x")
    return ("warm code", warm), ("whole runs", whole)


def totals(session):
    for kind, mean in _against_default(session, "heap=totals", TARGETED):
        yield f"heap=totals, {kind}: adds at most 15%", mean <= 1.15, f"{mean - 1:+.0%}"


def monitors(session):
    for kind, mean in _against_default(session, "monitor=y", LOCKING):
        yield f"monitor=y, {kind}: within the noise, 3%", mean <= 1.03, f"{mean - 1:+.0%}"


def _sites_costs(trial):
    """Of heap=sites, the same with callers, and hprof's."""
    plain, report = trial.run(1), trial.folder / "sites.txt"
    ours = f"-agentpath:{trial.session.agent}=heap=sites,format=a"
    for flag in ours, f"{ours},depth=4", "-agentlib:hprof=heap=sites":
        report.unlink(missing_ok=True)
        run = trial.run(4, f"{flag},cutoff=0,file={report}", limited=not flag.startswith(ours))
        if not run.killed_at and not mentions(report, "SITES END"):
            raise Failure(f"{flag} wrote no sites")
        yield trial.cost(plain, run, lambda: mentions(report, trial.workload.witness))


def sites(session):
    heading("heap=sites beside hprof's, both on JDK 8",
            f"With about 1/{DIVISOR} of the work: the best iteration in a fixed time, against the"
            " plain run.\nIn brackets, how many iterations there were. hprof keeps four frames by"
            " default, as depth=4 does.")
    if not harness.jdk(8).home:
        raise unittest.SkipTest("BPROF_JDKS has no JDK 8")
    row("", "heap=sites", "depth=4", "hprof")
    leads = {"heap=sites": [], "heap=sites,depth=4": []}
    for name, trial in trials(session, small=True):
        if trial.workload.oldest_jdk <= 8:
            *ours, theirs = _sites_costs(trial.on(8))
            row(name, *map(str, ours), str(theirs))
            for lead, cost in zip(leads.values(), ours):
                lead.append((theirs.ratio / cost.ratio, name))
    for option, lead in leads.items():
        mean, (least, name) = statistics.geometric_mean(ratio for ratio, _ in lead), min(lead)
        yield (f"{option}: 10x as fast as hprof", mean >= 10,
               f"{mean:.1f}x; the least is {least:.1f}x, {name}")
