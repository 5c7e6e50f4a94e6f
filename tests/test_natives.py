"""natives=y: JNI methods are counted and timed, and behave as they do without a wrapper."""
from harness import AGENT, JDKS, LOOM, MAIN, VMS, ZERO, each
from vm.catalogue import TOOLS
from vm.stepping import ExactCase
from vm.timing import by_method, column, moving, natives, paths, short, timed

MS = 1000000
CALL = "Natives.call(Ljava/lang/Runnable;)V"
VALUES = {"echoBoolean": 2, "echoByte": 1, "echoChar": 1, "echoShort": 1, "echoInt": 1,
          "echoLong": 1, "echoFloat": 1, "echoDouble": 1, "echoArrays": 2, "receiver": 1, "many": 1,
          "raise": 1, "call": 1}


class NativeCase(ExactCase):
    def wrapped(self, program, vm=MAIN, *flags, options=()):
        """Returns the dump, whose `natives` has the rows of that view."""
        dump = self.profile_program(program, vm, *flags, options=["natives=y", *options])
        self.assertEqual(dump.process.stderr, "")
        dump.natives = by_method(dump, "natives")
        return dump

    def own_calls(self, dump):
        return {short(method): row["calls"] for method, row in dump.natives.items()
                if method.startswith("Natives")}


class Transparent(NativeCase):
    """The program itself checks each result."""

    @each(*VMS)
    def test_every_type_and_pending_exceptions_interpreted_and_compiled(self, vm):
        rounds = 100 if vm == ZERO else 20000
        dump = self.wrapped(natives("values", rounds), vm, options=["count=n"])
        self.assertEqual(dump.process.stdout, "")
        self.assertEqual(self.own_calls(dump), {name: n * rounds for name, n in VALUES.items()})
        self.assertEqual([row for method, row in dump.natives.items()
                          if method.startswith("Natives") and "partial" in row["marks"]], [])

    @each(*VMS)
    def test_callers_errno_and_polymorphic_methods_under_jni_checks(self, vm):
        program = natives("callers,errno,polymorphic", 1)
        plain = self.java("-Xcheck:jni", *program.command(), vm=vm)
        dump = self.wrapped(program, vm, "-Xcheck:jni")
        self.assertIn("Natives.call(Native Method), Natives.callers(", plain.stdout)
        self.assertEqual(dump.process.stdout, plain.stdout)
        self.assertEqual(self.own_calls(dump), {"call": 1, "swapErrno": 1000, "echoDouble": 2})
        exact = "java.lang.invoke.MethodHandle.invokeExact([Ljava/lang/Object;)Ljava/lang/Object;"
        self.assertNotIn(exact, dump.natives)
        self.assertIn("polymorphic", dump.skipped[exact])

    @each(*VMS)
    def test_rebinding_and_unloading(self, vm):
        dump = self.wrapped(natives("rebind,unload", 10), vm, options=["count=n"])
        self.assertEqual(self.own_calls(dump), {"bind": 40, "changing": 30, "Guest.changing": 10})

    @each(MAIN)
    def test_without_executable_memory_counting_goes_on(self, vm):
        if b"libffi.so" not in AGENT.read_bytes():
            self.skipTest("libffi is linked statically")
        dump = self.profile(*natives("values", 3).command(), vm=vm, options=["natives=y"],
                            env={"LD_PRELOAD": str(TOOLS / ".libs" / "libno-closures.so")})
        self.assertRegex(dump.process.stderr, r"\Abprof: libffi has no executable memory.*\n\Z")
        self.assertEqual(dump.rows("natives"), [])
        self.assertIn("without memory", dump.skipped[CALL])
        self.assertEqual(dump.calls["Natives.values()V"], 3)

    def test_they_are_off_by_default_and_follow_exclude(self):
        self.assertEqual(self.profile_program(natives("values", 1)).rows("natives"), [])
        dump = self.wrapped(natives("values", 1), options=["exclude=Natives"])
        self.assertTrue(dump.natives)
        self.assertEqual(self.own_calls(dump), {})


