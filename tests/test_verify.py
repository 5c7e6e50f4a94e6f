"""Every class of each JDK and of real libraries, once rewritten, passes that VM's verifier."""
import re
import shutil
import zipfile

from harness import JDKS, MAIN, VM_TESTS, Case, built, classpath, each, jar, javac, run
from vm.catalogue import CRW_JAR, programs

STYLES = {"off-heap": [], "arrays": ["--arrays"]}
LIBRARIES = ("h2", "js", "commons-compress", "commons-math3", "lucene-core-*", "kotlin-stdlib",
             "scala-library", "clojure", "eclipse-jdt-core")
# The only excuses for leaving well-formed code alone.
EXCUSES = r"(?i)finaliz|thread|too (large|long)"


def class_names(paths):
    return [path.removesuffix(".class").replace("/", ".") for path in paths
            if path.endswith(".class") and not path.startswith("META-INF/")
            and not path.endswith("module-info.class")]


def break_probe(data):
    """Makes the probes of a rewritten class pass an argument of the wrong type."""
    assert b"(IJ)V" in data
    return data.replace(b"(IJ)V", b"(FJ)V")


class LinkingCase(Case):
    def rewrite(self, source, target, style):
        done = run(CRW_JAR, "--level", 0, *STYLES[style], source, target)
        self.assertEqual([line for line in done.stdout.splitlines()
                          if not re.search(EXCUSES, line.partition("\t")[2])], [])
        classes, rewritten, skipped = map(int, re.findall(r"\d+", done.stderr))
        self.assertGreater(rewritten, classes / 2)
        self.assertLess(skipped, classes / 50)

    def failures(self, vm, names, *flags, path=()):
        """Links the classes, and returns the errors by name."""
        output = self.java("-Xverify:all", "-Xshare:off", "-XX:TieredStopAtLevel=1", *flags, "-cp",
                           classpath(programs(), *path), "LinkAll", vm=vm, stdin="\n".join(names))
        fates = dict(line.split("\t") for line in output.stdout.splitlines() if "\t" in line)
        self.assertEqual(set(fates), set(names))
        return {name: fate for name, fate in fates.items() if fate != "linked"}

    def assert_no_worse(self, failures, total, vm, *flags, path=()):
        """Some classes never link, for want of an optional dependency."""
        before = self.failures(vm, list(failures), *flags, path=path)
        worse = [f"{name}: {fate[:400]}" for name, fate in failures.items()
                 if name not in before or ("VerifyError" in fate and fate != before[name])]
        if worse:
            self.fail("\n".join([f"{len(worse)} of {total} classes no longer link", *worse[:8]]))
        self.assertLess(len(failures), total / 20)


class Jdk(LinkingCase):
    """The VM starts on the rewritten classes, in place of its own."""

    def unpack(self, vm):
        """Returns a folder with a folder of classes for each module."""
        folder = self.tmp / "original"
        if vm.version > 8:
            run(vm.tool("jimage"), "extract", "--include", "glob:**.class", "--dir", folder,
                vm.home / "lib" / "modules")
            for descriptor in folder.glob("*/module-info.class"):
                descriptor.unlink()
            return folder
        for archive in [*vm.home.glob("jre/lib/**/*.jar"), vm.home / "lib" / "tools.jar"]:
            with zipfile.ZipFile(archive) as members:
                members.extractall(folder / "java.base",
                                   [name for name in members.namelist() if name.endswith(".class")])
        return folder

    def flags(self, vm, folder):
        if vm.version == 8:
            return [f"-Xbootclasspath/p:{folder}/java.base"]
        modules = [module.name for module in folder.iterdir()]
        return ["--add-modules", ",".join(modules),
                *(f"--patch-module={module}={folder / module}" for module in modules)]

    def check(self, vm):
        original, rewritten = self.unpack(vm), self.tmp / "rewritten"
        names = class_names(str(path.relative_to(module)) for module in original.iterdir()
                            for path in module.rglob("*.class"))
        self.assertGreater(len(names), 15000)
        runtime = javac(VM_TESTS / "runtime" / "java" / "lang" / "Bprof.java")
        for style in reversed(STYLES):
            self.rewrite(original, rewritten, style)
            shutil.copytree(runtime, rewritten / "java.base", dirs_exist_ok=True)
            failures = self.failures(vm, names, *self.flags(vm, rewritten))
            self.assert_no_worse(failures, len(names), vm, *self.flags(vm, original))

        canary = rewritten / "java.base" / "java" / "util" / "Timer.class"
        canary.write_bytes(break_probe(canary.read_bytes()))
        failures = self.failures(vm, ["java.util.Timer"], *self.flags(vm, rewritten))
        self.assertIn("VerifyError", failures["java.util.Timer"])

    @each(*JDKS)
    def test_every_class_passes_the_verifier(self, vm):
        self.check(vm)


class Libraries(LinkingCase):
    def rewritten(self, name, style):
        return built(("rewritten", name, style), lambda folder: self.rewrite(
            jar(name), folder / "rewritten.jar", style)) / "rewritten.jar"

    @each(*JDKS)
    def test_every_class_passes_the_verifier(self, vm):
        originals = [jar(name) for name in LIBRARIES]
        names = []
        for path in originals:
            with zipfile.ZipFile(path) as members:
                names += [entry for entry in members.namelist() if entry.endswith(".class")
                          and members.read(entry)[7] <= 44 + vm.version]
        names = class_names(names)
        self.assertGreater(len(names), 8000)
        for style in STYLES:
            # The originals come last, for the dependencies that their manifests name.
            path = [*(self.rewritten(name, style) for name in LIBRARIES), *originals]
            self.assert_no_worse(self.failures(vm, names, path=path), len(names), vm,
                                 path=originals)

    def test_the_check_catches_a_broken_class(self):
        name = "org/h2/util/MathUtils.class"
        with zipfile.ZipFile(self.rewritten("h2", "off-heap")) as whole, \
                zipfile.ZipFile(self.tmp / "broken.jar", "w") as broken:
            broken.writestr(name, break_probe(whole.read(name)))
        failures = self.failures(MAIN, class_names([name]), path=["broken.jar", jar("h2")])
        self.assertIn("VerifyError", failures["org.h2.util.MathUtils"])
        with self.assertRaises(AssertionError):
            self.assert_no_worse(failures, 1000, MAIN, path=[jar("h2")])
