"""heap=sites and heap=totals on real VMs, against the source, the VM's own account and hprof."""
import collections
import re
import struct

from export import readers
from harness import CVM, JDKS, LOOM, MAIN, VMS, ZERO, Case, Dump, agent, each, jdk, run
from heap.support import CHAIN, HERE, line_of, nodes, old_programs, programs, traces
from vm.catalogue import own, random_code
from vm.stepping import ExactCase, include, step

MODES = "heap=totals", "heap=sites"
QUICK = "cpu=off", "include=Scenes*"


def expected_sites():
    """(objects, live) by (line, class), from the comments of Sites.java."""
    sites = {}
    for number, line in enumerate((HERE / "Sites.java").read_text().splitlines(), 1):
        for name, objects, live in re.findall(r"(\S+) (\d+) (\d+)", line.partition("// makes")[2]):
            sites[number, name] = int(objects), int(live)
    return sites


def by_line(dump, column):
    """Leaves out what javac makes for class literals in Java 1.4."""
    return collections.Counter({key[1:]: count for key, count in dump.totals(
        "allocations", lambda row: (row["method"], int(row["line"] or 0), row["class"]),
        column).items() if key[0].startswith("Sites") and "class$" not in key[0]})


class Figures(Case):
    def assert_sites(self, dump, live):
        expected = expected_sites()
        self.assertEqual(dump.process.stdout, "675\n")
        self.assertEqual(dict(by_line(dump, "objects")),
                         {key: objects for key, (objects, _) in expected.items()})
        self.assertEqual(dict(by_line(dump, "live_objects")),
                         {key: count for key, (_, count) in expected.items() if count and live})

    @each(*VMS, CVM)
    def test_every_way_to_allocate(self, vm):
        path = old_programs() if vm is CVM else programs()
        totals, sites = (self.profile("-Xverify:all", "-cp", path, "Sites", vm=vm,
                                      options=[mode, "cpu=off", "include=Sites*"])
                         for mode in MODES)
        self.assert_sites(totals, live=False)
        self.assert_sites(sites, live=True)
        self.assertEqual(by_line(totals, "bytes"), by_line(sites, "bytes"))
        key = line_of("Sites", "new byte[i]"), "byte[]"
        self.assertEqual(by_line(sites, "live_bytes")[key], by_line(sites, "bytes")[key])

    @each(jdk(8), jdk(25))
    def test_reflection_counts_once_when_the_jdk_has_probes_too(self, vm):
        for mode in MODES:
            dump = self.profile("-cp", programs(), "Sites", vm=vm, options=[mode, "cpu=off"])
            self.assert_sites(dump, live=mode == "heap=sites")
            classes = dump.totals("allocations", lambda row: row["class"], "objects")
            self.assertEqual((classes["Sites$Sheep"], classes["Sites$Sheep[]"]), (301, 100))

    def assert_bytes(self, vm, mode, rounds, *flags):
        dump = self.profile(*flags, "-cp", programs(), "Scenes", "bytes", rounds, vm=vm, options=[
            mode, "cpu=off", "include=Scenes*:java.util.Arrays", "within=Scenes.measured"])
        self.assertEqual(sum(int(row["bytes"]) for row in dump.rows("allocations")),
                         int(dump.process.stdout), (mode, flags))

    @each(*JDKS)
    def test_bytes_are_what_the_vm_says_it_allocated(self, vm):
        for mode in MODES:
            self.assert_bytes(vm, mode, 1000, "-Xint")

    def test_bytes_with_other_layouts(self):
        for vm, *flags in ((MAIN, "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"),
                           (MAIN, "-XX:ObjectAlignmentInBytes=32"),
                           (jdk(25), "-XX:+UseCompactObjectHeaders")):
            self.assert_bytes(vm, "heap=totals", 1000, "-Xint", "-Xshare:off", *flags)

    @each(jdk(8), MAIN)
    def test_compiled_code_and_its_intrinsics_count_the_same(self, vm):
        for mode in MODES:
            dump = self.profile("-Xbatch", "-XX:-TieredCompilation", "-cp", programs(), "Scenes",
                                "bytes", 30000, vm=vm, options=[mode, *QUICK])
            rows = [row for row in dump.rows("allocations") if "mixture" in row["method"]]
            self.assertEqual(sorted(int(row["objects"]) for row in rows), [30001] * 12 + [60002])

    def test_a_class_keeps_its_size_once_it_is_unloaded(self):
        options = ["heap=totals", "cpu=off", "include=Sites*"]
        folder = programs().split(":")[0]
        gone, kept = (self.profile("-cp", programs(), *program, options=options)
                      for program in (["Scenes", "unloaded", folder], ["Sites"]))
        self.assertEqual(by_line(gone, "bytes"), by_line(kept, "bytes"))

    @each(MAIN, ZERO)
    def test_call_paths(self, vm):
        for option in "cpu=times", "depth=4":
            dump = self.profile("-cp", programs(), "Scenes", "paths", vm=vm,
                                options=["heap=sites", option, "include=Scenes*"])
            rows = {row["callers"]: (row["objects"], row["live_objects"])
                    for row in dump.rows("allocations", "--thread", "main")
                    if row["method"] == CHAIN}
            self.assertEqual(rows, {"Scenes.left < Scenes.main": ("3", "3"),
                                    "Scenes.right < Scenes.main": ("10", "0")})

    def test_a_renamed_thread_keeps_its_allocations(self):
        dump = self.profile("-cp", programs(), "Scenes", "renamed",
                            options=["heap=sites", "cpu=times", "include=Scenes*"])
        self.assertEqual([nodes(dump, "objects", "--thread", f"worker {n}") for n in (1, 2, 3)],
                         [2, 4, 6])

    @each(*LOOM)
    def test_virtual_threads(self, vm):
        for options, objects, live in ((["heap=totals"], 8, 0), (["heap=sites"], 8, 2),
                                       (["heap=totals", "within=Scenes.hop"], 7, 0),
                                       (["heap=sites", "within=Scenes.hop", "cpu=times"], 7, 2),
                                       (["heap=sites", "cpu=times"], 8, 2)):
            dump = self.profile("-cp", programs(), "Scenes", "virtual", 500, vm=vm,
                                options=[*options, "include=Scenes*"])
            self.assertEqual((nodes(dump, "objects"), nodes(dump, "live_objects")),
                             (500 * objects, 500 * live), options)
        callers = dump.totals("allocations", lambda row: (row["method"], row["callers"][:10]),
                              "objects")
        self.assertEqual((callers[CHAIN, "Scenes.hop"], callers[CHAIN, "Scenes.lam"]), (3500, 500))

    def test_annotate_and_pprof(self):
        dump = self.profile("-cp", programs(), "Scenes", "paths",
                            options=["heap=sites", "cpu=times", "include=Scenes*"])
        self.assertRegex(self.bprof("annotate", "Scenes.chain", dump.path).stdout,
                         r"new .*Scenes\$Node.*13 objects, 208 bytes")
        self.bprof("export", "--format", "pprof", "-o", "out.pb.gz", dump.path)
        for kind, left, right in (("alloc_objects", 3, 10), ("alloc_space", 48, 160),
                                  ("inuse_objects", 3, 0), ("inuse_space", 48, 0)):
            flat, beneath = ({name.partition("(")[0]: count for name, count in sums.items()}
                             for sums in readers.pprof(self.tmp / "out.pb.gz", kind))
            self.assertEqual([flat["Scenes.chain"], beneath["Scenes.left"],
                              beneath.get("Scenes.right", 0)], [left + right, left, right], kind)

    def test_reports_say_what_is_missing(self):
        dump = self.profile("-cp", programs(), "Scenes", "paths", options=QUICK)
        self.assertIn("--heap sites",
                      self.bprof("report", "--view", "allocations", dump.path).stdout)
        dump = self.profile("-cp", programs(), "Scenes", "paths", options=["heap=totals", *QUICK])
        self.assertIn("allocations are not seen", dump.skipped.values())
        self.assertEqual({row["live_bytes"] for row in dump.rows("allocations")}, {""})
        self.assertRegex(self.bprof("annotate", "Scenes.chain", dump.path).stdout,
                         r"new .*Scenes\$Node.*13 objects, 208 bytes")


