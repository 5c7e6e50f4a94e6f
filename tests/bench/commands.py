"""The command: every view, export, diff and merge, on a tiny, a large and a tenfold dump."""
import re
import statistics
import tempfile
from pathlib import Path

import harness
from measure import WORK, heading, row, timed

STATED, TENFOLD = "1M paths", "10M paths"
SIZES = {"tiny": (50, 1000), STATED: (50_000, 1_000_000), TENFOLD: (500_000, 10_000_000)}
SECONDS = {"view": 1, "export": 3}
MOST_MB = 500
MIB = 1.048576  # in MB


def listed(verb):
    """The views or formats at the end of a verb's help."""
    return re.findall(r"^  (\w\S*)", harness.run(harness.BPROF, verb, "--help").stdout, re.M)


def jobs():
    """Yields a kind, a label and the command's arguments."""
    for view in listed("report"):
        for form in "table", "json":
            yield "view", f"{view} {form}", ("report", "--view", view, "--format", form, "old")
    yield "view", "tree tsv", ("report", "--view", "tree", "--format", "tsv", "old")
    yield "view", "annotate", ("annotate", "OrderService0", "old")
    for form in listed("export"):
        yield "export", f"export {form}", ("export", "--format", form, "-o", "out", "old")
    for form in "nps", "collapsed":
        yield "export", f"{form} of bytecodes", ("export", "--format", form, "--metric",
                                                 "bytecodes", "-o", "out", "old")
    for view in "methods", "instructions", "calls", "tree":
        yield "other", f"diff {view}", ("diff", "--view", view, "old", "new")
    yield "other", "diff html", ("diff", "-o", "out.html", "old", "new")
    yield "other", "merge 2", ("merge", "-o", "out", "old", "new")
    yield "other", "merge 6", ("merge", "-o", "out", *["old", "new"] * 3)


def prepare(folder, methods, paths):
    """Two runs of one program, and the source files that lcov and the page look for."""
    folder.mkdir()
    for run, name in enumerate(("old", "new")):
        harness.run(harness.need(harness.BUILD / "tests" / "compare" / "write-synthetic"),
                    folder / name, f"methods={methods}", f"paths={paths}", f"run={run}", "extras",
                    "traced")
    for line in harness.Dump(folder / "old").rows("classes"):
        package, number = re.match(r"(.*part\d+)\.\D+(\d+)", line["class"]).groups()
        source = folder / package.replace(".", "/") / f"Source{number}.java"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text("        sum += step(i);\n" * 310)
    return folder


def measure(session, folder, arguments, repeats):
    """The median seconds, and the most megabytes."""
    runs = [timed(["sh", "-c", 'exec "$@" >/dev/null', "sh", harness.BPROF, *arguments], folder,
                  session.echo) for _ in range(repeats)]
    (folder / "out").unlink(missing_ok=True)
    return statistics.median(run.seconds for run in runs), MIB * max(run.peak_mb for run in runs)


def targets(results):
    for kind, most in SECONDS.items():
        own = {label: sizes for (its_kind, label), sizes in results.items() if its_kind == kind}
        for index, limit, unit in (0, most, "s"), (1, MOST_MB, "MB"):
            worst, label = max((sizes[STATED][index], label) for label, sizes in own.items())
            yield f"any {kind} in under {limit} {unit}", worst < limit, \
                f"{worst:.3g} {unit}: {label}"
    growth = [(large / small, label) for (_, label), sizes in results.items() if TENFOLD in sizes
              for small, large in zip(sizes[STATED], sizes[TENFOLD])]
    if growth:
        worst, label = max(growth)
        yield ("ten times the size costs about 10x (at most 15x)", worst <= 15,
               f"median {statistics.median(ratio for ratio, _ in growth):.1f}x, "
               f"at most {worst:.1f}x: {label}")


def commands(session):
    """--quick leaves out the tenfold dump, which needs 8 GB of memory and 20 GB of disk."""
    heading("The command", "Median wall time and peak memory, which is at least this script's own. "
            "A dump has 20 paths\nto a method, and a sample, a traced call and an allocation site "
            "to ten paths.")
    sizes = [size for size in SIZES if size != TENFOLD or session.long_runs]
    results = {}
    with tempfile.TemporaryDirectory(dir=WORK) as top:
        folders = {size: prepare(Path(top) / size, *SIZES[size]) for size in sizes}
        row("", *(cell for size in sizes for cell in (size, "")))
        row("dump", *(cell for size in sizes
                      for cell in ("", f"{(folders[size] / 'old').stat().st_size / 1e6:.1f} MB")))
        for kind, label, arguments in jobs():
            results[kind, label] = figures = {
                size: measure(session, folders[size], arguments,
                              1 if size == TENFOLD else session.repeats) for size in sizes}
            row(label, *(cell for seconds, mb in figures.values()
                         for cell in (f"{seconds:.3f} s", f"{mb:.0f} MB")))
    return list(targets(results))
