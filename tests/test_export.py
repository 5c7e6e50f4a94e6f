"""Each export in its real reader, whose figures must be those of bprof report."""
import collections
import functools
import gzip
import re
import shutil

from export import described, readers
from export.described import MS, ODD, Described
from export.readers import sums
from harness import BUILD, MAIN, ROOT, Case, Dump, agent, built, javac, need, run

SHOP = ROOT / "tests" / "export" / "Shop.java"
LEFT_OUT, UNKNOWN = "[left out]", "[unknown caller]"
MOST_CALLS = 2 ** 31 - 1


def shop(*options):
    interval = [] if "cpu=off" in options else ["interval=1"]
    folder = built(("shop", options), lambda out: run(
        *MAIN.java, agent(f"file={out}/dump", "verbose=n", *interval, *options),
        "-cp", javac(SHOP), "shop.Shop"))
    return Dump(folder / "dump")


def fixture(*words):
    return Dump(built(("fixture", words), lambda out: run(
        BUILD / "tests" / "data" / "write-fixture", out / "dump", *words)) / "dump")


def of_hprof(name):
    packed = ROOT / "tests" / "data" / "legacy" / f"{name}.gz"
    return Dump(built(packed, lambda out: (out / "dump").write_bytes(
        gzip.decompress(packed.read_bytes()))) / "dump")


def made(make, *arguments, flags=()):
    return Dump(built((make.__name__, arguments, flags),
                      lambda out: make(*arguments).save(out / "dump", *flags)) / "dump")


class ExportCase(Case):
    def export(self, dump, name, *flags):
        """Returns the file, and keeps the notes."""
        self.notes = self.bprof("export", "-o", name, *flags, dump.path).stderr
        return self.tmp / name

    def refusal(self, dump, name, *flags):
        before = set(self.tmp.iterdir())
        message = self.bprof("export", "-o", name, *flags, dump.path, status=2).stderr
        self.assertEqual(set(self.tmp.iterdir()), before)
        self.assertRegex(message, r"\Abprof: .*\n\Z")
        return message


