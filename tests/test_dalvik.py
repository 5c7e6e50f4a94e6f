"""Dalvik in the command, with no VM: the disassembler against dexdump, and a dump from ART."""
import gzip
import re
import zipfile

from harness import BUILD, ROOT, Case, Dump, run
from step import every
from step.closed import ClosedCase, WORK
from step.vms import HERE, assemble, dex

# From a host ART: -agentpath:libbprof.so=include=Closed,cpu=times -cp classes.dex Closed 4000
ART_DUMP, ROUNDS = HERE / "art.hprof", 4000


def signed(digits):
    return int.from_bytes(bytes.fromhex(digits), "big", signed=True)


def as_bprof_writes(bci, text):
    """One of dexdump's instructions, with decimal numbers and Java's names."""
    for pattern, replacement in (
            (r"#(?:float|double) \S+ // #(\w+)", lambda m: f"#{signed(m[1])}"),
            (r"#(?:int|long) ", "#"),
            (r"\b([0-9a-f]{4}) // [-+]\w{4}$", lambda m: str(int(m[1], 16))),
            (r"\b([0-9a-f]{8}) // [-+]\w{8}$", lambda m: f"table@{int(m[1], 16)}"),
            (r"(goto/32) #(\w{8})", lambda m: f"{m[1]} {bci + signed(m[2])}"),
            (r" //.*", ""),
            (r"(/range\S*) {(v\d+), (?:v\d+, )*(v\d+)}", r"\1 {\2 .. \3}"),
            (r"\[(?:obj\+)?(\w{4})\]", r"offset@\1"),
            (r"L([\w/]+);\.(\w+):(\()?",
             lambda m: f"{m[1].replace('/', '.')}.{m[2]}{m[3] or ':'}"),
            (r", \[Ljava/lang/String;$", ", [Ljava.lang.String;")):
        text = re.sub(pattern, replacement, text)
    return text


class Disassembler(Case):
    def test_every_instruction_is_listed_as_by_dexdump(self):
        path, dump = every.dex(), self.tmp / "every.hprof"
        theirs = every.dexdump(path)
        data, start = path.read_bytes(), theirs[0][0]
        units = int.from_bytes(data[start - 4:start], "little")
        (self.tmp / "code").write_bytes(data[start:start + 2 * units])
        run(BUILD / "tests" / "step" / "dex-dump", self.tmp / "code", dump)
        listing = self.bprof("annotate", "Every.all", "--classpath", path, dump).stdout
        ours = re.findall(r"^ +1 +(\d+)  (.*?)(?:  \(taken.*)?$", listing, re.M)
        self.assertEqual([(int(bci), text) for bci, text in ours],
                         [(bci, as_bprof_writes(bci, text)) for _, bci, text in theirs
                          if not text.endswith("units)")])
        self.assertEqual(len({text.split()[0] for _, text in ours}), len(every.instructions()))
        self.assertEqual(re.findall(r"case (-?\d+): (\d+)", listing),
                         [("-1", "0"), ("0", ours[-1][0]), ("-70000", ours[-1][0]), ("5", "0")])

    def test_dexdump_knows_no_further_opcode(self):
        lacking = sorted({*range(256)} - {int(row[0], 16) for row in every.instructions()})
        data, start = bytearray(every.dex().read_bytes()), every.dexdump(every.dex())[0][0]
        units = int.from_bytes(data[start - 4:start], "little")
        data[start:start + 2 * units] = b"".join(
            bytes([opcode, 0]) for opcode in lacking).ljust(2 * units, b"\0")
        (self.tmp / "unused.dex").write_bytes(data)
        names = [text for _, _, text in every.dexdump(self.tmp / "unused.dex")]
        self.assertEqual(names[:len(lacking)], [f"unused-{opcode:02x}" for opcode in lacking])


class DumpFromArt(ClosedCase):
    def test_views(self):
        self.assert_closed_form(Dump(ART_DUMP), ROUNDS, 4)

    def annotate(self, *flags, **how):
        return self.bprof("annotate", "Closed.work", *flags, ART_DUMP, **how)

    def test_constants_are_named_by_a_dex_file_a_folder_or_an_apk(self):
        self.assertRegex(self.annotate().stdout, r"invoke-static {v0}, method@\w{4}  \(threw 4,000")
        with zipfile.ZipFile(self.tmp / "my app.apk", "w") as apk:
            apk.write(every.dex(), "classes.dex")
            apk.write(dex(), "classes2.dex")
        for path in dex(), dex().parent, "my app.apk":
            done = self.annotate("--classpath", path)
            self.assertIn("invoke-static {v0}, Closed.divide(I)I  (threw 4,000", done.stdout)
            self.assertNotIn("match", done.stderr)

    def test_another_build_gives_no_names(self):
        source = self.tmp / "Closed.smali"
        original = (HERE / "smali" / source.name).read_text()
        source.write_text(original.replace("nop", "nop\nnop\nnop"))
        done = self.annotate("--classpath", assemble(source, self.tmp))
        self.assertIn("Closed.work(I)V does not match --classpath", done.stderr)
        self.assertNotIn("Closed.divide", done.stdout)

    def test_bad_dex_files_are_refused(self):
        (self.tmp / "cut.dex").write_bytes(dex().read_bytes()[:300])
        for path, cause in ("cut.dex", "not a readable DEX file"), (HERE, "has no DEX file"):
            self.assertIn(cause, self.annotate("--classpath", path, status=2).stderr)

    def export(self, form, *flags):
        self.bprof("export", "--format", form, "-o", form, *flags, ART_DUMP)
        return (self.tmp / form).read_bytes()

    def test_exports(self):
        for form in "html", "nps", "gmon":
            self.assertGreater(len(self.export(form)), 100, form)
        for form in "hprof-text", "callgrind", "collapsed":
            self.assertIn(b"Closed.work", self.export(form), form)
        self.assertIn(b"Closed.work", gzip.decompress(self.export("pprof")))
        self.assertIn(b"\nDA:14,4000\n", self.export("lcov", "--source", HERE / "smali"))

    def test_merging(self):
        self.bprof("merge", "-o", "same.hprof", ART_DUMP)
        self.assertEqual(Dump(self.tmp / "same.hprof").calls[WORK], 4)
        jvm = ROOT / "tests" / "data" / "calls-v1.hprof"
        done = self.bprof("merge", "-o", "mixed.hprof", ART_DUMP, jvm, status=2)
        self.assertIn("JVM and Dalvik instructions do not add up", done.stderr)
        self.assertFalse((self.tmp / "mixed.hprof").exists())
