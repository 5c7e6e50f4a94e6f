"""The agent's options, good and bad."""
import json
import re

from harness import AGENT, JDKS, MAIN, ROOT, VMS, Dump, agent, each, run
from vm.catalogue import own, sample
from vm.stepping import ExactCase

AVERAGE = "Readings.average(Ljava/lang/String;)I"
OUTPUT = "sum 11000, rejected 600\n"


class OptionCase(ExactCase):
    def start(self, *options, **how):
        return self.java(agent(*options), *sample("Readings").command(), **how)

    def files(self):
        return sorted(path.name for path in self.tmp.iterdir())

    def classes(self, *options):
        dump = self.profile_program(own("Throwing", 1), options=options)
        return {method.partition("(")[0].rpartition(".")[0] for method in dump.calls}, dump


class Loading(OptionCase):
    @each(*VMS)
    def test_help_lists_every_option_and_needs_no_main_class(self, vm):
        done = self.java(agent("help"), vm=vm)
        names = re.findall(r"^OPTION\((\w+)", (ROOT / "include" / "options.def").read_text(), re.M)
        self.assertGreaterEqual(len(names), 11)
        self.assertRegex(done.stdout, r"\A.*time.*bytecode")
        for name in names:
            self.assertRegex(done.stdout, rf"(?m)^ *{name}=")
        self.assertEqual(self.files(), [])

    @each(*JDKS)
    def test_by_library_name(self, vm):
        for flag in "-agentlib:bprof=", "-Xrunbprof:":
            done = self.java(f"{flag}file=out.hprof,verbose=n", *sample("Readings").command(),
                             vm=vm, env={"LD_LIBRARY_PATH": str(AGENT.parent)})
            self.assertEqual((done.stdout, done.stderr), (OUTPUT, ""))
            dump = Dump(self.tmp / "out.hprof")
            self.assertEqual(dump.calls[AVERAGE], 1000)
            self.assertGreater(dump.calls["java.lang.Integer.parseInt(Ljava/lang/String;)I"], 1000)
            dump.path.unlink()

    def test_defaults_leave_one_dump_named_by_pid_and_say_so_in_one_line(self):
        done = run("sh", "-c", 'echo $$ && exec "$@"', "sh", *MAIN.java, agent(),
                   *sample("Readings").command(), cwd=self.tmp)
        pid, output = done.stdout.split("\n", 1)
        self.assertEqual((output, self.files()), (OUTPUT, [f"bprof-{pid}.hprof"]))
        self.assertRegex(done.stderr, rf"\Abprof: [^\n]*bprof-{pid}\.hprof[^\n]*\n\Z")

    @each(*JDKS)
    def test_jni_use_is_clean(self, vm):
        # The check of signal handlers runs on a timer, and complains if the shell ignores SIGINT.
        checks = "-Xcheck:jni", "-XX:+AllowUserSignalHandlers"
        plain, done = (self.java(*checks, *flags, *own("Ending", "exit").command(), vm=vm,
                                 status=3) for flags in ([], [agent("verbose=n", "thread=y")]))
        self.assertEqual(done.stdout + done.stderr, plain.stdout + plain.stderr)


class Choosing(OptionCase):
    def test_count_n_counts_nothing(self):
        dump = self.profile_program(sample("Readings"), options=["count=n"])
        self.assertEqual((dump.process.stdout, dump.instructions), (OUTPUT, {}))

    def test_count_n_is_called_a_limit_only_where_it_holds(self):
        for option, holds in {"cpu=samples": True, "cpu=times": False, "trace=*.no": False}.items():
            dump = self.profile_program(sample("Readings"),
                                        options=["count=n", "include=Readings", option])
            self.assertEqual("count=n" in self.bprof("report", dump.path).stdout, holds, option)

    def test_interval_may_name_its_unit(self):
        for value in "7", "7ms":
            dump = self.profile_program(sample("Readings"),
                                        options=["count=n", f"interval={value}"])
            report = json.loads(self.bprof("report", "--format", "json", dump.path).stdout)
            self.assertEqual(report["interval"], 7_000_000)

    def test_include(self):
        classes, dump = self.classes("include=Throwing$Fails*:java.lang.Throwable")
        self.assertEqual(classes, {"Throwing$FailsOnField", "Throwing$FailsOnCall",
                                   "Throwing$FailsOnNew", "java.lang.Throwable"})
        self.assertEqual(dump.skipped, {})

    def test_exclude(self):
        classes, dump = self.classes("exclude=java.*:Throwing$Leaf")
        self.assertLessEqual({"Throwing", "Throwing$Base"}, classes)
        self.assertEqual([name for name in [*classes, *dump.skipped]
                          if name.startswith(("java.", "Throwing$Leaf"))], [])

    def test_exclude_wins_over_include(self):
        self.assertEqual(self.classes("include=Throwing*", "exclude=Throwing$*")[0], {"Throwing"})

    def test_lineno_n_drops_the_lines_and_keeps_the_counts(self):
        def lines(option):
            dump = self.profile_program(sample("Readings"), options=["include=Readings", option])
            self.assertEqual(dump.calls[AVERAGE], 1000)
            return {row["line"] for row in dump.rows("lines")} - {"", "0"}

        self.assertGreater(len(lines("lineno=y")), 10)
        self.assertEqual(lines("lineno=n"), set())


