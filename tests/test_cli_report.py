"""bprof report and bprof annotate, on the profile of unit/hprof_fixture.c."""
import json
import os
import re
import shutil
import textwrap
import zipfile

from export import described
from harness import BPROF, BUILD, ROOT, Case, Dump, run

SUM, MAX = "demo.Calc.sum(I)I", "java.lang.Math.max(II)I"
PICK = "demo.Calc.pick(I[[Ljava/lang/String;)I"
LOOPS = 5_000_000_000
VIEWS = ("summary opcodes pairs methods classes packages lines instructions branches calls tree "
         "threads stacks traces timeline natives allocations monitors skipped").split()
NOTES = """\
Not counted (--view skipped): 1 x method too large; 1 x hidden class
[intrinsic] on 1 method: not counted when the VM ran its own code instead
[inexact by N] on 1 method: each count may be off by up to N
"""
SOURCE = """\
package demo;

class Calc {
    static int sum(int n) {
        int most = 0;
        for (; n > 0; n--) {
\t    most = Math.max(most, n); // café \x1b[2J
        }
        return most;
    }
}
"""


class Fixture(Case):
    def setUp(self):
        super().setUp()
        self.dump = Dump(self.write("f.hprof"))

    def write(self, name, *variant):
        path = self.tmp / name
        path.parent.mkdir(exist_ok=True)
        run(BUILD / "tests" / "data" / "write-fixture", path, *variant)
        return path

    def cells(self, view, columns, *flags):
        return [tuple(int(row[name]) if row[name].isdigit() else row[name]
                      for name in columns.split()) for row in self.dump.rows(view, *flags)]

    def assertRefused(self, cause, *arguments):
        done = self.bprof(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, rf"\Abprof: .*{re.escape(cause)}.*\n\Z")


