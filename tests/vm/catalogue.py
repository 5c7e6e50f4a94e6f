"""The programs in this folder: how each is compiled, and which of its classes the tests follow."""
import dataclasses
import fnmatch
import os

from harness import (BUILD, JDKS, MAIN, VM_TESTS, ZERO, built, classpath, jar, javac, need_command,
                     run, samples)
from vm import random_source

TOOLS = BUILD / "tests" / "vm"
CRW_JAR = TOOLS / "crw-jar"


@dataclasses.dataclass(frozen=True)
class Program:
    path: tuple
    words: tuple  # the main class and its arguments
    patterns: tuple
    flags: tuple = ()
    status: int = 0

    def command(self, *more):
        return [*self.flags, "-cp", classpath(*self.path), *self.words, *more]

    def given(self, *arguments):
        return dataclasses.replace(self, words=self.words + arguments)

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    def covers(self, name):
        """Whether a class, or a method as TSV names it, is one to follow."""
        owner = name.partition("(")[0].rpartition(".")[0] if "(" in name else name
        return "$$Lambda" not in owner and any(fnmatch.fnmatchcase(owner, pattern)
                                               for pattern in self.patterns)


def programs():
    return javac(*sorted((VM_TESTS / "programs").glob("*.java")))


def own(main, *arguments, status=0):
    return Program((programs(),), (main, *arguments), (f"{main}*",), status=status)


def sample(main, *arguments):
    return Program((samples(),), (main, *arguments), (f"{main}*",))


def virtual(*arguments, status=0):
    classes = javac(VM_TESTS / "loom" / "Virtual.java", release=21, libraries=(programs(),))
    return Program((classes, programs()), ("Virtual", *arguments), ("Virtual*",), status=status)


def second_plugin():
    """The class file of a Plugin that adds more, and has one more branch."""
    source = (VM_TESTS / "programs" / "Plugin.java").read_text()
    folder = built("second plugin", lambda folder: (folder / "Plugin.java").write_text(
        source.replace("return i + 1;", "return i > 2 ? i + 100 : i;")))
    return javac(folder / "Plugin.java") / "Plugin.class"


def ecj(source):
    """Compiles for Java 1.4, where `finally` is a subroutine."""
    return built(("ecj", source), lambda folder: run(
        need_command("ecj"), "-1.4", "-target", "1.4", "-nowarn", "-g", "-d", folder, source))


def generated(tool, *arguments):
    """The classes that one of tools/ writes."""
    asm = jar("asm")
    tools = javac(*sorted((VM_TESTS / "tools").glob("*.java")), release=11, libraries=(asm,))
    return built((tool, arguments), lambda folder: run(
        *MAIN.java, "-cp", classpath(tools, asm), tool, folder, *arguments))


def odd(name, version=52):
    return Program((generated("OddClasses", version), programs()), ("Tangles", name), (name,))


def linkage():
    def make(folder):
        for path in programs().glob("Linkage*.class"):
            if path.stem != "LinkageAbsent":
                source = generated("OddClasses", 52) if path.stem == "LinkagePeer" else programs()
                (folder / path.name).write_bytes((source / path.name).read_bytes())
    return own("Linkage").but(path=(built("linkage", make),))


def seeds(vm):
    """One seed for each VM, unless BPROF_SEEDS names a range such as 100:200."""
    bounds = os.environ.get("BPROF_SEEDS")
    return range(*map(int, bounds.split(":"))) if bounds else [0 if vm == ZERO else vm.version]


def random_code(seed, version):
    return Program((generated("RandomCode", seed, version), programs()), ("Tangles", "Tangle"),
                   ("Tangle",))


def random_java(seed, compiler):
    folder = built(("source", seed), lambda folder: (folder / "Maze.java").write_text(
        random_source.program("Maze", seed)))
    return Program((compiler(folder / "Maze.java"),), ("Maze",), ("Maze",))


# Identity hash codes decide the order of some libraries' work, and differ under an agent.
SAME_HASHES = ("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2")


def library(main, name, *patterns):
    classes = javac(VM_TESTS / "libraries" / f"{main}.java", libraries=(jar(name),))
    return Program((classes, jar(name)), (main,), patterns, SAME_HASHES)


def h2():
    """The cache of values would hold the time of day."""
    return library("UsesH2", "h2", "org.h2.*").but(flags=(*SAME_HASHES, "-Dh2.objectCache=false"))


def rhino():
    return library("UsesRhino", "js", "org.mozilla.*")


def compress():
    return library("UsesCompress", "commons-compress", "org.apache.*")


def math():
    return library("UsesMath", "commons-math3", "org.apache.*")


def _compile_language(command, source):
    """Debian's compilers for these languages are old, and are happiest on an old JDK."""
    oldest = next(vm for vm in JDKS if vm.home)
    return built(source, lambda folder: run(
        need_command(command), "-nowarn", "-d", folder, VM_TESTS / "languages" / source,
        env={"JAVA_HOME": str(oldest.home), "JAVA_OPTS": "-Xmx512m -XX:TieredStopAtLevel=1"}))


def kotlin():
    return Program((_compile_language("kotlinc", "InKotlin.kt"), jar("kotlin-stdlib")),
                   ("InKotlin",), ("InKotlin*", "kotlin.*"))


def scala():
    return Program((_compile_language("scalac", "InScala.scala"), jar("scala-library")),
                   ("InScala",), ("InScala*", "scala.*"))


def clojure():
    jars = (jar("clojure"), jar("spec.alpha"), jar("core.specs.alpha"))
    classes = built("clojure", lambda folder: run(
        *MAIN.java, f"-Dclojure.compile.path={folder}", "-cp",
        classpath(*jars, VM_TESTS / "languages", folder), "clojure.lang.Compile", "in-clojure"))
    return Program((classes, *jars), ("clojure.main", "-m", "in-clojure"),
                   ("in_clojure*", "clojure.data*", "clojure.set*", "clojure.zip*"))
