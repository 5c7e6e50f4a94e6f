"""How much slower the workloads run under each tool, once warm and from start to end."""
import dataclasses
import statistics
import unittest

from measure import BPROF, JACOCO, PLAIN, SAMPLES, heading, medians, row


@dataclasses.dataclass(frozen=True)
class Ratios:
    """Time against the plain run, by configuration."""
    warm: dict
    whole: dict


def _against_plain(seconds):
    return {name: seconds[name] / seconds[PLAIN] for name in seconds}


def _cells(session, ratios):
    return [f"{ratios[name]:.2f}x" for name in session.tools]


def _measure(session, name, workload):
    runs = session.compare(workload.arguments(workload.iterations), workload.witness)
    longer = session.but(repeats=session.long_runs).compare(
        workload.arguments(workload.long_iterations), workload.witness)
    warm = {config: min(min(run.iterations) for run in runs[config] + longer[config])
            for config in runs}
    whole = medians(runs, "seconds")
    plain = [run.seconds for run in runs[PLAIN]]
    spread = f"{(max(plain) - min(plain)) / whole[PLAIN]:.0%}" if len(plain) > 1 else "-"
    ratios = Ratios(_against_plain(warm), _against_plain(whole))
    row(name, f"{warm[PLAIN] * 1000:.1f} ms", *_cells(session, ratios.warm),
        f"{whole[PLAIN]:.2f} s", *_cells(session, ratios.whole), spread)
    return ratios


def _means(rows):
    return {name: statistics.geometric_mean(ratios[name] for ratios in rows) for name in rows[0]}


def table(session, title, workloads):
    """Measures and prints the workloads. Returns the Ratios of each that could run."""
    heading(title, f"Warm: the best iteration of {session.repeats} whole and {session.long_runs}"
            " long runs. Whole: the median wall time of the process.\n"
            "Spread: the range of the plain whole runs.")
    row("", *(f"{kind} {name}" for kind in ("warm", "whole") for name in (PLAIN, *session.tools)),
        "spread")
    results = {}
    for name, workload in workloads.items():
        try:
            results[name] = _measure(session, name, workload)
        except unittest.SkipTest as reason:
            row(name, f"skipped: {reason}")
    if results:
        means = geometric_means(results)
        row("geometric mean", "", *_cells(session, means.warm), "", *_cells(session, means.whole))
    return results


def geometric_means(results):
    return Ratios(_means([ratios.warm for ratios in results.values()]),
                  _means([ratios.whole for ratios in results.values()]))


def targets(results):
    """Yields (target, met, what was measured) for each target that `results` can decide."""
    means = geometric_means(results)
    if SAMPLES in means.warm:
        for kind, mean in ("warm code", means.warm[SAMPLES]), ("whole runs", means.whole[SAMPLES]):
            yield f"count=n, {kind}: mean at most 1.03x", mean <= 1.03, f"{mean:.3f}x"
    if BPROF not in means.warm:
        return
    warm, whole = means.warm[BPROF], means.whole[BPROF]
    yield "warm code: mean at most 1.35x", warm <= 1.35, f"{warm:.2f}x"
    if JACOCO in means.warm:
        ours, theirs = warm - 1, means.warm[JACOCO] - 1
        yield ("warm code: at most half of JaCoCo's overhead", ours <= theirs / 2,
               f"{ours:+.0%} against {theirs:+.0%}")
    worst, name = max((ratios.warm[BPROF], name) for name, ratios in results.items())
    yield "warm code: no workload above 1.8x", worst <= 1.8, f"{worst:.2f}x, {name}"
    yield "warm code: the goal, a mean of 1.1x", warm <= 1.1, f"{warm:.2f}x"
    yield "whole runs: mean at most 1.5x", whole <= 1.5, f"{whole:.2f}x"