class Live(Case):
    def crowd(self, kept, dropped, *options, vm=MAIN):
        dump = self.profile("-cp", programs(), "Scenes", "crowd", kept, dropped, vm=vm,
                            options=["heap=sites", *QUICK, *options])
        self.assertEqual(nodes(dump, "objects"), 4 * (kept + dropped))
        return dump

    @each(jdk(8), MAIN)
    def test_garbage_beyond_the_cap_leaves_it_exact(self, vm):
        dump = self.crowd(2000, 100000, "memory=4m", vm=vm)
        self.assertEqual(nodes(dump, "live_objects"), 8000)
        self.assertNotIn("(exact numbers of live objects)", dump.skipped)

    def test_too_many_live_objects_are_estimated_and_the_report_says_so(self):
        dump = self.crowd(100000, 0, "memory=4m")
        self.assertAlmostEqual(nodes(dump, "live_objects") / 400000, 1, delta=0.1)
        self.assertIn("estimates", self.bprof("report", "--view", "allocations", dump.path).stdout)

    @each(jdk(8), MAIN, jdk(25))
    def test_the_program_sees_no_difference_and_no_finalizer_runs_at_the_dump(self, vm):
        """JDK 8 has a warning about JNI without the agent too."""
        words = ("-Xmx256m", "-Xmn128m", "-Xcheck:jni", "-XX:+AllowUserSignalHandlers", "-cp",
                 programs(), "Scenes", "references")
        plain = self.java(*words, vm=vm).stdout
        self.assertRegex(plain, r"finalized\nnull\nno memory\n\Z")
        dump = self.profile(*words, vm=vm, options=["heap=all", *QUICK])
        self.assertEqual(dump.process.stdout + dump.process.stderr, plain)
        self.assertNotIn("long[]", {row["class"] for row in dump.rows("allocations")})


