"""stable=y: counts that do not depend on the JIT, and a gate that rests on them."""
from harness import JDKS, MAIN, ROOT, Case, each, javac, jdk

STEADY = ROOT / "tests" / "compare" / "Steady.java"
WORK = 300, "collections", "strings", "streams", "exceptions", "reflection", "numbers", "callbacks"
EAGER_C2 = "-XX:-TieredCompilation", "-XX:CompileThreshold=300"
ONLY_C1 = "-XX:TieredStopAtLevel=1",
WAYS = [(), (), (), ("-Xint",), ONLY_C1, EAGER_C2, (*ONLY_C1, "-Xbatch"), (*ONLY_C1, "-Xshare:off"),
        (*ONLY_C1, "-XX:+UseSerialGC", "-Xmn2m"), ("-XX:-Inline",)]


class Stable(Case):
    def steady(self, *flags, vm=MAIN, work=WORK, stable="y"):
        return self.profile(*flags, "-cp", javac(STEADY), "Steady", *work, vm=vm,
                            options=[f"stable={stable}", "cpu=off"])

    def assertAgree(self, dumps):
        totals = [dump.bytecodes.total() for dump in dumps]
        self.assertLessEqual(max(totals) - min(totals), min(totals) / 10_000, totals)
        for dump, total in zip(dumps, totals):
            own = sum(count for name, count in dump.bytecodes.items() if name.startswith("Steady"))
            self.assertLess(own, total / 10, "the JDK's code must be most of it")

    def test_ten_runs_agree_and_one_percent_more_is_caught(self):
        dumps = [self.steady(*flags) for flags in WAYS]
        self.assertAgree(dumps)
        base = dumps[0]
        self.bprof("diff", "--fail-above", "0.01%", base.path, dumps[3].path)
        rounds = base.bytecodes.total() // 100 // 10  # of ten instructions each
        slower = self.steady(f"-Dextra={rounds}")
        done = self.bprof("diff", "--fail-above", "0.5%", base.path, slower.path, status=1)
        self.assertRegex(done.stderr,
                         r"\Abprof: regression: bytecodes \+[\d,]+ \(\+(0\.99|1\.0.)%\)"
                         rf".*\nbprof: +\+{10 * rounds:,} .* in Steady\.planted\(int\)\n")

    @each(*(vm for vm in JDKS if vm != MAIN))
    def test_both_compilers_agree(self, vm):
        self.assertAgree([self.steady(*flags, vm=vm) for flags in (ONLY_C1, EAGER_C2)])

    def assertProgramIsWhole(self, vm, *work):
        stable, usual = ({name: count for name, count in dump.bytecodes.items()
                          if name.startswith("Steady")}
                         for dump in (self.steady(*ONLY_C1, vm=vm, work=work, stable=choice)
                                      for choice in "yn"))
        self.assertIn("Steady.planted(I)J", usual)
        self.assertEqual(stable, usual)

    @each(jdk(8), MAIN)
    def test_what_the_jdk_calls_back_is_counted(self, vm):
        self.assertProgramIsWhole(vm, 3, *WORK[1:])

    @each(jdk(8), MAIN, jdk(25))
    def test_counting_goes_on_after_the_super_of_a_hidden_constructor_throws(self, vm):
        stable, usual = (self.steady(vm=vm, work=(2, "constructors"), stable=choice).bytecodes
                         for choice in "yn")
        for name in "Steady.constructors()J", "Steady.planted(I)J":
            self.assertEqual(stable[name], usual[name], name)

    @each(jdk(25))
    def test_virtual_threads_are_counted(self, vm):
        self.assertProgramIsWhole(vm, 3, *WORK[1:], "virtual")
