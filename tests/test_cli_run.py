"""bprof run, on real VMs."""
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from harness import AGENT, BPROF, BUILD, JDKS, MAIN, ROOT, TIMEOUT, Case, Dump, each, javac, run

WORK = "Guest.work()V"
NARROW = ("--include", "Guest")  # rewriting the JDK as well would only make these tests slower


def guest(*arguments, vm=MAIN):
    classes = javac(ROOT / "tests" / "data" / "Guest.java")
    return [str(word) for word in (*vm.java, "-cp", classes, "Guest", *arguments)]


def script(text, **commands):
    return ["sh", "-c", text.format(**{k: shlex.join(v) for k, v in commands.items()})]


class Run(Case):
    def setUp(self):
        super().setUp()
        (self.tmp / "tmp").mkdir()
        self.env = {"TMPDIR": str(self.tmp / "tmp")}
        self.dump = Dump(self.tmp / "out.hprof")

    def words(self, command, *flags, bprof=BPROF):
        return [bprof, "run", "-o", self.dump.path, *NARROW, *flags, "--", *command]

    def profiled(self, command, *flags, bprof=BPROF, **how):
        return run(*self.words(command, *flags, bprof=bprof), cwd=self.tmp, env=self.env, **how)

    def start(self, command, **how):
        """Returns once the guest is waiting."""
        process = self.enterContext(subprocess.Popen(
            self.words(command), cwd=self.tmp, env={**os.environ, **self.env}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True,
            **{"stdin": subprocess.PIPE, **how}))
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "waiting\n")
        return process

    def assertProfiled(self, jvms):
        self.assertEqual(self.dump.calls[WORK], jvms)
        self.assertEqual(list((self.tmp / "tmp").iterdir()), [])


