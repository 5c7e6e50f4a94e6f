"""Completion in bash offers what the tables of the source define."""
import re
import subprocess

from harness import BPROF, MAIN, ROOT, Case, javac, run

SCRIPT = ROOT / "cli" / "completion" / "bprof"
# Calls the function as bash does: with the command, the word and the word before it.
DRIVER = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
compopt() { echo "(files)"; }
_bprof "$1" "${@: -1}" "${@: -2:1}"; printf '%s\n' "${COMPREPLY[@]}" """


def table(path, pattern):
    return re.findall(pattern, (ROOT / path).read_text(), re.M)


def offered(line):
    done = run("bash", "-c", DRIVER, SCRIPT, BPROF, *line.split(" "))
    assert not done.stderr, done.stderr
    return done.stdout.split()


class Completion(Case):
    def test_verbs(self):
        self.assertEqual(offered(""),
                         [*table("cli/main.c", r'^    \{"(\w+)"'), "--help", "--version"])
        self.assertEqual(offered("re"), ["reset", "report"])

    def test_views(self):
        for line in "report --view ", "diff a b --view ", "report --view = ":
            self.assertEqual(offered(line), table("cli/views/views.def", r"^VIEW\((\w+)"))

    def test_formats(self):
        self.assertEqual(offered("export --format "), [
            name.replace("_", "-") for name in table("cli/export/formats.def", r"^EXPORT\((\w+)")])
        self.assertEqual(offered("report --format "), ["table", "tsv", "json"])
        self.assertEqual(offered("diff --format "), ["table", "tsv", "json", "html"])

    def test_options_of_the_agent(self):
        options = dict(table("include/options.def", r'^OPTION\((\w+), "(.*?)"'))
        for verb in "run", "attach", "start":
            self.assertLessEqual({f"--{name}" for name in options}, set(offered(f"{verb} --")))
        for name in "count", "cpu", "heap", "stable", "format":
            self.assertEqual(offered(f"run --{name} "), options[name].split("|"))
        self.assertEqual(offered("run --event "), ["cpu", "wall"])
        self.assertEqual(offered("run --every "), [])

    def test_options_of_a_verb(self):
        self.assertEqual(offered("diff --fa"), ["--fail-above"])
        self.assertEqual(offered("export --o"), ["--output"])
        self.assertEqual(offered("export --metric "), ["time", "calls", "bytecodes"])
        self.assertEqual(offered("annotate --show s"), ["source"])
        self.assertEqual(offered("listen --once --o"), ["--once"])

    def test_files_and_commands(self):
        for line in "report ", "export -o ", "annotate x --source ", "run -- java --view ":
            self.assertEqual(offered(line), ["(files)"], line)
        self.assertIn("bash", offered("run --cpu times -- bas"))

    def test_processes(self):
        source = self.tmp / "Waits.java"
        source.write_text("class Waits { public static void main(String[] a) throws Exception {"
                          " System.out.println(); System.in.read(); } }")
        with subprocess.Popen([*MAIN.java, "-cp", javac(source), "Waits"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as vm:
            vm.stdout.readline()
            self.assertIn(str(vm.pid), offered("attach "))
