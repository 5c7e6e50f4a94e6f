"""What bprof costs on the VMs of boards: the agent's size, and time and memory on Zero and CVM."""
import contextlib
import ctypes
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import harness
import times
from boards.small import KERNELS, MOST_AGENT_BYTES, part_of_cvm, small, stripped_size
from harness import BOARDS, CVM, ZERO
from measure import WORK, Failure, heading, mentions, row

ROUND = 0.15  # seconds of CPU time, at least
WARM_UP = 2  # rounds
# qemu-user is told to put the guest's 4 GB here, far below its own memory.
GUEST_BASE, GUEST_END = 1 << 32, 2 << 32


class Subject:
    """A VM that runs Kernels, and takes orders."""

    def __init__(self, process):
        self.process = process
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(self.clock))

    def order(self, kernel, size):
        """Returns the checksum, and the CPU seconds that all threads took."""
        began = time.clock_gettime(self.clock.value)
        print(kernel, size, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not re.fullmatch(r"-?\d+\n", answer):
            raise Failure(f"{kernel} answered {answer!r}")
        return answer, time.clock_gettime(self.clock.value) - began

    def size_for(self, kernel):
        size = 1
        while self.order(kernel, size)[1] < ROUND or self.order(kernel, size)[1] < ROUND:
            size *= 2
        return size

    def resident_mb(self):
        """Of a 32-bit VM, less the emulator that it may run in."""
        areas = re.findall(r"^([0-9a-f]+)-.*?^Rss: +(\d+)",
                           Path(f"/proc/{self.process.pid}/smaps").read_text(), re.M | re.S)
        return sum(int(kb) for start, kb in areas if int(start, 16) < GUEST_END) / 1024

    def peak_mb_to_the_end(self):
        peak = self.resident_mb()
        self.process.stdin.close()
        with contextlib.suppress(ProcessLookupError):
            while self.process.poll() is None:
                peak = max(peak, self.resident_mb())
        return peak


@contextlib.contextmanager
def _subject(session, vm, *flags):
    """An agent among the flags must leave a file that shows that it measured the program."""
    words = [str(word) for word in (*vm.java, *flags, *small("Kernels").command())]
    if session.echo:
        print("$", *words)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        with subprocess.Popen(words, cwd=folder, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              env={**os.environ, "QEMU_GUEST_BASE": hex(GUEST_BASE)}) as process:
            yield Subject(process)
        measured = any(mentions(path, "Kernels") for path in Path(folder).iterdir())
    if process.returncode or measured != any(flag.startswith("-agent") for flag in flags):
        raise Failure(f"exit status {process.returncode}, or no profile: {' '.join(words)}")


def _kernels(session, vm, configurations):
    """Prints and returns, by kernel, the time under each configuration against a plain run's."""
    row("", "plain", *configurations)
    ratios = {name: {} for name in configurations}
    with contextlib.ExitStack() as stack:
        subjects = [stack.enter_context(_subject(session, vm, *flags))
                    for flags in ((), *configurations.values())]
        for kernel in KERNELS:
            if len({subject.order(kernel, 1)[0] for subject in subjects}) > 1:
                raise Failure(f"the results of {kernel} differ")
            sizes = [subject.size_for(kernel) for subject in subjects]
            rounds = [[subject.order(kernel, size)[1] / size
                       for subject, size in zip(subjects, sizes)]
                      for _ in range(WARM_UP + session.repeats)]
            plain, *others = map(min, zip(*rounds))
            for name, seconds in zip(configurations, others):
                ratios[name][kernel] = seconds / plain
            row(kernel, f"{plain * 1000:.2f} ms", *(f"{each / plain:.2f}x" for each in others))
    row("geometric mean", "", *(f"{statistics.geometric_mean(ratios[name].values()):.2f}x"
                                for name in ratios))
    return ratios


def _counting_target(where, ratios):
    mean, worst = statistics.geometric_mean(ratios.values()), max(ratios, key=ratios.get)
    return (f"counting on {where}: mean at most 2x", mean <= 2,
            f"{mean:.2f}x; worst {ratios[worst]:.2f}x, {worst}")


def agent_size(_):
    heading("The agent for boards", "Stripped, with libffi linked in.")
    for vm in BOARDS:
        size = stripped_size(vm)
        row(vm.name, f"{size / 1000:.0f} KB")
        if vm is harness.ARMHF:
            yield "the armhf agent is at most 300 KB", size <= MOST_AGENT_BYTES, f"{size:,} bytes"


def zero(session):
    heading("Counting on Zero, the JDK included",
            "Small programs by the CPU time of their best round, then libraries by their best\n"
            "iteration on the small input.")
    flag = f"-agentpath:{session.agent}"
    yield _counting_target("Zero, programs", _kernels(session, ZERO, {"bprof": [flag]})["bprof"])
    ratios = {}
    for name, trial in times.trials(session.but(vm=ZERO), small=True):
        dump = trial.folder / "bprof.hprof"
        plain = trial.run(2)
        cost = trial.cost(plain, trial.run(4, f"{flag}=file={dump}"),
                          lambda: mentions(dump, trial.workload.witness))
        ratios[name] = cost.ratio
        row(name, f"{min(plain.iterations) * 1000:.1f} ms", str(cost))
    yield _counting_target("Zero, libraries", ratios)


def _cvm_memory(session):
    heading("Memory on CVM", "Median peak resident size of a small program, dump included, less\n"
            "that of an emulator.")
    peaks = []
    for flags in (), (harness.agent(vm=CVM),):
        runs = []
        for _ in range(session.repeats):
            with _subject(session, CVM, *flags) as subject:
                for kernel in KERNELS:
                    subject.order(kernel, 50)
                runs.append(subject.peak_mb_to_the_end())
        peaks.append(statistics.median(runs))
    extra = peaks[1] - peaks[0]
    row("", "plain", "bprof")
    row("five kernels", f"{peaks[0]:.2f} MB", f"{extra:+.2f} MB")
    return "at most 2 MB more on CVM", extra <= 2, f"{extra:+.2f} MB"


def cvm(session):
    yield _cvm_memory(session)
    heading("Time on CVM, with the JIT on", "The CPU time of the best round.")
    tracker = part_of_cvm("lib/java_crw_demo.jar")
    configurations = {"bprof": [harness.agent(vm=CVM)],
                      "cpu=times": [harness.agent("cpu=times", vm=CVM)]}
    if tracker:
        configurations["jvmtihprof"] = [f"-Xbootclasspath/a:{tracker}",
                                        "-agentlib:jvmtihprof=cpu=times,cutoff=0"]
    ratios = _kernels(session, CVM, configurations)
    yield _counting_target("CVM", ratios["bprof"])
    if not tracker:
        print("  jvmtihprof skipped: no lib/java_crw_demo.jar in or above the launcher's folder")
        return
    leads = {name: ratios["jvmtihprof"][name] / ratios["cpu=times"][name] for name in KERNELS}
    least = min(leads, key=leads.get)
    yield ("cpu=times: 10x as fast as jvmtihprof on each", leads[least] >= 10,
           f"{leads[least]:.1f}x, {least}; mean {statistics.geometric_mean(leads.values()):.1f}x")
