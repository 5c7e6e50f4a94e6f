"""The JDK's own classes, class loaders, other agents and class-data sharing."""
import os
import re
import zipfile

from harness import AGENT, JDKS, MAIN, VMS, ZERO, Dump, agent, each, jdk, need
from vm.catalogue import own, programs, sample, second_plugin
from vm.stepping import ExactCase, include, step

STEP = "Plugin.step(I)I"


def loaders(kind, *more):
    return own("Loaders", kind, programs() / "Plugin.class", *more)


class Bootstrap(ExactCase):
    @each(*VMS)
    def test_classes_loaded_before_the_agent_started_are_counted(self, vm):
        method = "java.lang.String.compareToIgnoreCase(Ljava/lang/String;)I"
        few, many = (self.profile_program(own("UsesJdk", "string", n), vm) for n in (1, 100001))
        self.assertEqual(many.calls[method] - few.calls[method], 100000)

    @each(*VMS)
    def test_rewriting_and_probes_load_no_class_and_are_not_counted(self, vm):
        def loaded(output):
            return set(re.findall(r"(?:Loaded|load *\]) ([\w.$]+) ", output))

        program = own("Throwing", 1).but(flags=("-verbose:class", "-Xshare:off", "-Xverify:all"))
        dump = self.profile_program(program, vm)
        while_running = loaded(dump.process.stdout.partition(" Throwing ")[2])
        self.assertIn("Throwing$Leaf", while_running)
        self.assertLessEqual(while_running, loaded(self.java(*program.command(), vm=vm).stdout))
        self.assertEqual([method for method in dump.calls if "Bprof" in method], [])

    @each(*VMS)
    def test_rewritten_boot_classes_pass_full_verification(self, vm):
        self.assert_exact_by_default(own("Shapes", 2), vm, "-Xverify:all")

    @each(*VMS)
    def test_nothing_in_the_jdk_is_skipped_without_good_reason(self, vm):
        skipped = self.profile_program(own("Shapes", 2), vm).skipped
        self.assertEqual({name: reason for name, reason in skipped.items()
                          if not re.search("hidden|finaliz|thread|already running", reason)
                          and name != "jdk.internal.vm.Continuation"}, {})

    @each(*JDKS)
    def test_lambda_bodies_are_counted_and_their_hidden_classes_named(self, vm):
        dump = self.profile_program(own("Shapes", 2), vm)
        self.assertEqual([calls for method, calls in dump.calls.items()
                          if method.startswith("Shapes.lambda$")], [20])
        self.assertTrue([name for name in dump.skipped if name.startswith("Shapes$$Lambda")])

    @each(*JDKS)
    def test_intrinsics_are_counted_at_the_call_and_marked(self, vm):
        dump = self.profile_program(own("UsesJdk", "intrinsics", 1000000), vm)
        self.assertEqual({count for (method, _, _), count in dump.instructions.items()
                          if method.startswith("UsesJdk.intrinsics(")}, {1000000})
        self.assertIn("java.lang.Math.max(II)I", dump.marked("intrinsic"))
        self.assertEqual([method for method in dump.marked("intrinsic") if "UsesJdk" in method], [])


class Loaders(ExactCase):
    @each(*VMS)
    def test_a_loader_that_forwards_only_java_packages(self, vm):
        dump = self.profile_program(loaders("java-only"), vm)
        self.assertEqual((dump.process.stdout, dump.calls[STEP]), ("55\n", 10))

    @each(*VMS)
    def test_a_loader_that_cannot_reach_the_probes_is_left_alone_and_named(self, vm):
        dump = self.profile_program(loaders("allow-list"), vm)
        self.assertEqual((dump.process.stdout, dump.calls[STEP]), ("55\n", 0))
        self.assertIn("loader", dump.skipped["Plugin"])

    @each(*VMS)
    def test_many_loaders_at_once(self, vm):
        dump = self.profile_program(loaders("parallel"), vm,
                                    "-Djava.util.concurrent.ForkJoinPool.common.parallelism=8")
        self.assertEqual((dump.process.stdout, dump.calls[STEP]), ("55\n" * 200, 2000))

    @each(*VMS)
    def test_classes_are_still_unloaded_and_their_counts_kept(self, vm):
        dump = self.profile_program(loaders("unload"), vm)
        self.assertEqual(dump.process.stdout, "55\n" * 200 + "0 loaders are left\n")
        self.assertEqual(dump.calls[STEP], 2000)

    @each(MAIN, ZERO)
    def test_two_classes_of_one_name_keep_their_own_counts(self, vm):
        dump = self.profile_program(loaders("each", second_plugin()), vm)
        self.assertEqual(dump.process.stdout, "55\n745\n")
        self.assertEqual(dump.calls[STEP], 20)
        self.assertEqual(dump.bytecodes[STEP], 10 * 4 + 7 * 8 + 3 * 5)

    @each(*(vm for vm in JDKS if vm.version > 8))
    def test_named_modules(self, vm):
        dump = self.profile("-m", "jdk.jartool/sun.tools.jar.Main", "--version", vm=vm)
        self.assertEqual(dump.calls["sun.tools.jar.Main.main([Ljava/lang/String;)V"], 1)


