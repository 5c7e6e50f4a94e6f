"""Runs programs under each configuration in turn, checks their results and prints tables."""
import dataclasses
import os
import re
import shlex
import signal
import statistics
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

import harness

PLAIN, BPROF, JACOCO, SAMPLES = "plain", "bprof", "jacoco", "count=n"
WORK = harness.BUILD / "bench-work"


class Failure(Exception):
    """A run went wrong, so that its time means nothing."""


@dataclasses.dataclass(frozen=True)
class Config:
    """A way to run a program. `output` matches the file that it must leave, if any."""
    name: str
    flags: tuple = ()
    output: str = ""


@dataclasses.dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    stdout: str
    killed_at: float = 0  # by time.monotonic, if it ran out of time

    @property
    def iterations(self):
        """The seconds that each iteration took."""
        return [int(ns) / 1e9 for ns in re.findall(r"^iteration (\d+)$", self.stdout, re.M)]

    @property
    def checksum(self):
        found = re.search(r"^checksum (.+)$", self.stdout, re.M)
        if not found:
            raise Failure(f"no checksum in:\n{self.stdout}")
        return found[1]


def jacoco_jar(name):
    """One of JaCoCo's jars, by a name or a pattern without `.jar`."""
    folder = os.environ.get("BPROF_JACOCO")
    jars = sorted(Path(folder).glob(f"{name}.jar")) if folder else []
    if not jars:
        raise unittest.SkipTest(f"no {name}.jar in BPROF_JACOCO")
    return jars[0].resolve()


def timed(command, cwd, echo, stdin=None, limit=None):
    """Runs a command for at most `limit` seconds, and takes its wall time and peak memory."""
    words = [str(word) for word in command]
    if echo:
        print("$", shlex.join(words), *(["<", stdin] if stdin else []), flush=True)
    with tempfile.TemporaryFile("w+", errors="replace") as log, open(stdin or os.devnull) as feed:
        start = time.monotonic()
        process = subprocess.Popen(words, cwd=cwd, stdin=feed, stdout=log, stderr=log)
        watchdog = threading.Timer(limit, os.kill, (process.pid, signal.SIGKILL))
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        text = log.read()
    if limit and seconds >= limit and process.returncode == -signal.SIGKILL:
        return Run(seconds, usage.ru_maxrss / 1024, text, start + limit)
    if process.returncode:
        raise Failure(f"exit status {process.returncode}: {shlex.join(words)}\n{text[-4000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, text)


def mentions(path, name):
    """Whether a file holds a dotted name, with dots or slashes, in ASCII or UTF-16."""
    return re.search(name.replace(".", "[./]").encode(), path.read_bytes().replace(b"\0", b""))


@dataclasses.dataclass(frozen=True)
class Session:
    """What the command line chose, for all the measurements."""
    vm: harness.Vm
    configs: tuple
    flags: tuple
    repeats: int
    long_runs: int
    echo: bool
    agent: Path
    patience: float  # multiplies the time that cpu=times and its peers are given

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    @property
    def tools(self):
        """The names of the configurations that are compared with the plain one."""
        return [config.name for config in self.configs if config.name != PLAIN]

    def compare(self, arguments, witness):
        """Returns the Runs of `java ARGUMENTS` by configuration, taken in rotating order.

        `witness` names a class or package that a tool's output must mention, which shows that
        the tool did measure it.
        """
        runs = {config.name: [] for config in self.configs}
        for repeat in range(self.repeats):
            first = repeat % len(self.configs)
            for config in self.configs[first:] + self.configs[:first]:
                runs[config.name].append(self._run(config, arguments, witness))
        checksums = {name: {run.checksum for run in runs[name]} for name in runs}
        if len(set().union(*checksums.values())) > 1:
            raise Failure(f"the results of {witness} differ: {checksums}")
        return runs

    def _run(self, config, arguments, witness):
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            command = [*self.vm.java, *config.flags, *self.flags, *arguments]
            run = timed(command, folder, self.echo)
            if config.output and not any(mentions(path, witness)
                                         for path in Path(folder).glob(config.output)):
                raise Failure(f"{config.name} left no {config.output} that mentions {witness}")
        return run


def medians(runs, field):
    return {name: statistics.median(getattr(run, field) for run in runs[name]) for name in runs}


def heading(title, method):
    print(f"\n{title}\n{method}\n", flush=True)


def row(label, *cells):
    print(f"  {label:<24}" + "".join(f"{cell:>14}" for cell in cells), flush=True)
