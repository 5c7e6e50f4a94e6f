"""bprof.jar."""
import collections
import zipfile

from control.live import JAR, NARROW, NARROWLY, UNIT, LiveCase
from harness import CVM, LOOM, MAIN, VMS, Dump, agent, each, run

UNAVAILABLE = "bprof is unavailable: this VM has not loaded the agent"
# What one lap of Puppet.work executes, and what the rest of Api.budget's interval does.
LAP = collections.Counter(
    iload_0=4, iload_1=2, if_icmpge=1, getstatic=1, invokestatic=1, iadd=4, putstatic=1, iinc=1,
    goto=1, iconst_1=1, iconst_2=1, imul=1, ireturn=1)
REST = collections.Counter({
    "pop": 1, "iload_1": 2, "invokestatic": 1, "iconst_0": 1, "istore_1": 1, "iload_0": 1,
    "if_icmpge": 1, "return": 1, "aload_2": 1, "invokevirtual": 1})


class ApiCase(LiveCase):
    def assert_budget(self, puppet, calls, by_ecj=False):
        total, invocations, *table = puppet.ask(f"Api.budget {calls}").split()
        expected = REST + collections.Counter({name: n * calls for name, n in LAP.items()})
        if by_ecj:  # It tests a loop's condition at the bottom.
            expected["if_icmplt"], expected["goto"] = expected.pop("if_icmpge"), 1
        self.assertEqual({name: int(n) for name, n in (row.split("=") for row in table)}, expected)
        self.assertEqual((int(total), int(invocations)), (expected.total(), calls + 2))


class Api(ApiCase):
    @each(*VMS)
    def test_a_budget_is_exact_even_the_first_time_and_with_the_jdk_counted(self, vm):
        puppet = self.puppet(agent("doe=n"), "-Xcheck:jni", vm=vm)
        for calls in 1000, 0, 200_000:
            self.assert_budget(puppet, calls)
        self.assert_unharmed(puppet)
        self.assertEqual(puppet.stderr, "")

    @each(CVM)
    def test_java_1_4(self, vm):
        self.assertEqual(self.puppet(vm=vm).ask("Api.begin"), UNAVAILABLE)
        puppet = self.puppet(agent("start=n", vm=vm), vm=vm)
        for calls in 1000, 200_000:
            self.assert_budget(puppet, calls, by_ecj=True)
        puppet.do("Api.mark x", "Api.stop", "work 5", "Api.dump out.hprof")
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 201_000)
        self.assert_unharmed(puppet)

    def test_threads_and_the_profile(self):
        puppet = self.puppet(agent(NARROW))
        self.assertEqual(puppet.ask("Api.collect"), "this thread has not called resetAndStart 0 0")
        puppet.do("work 5")
        self.assertEqual(puppet.ask("Api.shared 100"), "107 7")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 112)
        self.assertEqual(puppet.ask("Api.misspell iad"), "no such opcode: iad")
        for verb in "reset", "stop":
            self.assertEqual(puppet.ask("Api.shared 1"), "8 7")
            self.control(verb, puppet)
            self.assertEqual(puppet.ask("Api.collect"),
                             "the profile was stopped or reset meanwhile 0 0")

    @each(*LOOM)
    def test_a_virtual_thread_counts_only_its_own(self, vm):
        for carriers, options in (1, NARROW), (3, NARROW), (3, f"{NARROW},cpu=times"):
            puppet = self.puppet(agent(options, "include=Api*", "doe=n"), "-Xcheck:jni",
                                 f"-Djdk.virtualThreadScheduler.parallelism={carriers}", vm=vm)
            for _ in range(2):
                self.assertEqual(puppet.ask("Api.virtual 4"), "ok=0 ok=5000 ok=10000 ok=15000 ")
            self.assert_unharmed(puppet)

    def test_a_count_starts_a_waiting_agent(self):
        puppet = self.puppet(agent("start=n", NARROW))
        self.assertEqual(puppet.ask("Api.shared 3"), "10 7")
        self.assertIn("count=n", self.puppet(agent("count=n")).ask("Api.begin"))

    @each(*VMS)
    def test_without_the_agent_and_once_it_is_attached(self, vm):
        puppet = self.puppet(vm=vm)
        for verb in "available", "start", "stop", "reset", "dump", "mark x", "begin":
            self.assertEqual(puppet.ask(f"Api.{verb}"), UNAVAILABLE)
        self.assertEqual(puppet.ask("Api.collect"), f"{UNAVAILABLE} 0 0")
        self.assertEqual((puppet.stderr, self.files()), ("", []))
        self.control("start", puppet, *NARROWLY, "--include", "Api")
        puppet.do("Api.available")
        self.assert_budget(puppet, 10)

    def test_start_stop_dump_and_marks(self):
        puppet = self.puppet(agent("start=n", "file=out.hprof", "doe=n"), "-Dfile.encoding=UTF-8")
        self.assertIn("nothing has been measured", puppet.ask("Api.dump"))
        self.assertIn("unknown option 'é😀'", puppet.ask("Api.start é😀=1"))
        puppet.do("work 1", f"Api.start {NARROW}", "work 20", "Api.mark phase 😀", "Api.dump",
                  "Api.reset", "work 300", "Api.stop", "work 4000", "Api.dump é %n.hprof",
                  "Api.start", "work 50000", "Api.dump last.hprof")
        self.assertIn("cannot write absent/x", puppet.ask("Api.dump absent/x"))
        self.assertEqual({name: Dump(self.tmp / name).calls[UNIT] for name in self.files()},
                         {"out.hprof": 20, "é 2.hprof": 300, "last.hprof": 50300})
        self.assertEqual([row["mark"] for row in Dump(self.tmp / "out.hprof").rows("timeline")],
                         ["phase 😀"])
        self.assert_unharmed(puppet)
        self.assertEqual(puppet.stderr, "")

    def test_the_classes_are_java_1_4(self):
        with zipfile.ZipFile(JAR) as jar:
            files = [jar.read(name) for name in jar.namelist() if name.endswith(".class")]
        self.assertEqual([data[4:8] for data in files], [b"\0\0\0\x30"] * 3)
        listing = run(MAIN.tool("javap"), "-p", "-c", "-cp", JAR, "bprof.Agent", "bprof.Profiler",
                      "bprof.InstructionCount").stdout
        self.assertNotRegex(listing, r"StringBuilder|valueOf|invokedynamic|ldc.*// class")