class Sessions(Case):
    @each(jdk(8), MAIN, ZERO)
    def test_start_stop_and_reset(self, vm):
        for mode in MODES:
            self.java(agent("start=n", "doe=n", "verbose=n", *QUICK), "-cp", programs(), "Scenes",
                      "sessions", mode, vm=vm)
            dumps = [Dump(self.tmp / f"{name}.hprof") for name in ("first", "second", "third")]
            self.assertEqual([nodes(dump, "objects") for dump in dumps], [10, 1010, 10000])
            self.assertEqual([nodes(dump, "live_objects") for dump in dumps],
                             [10, 1010, 0] if mode == "heap=sites" else [0, 0, 0])
            sizes = [dump.totals("allocations", lambda row: row["class"], "bytes")
                     for dump in dumps]
            self.assertEqual([size["long[]"] for size in sizes], [96, 8112, 80016])


class Counts(ExactCase):
    """The probes for allocations leave every count as single-stepping finds it."""

    def test_exact(self):
        for program in own("Shapes", 2), own("Throwing", 1), random_code(1, 52).given(20):
            truth, output = step(program, MAIN)
            for mode in MODES:
                dump = self.profile_program(program, MAIN, "-Xverify:all",
                                            options=[mode, include(program)])
                self.assertEqual(dump.process.stdout, output)
                self.assert_counts(program, truth, dump)


class BesideHprof(Case):
    HEAD = (r"^SITES BEGIN \(ordered by live bytes\) .*\n"
            r"          percent          live          alloc'ed  stack class\n"
            r" rank   self  accum     bytes objs     bytes  objs trace name\n((?:.*\n)*)SITES END$")
    ROW = r"^ +\d+ +\d+\.\d\d% +\d+\.\d\d% +\d+ +\d+ +(\d+) +(\d+) (\d+) (\S+)$"

    def run_both(self, options):
        for name, flag in ("ours", agent(options, "include=Sites*")), \
                ("theirs", f"-agentlib:hprof={options}"):
            self.java(f"{flag},file={name}", "-cp", programs(), "Sites", vm=jdk(8))
        return self.tmp / "ours", self.tmp / "theirs"

    def sites(self, path):
        """hprof's traces start in the constructor, and it books a Class object to its class."""
        text = path.read_text()
        frames, body = traces(text), re.search(self.HEAD, text, re.M)[1]
        rows, sums = re.findall(self.ROW, body, re.M), collections.defaultdict(lambda: [0, 0])
        self.assertEqual(len(rows), body.count("\n"))
        for size, objects, trace, name in rows:
            outer = [frame for frame in frames.get(trace, []) if "<init>" not in frame[0]]
            if outer and outer[0][0] in ("Sites.instances", "Sites.arrays", "Sites.loop"):
                sums[outer[0][1], name][0] += int(objects)
                sums[outer[0][1], name][1] += int(size)
        return {key: figures for key, figures in sums.items() if figures[0] > 30}

    def test_text(self):
        ours, theirs = map(self.sites, self.run_both("heap=sites,format=a,cutoff=0,depth=4"))
        inner = {key for key in ours if key not in theirs}
        self.assertEqual({name for _, name in inner},
                         {"long[][]", "long[]", "java.lang.String[][]"})
        self.assertGreaterEqual(len(ours) - len(inner), 15)
        for key in ours.keys() - inner:
            self.assertIn(theirs[key][0] - ours[key][0], (0, 1), key)
            if theirs[key][0] == ours[key][0]:
                self.assertEqual(ours[key], theirs[key], key)
        self.assertGreaterEqual(sum(ours[key] == theirs.get(key) for key in ours), 12)

    def binary_sites(self, path):
        """(element type, bytes, objects) of the rows of short[], by one reader for both."""
        data, at, names, classes = path.read_bytes(), 31, {}, {}
        while at < len(data):
            tag, _, size = struct.unpack_from(">BII", data, at)
            body, at = data[at + 9:at + 9 + size], at + 9 + size
            if tag == 1:
                names[body[:4]] = body[4:]
            elif tag == 2:
                classes[int.from_bytes(body[:4], "big")] = names[body[12:16]]
            elif tag == 6:
                rows = list(struct.iter_unpack(">BIIIIII", body[34:]))
                self.assertEqual(len(rows), int.from_bytes(body[30:34], "big"))
                yield from ((row[0], *row[5:]) for row in rows
                            if classes.get(row[1]) == b"short[]" and row[6] == 100)

    def test_binary(self):
        paths = self.run_both("heap=sites,format=b,cutoff=0")
        for path in paths:
            self.assertEqual(list(self.binary_sites(path)), [(9, 201600, 100)])
        done = run(jdk(8).tool("jhat"), "-debug", 2, paths[0])
        self.assertNotRegex(done.stdout + done.stderr, "(?i)warning|exception in")
