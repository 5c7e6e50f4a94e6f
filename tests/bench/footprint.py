"""What a tool costs besides its probes: memory, start-up, and short threads.

Each section prints a table and returns (target, met, what was measured) for its targets.
"""
import harness
from measure import BPROF, JACOCO, PLAIN, heading, medians, row
from programs import HEAP, TARGETED, program

TOUCHED = "-XX:+AlwaysPreTouch"
FEW_THREADS, MANY_THREADS = 5_000, 50_000
NOISE_MB = 1  # two runs of one command differ by about this much


def _header(session):
    row("", PLAIN, *session.tools)


def _memory_row(session, label, runs):
    """Prints and returns each tool's peak memory above the plain run's."""
    peak = medians(runs, "peak_mb")
    extra = {name: peak[name] - peak[PLAIN] for name in session.tools}
    row(label, f"{peak[PLAIN]:.1f} MB", *(f"{extra[name]:+.1f} MB" for name in session.tools))
    return extra


def _time_row(session, label, runs):
    seconds = medians(runs, "seconds")
    row(label, *(f"{seconds[name] * 1000:.0f} ms" for name in (PLAIN, *session.tools)))
    row("", "", *(f"{seconds[name] / seconds[PLAIN]:.2f}x" for name in session.tools))


def memory(session):
    heading("Memory on H2", "Median peak resident size, with a fixed heap touched at start.")
    _header(session)
    h2 = TARGETED["h2"]
    extra = _memory_row(session, "h2",
                        session.compare([TOUCHED, *h2.arguments(h2.iterations)], h2.witness))
    if BPROF not in extra:
        return []
    return [("at most 32 MB more on H2", extra[BPROF] <= 32, f"{extra[BPROF]:+.1f} MB")]


def ended_threads(session):
    heading("Memory against ended threads",
            "Median peak resident size, with the threads run one after another. The serial\n"
            "collector, a fixed heap and C1 alone keep the VM's own memory level.")
    _header(session)
    level = ["-Xms64m", "-Xmx64m", TOUCHED, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    few, many = (
        _memory_row(session, f"{count:,} threads", session.compare(
            [*level, *program("ShortThreads", "platform", count)], "ShortThreads"))
        for count in (FEW_THREADS, MANY_THREADS))
    if BPROF not in few:
        return []
    growth = many[BPROF] - few[BPROF]
    return [(f"no growth with ended threads, within {NOISE_MB} MB", growth <= NOISE_MB,
             f"{growth:+.1f} MB for {MANY_THREADS - FEW_THREADS:,} more")]


def startup(session):
    heading("Start-up", "Median wall time of a program that prints one line, dump included.")
    _header(session)
    often = session.but(repeats=5 * session.repeats)
    runs = often.compare(program("Hello"), "Hello")
    _time_row(session, "hello", runs)
    seconds = medians(runs, "seconds")
    if not {BPROF, JACOCO} <= seconds.keys():
        return []
    ours, theirs = (1000 * (seconds[name] - seconds[PLAIN]) for name in (BPROF, JACOCO))
    return [("start-up grows by at most half of JaCoCo's", ours <= theirs / 2,
             f"+{ours:.0f} ms against +{theirs:.0f} ms")]


def virtual_threads(session):
    heading("A million short virtual threads", "Median wall time and peak resident size.")
    _header(session)
    arguments = [*HEAP, TOUCHED, *program("ShortThreads", "virtual", 1_000_000)]
    for vm in harness.LOOM:
        if vm.home:
            runs = session.but(vm=vm).compare(arguments, "ShortThreads")
            _time_row(session, vm.name, runs)
            _memory_row(session, "", runs)
        else:
            row(vm.name, "skipped: not in BPROF_JDKS")
    return []
