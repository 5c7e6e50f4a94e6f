"""What each target starts from: a function of its name yields the inputs."""
import gzip
import re
import struct

from harness import BUILD, ROOT, VM_TESTS, built, need_command, run, samples
from vm import catalogue

DATA = ROOT / "tests" / "data"
RANDOM_DUMPS = 16


def class_():
    folders = [samples(), catalogue.programs(),
               catalogue.ecj(VM_TESTS / "programs" / "Throwing.java"),
               catalogue.generated("OddClasses", 52), catalogue.generated("RandomCode", 1, 52),
               catalogue.generated("RandomCode", 2, 49)]
    for folder in folders:
        yield from (path.read_bytes() for path in sorted(folder.rglob("*.class")))


def dump():
    for words in ("", "samples", "times extras", "samples extras folded", "times folded pooled",
                  "samples uncounted faults"):
        folder = built(("fixture", words), lambda folder, words=words: run(
            BUILD / "tests" / "data" / "write-fixture", folder / "dump", *words.split()))
        yield (folder / "dump").read_bytes()
    random = built("random", lambda folder: run(BUILD / "tests" / "unit" / "check_hprof_random",
                                                *range(RANDOM_DUMPS), cwd=folder))
    for path in sorted([*random.glob("[0-9]*"), *ROOT.glob("tests/*/*.hprof")]):
        yield path.read_bytes()


def _shortened_text(text):
    """The first rows of each table, and the traces that they name."""
    text = re.sub(rb"((?:^ *\d+ .*\n){4})(?:^ *\d+ .*\n)*", rb"\1", text, flags=re.M)
    return re.sub(rb"^TRACE (\d+):.*\n(?:\t.*\n)*",
                  lambda trace: trace[0] if text.count(trace[1]) > 1 else b"", text, flags=re.M)


def _small_binary(id_format):
    """One record of each kind, as the real files take too long to change often."""
    def record(tag, layout, *values):
        body = struct.pack(">" + layout.replace("#", id_format), *values)
        return struct.pack(">BII", tag, 0, len(body)) + body
    names = b"main", b"<init>", b"()V", b"A.java", b"a/A", b"[[I"
    return b"".join([
        b"JAVA PROFILE 1.0.1\0", struct.pack(">IQ", struct.calcsize(id_format), 1),
        record(0x0E, "IH", 3, 4),
        *(record(0x01, f"#{len(name)}s", n, name) for n, name in enumerate(names, 1)),
        record(0x02, "I#I#", 1, 10, 0, 5), record(0x02, "I#I#", 2, 11, 0, 6),
        record(0x0A, "I#I###", 1, 12, 0, 1, 1, 1),
        record(0x04, "####Ii", 20, 1, 3, 4, 1, 7), record(0x04, "####Ii", 21, 2, 3, 4, 1, -3),
        record(0x05, "III##", 1, 1, 2, 21, 20), record(0x05, "III", 2, 0, 0),
        record(0x0D, "6I", 9, 2, 5, 1, 3, 2),
        record(0x06, "H3I2QI" + 2 * "B6I", 0, 0, 0, 0, 0, 0, 2,
               0, 1, 1, 16, 1, 32, 2, 2, 2, 2, 0, 0, 24, 1)])


def legacy():
    for path in sorted((DATA / "legacy").glob("*.gz")):
        whole = gzip.decompress(path.read_bytes())
        yield whole
        if ".txt" in path.name:
            yield _shortened_text(whole)
    yield from map(_small_binary, "IQ")


def dalvik():
    dex = (built("smali", lambda folder: run(
        need_command("smali"), "assemble", "-a", 28, "-o", folder / "dex",
        ROOT / "tests" / "fuzz" / "Every.smali")) / "dex").read_bytes()
    at = dex.index(struct.pack("<HH", 50000, 0))  # the method's registers and arguments
    size = 2 * struct.unpack_from("<I", dex, at + 12)[0]
    yield struct.pack(">H", size) + dex[at + 16:at + 16 + size] + dex
    for opcode in range(256):
        yield struct.pack(">HB9x", 10, opcode)


def options():
    table = (ROOT / "include" / "options.def").read_text()
    for name, values in re.findall(r'^OPTION\((\w+), "(.*?)"', table, re.M):
        for value in re.sub(r"\[.*\]", "", values).split("|"):
            yield f"{name}={'1000' if value == 'N' else value}".encode()
    yield from (b"help", b"every=5m,keep=3,file=%p-%t-%n%%.hprof,memory=64m,cutoff=0.5",
                b"cpu=times,include=com.acme.*:[a-z]?b,trace=*.query*,net=[::1]:7000",
                b"event=cache-misses,interval=100,depth=4,heap=all")


def control():
    def message(kind, body):
        return struct.pack(">cI", kind.encode(), len(body)) + body
    for kind in re.findall(r"WIRE_\w+ = '(.)'", (ROOT / "include" / "wire.h").read_text()):
        one = message(kind, b"cpu=times,file=%p.hprof\0/a/b.hprof")
        yield from (one, message("s", b"net=a:1") + one + message("K", b""))


TARGETS = {make.__name__.rstrip("_"): make
           for make in (class_, dump, legacy, dalvik, options, control)}
