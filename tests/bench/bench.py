#!/usr/bin/env python3
"""Measures real libraries unprofiled, under bprof and under its peers, and checks the targets.

BPROF_BUILD names the build folder, BPROF_JDKS further JDK homes, and BPROF_JACOCO the folder of
JaCoCo's jars. A missed target is a result; the exit status is 1 only if a run went wrong.
"""
import argparse
import os
import shlex
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True  # the source tree may be read-only
sys.path.append(str(Path(__file__).resolve().parent.parent))
import accuracy  # noqa: E402
import commands  # noqa: E402
import footprint  # noqa: E402
import harness  # noqa: E402
import heap_cost  # noqa: E402
import html_page  # noqa: E402
import live  # noqa: E402
import rewriting  # noqa: E402
import slowdown  # noqa: E402
import small_vms  # noqa: E402
import stepping  # noqa: E402
import times  # noqa: E402
from measure import (BPROF, JACOCO, PLAIN, SAMPLES, WORK, Config, Failure, Session,  # noqa: E402
                     jacoco_jar)
from programs import CONTROLS, TARGETED  # noqa: E402

SECTIONS = {
    "rewriting": rewriting.rewriting,
    "memory": footprint.memory,
    "ended": footprint.ended_threads,
    "startup": footprint.startup,
    "virtual": footprint.virtual_threads,
    "times": times.full_size,
    "peers": times.peers,
    "accuracy": accuracy.accuracy,
    "size": small_vms.agent_size,
    "zero": small_vms.zero,
    "cvm": small_vms.cvm,
    "step": stepping.stepping,
    "commands": commands.commands,
    "allocations": heap_cost.totals,
    "sites": heap_cost.sites,
    "monitors": heap_cost.monitors,
    "live": live.live_control,
    "html": html_page.html_page,
}
TOOLS = (BPROF, SAMPLES, JACOCO)
GROUPS = {"targeted": TARGETED, "controls": CONTROLS}
NAMES = [*TARGETED, *CONTROLS, *SECTIONS]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", metavar="NAME", nargs="*",
        help=f"what to measure (default: all): {', '.join([*GROUPS, *NAMES])}")
    add("-t", "--tools", default=",".join(TOOLS),
        help="what to compare with the plain run (default: %(default)s)")
    add("-w", "--with", dest="more", metavar="NAME=FLAGS", action="append", default=[],
        help="compare these VM flags too, such as old=-agentpath:/tmp/libbprof.so")
    add("-a", "--agent", type=Path, default=harness.AGENT, help="the libbprof.so to load")
    add("-o", "--options", help="agent options, in place of the defaults")
    add("--jdk", type=int, default=harness.MAIN.version, help="the version of the JDK to run on")
    add("-f", "--flags", default="", help="VM flags for every run, as in --flags=-Xshare:off")
    add("-r", "--repeats", type=int, help="whole runs of each (default: 3)")
    add("-l", "--long-runs", type=int, help="long runs, for warm code only (default: 1)")
    add("-p", "--patience", type=float, default=1,
        help="multiplies the seconds given to each run of times, peers and accuracy")
    add("-q", "--quick", action="store_true", help="one whole run and no long run; "
        "without a NAME, only the targeted workloads")
    add("-v", "--verbose", action="store_true", help="print each command line")
    arguments = parser.parse_args()

    names = arguments.names or (["targeted"] if arguments.quick else NAMES)
    arguments.names = [name for given in names for name in GROUPS.get(given, [given])]
    arguments.tools = [tool for tool in arguments.tools.split(",") if tool]
    unknown = set(arguments.names) - set(NAMES) | set(arguments.tools) - set(TOOLS)
    if unknown:
        parser.error(f"unknown name: {', '.join(sorted(unknown))}")
    if arguments.repeats is None:
        arguments.repeats = 1 if arguments.quick else 3
    if arguments.long_runs is None:
        arguments.long_runs = 0 if arguments.quick else 1
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not arguments.patience > 0:
        parser.error("--patience must be above 0")
    if not harness.jdk(arguments.jdk).home:
        parser.error(f"BPROF_JDKS has no JDK {arguments.jdk}")
    if {BPROF, SAMPLES} & set(arguments.tools) and not arguments.agent.exists():
        parser.error(f"{arguments.agent} is missing; see BPROF_BUILD and --agent")
    return arguments


def configurations(arguments):
    yield Config(PLAIN)
    flag = f"-agentpath:{arguments.agent.resolve()}"
    if BPROF in arguments.tools:
        yield (Config(BPROF, (f"{flag}={arguments.options}",)) if arguments.options else
               Config(BPROF, (flag,), "bprof-*.hprof"))
    if SAMPLES in arguments.tools:
        yield Config(SAMPLES, (f"{flag}=count=n",), "bprof-*.hprof")
    if JACOCO in arguments.tools:
        try:
            yield Config(JACOCO, (f"-javaagent:{jacoco_jar('jacocoagent')}",), "jacoco.exec")
        except unittest.SkipTest as reason:
            print(f"JaCoCo skipped: {reason}")
    for name, _, flags in (more.partition("=") for more in arguments.more):
        yield Config(name, tuple(shlex.split(flags)))


def measure(session, names):
    """Prints the chosen tables, and yields (target, met, what was measured)."""
    targeted, controls = ({name: group[name] for name in group if name in names}
                          for group in (TARGETED, CONTROLS))
    if targeted:
        results = slowdown.table(session, "Slowdown", targeted)
        if results.keys() == TARGETED.keys():
            yield from slowdown.targets(results)
    if controls:
        slowdown.table(session, "Slowdown on programs that no target names"
                       " (JaCoCo leaves the JDK alone, so streams and regex too)", controls)
    counting = session.but(configs=tuple(c for c in session.configs if c.name != SAMPLES))
    for name in (name for name in SECTIONS if name in names):
        try:
            yield from SECTIONS[name](counting)
        except unittest.SkipTest as reason:
            print(f"  skipped: {reason}")


def main():
    arguments = parse_arguments()
    session = Session(harness.jdk(arguments.jdk), tuple(configurations(arguments)),
                      tuple(shlex.split(arguments.flags)), arguments.repeats, arguments.long_runs,
                      arguments.verbose, arguments.agent.resolve(), arguments.patience)
    WORK.mkdir(exist_ok=True)
    print(harness.run(*session.vm.java, "-version").stderr.splitlines()[-1])
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.2f} at start")
    try:
        targets = list(measure(session, arguments.names))
    except Failure as failure:
        sys.exit(f"bench: {failure}")
    if targets:
        print("\nTargets")
    for target, met, measured in targets:
        print(f"  {'met' if met else 'MISSED':<8}{target:<52}{measured}")


if __name__ == "__main__":
    main()
