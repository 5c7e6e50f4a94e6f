"""heap=dump, read by VisualVM's library and by jhat."""
import dataclasses
import os
import shutil
import stat
import struct

from harness import CVM, MAIN, VMS, Case, agent, built, each, javac, jdk, need, run
from heap.support import HERE, old_programs, programs

HEAP_LIBRARY = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
FOUND = ("true -2 é -300 -70000 1099511627776 1.5 -2.25 planted\n"
         "20015998343868 100000 7 true true 42 true true\ngarbage 0\n")


def without_dumper():
    """The main JDK as jlink would make it without jdk.management. Its launcher and VM look for the
    rest beside their real files, so those are copies."""
    def link(source, target):
        name = os.path.basename(source)
        if name in ("java", "libjli.so", "libjvm.so"):
            shutil.copy(source, target)
        elif not name.startswith("libmanagement"):
            os.symlink(source, target)

    def make(folder):
        for part in "bin", "lib", "conf":
            shutil.copytree(MAIN.home / part, folder / part, copy_function=link,
                            ignore=shutil.ignore_patterns("zero", "src.zip"),
                            ignore_dangling_symlinks=True)
    return dataclasses.replace(MAIN, home=built("JDK without a dumper", make))


class HeapDump(Case):
    def dump(self, *options, vm=MAIN, flags=(), links=0, **how):
        path = old_programs() if vm is CVM else programs()
        return self.java("-Xint" if vm is not CVM else "-Xverify:all", *flags,
                         agent("heap=dump", "count=n", "cpu=off", *options, vm=vm), "-cp", path,
                         "Graph", links, vm=vm, **how)

    def files(self):
        return sorted(str(path.relative_to(self.tmp)) for path in self.tmp.rglob("*.*"))

    def find_graph(self, path):
        finder = javac(HERE / "FindGraph.java", libraries=(need(HEAP_LIBRARY),))
        return self.java("-XX:TieredStopAtLevel=1", "-cp", f"{finder}:{HEAP_LIBRARY}", "FindGraph",
                         path).stdout

    def assert_readable(self, path):
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        self.assertEqual(self.find_graph(path), FOUND)
        done = run(jdk(8).tool("jhat"), "-J-XX:TieredStopAtLevel=1", "-debug", 2, path)
        self.assertIn("Snapshot resolved.", done.stdout)
        return done.stdout + done.stderr

    def id_size(self, path):
        """HotSpot's own dumper writes 8 here, and ours 4."""
        return struct.unpack_from(">I", path.read_bytes(), 19)[0]

    @each(*VMS)
    def test_the_vm_writes_it(self, vm):
        done = self.dump("file=out.hprof", vm=vm)
        self.assertEqual(self.files(), ["out.heap.hprof", "out.hprof"])
        self.assertRegex(done.stderr, r"bprof: wrote the heap to .*out\.heap\.hprof\n")
        self.assertEqual(self.id_size(self.tmp / "out.heap.hprof"), 8)
        self.assert_readable(self.tmp / "out.heap.hprof")

    def assert_our_own(self, vm, *flags):
        done = self.dump("file=out.hprof", "verbose=n", "count=y", "include=Graph*", vm=vm,
                         flags=flags)
        path = self.tmp / "out.heap.hprof"
        self.assertEqual((done.stdout + done.stderr, self.id_size(path)), ("", 4))
        self.assertNotRegex(self.assert_readable(path), "(?i)warning|exception in")

    def test_we_write_it_where_the_vm_cannot(self):
        self.assert_our_own(without_dumper(), "-Xcheck:jni", "-XX:+AllowUserSignalHandlers")

    @each(CVM)
    def test_we_write_it(self, vm):
        self.assert_our_own(vm)

    @each(CVM)
    def test_more_objects_than_global_references(self, vm):
        self.dump("file=out.hprof", vm=vm, links=60_000)
        self.assertEqual(self.find_graph(self.tmp / "out.heap.hprof"), FOUND)

    @each(CVM)
    def test_more_objects_than_weak_references_leave_the_profile(self, vm):
        done = self.dump("file=out.hprof", vm=vm, flags=["-Xmx48m"], links=800_000)
        self.assertIn("cannot write the heap", done.stderr)
        self.assertEqual(self.files(), ["out.hprof"])

    def test_hprof_finds_the_same(self):
        """But hprof also writes what is unreachable."""
        self.java("-Xint", "-agentlib:hprof=heap=dump,format=b,file=theirs", "-cp", programs(),
                  "Graph", vm=jdk(8))
        self.assertEqual(self.find_graph(self.tmp / "theirs"),
                         FOUND.replace("garbage 0", "garbage 1"))

    def test_a_folder_with_accents_in_a_locale_without_them(self):
        (self.tmp / "mes données").mkdir()
        self.dump("file=mes données/out.txt", "format=a", env={"LC_ALL": "C"})
        self.assertEqual(self.files(), ["mes données/out.txt", "mes données/out.txt.heap.hprof"])
        self.assertEqual(self.id_size(self.tmp / "mes données/out.txt.heap.hprof"), 8)

    def test_force_n_keeps_an_earlier_heap(self):
        (self.tmp / "out.heap.hprof").write_text("old")
        self.dump("file=out.hprof", "force=n")
        self.assertEqual(self.files(), ["out.heap.1.hprof", "out.heap.hprof", "out.hprof"])
        self.assertEqual((self.tmp / "out.heap.hprof").read_text(), "old")

    def test_a_failure_is_named_and_leaves_the_profile(self):
        (self.tmp / "out.heap.hprof").mkdir()
        self.assertRegex(self.dump("file=out.hprof").stderr, "cannot write the heap.*directory")
        self.assertEqual(self.files(), ["out.heap.hprof", "out.hprof"])

    def test_nothing_goes_beside_a_device(self):
        self.dump("file=/dev/stdout", "format=a")
        self.assertRegex(" ".join(self.files()), r"^bprof-\d+\.heap\.hprof$")

    def test_report_passes_over_it_and_run_keeps_it(self):
        self.bprof("run", "-o", "out.hprof", "--heap", "all", "--include", "Graph*", "--",
                   *MAIN.java, "-cp", programs(), "Graph")
        self.assertEqual(len([name for name in self.files() if ".heap." in name]), 1)
        self.assertIn("Graph$Leaf", self.bprof("report", "--view", "allocations").stdout)
