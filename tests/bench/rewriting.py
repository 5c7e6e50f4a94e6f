"""How fast crw rewrites Debian's jars, against JaCoCo's offline instrumenter."""
import statistics
import struct
import zipfile
from pathlib import Path

import harness
from measure import WORK, Failure, heading, jacoco_jar, row, timed

JARS = ("h2", "js", "lucene-core-8*", "commons-compress", "commons-math3")
PASSES = 15
FOLDER = WORK / "rewriting"
METHOD = f"""\
The classes of {len(JARS)} libraries, in one jar. Jar to jar is the median wall time of the command,
JaCoCo's VM start included, and both commands keep the compression of the input.
In memory is the rewriting alone: the first and the best of {PASSES} passes in one process."""


def _classes():
    classes = {}
    for name in JARS:
        with zipfile.ZipFile(harness.jar(name)) as jar:
            classes.update((entry, jar.read(entry)) for entry in jar.namelist()
                           if entry.endswith(".class") and not entry.startswith("META-INF/"))
    return classes


def _contents(path):
    with zipfile.ZipFile(path) as jar:
        return {entry.filename: entry.compress_type for entry in jar.infolist()}


def _alternate(session, commands, stdin=None):
    """Returns the Runs of each command."""
    rounds = [[timed(command, FOLDER, session.echo, stdin) for command in commands]
              for _ in range(session.repeats)]
    return zip(*rounds)


def _jar_to_jar(session, classes, level):
    """`level` is 0, or 6: JaCoCo stores what was stored, and deflates the rest at that level."""
    source, ours, theirs = FOLDER / "in.jar", FOLDER / "crw.jar", FOLDER / "jacoco" / "in.jar"
    with zipfile.ZipFile(source, "w", zipfile.ZIP_DEFLATED if level else zipfile.ZIP_STORED) as jar:
        for name, data in classes.items():
            jar.writestr(name, data)
    runs = _alternate(session, [
        [harness.need(harness.BUILD / "tests/vm/crw-jar"), "--level", level, source, ours],
        [*session.vm.java, "-jar", jacoco_jar("jacococli"), "instrument", source,
         "--dest", theirs.parent]])
    for output in (ours, theirs):
        if not _contents(source).items() <= _contents(output).items():
            raise Failure(f"{output} lacks classes of {source}, or is compressed differently")
    return [statistics.median(run.seconds for run in each) for each in runs]


def _in_memory(session, classes):
    """Returns each tool's seconds for the first pass, and for the best."""
    packed = FOLDER / "classes"
    packed.write_bytes(b"".join(struct.pack(">I", len(data)) + data for data in classes.values()))
    cli = jacoco_jar("jacococli")
    driver = harness.javac(Path(__file__).resolve().parent / "JacocoSpeed.java", libraries=(cli,))
    runs = list(_alternate(session, [
        [harness.need(harness.BUILD / "tests/bench/crw-speed"), PASSES],
        [*session.vm.java, "-cp", harness.classpath(driver, cli), "JacocoSpeed", PASSES]], packed))
    return ([statistics.median(run.iterations[0] for run in each) for each in runs],
            [min(min(run.iterations) for run in each) for each in runs])


def _report(label, seconds):
    ours, theirs = seconds
    row(label, f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{theirs / ours:.1f}x")
    return f"rewriting 5x as fast: {label}", theirs / ours >= 5, f"{theirs / ours:.1f}x"


def rewriting(session):
    """Prints a table and yields (target, met, what was measured) for each way to measure."""
    heading("Rewriting", METHOD)
    FOLDER.mkdir(exist_ok=True)
    classes = _classes()
    print(f"  {len(classes):,} classes, {sum(map(len, classes.values())) / 2 ** 20:.1f} MB")
    row("", "crw", "jacoco", "crw's speed")
    first, best = _in_memory(session, classes)
    yield _report("in memory, first pass", first)
    yield _report("in memory, best pass", best)
    yield _report("jar to jar, stored", _jar_to_jar(session, classes, 0))
    yield _report("jar to jar, deflated", _jar_to_jar(session, classes, 6))
