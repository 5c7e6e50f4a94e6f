"""Class files at the limits of the format, and what a program can see of the rewriting."""
import re
import shutil

from harness import JDKS, MAIN, VMS, VM_TESTS, ZERO, each, javac, jdk, run
from vm.catalogue import CRW_JAR, ecj, odd, own, programs, random_java
from vm.stepping import ExactCase


class Limits(ExactCase):
    @each(MAIN, ZERO)
    def test_a_method_too_long_for_probes_is_named_and_its_class_counted(self, vm):
        self.assert_exact_by_default(odd("LongestMethod").given(1), vm,
                                     skipped=["LongestMethod.longest(III)I"])

    @each(MAIN, ZERO)
    def test_a_method_with_no_local_to_spare_is_named_and_its_class_counted(self, vm):
        self.assert_exact_by_default(odd("MostLocals").given(1), vm, "-Xss8m",
                                     skipped=["MostLocals.widest(III)I"])

    def test_a_constructor_that_no_handler_frame_fits_is_named_and_its_class_counted(self):
        self.assert_exact_by_default(odd("MovedThis").given(1),
                                     skipped=["MovedThis.<init>(II[I)V"])

    def test_a_full_constant_pool_costs_only_that_class(self):
        program = odd("FullPool").given(1)
        dump = self.profile_program(program)
        self.assertEqual(dump.process.stdout, self.java(*program.command()).stdout)
        self.assertIn("pool", dump.skipped["FullPool"])
        self.assertEqual(dump.calls["Tangles.call(Ljava/lang/reflect/Executable;I)I"], 12)

    @each(*VMS)
    def test_jumps_that_outgrow_16_bits(self, vm):
        for version in 49, 52:
            self.assert_exact(odd("FarJumps", version).given(1), vm)

    @each(*VMS)
    def test_unconstructed_objects_in_locals_and_across_branches(self, vm):
        for version in 49, 52:
            self.assert_exact(odd("Unconstructed", version).given(1), vm)


class Tables(ExactCase):
    def listing(self, folder, name):
        return run(MAIN.tool("javap"), "-p", "-v", folder / f"{name}.class").stdout

    def rewritten(self, folder):
        run(CRW_JAR, folder, self.tmp / "out")
        return self.tmp / "out"

    def test_old_classes_keep_their_version_and_get_no_frames(self):
        listing = self.listing(self.rewritten(ecj(VM_TESTS / "programs" / "Throwing.java")),
                               "Throwing")
        self.assertIn("Bprof.add", listing)
        self.assertIn("major version: 48", listing)
        self.assertNotIn("StackMapTable:", listing)

    def annotations(self, folder):
        """For each type annotation, the opcode, variable or exception type that it points at."""
        method = self.listing(folder, "Annotated").partition("static int tables")[2]
        opcodes = dict(re.findall(r"^ +(\d+): ([a-z]\w+)", method, re.M))
        variables = {tuple(row[:3]): row[3] for row in
                     re.findall(r"^ +(\d+) +(\d+) +(\d+) +(\w+) +\S+$", method, re.M)}
        handlers = re.findall(r"^ +\d+ +\d+ +\d+ +(any|Class \S+)$", method, re.M)
        return ([opcodes[bci] for bci in re.findall(r"\): \w+, offset=(\d+)", method)],
                [variables[span] for span in
                 re.findall(r"start_pc=(\d+), length=(\d+), index=(\d+)", method)],
                [handlers[int(i)] for i in re.findall(r"exception_index=(\d+)", method)])

    def test_type_annotations_point_at_the_same_things(self):
        original = self.annotations(programs())
        self.assertEqual([len(kind) for kind in original], [3, 3, 1])
        folder = self.rewritten(programs())
        self.assertIn("Bprof.add", self.listing(folder, "Annotated"))
        self.assertEqual(self.annotations(folder), original)

    def test_equal_input_gives_equal_output(self):
        original = random_java(MAIN.version, javac).path[0]
        first = (self.rewritten(original) / "Maze.class").read_bytes()
        self.assertNotEqual(first, (original / "Maze.class").read_bytes())
        self.assertEqual((self.rewritten(original) / "Maze.class").read_bytes(), first)

    def test_what_is_not_understood_passes_through(self):
        plugin = (programs() / "Plugin.class").read_bytes()
        folder = self.tmp / "in"
        folder.mkdir()
        (folder / "Future.class").write_bytes(plugin[:6] + b"\0\xff" + plugin[8:])
        (folder / "Short.class").write_bytes(plugin[:-9])
        (folder / "Empty.class").write_bytes(b"")
        (self.tmp / "module-info.java").write_text("module nothing { }")
        shutil.copy(javac(self.tmp / "module-info.java", release=11) / "module-info.class", folder)
        listed = run(CRW_JAR, folder, self.tmp / "out").stdout
        for path in folder.iterdir():
            self.assertEqual((self.tmp / "out" / path.name).read_bytes(), path.read_bytes())
        self.assertEqual(sorted(re.findall(r"^(\w+)\.class\t", listed, re.M)),
                         ["Empty", "Future", "Short"])


class Unchanged(ExactCase):
    def assert_unchanged(self, program, vm):
        dump = self.profile_program(program, vm)
        plain = self.java(*program.command(), vm=vm)
        self.assertEqual(dump.process.stdout.splitlines(), plain.stdout.splitlines())
        self.assertEqual(dump.process.stderr, plain.stderr)
        return dump

    @each(*VMS)
    def test_classes_gain_no_member_and_the_vm_no_thread(self, vm):
        dump = self.assert_unchanged(own("Introspect", "members"), vm)
        self.assertEqual(dump.calls["Introspect$Named.name()Ljava/lang/String;"], 1)

    @each(*VMS)
    def test_stack_traces(self, vm):
        dump = self.assert_unchanged(own("Introspect", "traces"), vm)
        self.assertEqual(dump.process.stdout.count("Introspect.fail(Introspect.java:"), 13)

    @each(*(vm for vm in VMS if vm.version >= 15))
    def test_helpful_null_pointer_messages(self, vm):
        source = VM_TESTS / "programs" / "Introspect.java"
        for flag, name in ("-g", '"local"'), ("-g:none", '"<local5>"'):
            program = own("Introspect", "messages").but(path=(javac(source, flags=(flag,)),))
            self.assertIn(f"because {name} is null",
                          self.assert_unchanged(program, vm).process.stdout)

    @each(jdk(8), MAIN, jdk(25))
    def test_damaged_classes_fail_as_they_would_anyway(self, vm):
        dump = self.assert_unchanged(own("Loaders", "damage", programs() / "Plugin.class"), vm)
        self.assertGreater(dump.process.stdout.count("ClassFormatError"), 50)

    @each(*JDKS)
    def test_a_class_from_a_later_jdk_is_passed_on_and_named(self, vm):
        plugin = (programs() / "Plugin.class").read_bytes()
        (self.tmp / "Future.class").write_bytes(plugin[:6] + b"\0\xff" + plugin[8:])
        dump = self.assert_unchanged(own("Loaders", "each", "Future.class"), vm)
        self.assertIn("UnsupportedClassVersionError", dump.process.stdout)
        self.assertIn("version", dump.skipped["Plugin"])