class Commands(Run):
    @each(*JDKS)
    def test_direct(self, vm):
        done = self.profiled(guest("echo", "7", vm=vm), stdin="in é\n", status=7)
        self.assertEqual(done.stdout, "in é\n")
        self.assertRegex(done.stderr, r"\Ato stderr\n\nGuest echo 7\n(.*\n)*.* Guest.work\(\)\n")
        self.assertTrue(done.stderr.endswith(f"bprof: wrote {self.dump.path}\n"))
        self.assertProfiled(1)

    @each(*JDKS)
    def test_script_and_awkward_paths(self, vm):
        home = self.tmp / "a b,c=d 'e' \"f\""
        shutil.copytree(AGENT.parent, home / ".libs", ignore=shutil.ignore_patterns("*.la"))
        shutil.copy(BPROF, home)
        self.env["TMPDIR"] = str((self.tmp / "tmp").rename(self.tmp / "t m'p\" 100%p"))
        self.env["JAVA_TOOL_OPTIONS"] = "-Dword='my own'"
        self.dump = Dump(home / "100%p, out.hprof")
        done = self.profiled(script("{a}; cd /; {a}; exit 3", a=guest("property", vm=vm)),
                             bprof=home / "bprof", status=3)
        self.assertEqual(done.stdout, "my own\n" * 2)
        self.assertIn("2 JVMs", done.stderr)
        self.assertEqual(self.dump.calls[WORK], 2)

    @each(*JDKS)
    def test_jvm_that_a_jvm_starts(self, vm):
        done = self.profiled(guest("spawn", *guest("property", vm=vm), vm=vm))
        self.assertEqual(done.stderr.count("Picked up"), 1)
        self.assertProfiled(2)

    def test_jdk_tool(self):
        done = self.profiled([MAIN.tool("javac"), "-version"],
                             "--include", "com.sun.tools.javac.Main")
        self.assertNotIn("Picked up", done.stderr)
        self.assertEqual(self.dump.calls["com.sun.tools.javac.Main.main([Ljava/lang/String;)V"], 1)

    def test_moved_prefix(self):
        stage = self.tmp / "stage"
        run("make", "-C", BUILD, "install-exec", f"DESTDIR={stage}", env={"MAKEFLAGS": ""})
        bprof, = (path for path in stage.rglob("bprof") if path.is_file())
        self.profiled(guest("property"), bprof=bprof)
        self.assertProfiled(1)

    def test_default_name_and_whole_jdk(self):
        done = self.bprof("run", *guest("property"), env=self.env)
        dump, = self.tmp.glob("bprof-[0-9]*.hprof")
        self.assertEqual(Dump(dump).calls[WORK], 1)
        self.assertIn("in the JDK", done.stderr)
        lines = done.stderr.splitlines()
        self.assertLessEqual(len(lines), 26)
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_options(self):
        self.profiled(guest("property"), "--thread", "y", "--lineno", "n")
        self.assertEqual({row["line"] for row in self.dump.rows("lines", "--thread", "main")}, {""})
        before = self.dump.path.read_bytes()
        done = self.profiled(guest("property"), "--force", "n", "--format", "a", "--verbose", "n")
        self.assertNotRegex(done.stderr, "bprof: wrote|Next:")
        self.assertEqual(self.dump.path.read_bytes(), before)
        self.assertIn(WORK, (self.tmp / "out.1.hprof").read_text())

    def test_an_export_in_place_of_the_dump(self):
        self.dump = Dump(self.tmp / "out.html")
        done = self.profiled(guest("echo", "7"), status=7)
        self.assertTrue(done.stderr.endswith(f"bprof: wrote {self.dump.path}\n"))
        self.assertIn("<html", self.dump.path.read_text().lower())
        self.assertEqual(sorted(path.name for path in self.tmp.rglob("*")), ["out.html", "tmp"])

    def test_an_export_that_fails_leaves_the_dump(self):
        self.dump = Dump(self.tmp / "out.html")
        done = self.profiled(script("{a}; mkdir out.html", a=guest("property")))
        self.assertIn(f"the dump is in {self.dump.path}.hprof", done.stderr)
        self.assertEqual(Dump(f"{self.dump.path}.hprof").calls[WORK], 1)

    def test_heaps_end_up_beside_the_profile(self):
        self.profiled(script("{a}; {a}", a=guest("property")), "--heap", "dump")
        self.assertProfiled(2)
        for name in "out.heap.hprof", "out.1.heap.hprof":
            self.assertIn(b"java/lang/String", (self.tmp / name).read_bytes())

    def test_refusals_come_before_the_command(self):
        for cause, flags in {
                "--thread takes y|n, not 'yes'": "--thread yes", "not 'a,b'": "--exclude a,b",
                "--cutoff takes 0..1": "--cutoff 2", "unknown option --cpus": "--cpus 1",
                "cannot write no/x: No such": "-o no/x", "both name the dump": "--file x",
                "stdout is the command's": "-o -", "--keep does not apply": "--keep 2"}.items():
            with self.subTest(flags):
                done = self.profiled(["echo", "ran"], *flags.split(), status=2)
                self.assertEqual(done.stdout, "")
                self.assertRegex(done.stderr, rf"\Abprof: .*{re.escape(cause)}.*\n\Z")
        self.assertEqual(list(self.tmp.rglob("*")), [self.tmp / "tmp"])

    def test_no_jvm(self):
        self.assertIn("started no JVM", self.profiled(script("exit 5"), status=5).stderr)
        self.assertIn("cannot run missing", self.profiled(["missing"], status=127).stderr)
        self.assertIn("cannot run /", self.profiled(["/"], status=126).stderr)
        self.assertIn("signal 9", self.profiled(script("kill -9 $$"), status=-9).stderr)
        self.assertEqual(list(self.tmp.rglob("*")), [self.tmp / "tmp"])

    def test_dumps_are_kept_if_they_cannot_be_saved(self):
        done = self.profiled(script("{a}; mkdir out.hprof", a=guest("property")))
        self.assertEqual(Dump(re.search("kept in (.*)", done.stderr)[1]).calls[WORK], 1)


class Endings(Run):
    def assertReported(self, process, status):
        self.assertIn("Guest.work()", process.stderr.read())
        self.assertEqual(process.wait(TIMEOUT), status)
        self.assertProfiled(1)

    def test_sigterm(self):
        process = self.start(guest("wait"))
        process.terminate()
        self.assertReported(process, 128 + signal.SIGTERM)

    def test_ctrl_c_on_a_script(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)

        def in_foreground():
            os.close(os.open(os.ttyname(terminal), os.O_RDWR))
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        process = self.start(script("trap 'kill -9 $$' INT; {a}; echo", a=guest("wait")),
                             stdin=terminal, preexec_fn=in_foreground)
        os.write(keyboard, b"\x03")
        self.assertReported(process, -signal.SIGKILL)

    def test_jvms_that_outlive_the_command(self):
        """One is still running at the end, and another starts afterwards."""
        process = self.start(script("exec 3<&0; ({a} <&3; {b}) 2>errors &",
                                    a=guest("wait"), b=guest("property")))
        self.assertEqual(process.wait(TIMEOUT), 0)
        folder = Path(re.search("once they end: bprof report (.*)", process.stderr.read())[1])
        process.stdin.close()
        self.assertEqual(process.stdout.read(), "null\n")
        self.assertEqual(Dump(folder).calls[WORK], 2)
        self.assertNotIn("bprof:", (self.tmp / "errors").read_text())