class Views(Fixture):
    def test_summary(self):
        self.assertEqual(self.bprof("report", "f.hprof").stdout, f"""\
demo.Calc 5
2.50 s, 4 threads, Test VM 1.0
{NOTES}
40,000,092,090 bytecodes in 46,012 calls of 3 methods
40,000,000,090  >99.9%  in the program and its libraries, most of all:
40,000,000,012  >99.9%    demo.Calc.sum(int)
            78   <0.1%    demo.Calc.pick(int, String[][]) [inexact by 1]
        92,000   <0.1%  in the JDK, most of all:
        92,000   <0.1%    java.lang.Math.max(int, int) [intrinsic]
                        the program's hottest lines:
20,000,000,004   50.0%    Calc.java:6 in sum
20,000,000,000   50.0%    Calc.java:7 in sum

Packages: demo >99.9%, java.lang <0.1%
Opcodes:  iload_0 25.0%, iload_1 12.5%, istore_1 12.5%, ifle 12.5%, iinc 12.5%
Next: bprof annotate Calc.sum f.hprof  or  bprof report --view methods f.hprof
""")

    def test_a_method_that_was_only_sampled_is_not_among_the_called(self):
        dump = described.Described()
        dump.owner("A")
        for name, calls in ("one", 2), ("two", 3), ("sampled", 0):
            dump.path(described.ROOT, dump.method(name), calls)
        dump.save(self.tmp / "a.hprof", "samples")
        self.assertIn(" in 5 calls of 2 methods, exact", self.bprof("report", "a.hprof").stdout)

    def test_table(self):
        self.assertEqual(self.bprof("report", "--view", "methods", "--top", 2).stdout, f"""\
{NOTES}40,000,092,090 bytecodes in 46,012 calls of 3 methods

 calls       bytecodes   share  method
     2  40,000,000,012  >99.9%  demo.Calc.sum(int)
46,000          92,000   <0.1%  java.lang.Math.max(int, int) [intrinsic]
... and 1 more row; --top 0 shows all
""")

    def test_tsv_keeps_notes_off_stdout(self):
        done = self.bprof("report", "--view", "methods", "--format", "tsv", "f.hprof")
        self.assertEqual(done.stdout, "method\tcalls\tbytecodes\tself_ns\ttotal_ns\tshare\tmarks\t"
                         "self_share\tsamples\tmax_locals\tmax_stack\n"
                         f"{SUM}\t2\t40000000012\t\t\t0.999998\t\t\t\t\t\n"
                         f"{MAX}\t46000\t92000\t\t\t0.000002\tintrinsic\t\t\t\t\n"
                         f"{PICK}\t10\t78\t\t\t0.000000\tinexact by 1\t\t\t\t\n")
        self.assertEqual(done.stderr, textwrap.indent(NOTES, "bprof: "))

    def test_instructions_include_zeros(self):
        rows = self.cells("instructions", "method bci opcode count line")
        self.assertEqual(len(rows), 12 + 10 + 3)
        self.assertEqual(rows[2], (PICK, 28, "wide", 10, ""))
        self.assertEqual(rows[-1], (MAX, 2, "nop", 0, 1500))

    def test_opcodes(self):
        counts = dict(self.cells("opcodes", "opcode count"))
        self.assertEqual((counts["iinc"], counts["wide"], counts["ireturn"]), (LOOPS, 10, 46012))
        self.assertNotIn("nop", counts)

    def test_pairs_follow_jumps_and_exceptions(self):
        self.assertCountEqual(self.cells("pairs", "first second count", "--focus", "pick"), [
            ("iload_0", "tableswitch", 10), ("tableswitch", "wide", 10), ("wide", "iconst_1", 10),
            ("iconst_1", "iload_0", 10), ("iload_0", "idiv", 10), ("idiv", "ireturn", 6),
            ("idiv", "pop", 4), ("pop", "iconst_m1", 4), ("iconst_m1", "ireturn", 4)])
        pairs = self.dump.pairs
        self.assertEqual((pairs["istore_1", "iload_0"], pairs["goto", "iload_0"]), (2, LOOPS))

    def test_classes_and_packages(self):
        self.assertEqual(self.cells("classes", "class methods calls bytecodes"), [
            ("demo.Calc", 2, 12, 8 * LOOPS + 90), ("java.lang.Math", 1, 46000, 92000)])
        self.assertEqual(self.cells("packages", "package bytecodes"),
                         [("demo", 8 * LOOPS + 90), ("java.lang", 92000)])

    def test_lines(self):
        self.assertEqual(self.cells("lines", "line count bytecodes", "--focus", "Calc"), [
            (6, LOOPS + 2, 4 * LOOPS + 4), (7, LOOPS, 4 * LOOPS), ("", 10, 78), (5, 2, 4),
            (9, 2, 4)])

    def test_branches(self):
        self.assertEqual(self.cells("branches", "opcode target count taken"), [
            ("ifle", 18, LOOPS + 2, 2), ("tableswitch", 28, 10, 10), ("tableswitch", 34, 10, 0),
            ("tableswitch", 39, 10, 0)])

    def test_threads_and_skipped(self):
        self.assertEqual(self.cells("threads", "thread threads bytecodes"),
                         [("main", 1, 8 * LOOPS + 92012), ("pool\\t\\u001b[31m é 😀\\n", 3, 78)])
        self.assertEqual(self.dump.skipped, {"demo.Calc$$Lambda$1": "hidden class",
                                             "demo.Huge.table()V": "method too large"})

    def test_json_has_the_rows_of_tsv(self):
        for view in VIEWS:
            with self.subTest(view):
                report = json.loads(self.bprof("report", "--view", view, "--format", "json").stdout)
                if report["rows"]:
                    self.assertEqual(report["notes"], NOTES.splitlines())
                for typed, text in zip(report["rows"], self.dump.rows(view), strict=True):
                    self.assertEqual(list(typed), list(text))
                    for name, value in typed.items():
                        if name != "thread":
                            self.assertEqual(value, type(value)(text[name]) if value is not None
                                             else text[name] or None)

    def test_names_stay_text(self):
        report = json.loads(self.bprof("report", "--view", "threads", "--format", "json").stdout)
        self.assertEqual(report["rows"][1]["thread"], "pool\t\x1b[31m é 😀\n")
        self.assertTrue(self.bprof("report", "--view", "threads", env={"LC_ALL": "C"}).stdout
                        .endswith("<0.1%  program  pool\\t\\u001b[31m é 😀\\n\n"))