class Figures:
    """Compares every reader with the report of one dump under some filters."""
    filters = ()
    real = False  # then only Java methods are compared by name: any C symbol may turn up
    weight, event = "ns", "time"

    @functools.cached_property
    def dump(self):
        return self.make()

    @functools.cached_property
    def methods(self):
        """The rows of the methods view, each with its name in the exports."""
        rows = [row for row in self.dump.rows("methods", *self.filters)
                if not self.real or row["marks"] != "symbol"]
        uses = collections.Counter(map(readers.label, rows))
        for row in rows:
            row["label"] = readers.label(row)
            if uses[row["label"]] > 1:
                row["label"] = row["method"] + (f" [{row['marks']}]" if row["marks"] else "")
        return rows

    def column(self, name, key=lambda row: row["label"]):
        name = {"self": f"self_{self.weight}", "total": f"total_{self.weight}"}.get(name, name)
        return sums((key(row), int(row[name] or 0)) for row in self.methods)

    def write(self, name, *flags):
        return self.export(self.dump, name, *self.filters, *flags)

    def compared(self, found, expected):
        """The names whose figures must agree."""
        return {*expected, *(name for name in found if not self.real and name != UNKNOWN
                             and not re.search(r"\[left.out\]$", name))}

    def same(self, found, expected, what):
        self.assertEqual({name: found[name] for name in self.compared(found, expected)},
                         dict(expected), what)

    def same_calls(self, arcs):
        """A real sampler can see a method under more callers than it had calls."""
        found = sums((callee, count) for (_, callee), count in arcs.items())
        sampled = self.column("total") if self.real else ()
        for name, calls in self.column("calls").items():
            (self.assertGreaterEqual if name in sampled else self.assertEqual)(found[name], calls,
                                                                               name)
        names = {row["method"]: row["label"] for row in self.methods}
        for row in () if self.filters else self.dump.rows("calls", *["--focus=shop"] * self.real):
            if row["caller"] and row["calls"]:
                self.assertEqual(arcs[names[row["caller"]], names[row["callee"]]],
                                 int(row["calls"]), row)

    def test_pprof(self):
        path = self.write("out.pb.gz")
        self.assertTrue(self.column("self") or self.column("bytecodes"))
        if self.column("total"):
            own, total = readers.pprof(path, self.event)
            self.same(own, self.column("self"), "self")
            self.same(total, self.column("total"), "total")
            self.assertEqual(own.total() - own[LEFT_OUT], self.dump.totals(
                "methods", lambda row: "all", f"self_{self.weight}", *self.filters)["all"])
        for kind in "calls", "bytecodes":
            if self.column(kind):
                self.same(readers.pprof(path, kind)[0], self.column(kind), kind)

    def test_callgrind(self):
        path = self.write("out.callgrind")
        if self.column("total"):
            event = "Nanoseconds" if self.weight == "ns" else "Events"
            self.same(readers.callgrind(path, event), self.column("self"), "self")
            self.same(readers.callgrind(path, event, "yes"), self.column("total"), "total")
        if self.column("bytecodes"):
            self.same(readers.callgrind(path, "Bytecodes"), self.column("bytecodes"), "bytecodes")
            self.same_calls(readers.callgrind_calls(path))

    def test_gmon(self):
        if self.column("self"):
            heading, found = readers.gprof(self.write("gmon.out"))
            expected = self.column("self")
            scale = 10 ** 7 if "seconds" in heading else 0.01
            for name in self.compared(found, expected):
                self.assertAlmostEqual(found[name] * scale, expected[name], delta=0.51 * scale)
        if self.column("bytecodes"):
            path = self.write("out.gmon", "--metric", "bytecodes")
            heading, found = readers.gprof(path)
            self.assertIn("Each sample counts as 1 bytecodes", heading)
            self.same({name: figure // 100 for name, figure in found.items()},
                      self.column("bytecodes"), "bytecodes")
            self.same_calls(readers.gprof_calls(path))

    def test_collapsed(self):
        def shown(row):
            return row["label"].replace(";", "\\u003b").translate(str.maketrans("<>", "()"))

        for metric, column in {"time": "self", "bytecodes": "bytecodes", "calls": "calls"}.items():
            if not self.column(column):
                continue
            own, total = readers.flamegraph(self.write("out.folded", "--metric", metric))
            self.same(own, self.column(column, shown), metric)
            if metric == "time":
                self.same(total, self.column("total", shown), "total")

    def test_nps(self):
        def name(row):
            text, version = row["method"], re.search(r"version \d+", row["marks"])
            if version:
                text = re.sub(r"(?=\.[^.]*$)", f" [{version[0]}]", text)
            return text.replace(".<html><b>(", ". <html><b>(")

        snapshot = readers.visualvm(self.write("out.nps"))
        timed = bool(self.column("total"))
        unit = 1000 if timed and self.weight == "ns" else 1
        own, total = self.column("self" if timed else "bytecodes", name), self.column("total", name)
        rounded = sum(row[f"self_{self.weight}"] not in ("", "0") for row in self.dump.rows("tree"))
        for method in self.compared(snapshot.own, own + total):
            self.assertAlmostEqual(snapshot.own[method], own[method] / unit, delta=0.501)
            if timed:
                self.assertAlmostEqual(snapshot.total[method], total[method] / unit, delta=rounded)
        exact = any(row["calls"] for row in self.dump.rows("calls"))
        self.assertEqual(snapshot.sampled, timed and not exact)
        if not snapshot.sampled:
            for method, calls in self.column("calls", name).items():
                self.assertEqual(snapshot.calls[method], min(calls, MOST_CALLS), method)

    def test_hprof_text(self):
        """Its frames have no parameters, and its readers count samples."""
        def name(row):
            text = row["method"] if row["marks"] == "symbol" else row["method"].rsplit("(", 1)[0]
            return text.replace(" ", "_")

        if not self.column("total"):
            self.assertIn("stacks", self.refusal(self.dump, "out.txt", *self.filters))
            return
        path = self.write("out.txt")
        found, _ = readers.gprof2dot(path)
        if "CPU TIME" not in path.read_text():
            self.same(found, self.column("samples", name), "samples")
            return
        if not self.filters:
            self.assertEqual(found.total(), self.dump.totals("threads", bool, "samples")[True])
        rows = re.findall(r"% +(\d+) +\d+ (\S+)$", path.read_text().split("CPU TIME")[1], re.M)
        calls = sums((method, int(count)) for count, method in rows if "left_out" not in method)
        self.assertEqual(calls, sums((name({**row, "marks": ""}), int(row["calls"]))
                                     for row in self.dump.rows("tree", *self.filters)
                                     if row["method"] and row["calls"]))


def figures(name, make, *filters, **more):
    globals()[name] = type(name, (Figures, ExportCase),
                           {"make": staticmethod(make), "filters": filters, "__module__": __name__,
                            **more})


figures("Default", shop, real=True)
figures("Times", lambda: shop("cpu=times", "trace=shop.*"), real=True)
figures("Uncounted", lambda: shop("count=n"), real=True)
figures("Untimed", lambda: shop("cpu=off", "include=shop.*"))
figures("Focused", lambda: shop("cpu=times", "trace=shop.*"), "--focus", "shop", "--ignore", "spin")
figures("Symbols", lambda: fixture("times"))
figures("Top", lambda: fixture("samples"), "--top", "2", "--sort", "total")
figures("OneThreadForAWhile", lambda: fixture("samples"), "--thread", "main", "--from", "0.4")
figures("PageFaults", lambda: fixture("samples", "faults"), weight="events", event="page-faults")
figures("FullTree", lambda: fixture("times", "folded"))
figures("OddNames", lambda: made(described.odd_names, flags=("samples",)))
figures("Past32Bits", lambda: made(described.past_32_bits))
figures("HprofTimes", lambda: of_hprof("cvm-times.txt"))
figures("HprofSamples", lambda: of_hprof("jdk8-samples.bin"), weight="events", event="samples")
figures("Recursion", lambda: made(described.deep, 1200, 3))


class Lines(ExportCase):
    def setUp(self):
        super().setUp()
        (self.tmp / "my sourcés" / "shop").mkdir(parents=True)
        self.source = shutil.copy(SHOP, self.tmp / "my sourcés" / "shop")

    def by_line(self, column):
        return shop().totals("lines", lambda row: int(row["line"] or 0), column, "--focus", "shop")

    def test_genhtml(self):
        (lines, branches, calls), = readers.genhtml(self.export(shop(), "out.info")).values()
        self.assertEqual(sums(lines.items()), self.by_line("count"))
        self.assertEqual(calls, shop().totals("methods", readers.label, "calls", "--focus", "shop"))
        notes = {number: re.search(r"// expect (\d+)(?:: (.*))?", text)
                 for number, text in enumerate(SHOP.read_text().splitlines(), 1) if "// ex" in text}
        self.assertEqual({number: (lines[number], branches[number]) for number in notes},
                         {number: (int(note[1]), (note[2] or "").split())
                          for number, note in notes.items()})
        self.assertRegex(self.notes, r"Left out: [\d,]+ methods without")

    def test_genhtml_with_odd_names_and_large_counts(self):
        for name in "odd/Source.java", "Source.java":
            (self.tmp / name).parent.mkdir(exist_ok=True)
            (self.tmp / name).write_text("\n" * 100)
        for dump in made(described.odd_names), made(described.past_32_bits):
            (lines, _, calls), = readers.genhtml(
                self.export(dump, f"{dump.path.parent.name}.lcov")).values()
            rows = [row for row in dump.rows("methods") if "Twice" not in row["method"]]
            self.assertEqual(calls, {readers.label(row).replace(",", ";"): int(row["calls"])
                                     for row in rows})
            self.assertCountEqual(lines.values(), calls.values())

    def test_callgrind(self):
        path = self.export(shop(), "out.callgrind", "--focus", "shop")
        for event, column in {"Bytecodes": "bytecodes", "Nanoseconds": "self_ns"}.items():
            expected = self.by_line(column)
            del expected[0]
            self.assertEqual(readers.callgrind_lines(path, event, "my sourcés/shop/Shop.java"),
                             expected)

    def test_callgrind_has_each_instruction(self):
        """callgrind_annotate shows no instructions, so this reads the file itself."""
        text = self.export(shop("cpu=off", "include=shop.*"), "out.callgrind", "--focus", "price")
        costs = re.findall(r"^(\d+) ([1-9]\d*) (\d+)$", text.read_text(), re.M)
        self.assertEqual(costs, [(row["bci"], row["line"], row["count"]) for row in
                                 shop().rows("instructions", "--focus", "Shop.price")
                                 if row["count"] != "0"])

    def test_pprof(self):
        path = self.export(shop(), "out.pprof", "--source", self.tmp)
        for kind, column in {"bytecodes": "bytecodes", "time": "self_ns"}.items():
            found = readers.pprof(path, kind, "-lines")[0]
            expected = self.by_line(column)
            del expected[0]
            self.assertEqual(sums((int(name.split(":")[-1]), figure) for name, figure
                                  in found.items() if f" {self.source}:" in name), expected)


class Pprof(ExportCase):
    def test_threads_are_labels(self):
        dump = fixture("samples")
        own, _ = readers.pprof(self.export(dump, "out.pprof"), "time", "-tagfocus=thread=^main$")
        self.assertEqual(own, dump.totals("methods", readers.label, "self_ns", "--thread", "main"))

    def test_bytecodes_have_stacks_with_cpu_times(self):
        dump = shop("cpu=times", "trace=shop.*")
        _, total = readers.pprof(self.export(dump, "out.pprof"), "bytecodes")
        row, = [row for row in dump.rows("tree", "--focus", "Shop.checkout") if row["method"]]
        self.assertEqual(total["shop.Shop.checkout()"], int(row["total_bytecodes"]))

    def test_metric_is_the_default_view(self):
        for flags, kind in ((), "time"), (("--metric", "calls"), "calls"):
            path = self.export(fixture("times", "extras"), "out.pprof", *flags)
            self.assertIn(f"Type: {kind}\n", readers.pprof_output(path, "-top"))

    def test_allocations_and_monitors(self):
        path = self.export(fixture("times", "extras"), "out.pprof")
        most, read = "java.lang.Math.max(int, int) [intrinsic]", "demo.Calc.read() [native]"
        for kind, figures in {"alloc_objects": (15, 4), "alloc_space": (40_000_000_200, 96),
                              "inuse_objects": (1, 2), "inuse_space": (40, 48)}.items():
            own, total = readers.pprof(path, kind)
            self.assertEqual(own, dict(zip((most, read), figures)))
            self.assertEqual(total["demo.Calc.sum(int)"], figures[0])
        self.assertEqual(readers.pprof(path, "alloc_space", "-tagfocus=class=String")[0],
                         {read: 96})
        self.assertEqual(sum(readers.pprof(path, "delay")[0].values()), 47 * MS)


class Nps(ExportCase):
    def test_threads_and_hits(self):
        dump = fixture("samples")
        snapshot = readers.visualvm(self.export(dump, "out.nps"))
        self.assertEqual(snapshot.threads, {row["thread"]: int(row["self_ns"]) // 1000
                                            for row in dump.rows("threads")})
        self.assertEqual(snapshot.calls["demo.Calc.main([Ljava/lang/String;)V"], 75)
        self.assertIn("Not counted", snapshot.comment)

    def test_limited_calls_are_named(self):
        self.export(made(described.past_32_bits), "out.nps")
        self.assertIn("Calls stop at 2,147,483,647 in 2 methods; the most, 13,000,000,001, were of "
                      "Big.single()", self.notes)

    def test_more_methods_than_fit(self):
        """The hot ones come last, and one is called by a cold one."""
        dump = Described()
        for n in range(70_000):
            if n % 100 == 0:
                dump.owner(f"many.Class{n}")
            path = dump.path(0 if n else described.ROOT, dump.method(f"m{n}"), ns=n * 1000)
        dump.path(path, dump.method("busy"), calls=10 ** 9, ns=5000 * MS)
        dump = dump.save(self.tmp / "dump")
        snapshot = readers.visualvm(self.export(dump, "out.nps"))
        self.assertIn("the coldest 4,468 are folded into [left out]", snapshot.comment)
        own = dump.totals("methods", lambda row: row["method"], "self_ns")
        self.assertEqual(sum(snapshot.own.values()) * 1000, sum(own.values()))
        self.assertEqual([name for name, time in own.most_common(65_000)
                          if snapshot.own.get(name) != time // 1000], [])

    def test_a_thread_of_more_than_16_mb(self):
        run(BUILD / "tests" / "data" / "write-fixture", self.tmp / "dump", "times", "large")
        dump = Dump(self.tmp / "dump")
        snapshot = readers.visualvm(self.export(dump, "out.nps"))
        self.assertEqual(list(snapshot.threads)[:3], [f"main [part {n}]" for n in (1, 2, 3)])
        rows = dump.rows("methods")
        self.assertEqual(snapshot.groups, [5000, 100])
        for figures, column in (snapshot.own, "self_ns"), (snapshot.total, "total_ns"):
            self.assertEqual([row for row in rows if abs(figures[row["method"]] * 1000 - int(
                row[column])) > 1000 + int(row[column]) / 10_000], [])

    def test_a_deep_stack_of_distinct_methods(self):
        snapshot = readers.visualvm(self.export(made(described.deep, 5000, 5000), "out.nps"))
        self.assertIn("below depth 1,000 hang side by side", snapshot.comment)
        self.assertEqual((len(snapshot.own), snapshot.own["Deep.leaf()V"]), (5002, 70_000))
        self.assertEqual(snapshot.total["Deep.step0()V"], 795_000)

    def test_more_than_twelve_days_and_a_long_name(self):
        dump = Described()
        dump.owner("Slow")
        dump.path(described.ROOT, dump.method("😀" * 20_000), ns=20 * 86_400_000 * MS)
        snapshot = readers.visualvm(self.export(dump.save(self.tmp / "dump"), "out.nps"))
        self.assertEqual(snapshot.threads, {"main [1 ms = 10 ms]": 2 * 86_400_000_000})
        self.assertRegex(*snapshot.own, r"^Slow\.😀{10000,}\(\)V$")

    def test_events_are_named(self):
        snapshot = readers.visualvm(self.export(fixture("samples", "faults"), "out.nps"))
        self.assertIn("main [1 ms = 1,000 page-faults]", snapshot.threads)


class Gmon(ExportCase):
    def test_large_counts_are_scaled(self):
        dump = Described()
        dump.owner("Big")
        dump.path(described.ROOT, dump.method("run"), calls=3 * 10 ** 12)
        path = self.export(dump.save(self.tmp / "dump"), "out.gmon", "--metric", "calls")
        heading, found = readers.gprof(path)
        self.assertIn("counts as 1 1e2 calls", heading)
        self.assertEqual(found, {"Big.run()": 3 * 10 ** 12})
        self.assertEqual(readers.gprof_calls(path), {(UNKNOWN, "Big.run()"): 3 * 10 ** 12})


class HprofText(ExportCase):
    def test_threads_do_not_reach_gprof2dot(self):
        _, edges = readers.gprof2dot(self.export(fixture("times"), "out.txt"))
        self.assertIn(("demo.Calc.main", "demo.Calc.sum"), edges)

    def test_small_paths_are_folded(self):
        run(BUILD / "tests" / "compare" / "write-synthetic", self.tmp / "dump", "methods=500",
            "paths=60000", "samples=100")
        dump = Dump(self.tmp / "dump")
        path = self.export(dump, "out.txt")
        self.assertRegex(self.notes, r"callers of [\d,]+ small paths are \[folded\]")
        rows = re.findall(r"% +(\d+) +\d+ (\S+)$", path.read_text().split("CPU TIME")[1], re.M)
        self.assertEqual(sums((method, int(count)) for count, method in rows),
                         dump.totals("methods", lambda row: row["method"].split("(")[0], "calls"))


class Trace(ExportCase):
    def compare(self, dump, *filters):
        calls, counts = readers.dmtracedump(self.export(dump, "out.trace", *filters))
        rows = dump.rows("timeline", *filters)
        first = min(int(row["start_ns"]) for row in rows) // 1000
        expected = []
        for row in rows:
            owner, name, descriptor = re.fullmatch(r"(.*)\.(.*)(\(.*)", row["method"]).groups()
            start, end = int(row["start_ns"]), int(row["start_ns"]) + int(row["duration_ns"])
            expected.append((row["thread"], f"{owner.replace('.', '/')}.{name} {descriptor}",
                             start // 1000 - first, end // 1000 - first,
                             "xit" if row["ended"] == "return" else "unr"))
        self.assertCountEqual(calls, expected)
        self.assertEqual(counts, collections.Counter(call[1] for call in expected))
        return counts

    def test_real_calls(self):
        dump = shop("cpu=times", "trace=shop.*")
        self.assertEqual(self.compare(dump)["shop/Shop.fib (I)I"], 177)
        self.assertEqual(self.compare(dump, "--focus", "refuse"), {"shop/Shop.refuse ()V": 1})

    def test_odd_names(self):
        self.assertEqual(len(self.compare(made(described.odd_names))), 2 * len(ODD))

    def test_calls_that_do_not_nest(self):
        """As those of threads that share a name."""
        dump = Described()
        dump.owner("Pool")
        methods = dump.method("first"), dump.method("second")
        dump.path(dump.path(described.ROOT, methods[0]), methods[1])
        for n in range(40):
            dump.call(methods[n % 2], n * 3000, n % 7 * 4000, thrown=n % 5 == 0)
        self.compare(dump.save(self.tmp / "dump"))

    def test_limits(self):
        dump = Described()
        dump.owner("Long")
        dump.path(described.ROOT, dump.method("run"))
        for n in range(12_000):
            dump.call(0, n * 1000, (30_000 - 2 * n) * 1000)
        dump.call(0, 5000_000 * MS, MS)
        dump = dump.save(self.tmp / "dump")
        self.assertIn("71 minutes", self.refusal(dump, "out.trace"))
        path = self.export(dump, "out.trace", "--to", "1h")
        self.assertRegex(run(need("/usr/bin/dmtracedump"), path).stdout, r" 2\+11998 .*Long.run")
        self.compare(dump, "--from", "1h")


class Verb(ExportCase):
    def setUp(self):
        super().setUp()
        self.dump = Dump(shutil.copy(fixture("times").path, self.tmp / "run.hprof"))

    def test_the_newest_dump_to_stdout(self):
        done = self.bprof("export", "-o", "-", "--format", "collapsed")
        self.assertIn("reading run.hprof", done.stderr)
        self.assertEqual(done.stdout, self.export(self.dump, "A é.COLLAPSED").read_text())

    def test_a_dump_is_never_overwritten(self):
        before = self.dump.path.read_bytes()
        (self.tmp / "link.nps").symlink_to("run.hprof")
        (self.tmp / "out.gmon.elf").hardlink_to(self.dump.path)
        for name in "link.nps", "out.gmon":
            self.assertIn("is the dump that is being read", self.refusal(self.dump, name))
        for source in (), (".",), (fixture("samples").path,):
            self.assertIn("dump", self.bprof("export", "-o", "run.hprof", "--format", "pprof",
                                             *source, status=2).stderr)
        self.assertEqual(self.dump.path.read_bytes(), before)

    def test_an_export_is_replaced(self):
        for name in "out.nps", "out.txt", "out.gmon", "out.pprof":
            before = self.export(self.dump, name).read_bytes()
            self.assertNotEqual(self.export(fixture("samples"), name).read_bytes(), before)

    def test_a_failure_leaves_the_old_file(self):
        (self.tmp / "out.trace").write_text("old")
        self.assertIn("--trace PATTERN", self.refusal(fixture("samples"), "out.trace"))
        self.assertEqual((self.tmp / "out.trace").read_text(), "old")

    def test_a_file_that_grows_too_large_leaves_nothing(self):
        for trap in "", "trap '' XFSZ;":
            done = run("sh", "-c", f'{trap} ulimit -f 1; exec "$@"', "sh", BUILD / "bprof",
                       "export", "-o", "out.callgrind", self.dump.path, cwd=self.tmp, status=None)
            self.assertNotEqual(done.returncode, 0)
            self.assertEqual(list(self.tmp.iterdir()), [self.dump.path])
        self.assertIn("File too large", done.stderr)

    def test_a_full_disk(self):
        for name in "nps", "hprof-text", "pprof", "callgrind", "collapsed", "trace":
            done = self.bprof("export", "-o", need("/dev/full"), "--format", name, status=2)
            self.assertIn("cannot write /dev/full: No space left", done.stderr)

    def test_refusals(self):
        uncounted, untimed = fixture("samples", "uncounted"), fixture()
        for cause, dump, *words in (
                ("does not tell the format", self.dump, "out.xyz"),
                ("no format 'xyz'", self.dump, "out", "--format", "xyz"),
                ("No such file", self.dump, "missing/out.nps"),
                ("must be a plain file", self.dump, "-", "--format", "gmon"),
                ("no metric 'heat'", self.dump, "out.folded", "--metric", "heat"),
                ("--metric does not apply", self.dump, "out.trace", "--metric", "time"),
                ("no column", self.dump, "out.nps", "--sort", "heat"),
                ("no method that ran passes", self.dump, "out.pprof", "--focus", "nothing"),
                ("no method that ran passes", self.dump, "out.html", "--focus", "nothing"),
                ("no traced call passes", self.dump, "out.trace", "--focus", "sum"),
                ("no source file was found, such as demo/Calc.java", self.dump, "out.info"),
                ("no sample fell", fixture("samples"), "out.nps", "--from", "1h"),
                ("no times", untimed, "out.folded", "--metric", "time"),
                ("needs count=y", uncounted, "out.folded", "--metric", "bytecodes"),
                ("needs instruction counts", uncounted, "out.info"),
                ("--thread y", fixture("samples", "pooled"), "out.info", "--thread", "main")):
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(dump, *words))
