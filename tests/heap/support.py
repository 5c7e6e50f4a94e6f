"""What the tests of heap= and monitor= share."""
import re

from harness import BUILD, ROOT, built, classpath, javac, jdk, need, run

HERE = ROOT / "tests" / "heap"
CHAIN = "Scenes.chain(I)LScenes$Node;"


def programs():
    """The class path of the programs, for Java 8 and later."""
    api = need(BUILD / "bprof.jar")
    sources = [HERE / f"{name}.java" for name in ("Graph", "Locks", "Scenes", "Sites")]
    return classpath(javac(*sources, libraries=(api,)), api)


def old_programs():
    """The class folder of those that Java 1.4 can run."""
    return built("heap for 1.4", lambda folder: run(
        jdk(8).tool("javac"), "-source", "1.4", "-target", "1.4", "-encoding", "UTF-8", "-g", "-d",
        folder, *(HERE / f"{name}.java" for name in ("Bustle", "Graph", "Sites"))))


def line_of(program, text):
    """The number of the one line that has this text."""
    lines = (HERE / f"{program}.java").read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def nodes(dump, column, *flags):
    """A figure of the objects that Scenes.chain has made."""
    return dump.totals("allocations", lambda row: row["method"], column, *flags)[CHAIN]


def traces(text):
    """The frames of each trace of a text dump, as (method, line)."""
    return {number: re.findall(r"\t(\S+)\(.*:(\d+|Unknown line)\)\n", frames) for number, frames
            in re.findall(r"^TRACE (\d+):.*\n((?:\t.*\n)+)", text, re.M)}
