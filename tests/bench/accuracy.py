"""Whether bprof's shares of time are those that a program has when it is not profiled."""
import collections
import re
import tempfile

import harness
from measure import WORK, Failure, heading, row, timed
from programs import program

MIXES = {
    "loops": ("integers", "doubles", "memory"),
    "calls": ("tinyCalls", "longCalls"),
    "library": ("collections", "deflating", "integers"),
}
MODES = {"default": ("", 3), "cpu=times": ("cpu=times,", 5)}  # options, and the points allowed
ROUNDS = 30


def _shares(times):
    total = sum(times.values())
    if not total:
        raise Failure("no time was measured")
    return {part: 100 * time / total for part, time in times.items()}


def _truth(runs):
    times = collections.Counter()
    for run in runs:
        times.update({part: int(ns) for part, ns in re.findall(r"^part (\w+) (\d+)$", run.stdout,
                                                               re.M)})
    return _shares(times)


def _measure(session, parts, folder):
    """Returns the true shares, and those of each mode. Plain runs come between the others."""
    def run(*flags):
        rounds = max(1, round(ROUNDS * session.patience))
        return timed([*session.vm.java, *flags, *session.flags, *program("Split", rounds, *parts)],
                     folder, session.echo)

    plain, found = [run()], {}
    for mode, (options, _) in MODES.items():
        dump = harness.Dump(f"{folder}/split.hprof")
        if run(f"-agentpath:{session.agent}={options}file={dump.path}").checksum != \
                plain[0].checksum:
            raise Failure(f"the results of Split differ with {mode}")
        totals = dump.totals("methods", lambda line: line["method"], "total_ns")
        found[mode] = _shares({part: totals[f"Split.{part}()J"] for part in parts})
        plain.append(run())
    return _truth(plain), found


def accuracy(session):
    heading("Accuracy", "Each part's share of total time. The truth is the thread's CPU clock, read"
            " by the program in three plain runs.")
    row("", "truth", *MODES)
    errors = {mode: [] for mode in MODES}
    for mix, parts in MIXES.items():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            truth, found = _measure(session, parts, folder)
        for part in parts:
            row(f"{mix}: {part}", *(f"{shares[part]:.1f}%" for shares in (truth, *found.values())))
            for mode in MODES:
                errors[mode].append((abs(found[mode][part] - truth[part]), f"{mix}: {part}"))
    for mode, (_, allowed) in MODES.items():
        error, where = max(errors[mode])
        yield (f"accuracy, {mode}: each share within {allowed} points", error <= allowed,
               f"{error:.1f}, {where}")