class OtherAgents(ExactCase):
    def both_orders(self, other, program, vm):
        ours = agent("file=both.hprof", "verbose=n")
        for flags in (ours, other), (other, ours):
            (self.tmp / "both.hprof").unlink(missing_ok=True)
            dump = Dump(self.tmp / "both.hprof")
            dump.process = self.java(*flags, *program.command(), vm=vm, status=program.status)
            yield dump

    @each(*VMS)
    def test_retransformed_classes_keep_counting_and_changed_code_is_counted_anew(self, vm):
        with zipfile.ZipFile(self.tmp / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Redefiner\n"
                         "Can-Redefine-Classes: true\nCan-Retransform-Classes: true\n")
        program = own("Redefiner", second_plugin())
        output = self.java("-javaagent:agent.jar", *program.command(), vm=vm).stdout
        # Some VMs go back to the first version when they retransform a class that was redefined.
        old, new = output.count("55") * 10 + output.count("28") * 7, output.count("421")
        self.assertTrue(new)
        for dump in self.both_orders("-javaagent:agent.jar", program, vm):
            self.assertEqual(dump.process.stdout, output)
            self.assertEqual(dump.calls[STEP], 4 * 10 + 2 * 7)
            self.assertEqual(dump.bytecodes[STEP], old * 4 + new * (4 * 8 + 3 * 5))

    @each(jdk(8), MAIN, jdk(25))
    def test_beside_a_debugger(self, vm):
        jdwp = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"
        program = own("Ending", "exit", status=3)
        truth, output = step(program, vm)
        for dump in self.both_orders(jdwp, program, vm):
            self.assertEqual(dump.process.stdout, output)
            self.assert_counts(program, truth, dump)

    @each(jdk(17), jdk(25))
    def test_beside_jacoco(self, vm):
        """bprof counts what JaCoCo hands on, so only the calls are those of the plain program."""
        jacoco = need(os.environ.get("BPROF_JACOCO", "$BPROF_JACOCO") + "/jacocoagent.jar")
        program = own("Throwing", 2)
        truth, output = step(program, vm)
        for dump in self.both_orders(f"-javaagent:{jacoco}", program, vm):
            self.assertEqual(dump.process.stdout, output)
            self.assertEqual({method: dump.calls[method] for method in truth.calls}, truth.calls)
            coverage = self.tmp / "jacoco.exec"
            self.assertIn(b"Throwing$Leaf", coverage.read_bytes())
            coverage.unlink()

    @each(jdk(8), MAIN, jdk(25))
    def test_a_second_copy_declines(self, vm):
        (self.tmp / "libcopy.so").write_bytes(AGENT.read_bytes())
        program = sample("Readings")
        truth, output = step(program, vm)
        for library in AGENT, self.tmp / "libcopy.so":
            dump = self.profile_program(program, vm, f"-agentpath:{library}=file=second.hprof")
            self.assertEqual(dump.process.stdout, output)
            self.assertRegex(dump.process.stderr, r"\Abprof: [^\n]+\n\Z")
            self.assertFalse((self.tmp / "second.hprof").exists())
            self.assert_counts(program, truth, dump)


class Sharing(ExactCase):
    def archived(self, program):
        """Only classes from a jar are archived."""
        with zipfile.ZipFile(self.tmp / "app.jar", "w") as jar:
            for path in program.path[0].glob("*.class"):
                jar.write(path, path.name)
        return program.but(path=(self.tmp / "app.jar",))

    def check(self, program, vm, *flags):
        truth, output = step(program, vm)
        dump = self.profile_program(program, vm, *flags, "-Xlog:class+load:file=loaded.log")
        self.assertEqual((dump.process.stdout, dump.process.stderr), (output, ""))
        self.assertIn("java.lang.Object source: shared", (self.tmp / "loaded.log").read_text())
        self.assert_counts(program, truth, dump)
        self.assertTrue([method for method in dump.calls if method.startswith("java.lang.String.")])

    @each(*(vm for vm in JDKS if vm.version > 8))
    def test_with_an_archive_of_the_application(self, vm):
        program = self.archived(own("Shapes", 2))
        self.java("-Xshare:off", "-XX:DumpLoadedClassList=list", *program.command(), vm=vm)
        self.java("-Xshare:dump", "-XX:SharedClassListFile=list", "-XX:SharedArchiveFile=app.jsa",
                  "-cp", *program.path, vm=vm)
        self.check(program, vm, "-Xshare:on", "-XX:SharedArchiveFile=app.jsa")

    @each(jdk(25))
    def test_with_an_ahead_of_time_cache(self, vm):
        program = self.archived(own("Shapes", 2))
        self.java("-XX:AOTCacheOutput=app.aot", *program.command(), vm=vm)
        self.check(program, vm, "-XX:AOTMode=on", "-XX:AOTCache=app.aot")

    def test_counts_in_the_jdk_do_not_depend_on_the_archive(self):
        program = own("UsesJdk", "library", 2).but(patterns=("java.util.TreeMap*", "*.regex.*"))
        off, on = (self.profile_program(program, MAIN, flag, options=[include(program)])
                   for flag in ("-Xshare:off", "-Xshare:auto"))
        self.assertGreater(len(off.instructions), 1000)
        self.assert_same(off.instructions, on.instructions, on)
