"""What the tests on real VMs share: the JDKs, compiling, running and reading a dump.

BPROF_BUILD names the build folder. The main JDK is JAVA_HOME, or else that of the `javac` on PATH.
BPROF_JDKS adds more homes, separated by colons. The builds for ARM are in boards/ of the build
folder. BPROF_TEST_CVM names a command that starts CVM, and BPROF_TEST_CVM_BUILD the build for it,
if that is not armel's.
"""
import collections
import dataclasses
import fcntl
import functools
import hashlib
import os
import re
import resource
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "samples"
VM_TESTS = ROOT / "tests" / "vm"
BUILD = Path(os.environ.get("BPROF_BUILD", ROOT)).resolve()
AGENT = BUILD / ".libs" / "libbprof.so"
BPROF = BUILD / "bprof"
JARS = Path("/usr/share/java")
TIMEOUT = 120  # seconds for any one process: it ends a hang, and is no measure of speed

# These would add options to every VM, and a line to its stderr.
for _name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"):
    os.environ.pop(_name, None)
os.environ["LC_ALL"] = "C.UTF-8"
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@functools.cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="bprof-tests-")


def scratch():
    """A folder that lasts as long as the test run, shared by workers forked after this call."""
    return Path(_scratch().name)


def run(*command, cwd=None, env=None, status=0, stdin="", timeout=TIMEOUT):
    """Runs a command and fails unless it exits with `status`; None accepts any. `env` adds."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd or scratch(), env={**os.environ, **(env or {})},
                          input=stdin, capture_output=True, timeout=timeout,
                          encoding="utf-8", errors="backslashreplace")
    if status is not None and done.returncode != status:
        raise AssertionError(f"exit status {done.returncode}, not {status}: {' '.join(words)}\n"
                             f"{done.stdout[-600:]}{done.stderr[-4000:]}")
    return done


@dataclasses.dataclass(frozen=True)
class Vm:
    """A JDK and the flags to start it with. Without a `home` it is missing, and its tests skip."""
    name: str
    version: int
    home: Path | None
    flags: tuple = ()
    launcher: tuple = ()  # for a VM of another processor, whose `home` has the host's tools
    build: Path = BUILD
    hint: str = "BPROF_JDKS"

    def tool(self, name):
        if not self.home:
            raise unittest.SkipTest(f"no {self.name} here; see {self.hint}")
        return self.home / "bin" / name

    @property
    def java(self):
        """The start of a command line."""
        tool = self.tool("java")
        return [*(self.launcher or [tool]), *self.flags]

    def having(self, name, *flags):
        return dataclasses.replace(self, name=f"{self.name}_{name}", flags=self.flags + flags)


def _identify(home):
    banner = run(home / "bin" / "java", "-version").stderr
    version = int(re.search(r'version "(?:1\.)?(\d+)', banner)[1])
    return Vm(f"jdk{version}", version, home)


MAIN = _identify(Path(os.environ.get("JAVA_HOME") or
                      Path(shutil.which("javac")).resolve().parent.parent))
_EXTRA = [_identify(Path(home)) for home in os.environ.get("BPROF_JDKS", "").split(":") if home]
_FOUND = {vm.version: vm for vm in [*_EXTRA, MAIN]}


def jdk(version):
    return _FOUND.get(version) or Vm(f"jdk{version}", version, None)


JDKS = [jdk(version) for version in sorted({8, 11, 17, 21, 25, *_FOUND})]
LOOM = [vm for vm in JDKS if vm.version >= 21]
ZERO = Vm("zero", MAIN.version, MAIN.home if (MAIN.home / "lib" / "zero").is_dir() else None,
          ("-zero",))
VMS = [*JDKS, ZERO]


def _foreign(name, version, build, launcher, hint):
    present = launcher[0] and (build / ".libs" / AGENT.name).exists()
    return Vm(name, version, MAIN.home if present else None, (), launcher, build, hint)


def _board(arch, qemu):
    build = BUILD / "boards" / arch
    root = (build / "sysroot").resolve()
    java = root / f"usr/lib/jvm/java-17-openjdk-{arch}/bin/java"
    return _foreign(arch, 17, build, (shutil.which(qemu), "-L", root, java), "docs/boards.md")


BOARDS = ARMHF, ARM64, ARMEL = (_board("armhf", "qemu-arm"), _board("arm64", "qemu-aarch64"),
                                _board("armel", "qemu-arm"))
CVM = _foreign("cvm", 4, Path(os.environ.get("BPROF_TEST_CVM_BUILD", ARMEL.build)).resolve(),
               (os.environ.get("BPROF_TEST_CVM"),), "BPROF_TEST_CVM")


def each(*vms):
    """Turns `test_x(self, vm)` into a test for each VM: test_x_jdk8, test_x_zero and so on."""
    class Expand:
        def __init__(self, method):
            self.method = method

        def __set_name__(self, owner, name):
            delattr(owner, name)
            for vm in vms:
                setattr(owner, f"{name}_{vm.name}", self.bound_to(vm))

        def bound_to(self, vm):
            def test(case):
                vm.tool("java")
                self.method(case, vm)
            return test
    return Expand


def need(path):
    """Returns `path`, or skips the test if nothing is there."""
    if not Path(path).exists():
        raise unittest.SkipTest(f"{path} is not installed")
    return Path(path)


def need_command(name):
    return need(shutil.which(name) or name)


def jar(name):
    """One of Debian's jars, by a name or a pattern without `.jar`."""
    return need(min(JARS.glob(f"{name}.jar"), default=JARS / f"{name}.jar"))


