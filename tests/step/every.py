"""Builds a DEX file whose one method has every Dalvik instruction, with awkward operands."""
import re

from harness import ROOT, built, need_command, run
from step.vms import assemble

METHOD = "Ljava/lang/Math;->max(IJ[Ljava/lang/String;)J"
HANDLE = "Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;"
CONSTANTS = {
    "STRING": '"caf\\u00e9"', "TYPE": "[Ljava/lang/String;", "FIELD": "La/B;->c:[J",
    "METHOD": METHOD, "PROTO": "(IJ)V", "METHOD_HANDLE": f"invoke-static@{METHOD}",
    "CALL_SITE": f'site("run", ()V)@{METHOD}'}
OPERANDS = {
    "10X": "", "12X": "v1, v14", "11N": "v9, -8", "11X": "v200", "10T": ":near", "20T": ":start",
    "22X": "v200, v40000", "21T": "v200, :end", "21S": "v200, -32768", "21H": "v200, -0x10000",
    "21C": "v200, @@", "23X": "v200, v3, v255", "22B": "v200, v130, -128", "22T": "v1, v14, :start",
    "22S": "v1, v14, -300", "22C": "v1, v14, @@", "30T": ":start", "32X": "v300, v40000",
    "31I": "v200, -2147483648", "31T": "v200, :@@", "31C": "v200, @@",
    "35C": "{v1, v15, v3, v0, v9}, @@", "3RC": "{v300 .. v303}, @@",
    "45CC": f"{{v1, v15}}, {HANDLE}, (I)V", "4RCC": f"{{v300 .. v301}}, {HANDLE}, (I)V",
    "51L": "v200, -0x123456789abcdefL"}
TABLES = """
:end
return-void
:fill-array-data
.array-data 1
    1t 2t 3t
.end array-data
:packed-switch
.packed-switch -1
    :start
    :end
.end packed-switch
:sparse-switch
.sparse-switch
    -70000 -> :end
    5 -> :start
.end sparse-switch
"""


# smali refuses the instructions that only ART writes, so these are patched into them.
STAND_INS = {"10X": ("nop", "NONE"), "22C": ("iget", "FIELD"), "35C": ("invoke-virtual", "METHOD"),
             "3RC": ("invoke-virtual/range", "METHOD")}


def instructions():
    """The opcode, name, format and kind of constant of each, as bprof has them."""
    return re.findall(r'\((0x..), "(\S+)", (\w+), (\w+),',
                      (ROOT / "include" / "dalvik.def").read_text())


def is_quick(name):
    return name.endswith(("-quick", "-no-barrier"))


def line(name, form, pool):
    if is_quick(name):
        name, pool = STAND_INS[form]
    operands = OPERANDS[form].replace("@@", CONSTANTS.get(pool, name))
    if name == "const-wide/high16":
        operands = "v200, -0x1000000000000L"
    return f"{':near' if form == '10T' else ''}\n{name} {operands}"


def dexdump(path):
    """The offset in the file, the bci and the text of each instruction and table."""
    text = run(need_command("dexdump"), "-d", "-i", "-j", path).stdout
    return [(int(offset, 16), int(bci, 16), rest)
            for offset, bci, rest in re.findall(r"^(\w{6}): .*?\|(\w{4}): (.*)$", text, re.M)]


def _make(folder):
    (folder / "Every.smali").write_text("\n".join([
        ".class LEvery;", ".super Ljava/lang/Object;", ".method static all()V", ".registers 50000",
        ":start", *(line(*row[1:]) for row in instructions()), TABLES, ".end method", ""]))
    path = assemble(folder / "Every.smali", folder)
    data = bytearray(path.read_bytes())
    for (offset, _, _), (opcode, name, _, _) in zip(dexdump(path), instructions()):
        if is_quick(name):
            data[offset] = int(opcode, 16)
    path.write_bytes(data)


def dex():
    return built("every instruction", _make) / "classes.dex"