class Filters(Fixture):
    def methods(self, *flags):
        return [name for name, in self.cells("methods", "method", *flags)]

    def test_patterns(self):
        for pattern, expected in {
                "demo": [SUM, PICK], "Calc": [SUM, PICK], "demo.Calc.sum": [SUM], "Calc.s?m": [SUM],
                "java.*": [MAX], "java.lang": [MAX], "max:pick": [MAX, PICK], PICK: [PICK],
                "pick(int, String[][])": [PICK], "sum(long)": [], "Cal": [], "lang": [],
                "*String*": []}.items():
            with self.subTest(pattern):
                self.assertEqual(self.methods("--focus", pattern), expected)
                self.assertEqual(len(self.methods("--ignore", pattern)), 3 - len(expected))
        self.assertEqual(self.methods("--focus", "Calc", "--ignore", "sum"), [PICK])
        self.assertEqual(self.cells("skipped", "name", "--focus", "Huge.table"),
                         [("demo.Huge.table()V",)])

    def test_thread(self):
        self.assertEqual(self.methods("--thread", "pool*"), [PICK])
        self.assertEqual(self.methods("--thread", "pool*", "--thread", "main"), [SUM, MAX, PICK])
        self.assertEqual(self.cells("threads", "bytecodes", "--thread", "main", "--focus", "Math"),
                         [(92000,)])
        self.assertRefused("no thread is named 'x'", "report", "--thread", "x", "f.hprof")

    def test_sort_and_top(self):
        self.assertEqual(self.methods("--sort", "calls"), [MAX, PICK, SUM])
        self.assertEqual(self.methods("--sort", "method", "--top", 2), [PICK, SUM])
        everything = self.cells("instructions", "method bci count", "--sort", "count")
        for top in range(1, 27):
            self.assertEqual(self.cells("instructions", "method bci count", "--top", top),
                             everything[:top])

    def test_nothing_selected(self):
        for view in VIEWS:
            output = self.bprof("report", "--view", view, "--focus", "nothing").stdout
            self.assertIn("No method that ran passes --focus", output)


class Inputs(Fixture):
    def test_newest_dump_is_named(self):
        os.utime(self.write("old.hprof"), (1, 1))
        os.utime(self.write("z.hprof"), (2, 2))
        self.write("newer.hprof.txt", "text")
        self.assertEqual(self.bprof("report").stderr, "bprof: reading f.hprof\n")

    def test_folder_is_merged(self):
        self.write("a b/1.hprof")
        self.write("a b/second")
        self.write("a b/3.hprof", "edited")
        (self.tmp / "a b" / "notes.txt").write_text("not a dump")
        self.dump = Dump(self.tmp / "a b")
        self.assertEqual(self.cells("methods", "method calls marks", "--focus", "sum:max"), [
            (SUM, 4, "version 1"), (SUM, 2, "version 2"), (MAX, 138000, "intrinsic")])

    def test_damage_in_a_folder_is_not_passed_over(self):
        (self.tmp / "cut.hprof").write_bytes(self.dump.path.read_bytes()[:10])
        self.assertRefused("cut.hprof: the dump is cut short", "report", ".")

    def test_pipe(self):
        done = run("sh", "-c", 'cat "$1" | "$0" report /dev/stdin', BPROF, self.dump.path)
        self.assertIn("40,000,092,090 bytecodes", done.stdout)

    def test_bad_files(self):
        whole = self.dump.path.read_bytes()
        for cause, content in {
                "is empty": b"", "not an HPROF file": b"PK\3\4", "cut short": whole[:-50],
                "checksum": whole[:-500] + b"?" + whole[-499:], "follow its end": whole + whole,
                "format=a": self.write("text", "text").read_bytes()}.items():
            with self.subTest(cause):
                (self.tmp / "bad").write_bytes(content)
                self.assertRefused(cause, "report", "bad")
        self.assertRefused("missing: No such file", "report", "missing")
        (self.tmp / "empty").mkdir()
        self.assertRefused("empty: no dump in this folder", "report", "empty")

    def test_bad_arguments(self):
        for cause, words in {
                "unknown command repot": "repot", "unknown option --veiw": "report --veiw x",
                "--view needs a value": "report --view", "no view 'x'": "report --view x",
                "no format 'csv'": "report --format csv", "not '-1'": "report --top -1",
                "no column 'x'": "report --view lines --sort x f.hprof",
                "empty pattern": "report --focus a:", "name a method": "annotate",
                "not 'all'": "annotate sum --show all"}.items():
            with self.subTest(words):
                self.assertRefused(cause, *words.split())

    def test_full_output(self):
        done = run("sh", "-c", '"$0" report "$1" >/dev/full', BPROF, self.dump.path, status=2)
        self.assertIn("cannot write the output", done.stderr)

    def test_help_and_manual_name_everything(self):
        self.assertRegex(self.bprof("--version").stdout, r"\Abprof \d+\.\d+")
        self.assertEqual(re.findall(r"^  (\w+)", self.bprof("report", "--help").stdout, re.M),
                         VIEWS)
        manual = re.sub(r"\\(f[BIRP])?", "", (ROOT / "docs" / "bprof.1").read_text())
        for verb in re.findall(r"^  (\w+)", self.bprof("--help").stdout, re.M):
            words = re.findall(r"^  ([-\w]+)", self.bprof(verb, "--help").stdout, re.M)
            for word in verb, *words:
                self.assertRegex(manual, rf"(?<![-\w]){word}(?![-\w])")


