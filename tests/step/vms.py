"""The VMs that can only be stepped, and their programs.

BPROF_TEST_ART names a command that takes dalvikvm's arguments, and starts a debuggable ART for this
machine with the JVMTI plugin loaded.
"""
import dataclasses
import os

import harness
from boards.small import compiled
from harness import MAIN, ROOT, Vm, built, need_command, run
from vm.catalogue import Program

HERE = ROOT / "tests" / "step"
_LAUNCHER = os.environ.get("BPROF_TEST_ART")
ART = Vm("art", 8, MAIN.home if _LAUNCHER else None, (), (_LAUNCHER,), hint="BPROF_TEST_ART")
CVM = dataclasses.replace(harness.CVM, flags=("-Xdebug",))


def assemble(source, folder):
    """Takes a file of smali, or a folder of them. smali reports an error only by its output."""
    path = folder / "classes.dex"
    done = run(need_command("smali"), "assemble", "--api", 28, "-o", path, source)
    assert path.exists(), done.stderr
    return path


def dex():
    """The DEX file of the programs in smali/."""
    return built("smali", lambda folder: assemble(HERE / "smali", folder)) / "classes.dex"


def shelves():
    return Program((compiled(HERE / "cvm" / "Shelves.java"),), ("Shelves",), ("Shelves",))
