"""Writes smali for one method that has every Dalvik instruction, with awkward operands."""
import re

from harness import ROOT

METHOD = "Ljava/lang/Math;->max(IJ[Ljava/lang/String;)J"
HANDLE = "Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;"
CONSTANTS = {
    "STRING": '"caf\\u00e9"', "TYPE": "[Ljava/lang/String;", "FIELD": "La/B;->c:[J",
    "METHOD": METHOD, "PROTO": "(IJ)V", "METHOD_HANDLE": f"invoke-static@{METHOD}",
    "CALL_SITE": f'site("run", ()V)@{METHOD}', "OFFSET": "field@0x18"}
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


def instructions():
    """The name, format and kind of constant of each, as bprof has them."""
    return re.findall(r'"(\S+)", (\w+), (\w+),', (ROOT / "include" / "dalvik.def").read_text())


def line(name, form, pool):
    operands = OPERANDS[form].replace("@@", CONSTANTS.get(pool, name))
    if name == "const-wide/high16":
        operands = "v200, -0x1000000000000L"
    if name.startswith("invoke") and pool == "OFFSET":
        operands = operands.replace("field@", "vtable@")
    return f"{':near' if form == '10T' else ''}\n{name} {operands}"


def smali():
    return "\n".join([".class LEvery;", ".super Ljava/lang/Object;", ".method static all()V",
                      ".registers 50000", ":start", *(line(*row) for row in instructions()),
                      TABLES, ".end method", ""])
