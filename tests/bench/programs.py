"""The programs in workloads/: what each needs, how long it runs, and how to compile it."""
import dataclasses
import functools
import zipfile
from pathlib import Path

import harness
from measure import WORK

SOURCES = Path(__file__).resolve().parent / "workloads"
CLASSES = WORK / "classes"
CORPUS = Path("/usr/lib/jvm/openjdk-17/src.zip")  # Debian's openjdk-17-source
LUCENE = ("lucene-core-8*", "lucene-queryparser-8*")

# A small workload does about this much less, on these sources.
DIVISOR = 40
SMALL_SOURCES = ("java/io/BufferedReader", "java/util/concurrent/ArrayBlockingQueue",
                 "jdk/internal/org/objectweb/asm/ByteVector",
                 "jdk/internal/org/objectweb/asm/TypePath")

# With a heap that grows, iteration times and resident memory follow the collector's guesses.
HEAP = ("-Xms512m", "-Xmx512m")


@functools.cache
def _small_corpus():
    path = WORK / "small-sources.zip"
    with zipfile.ZipFile(harness.need(CORPUS)) as corpus, zipfile.ZipFile(path, "w") as small:
        for name in (f"java.base/{source}.java" for source in SMALL_SOURCES):
            small.writestr(name, corpus.read(name))
    return path


@dataclasses.dataclass(frozen=True)
class Workload:
    """`iterations` take 4 to 5 s unprofiled; `long_iterations` let the JIT compiler finish."""
    main: str
    witness: str
    iterations: int
    long_iterations: int
    jars: tuple = ()
    oldest_jdk: int = 8

    def arguments(self, iterations, small=False):
        """Compiles the workload, and returns the arguments with which java runs it."""
        classpath = compiled(("Runner", self.main), self.jars)
        size = ([f"-Dbench.sources={_small_corpus()}", f"-Dbench.divisor={DIVISOR}"] if small else
                [f"-Dbench.sources={harness.need(CORPUS)}"])
        return [*HEAP, *size, "-cp", classpath, "Runner", self.main, iterations]


TARGETED = {
    "h2": Workload("H2", "org.h2.mvstore", 30, 120, ("h2",), oldest_jdk=11),
    "rhino": Workload("Rhino", "org.mozilla.javascript.Interpreter", 20, 80, ("js",)),
    "lucene": Workload("Lucene", "org.apache.lucene.index", 22, 100, LUCENE),
    "bzip2": Workload("Bzip2", "compressors.bzip2", 24, 60, ("commons-compress",)),
    "matrices": Workload("Matrices", "math3.linear", 58, 150, ("commons-math3",)),
    "javac": Workload("Javac", "com.sun.tools.javac.comp", 6, 80),
    "threads": Workload("TwoThreads", "org.apache.lucene.search", 22, 80, LUCENE),
}

# No target names these: they show whether tuning for the others carries over.
CONTROLS = {
    "streams": Workload("Streams", "Streams", 40, 120),
    "regex": Workload("Regex", "Regex", 80, 160),
    "json": Workload("Json", "com.google.gson", 36, 120, ("gson",)),
    "clojure": Workload("Lisp", "clojure.lang", 28, 90, ("clojure",)),
}


def compiled(mains, jars=()):
    """Compiles classes of workloads/ for Java 8 if they are stale, and returns the class path."""
    classpath = harness.classpath(CLASSES, SOURCES, *map(harness.jar, jars))
    newest = max(source.stat().st_mtime for source in SOURCES.glob("*.java"))
    classes = [CLASSES / f"{main}.class" for main in mains]
    if not all(path.exists() and path.stat().st_mtime > newest for path in classes):
        CLASSES.mkdir(parents=True, exist_ok=True)
        harness.run(harness.MAIN.tool("javac"), "--release", 8, "-nowarn", "-Xprefer:source",
                    "-cp", classpath, "-d", CLASSES, *(SOURCES / f"{main}.java" for main in mains))
    return classpath


def program(main, *arguments):
    """The arguments with which java runs a program of workloads/ that has its own main."""
    return ["-cp", compiled((main,)), main, *arguments]