class Annotate(Fixture):
    LISTING = """\
                            4      static int sum(int n) {
             2   <0.1%      5          int most = 0;
 5,000,000,002   50.0%      6          for (; n > 0; n--) {
 5,000,000,000   50.0%      7              most = Math.max(most, n); // café \\u001b[2J
                            8          }
             2   <0.1%      9          return most;
"""

    def source(self, name, text=SOURCE):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def listing(self, *flags):
        return self.bprof("annotate", "sum", "--show", "source", "f.hprof", *flags).stdout

    def test_source_and_code(self):
        self.source("app/src/main/java/demo/Calc.java")
        self.assertEqual(self.bprof("annotate", "Calc").stdout, f"""\
Not counted (--view skipped): 1 x method too large; 1 x hidden class
[inexact by N] on 1 method: each count may be off by up to N

demo.Calc.sum(int)
40,000,000,012 bytecodes in 2 calls, >99.9% of all

         count   share   line  app/src/main/java/demo/Calc.java
{self.LISTING}
         count    line    bci  instruction
             2       5      0  iconst_0
             2              1  istore_1
 5,000,000,002       6      2  iload_0
 5,000,000,002              3  ifle 18  (taken 2, <0.1%)
 5,000,000,000       7      6  iload_1
 5,000,000,000              7  iload_0
 5,000,000,000              8  invokestatic java.lang.Math.max(II)I
 5,000,000,000             11  istore_1
 5,000,000,000       6     12  iinc 0, -1
 5,000,000,000             15  goto 2
             2       9     18  iload_1
             2             19  ireturn

demo.Calc.pick(int, String[][]) [inexact by 1]
78 bytecodes in 10 calls, <0.1% of all
No source: the profile has no lines or no file name for this method

count    line    bci  instruction
   10              0  iload_0
   10              1  tableswitch
                        case 0: 28  (taken 10)
                        case 1: 34  (taken 0)
                        case 2: 28  (with the above)
                        default: 39  (taken 0)
   10             28  wide iinc 300, 1000
   10             34  iconst_1
   10             35  iload_0
   10             36  idiv  (threw 4 to 38)
    6             37  ireturn
    4             38  pop
    4             39  iconst_m1
    4             40  ireturn
""")

    def test_line_ends_and_byte_order_mark(self):
        for text in (SOURCE.replace("\n", "\r\n"), SOURCE.replace("\n", "\r"), "\ufeff" + SOURCE,
                     SOURCE.rstrip()):
            self.source("my src/Calc.java", text)
            self.assertTrue(self.listing("--source", "my src").endswith(self.LISTING), repr(text))

    def test_a_method_of_one_line_is_shown_alone(self):
        dump = described.Described()
        dump.owner("A", "A.java")
        for name in "caller", "one", "risky", "declared", "again":
            dump.path(described.ROOT, dump.method(name))
        dump.save(self.tmp / "a.hprof")
        self.source("A.java", """\
int caller() { return one(1) + risky(); }
int one(int n) { return n; }
int risky() throws Exception { return 0; }
int again(int n) {
    return again(n(n)); }
""")
        for name, lines in ("one", ["2"]), ("risky", ["3"]), ("again", ["4", "5"]):
            listing = self.bprof("annotate", name, "--show", "source", "a.hprof").stdout
            self.assertEqual(re.findall(r"(\d)  +(?:int|return) ", listing), lines)

    def test_jar(self):
        with zipfile.ZipFile(self.tmp / "src.jar", "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr("Calc.java", SOURCE.replace("demo", "other"))
            jar.writestr("module/demo/Calc.java", SOURCE)
        self.assertTrue(self.listing("--source", "src.jar")
                        .endswith("src.jar!module/demo/Calc.java\n" + self.LISTING))

    def test_wrong_source_is_not_shown(self):
        self.source("other/Calc.java", SOURCE.replace("demo", "other"))
        self.assertIn("No source: Calc.java was not found", self.listing())
        self.source("demo/Calc.java", SOURCE[:90])
        self.assertIn("built from another version", self.listing())

    def test_refusals(self):
        self.assertRefused("no method that ran matches 'x'", "annotate", "x", "f.hprof")
        self.assertRefused("not counted: method too large", "annotate", "Huge.table", "f.hprof")
        self.assertRefused("--source x: No such file", "annotate", "sum", "--source=x", "f.hprof")
        shutil.copy(self.dump.path, self.tmp / "x")
        self.assertRefused("not a folder or a readable jar", "annotate", "sum", "--source=x", "x")
