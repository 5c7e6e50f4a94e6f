"""The programs in timed/, and reading call trees and timed methods from a dump."""
import collections

from harness import VM_TESTS, javac
from vm.catalogue import TOOLS, Program

LIBRARY = TOOLS / ".libs" / "libnatives.so"
# Without this, JDK 24 and later warn when a program loads a library.
NATIVE_ACCESS = ("-XX:+IgnoreUnrecognizedVMOptions", "--enable-native-access=ALL-UNNAMED")


def classes():
    return javac(*sorted((VM_TESTS / "timed").glob("*.java")))


def timed(main, *arguments, status=0):
    return Program((classes(),), (main, *arguments), (f"{main}*",), status=status)


def natives(how, rounds, status=0):
    return timed("Natives", LIBRARY, how, rounds, status=status).but(flags=NATIVE_ACCESS)


def moving(count):
    loom = javac(VM_TESTS / "loom" / "Moving.java", release=21, libraries=(classes(),))
    return Program((loom, classes()), ("Moving", count, LIBRARY), ("Moving*", "Natives"),
                   (*NATIVE_ACCESS, "-Djdk.virtualThreadScheduler.parallelism=4"))


def by_method(dump, view):
    """The rows of a view that has one for each method, with numbers as numbers."""
    return {row["method"]: {column: int(cell) if cell.isdigit() else cell
                            for column, cell in row.items()} for row in dump.rows(view)}


def nodes(dump):
    """The rows of the tree that stand for methods, callers first."""
    return [row for row in dump.rows("tree") if row["method"]]


def paths(dump, keep, name=lambda method: method):
    """Sums over all threads by (chain of methods, column), leaving out methods not to `keep`."""
    chains, sums = {}, collections.Counter()
    for row in dump.rows("tree"):
        chain = chains[row["thread"], row["parent"]] if row["parent"] else ()
        if row["method"] and keep(row["method"]):
            chain = (*chain, name(row["method"]))
            sums[chain, "calls"] += int(row["calls"] or 0)
            sums[chain, "bytecodes"] += int(row["self_bytecodes"] or 0)
            sums[chain, "total"] += int(row["total_bytecodes"] or 0)
        chains[row["thread"], row["id"]] = chain
    return +sums


def column(sums, wanted):
    """One column of `paths`, with each chain as text."""
    return {" ".join(chain): count for (chain, name), count in sums.items() if name == wanted}


def short(method):
    """Paths$Square.sides()I becomes Square.sides, and Paths.leaf(I)I leaf."""
    owner, _, name = method.partition("(")[0].rpartition(".")
    return f"{owner.rpartition('$')[2]}.{name}" if "$" in owner else name