def classpath(*entries):
    return ":".join(str(entry) for entry in entries)


def built(key, make):
    """A folder that `make(folder)` fills once in a test run, however many tests ask for `key`."""
    folder = scratch() / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            draft = Path(tempfile.mkdtemp(dir=scratch()))
            make(draft)
            draft.rename(folder)
    return folder


def javac(*sources, release=8, libraries=(), flags=("-g",)):
    """Compiles Java files once, for every VM from `release` on, and returns the class folder."""
    compiler = MAIN if release <= MAIN.version else jdk(release)
    return built((sources, release, libraries, flags), lambda folder: run(
        compiler.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", release, "-nowarn",
        "-encoding", "UTF-8", *flags, "-cp", classpath(folder, *libraries), "-d", folder, *sources))


def samples():
    """The class folder of samples/."""
    return javac(*sorted(SAMPLES.glob("*.java")))


def agent(*options, vm=MAIN):
    """The flag that loads bprof."""
    library = vm.build / ".libs" / AGENT.name
    return f"-agentpath:{library}" + ("=" + ",".join(options) if options else "")


class Dump:
    """A dump, as `bprof report --format tsv` shows it."""

    def __init__(self, path):
        self.path = Path(path)

    def rows(self, view, *flags):
        """A dictionary of text for each row."""
        text = run(BPROF, "report", "--view", view, "--format", "tsv", *flags, self.path).stdout
        header, *lines = [line.split("\t") for line in text.split("\n")[:-1]]
        return [dict(zip(header, line, strict=True)) for line in lines]

    def totals(self, view, key, column="count", *flags):
        """Sums `column` by `key(row)`, and leaves out zeros."""
        sums = collections.Counter()
        for row in (row for row in self.rows(view, *flags) if row[column]):
            if not 0 <= int(row[column]) < 2 ** 62:
                raise AssertionError(f"not a count: {row}")
            sums[key(row)] += int(row[column])
        return +sums

    @functools.cached_property
    def instructions(self):
        return self.totals("instructions", lambda r: (r["method"], int(r["bci"]), r["opcode"]))

    @functools.cached_property
    def pairs(self):
        return self.totals("pairs", lambda row: (row["first"], row["second"]))

    @functools.cached_property
    def calls(self):
        return self.totals("methods", lambda row: row["method"], "calls")

    @functools.cached_property
    def bytecodes(self):
        return self.totals("methods", lambda row: row["method"], "bytecodes")

    @functools.cached_property
    def skipped(self):
        return {row["name"]: row["reason"] for row in self.rows("skipped")}

    def marked(self, mark):
        """The methods that are marked "intrinsic" or "inexact"."""
        return {row["method"] for row in self.rows("methods") if mark in row["marks"]}


class Case(unittest.TestCase):
    """Each test has a folder of its own, `self.tmp`, in which its processes start."""
    maxDiff = 2000

    def setUp(self):
        self.tmp = Path(tempfile.mkdtemp(dir=scratch()))
        self.addCleanup(shutil.rmtree, self.tmp)

    def java(self, *arguments, vm=MAIN, **how):
        """Runs a VM. `how` is as for `run`."""
        return run(*vm.java, *arguments, **{"cwd": self.tmp, **how})

    def bprof(self, *arguments, **how):
        """Runs the command."""
        return run(BPROF, *arguments, **{"cwd": self.tmp, **how})

    def profile(self, *arguments, options=(), **how):
        """Runs a VM under the agent. Returns its Dump, whose `process` has the output."""
        dump = Dump(Path(tempfile.mkdtemp(dir=self.tmp)) / "profile.hprof")
        flag = agent(f"file={dump.path}", "verbose=n", *options, vm=how.get("vm", MAIN))
        dump.process = self.java(flag, *arguments, **how)
        self.assertTrue(dump.path.exists(), f"no dump; stderr: {dump.process.stderr}")
        return dump