class Output(OptionCase):
    def test_file_takes_patterns_spaces_and_accents(self):
        (self.tmp / "mes données").mkdir()
        self.start("file=mes données/run %p-%t-%n.hprof")
        [path] = (self.tmp / "mes données").iterdir()
        self.assertRegex(path.name, r"^run \d+-\d[\dT_-]+-\d+\.hprof$")
        self.assertEqual(Dump(path).calls[AVERAGE], 1000)

    def test_format_a_is_text_with_an_opcode_histogram(self):
        self.start("format=a", "file=out.txt", "include=Readings")
        text = (self.tmp / "out.txt").read_text()
        self.assertRegex(text, r"\AJAVA PROFILE 1\.0")
        self.assertRegex(text, r"\b600 +idiv\b|\bidiv +600\b")

    def test_cutoff_drops_small_rows_of_the_text(self):
        self.start("format=a", "file=out.txt", "include=Readings", "cutoff=0.05")
        text = (self.tmp / "out.txt").read_text()
        self.assertIn("invokestatic", text)
        self.assertNotIn("idiv", text)

    def test_doe_n_writes_nothing_at_exit(self):
        self.assertEqual((self.start("doe=n").stdout, self.files()), (OUTPUT, []))

    def test_force_y_replaces_a_file(self):
        (self.tmp / "out.hprof").write_text("old")
        self.start("file=out.hprof", "force=y")
        self.assertEqual(self.files(), ["out.hprof"])
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[AVERAGE], 1000)

    def test_force_n_picks_a_free_name_and_says_which(self):
        (self.tmp / "out.hprof").write_text("old")
        done = self.start("file=out.hprof", "force=n")
        [name] = set(self.files()) - {"out.hprof"}
        self.assertIn(name, done.stderr)
        self.assertEqual((self.tmp / "out.hprof").read_text(), "old")
        self.assertEqual(Dump(self.tmp / name).calls[AVERAGE], 1000)

    def test_verbose_n_is_silent(self):
        self.assertEqual((self.start("verbose=n").stderr, len(self.files())), ("", 1))


class BadOptions(OptionCase):
    def assert_refused(self, option, name, vm=MAIN):
        before = self.files()
        done = self.start(option, status=1, vm=vm)
        self.assertRegex(done.stderr, rf"\Abprof: [^\n]*{re.escape(name)}[^\n]*\n\Z")
        self.assertEqual((done.stdout, self.files()), ("", before))

    @each(*VMS)
    def test_an_unknown_option_stops_the_vm_with_one_line(self, vm):
        self.assert_refused("count=y,colour=blue", "colour", vm)

    def test_bad_values(self):
        for option in ("count=maybe", "count", "count=", "thread=yes", "format=c", "doe=1", "file=",
                       "force=", "lineno=Y1", "verbose=2", "cutoff=2", "cutoff=-1", "cutoff=0.1x",
                       "cutoff=nan", "cutoff=", "include"):
            with self.subTest(option):
                self.assert_refused(option, option.partition("=")[0])

    def test_bad_intervals_name_the_unit(self):
        for value in "1s", "0ms", "ms", "1.5ms", "10mss":
            self.assert_refused(f"interval={value}", "expected interval=N[ms]")
        self.assert_refused("interval=10ms,event=page-faults", "a number of events")

    def test_unwritable_files(self):
        (self.tmp / "plain").write_text("")
        (self.tmp / "folder").mkdir()
        for path in "absent/out.hprof", "plain/out.hprof", "folder", "x" * 300:
            with self.subTest(path[:20]):
                self.assert_refused(f"file={path}", path)
