"""Dumps with figures and names that a real VM does not produce on demand."""
from harness import BUILD, Dump, run

ROOT = 2 ** 32 - 1
MS = 1_000_000


class Described:
    """Builds the input of write-described. Each method returns the index of what it adds."""

    def __init__(self):
        self.words, self.counts = [], {}
        self.thread("main")

    def add(self, kind, *words):
        self.words += [kind, *words]
        self.counts[kind] = self.counts.get(kind, -1) + 1
        return self.counts[kind]

    def thread(self, name):
        return self.add("thread", name)

    def owner(self, name, source="Source.java"):
        return self.add("class", name, source)

    def method(self, name, descriptor="()V"):
        return self.add("method", name, descriptor)

    def symbol(self, name):
        self.words += ["symbol", name]
        self.counts["method"] = self.counts.get("method", -1) + 1
        return self.counts["method"]

    def path(self, parent, method, calls=1, ns=10 * MS, thread=0):
        return self.add("path", parent, thread, method, calls, ns)

    def call(self, method, start, duration, thread=0, thrown=False):
        return self.add("call", thread, method, start, duration, int(thrown))

    def save(self, path, *flags):
        run(BUILD / "tests" / "export" / "write-described", path, *flags,
            stdin="".join(f"{word}\0" for word in self.words))
        return Dump(path)


ODD = ["two words", "ends in 12", "semi;colon", "a,b", "café 中 😀", "tab\tand\nline\r",
       "\x1b[31mred\x7f", "(1) \"quoted\" back\\slash %s", "<html><b>"]


def odd_names():
    """Each odd text as a thread's, a class's and a method's name. Also methods that a table shows
    alike, and two versions of a class."""
    dump = Described()
    for n, text in enumerate(ODD, 1):
        thread = dump.thread(text)
        dump.owner(f"odd.{text}")
        outer, inner = dump.method("run"), dump.method(text, "(IJ)V")
        dump.path(dump.path(ROOT, outer, n, n * 10 * MS, thread), inner, 7 * n, n * 30 * MS, thread)
        dump.call(outer, n * MS, 50_000, thread)
        dump.call(inner, n * MS + 10_000, 20_000, thread)
    for n in 1, 2:
        dump.owner("Twice", "Twice.java")
        for package in "util", "awt":
            dump.path(ROOT, dump.method("take", f"(Ljava/{package}/List;)V"), n * len(package),
                      n * len(package) * 10 * MS)
    return dump


def past_32_bits():
    """Calls that wrap only when their paths are added up, on one path, and that just fit."""
    dump = Described()
    dump.owner("Big")
    main, spread, single, fits = map(dump.method, ("main", "spread", "single", "fits"))
    for thread in 0, dump.thread("other"):
        top = dump.path(ROOT, main, thread=thread)
        dump.path(top, spread, 1_500_000_000, 5_000_000 * MS, thread)
    dump.path(dump.path(top, single, 13_000_000_001, thread=thread), spread, 3, thread=thread)
    dump.path(top, fits, 2 ** 31 - 1, thread=thread)
    return dump


def deep(depth, methods):
    """One stack that goes round `methods` methods, and ends in two others."""
    dump = Described()
    dump.owner("Deep")
    for n in range(methods):
        dump.method(f"step{n}")
    path = ROOT
    for n in range(depth):
        path = dump.path(path, n % methods, ns=MS * (n % 7 == 0))
    dump.path(dump.path(path, dump.method("bottom")), dump.method("leaf"), 5, 70 * MS)
    return dump
