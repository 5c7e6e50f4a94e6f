#!/usr/bin/env python3
"""Builds the C code with AddressSanitizer and UndefinedBehaviorSanitizer in build/sanitized.

Without --seconds, runs the unit tests there, and each fuzz target on its seeds and on the inputs in
found/. With it, fuzzes one target after the other, and stops at the first fault.
"""
import argparse
import hashlib
import importlib
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build" / "sanitized"
FUZZER = BUILD / "tests" / "fuzz" / "fuzz"
# pointer-overflow would also report NULL + 0, which is how our loops find an empty array's end.
CFLAGS = ("-g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link "
          "-fno-sanitize=pointer-overflow -fno-sanitize-recover=all")
UNIT_TESTS = sorted(path.relative_to(ROOT).with_suffix("")
                    for path in ROOT.glob("tests/unit/check_*.c"))
ROUND_SECONDS = 120  # of the clock; the corpus carries over to the next round
LONGEST_INPUT = {"class": 16384, "dump": 65536, "legacy": 16384, "dalvik": 8192}

os.environ["BPROF_BUILD"] = str(BUILD)
os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
sys.path.insert(0, str(HERE.parent))
seeds = importlib.import_module("seeds")


def call(*command, cwd=BUILD):
    if subprocess.run([str(word) for word in command], cwd=cwd).returncode:
        sys.exit(f"failed: {' '.join(map(str, command[:12]))}")


def build():
    if not (BUILD / "Makefile").exists():
        BUILD.mkdir(parents=True, exist_ok=True)
        call(ROOT / "configure", "-q", "--with-check", "CC=clang", f"CFLAGS={CFLAGS}",
             "CPPFLAGS=-DARENA_CHUNK_BYTES=0")
    call("make", "-s", "built-sources")
    call("make", "-s", f"-j{os.cpu_count()}", "tests/fuzz/fuzz", "tests/data/write-fixture",
         *UNIT_TESTS)


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    found = (path.read_bytes() for path in HERE.glob(f"found/{target}-*"))
    for seed in (*seeds.TARGETS[target](), *found):
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def run_target(target, *arguments):
    """In an empty folder, as some verbs look for sources there. Leaves out what they print."""
    with tempfile.TemporaryDirectory() as empty:
        call(FUZZER, f"--{target}", "-close_fd_mask=3", f"-artifact_prefix={BUILD}/{target}-",
             "-rss_limit_mb=4096", "-malloc_limit_mb=2560", *arguments, cwd=empty)


def replay(target):
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(target, Path(folder))
        print(f"== {target}: {len(os.listdir(folder))} inputs", flush=True)
        run_target(target, "--thorough", "-runs=0", "-verbosity=0",
                   "-report_slow_units=1200", folder)


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def fuzz(target, seconds):
    corpus = BUILD / "corpus" / target
    write_seeds(target, corpus)
    end = cpu_seconds() + seconds
    while (left := end - cpu_seconds()) > 0:
        run_target(target, f"-max_total_time={max(round(left), ROUND_SECONDS)}", "-timeout=60",
                   f"-max_len={LONGEST_INPUT.get(target, 1024)}", "-print_final_stats=1", corpus)
    print(f"== {target}: no fault in {seconds - left:.0f} s of CPU time", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, help="the least CPU time to fuzz each target for")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=" ".join(seeds.TARGETS))
    given = parser.parse_args()
    if unknown := set(given.targets) - set(seeds.TARGETS):
        parser.error(f"no such target: {' '.join(unknown)}")
    build()
    for unit in [] if given.seconds or given.targets else UNIT_TESTS:
        call(BUILD / unit)
    for target in given.targets or seeds.TARGETS:
        if given.seconds:
            fuzz(target, given.seconds)
        else:
            replay(target)


if __name__ == "__main__":
    main()