class Measured(NativeCase):
    @each(*VMS)
    def test_racing_and_ended_threads_lose_nothing(self, vm):
        dump = self.wrapped(natives("threads", 30), vm, options=["count=n"])
        self.assertEqual(self.own_calls(dump), {"echoInt": 30 * 8 * 2000})

    @each(MAIN, ZERO)
    def test_nested_calls_are_timed_once(self, vm):
        dump = self.wrapped(natives("nest", 1), vm)
        self.assertEqual(self.own_calls(dump), {"call": 20, "nap": 1})
        nested = [100 * MS, dump.natives["Natives.nap(I)V"]["total_ns"],
                  dump.natives[CALL]["total_ns"], int(dump.process.stdout)]
        self.assertEqual(nested, sorted(nested))

    @each(MAIN, ZERO)
    def test_calls_that_never_return(self, vm):
        dump = self.wrapped(natives("stay", 1, status=3), vm)
        self.assertEqual(self.own_calls(dump), {"stayAfter": 1, "call": 1})
        self.assertGreater(dump.natives["Natives.stayAfter(Ljava/lang/Runnable;)V"]["total_ns"],
                           100 * MS)

    @each(*VMS)
    def test_methods_bound_before_they_could_be_named(self, vm):
        dump = self.wrapped(natives("early", 50), vm, options=["count=n"])
        self.assertEqual(dump.process.stdout, "")
        rows = {short(method).rstrip("0"): row for method, row in dump.natives.items()}
        self.assertEqual(rows["holdsLock"]["calls"], 50)
        self.assertGreaterEqual(rows["park"]["calls"], 50)
        self.assertGreaterEqual(rows["wait"]["calls"], 50)
        self.assertGreaterEqual(rows["wait"]["total_ns"], 40 * MS)
        self.assertIn("partial", rows["notifyAll"]["marks"])
        self.assertNotIn("(more natives)", dump.skipped)

    @each(*JDKS)
    def test_intrinsics_are_named_and_counted_at_their_call_sites(self, vm):
        dump = self.wrapped(natives("intrinsics", 2000000), vm)
        self.assertIn("intrinsic", dump.skipped["java.lang.System.nanoTime()J"])
        self.assertNotIn("java.lang.System.nanoTime()J", dump.natives)
        self.assertEqual(dump.instructions["Natives.intrinsics()V", 0, "invokestatic"], 2000000)
        self.assertIn("partial", dump.natives["java.util.zip.Adler32.updateBytes(I[BII)I"]["marks"])
        self.assertIn("intrinsic", dump.skipped["java.util.zip.CRC32.update*"])
        self.assertEqual([name for name in [*dump.natives, *dump.skipped] if ".Bprof." in name], [])

    @each(*(vm for vm in JDKS if vm.version > 8))
    def test_no_intrinsic_of_the_jdk_passes_for_whole(self, vm):
        dump = self.wrapped(natives("values,early,callers,polymorphic,intrinsics,threads", 1), vm,
                            options=["count=n"])
        whole = {method.partition("(")[0] for method, row in dump.natives.items()
                 if "partial" not in row["marks"] and not method.startswith("Natives")}
        declared = self.java(*timed("IntrinsicNatives").command(), vm=vm, stdin="\n".join(
            {name.rpartition(".")[0] for name in whole})).stdout.split()
        self.assertIn("java.lang.Object.hashCode", declared)
        self.assertEqual({short(name) for name in whole & set(declared)} - {"unpark"}, {"park"})

    @each(*LOOM)
    def test_virtual_threads_that_change_carrier(self, vm):
        dump = self.wrapped(moving(300), vm)
        self.assertEqual(dump.process.stdout, "done\n")
        self.assertEqual(self.own_calls(dump), {"echoInt": 5 * 300})
        self.assertIn("partial", dump.natives["java.lang.Object.wait0(J)V"]["marks"])


class InTheTree(NativeCase):
    @each(*VMS)
    def test_natives_are_nodes_between_their_callers_and_callees(self, vm):
        program = natives("values", 7)
        dump = self.profile_program(program, vm, options=["cpu=times"])
        calls = column(paths(dump, program.covers, lambda method: short(method).split("$")[0]),
                       "calls")
        self.assertEqual({chain: n for chain, n in calls.items() if " pending" in chain}, {
            "main round pending": 7, "main round pending call": 7,
            "main round pending call lambda": 7, "main round pending call lambda raise": 7,
            "main round pending check": 7})
        self.assertEqual(calls["main round values echoArrays"], 14)
