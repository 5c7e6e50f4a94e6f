"""Runs the real reader of each format, and picks the figures out of what it prints."""
import collections
import html
import os
import re
import sys
from pathlib import Path

from harness import JARS, MAIN, ROOT, classpath, javac, need, need_command, run

VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib"
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
PRIMITIVES = dict(zip("BCDFIJSZ", "byte char double float int long short boolean".split()))

Snapshot = collections.namedtuple("Snapshot", "sampled comment threads calls own total groups")


def number(text):
    return int(text.replace(",", "").replace(".", "0"))


def sums(pairs):
    """Adds up by key, and leaves out zeros."""
    totals = collections.Counter()
    for key, value in pairs:
        totals[key] += value
    return +totals


def label(row):
    """A row of the methods view, named as a table names it."""
    name, marks = row["method"], row["marks"]
    if marks == "symbol":
        library, symbol = name.rsplit(".", 1)  # which holds for those of the fixtures
        return symbol if library == "(vm)" else f"{symbol} [{library}]"
    if "(" not in name:  # hprof's text has no descriptors
        return name
    method, parameters = re.fullmatch(r"(.*)\((.*)\).+", name).groups()
    types = [(PRIMITIVES.get(kind) or kind[1:-1].split("/")[-1]) + "[]" * len(dimensions)
             for dimensions, kind in re.findall(r"(\[*)(L.*?;|.)", parameters)]
    return f"{method}({', '.join(types)})" + (f" [{marks}]" if marks else "")


def visualvm(path):
    jars = [need(f"{VISUALVM}-{name}.jar") for name in ("profiler", "jfluid", "common")]
    jars += [need(JARS / f"org-openide-{name}.jar") for name in ("util", "util-lookup")]
    classes = javac(ROOT / "tests" / "export" / "OpenSnapshot.java", release=11,
                    libraries=tuple(jars), flags=("-proc:none",))
    done = run(*MAIN.java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
               "-Djava.awt.headless=true", "-cp", classpath(classes, *jars), "OpenSnapshot", path)
    rows = collections.defaultdict(list)
    for kind, *fields in (line.split("\t") for line in done.stdout.split("\n")[:-1]):
        rows[kind].append(fields)
    return Snapshot(rows["kind"] == [["2"]], rows["comment"][0][0],
                    {name: int(time) for name, time in rows["thread"]},
                    *({row[0]: int(row[i]) for row in rows["method"]} for i in (1, 2, 3)),
                    [int(count) for count, in rows["groups"]])


def pprof_output(path, *flags):
    tool = need(max(Path("/usr/lib").glob("go-*/pkg/tool/*/pprof"), default="Go's pprof"))
    done = run(tool, "-nodefraction=0", "-edgefraction=0", "-nodecount=0", *flags, path)
    assert not re.sub(r"Main binary filename not available.\n", "", done.stderr), done.stderr
    return done.stdout


def pprof(path, kind, *flags):
    """The flat and the cumulative figures."""
    unit = "ns" if kind in ("time", "delay") else "B" if kind.endswith("space") else "count"
    text = pprof_output(path, "-top", f"-sample_index={kind}", f"-unit={unit}", *flags)
    rows = re.findall(r"^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+%  (.*)$", text, re.M)
    return [sums((row[2], int(row[i])) for row in rows) for i in (0, 1)]


def _callgrind_annotate(path, *flags, sources=()):
    done = run(need_command("callgrind_annotate"), "--threshold=100", "--show-percs=no", *flags,
               path, *sources, cwd=path.parent)
    assert not done.stderr, done.stderr
    return done.stdout


def callgrind(path, event, inclusive="no"):
    text = _callgrind_annotate(path, "--auto=no", f"--show={event}", f"--sort={event}",
                               f"--inclusive={inclusive}")
    return sums((name, number(figure))
                for figure, name in re.findall(r"^ *([\d,.]+) +[^:\n]*:(.*)$", text, re.M))


def callgrind_calls(path):
    """By caller and callee."""
    text = _callgrind_annotate(path, "--auto=no", "--tree=caller")
    return sums(((caller, callee), number(count))
                for lines, callee in re.findall(r"((?:.* < .*\n)+)[ \d,.]+ \*  [^:\n]*:(.*)", text)
                for caller, count in re.findall(r" < [^:\n]*:(.*) \(([\d,]+)x\)", lines))


def callgrind_lines(path, event, source):
    """By the number of the line."""
    text = _callgrind_annotate(path, "--auto=no", "--context=100000", f"--show={event}",
                               sources=[source])
    listing = text.split("User-annotated source")[1]
    figures = re.findall(r"^ *([\d,]+|\.)  (?!=>|<counts|events annotated)", listing, re.M)
    return sums((line, number(figure)) for line, figure in enumerate(figures, 1))


def _gprof(path, flag):
    done = run(need_command("gprof"), "-b", flag, f"{path}.elf", path)
    assert not done.stderr, done.stderr
    return done.stdout


def gprof(path):
    """The heading, and self figures in hundredths."""
    text = _gprof(path, "-p")
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +(\d+)\.(\d\d) +(?:\d+ +[\d.]+ +[\d.]+  )?(.*)$",
                      text, re.M)
    return text.split("name")[0], sums((name, int(whole + part)) for whole, part, name in rows)


def gprof_calls(path):
    """By caller and callee."""
    arcs = []
    for entry in _gprof(path, "-q").split("Index by")[0].split("-" * 47):
        own = re.search(r"^\[\d+\] +[\d.]+ +[\d.]+ +[\d.]+ +(?:[\d+]+ +)?(.*) \[\d+\]$", entry,
                        re.M)
        if own and "as a whole" not in own[1]:
            arcs += [((caller, own[1]), int(count)) for count, caller in re.findall(
                r"^ +(?:\d+\.\d+ +\d+\.\d+ +)?(\d+)(?:/\d+)? +(.*) \[\d+\]$",
                entry[:own.start()], re.M)]
    return sums((tuple(re.sub(r" <cycle \d+>$", "", name) for name in ends), count)
                for ends, count in arcs)


def flamegraph(path):
    """The self and total figures of the boxes, whose names have () in place of <>."""
    done = run("perl", need(FLAMEGRAPH), "--minwidth", 0, path)
    assert not done.stderr, done.stderr
    boxes = re.findall(r'<title>(.*) \(([\d,]+) samples, [\d.]+%\)</title><rect x="\S+" y="(\S+)"',
                       done.stdout)
    levels = sorted({float(y) for _, _, y in boxes}, reverse=True)
    depths = {y: depth for depth, y in enumerate(levels)}
    # Boxes are drawn in no order. Their stacks come from the file, and must match them.
    drawn = sums(((html.unescape(name), depths[float(y)]), number(figure))
                 for name, figure, y in boxes if depths[float(y)])
    stacks = [(stack.translate(str.maketrans("<>", "()")).split(";"), int(figure))
              for stack, figure in re.findall(r"(.*) (\d+)\n", path.read_text())]
    assert drawn == sums(((name, depth), figure) for names, figure in stacks
                         for depth, name in enumerate(names, 1)), "other boxes than stacks"
    return (sums((names[-1], figure) for names, figure in stacks),
            sums((name, figure) for names, figure in stacks for name in set(names)))


def gprof2dot(path):
    """The self figure of each node, and the edges."""
    reader = need(os.environ.get("BPROF_GPROF2DOT", "$BPROF_GPROF2DOT") + "/gprof2dot.py")
    script = ("import sys; sys.path.insert(0, sys.argv[1]); import gprof2dot as g\n"
              "p = g.HProfParser(open(sys.argv[2], encoding='utf-8')).parse()\n"
              "p.prune(0, 0, None, False); g.DotWriter(sys.stderr).graph(p, g.themes['color'])\n"
              "for f in p.functions.values(): print(f.name, f[g.SAMPLES], *f.calls, sep='\\t')")
    rows = [line.split("\t") for line in
            run(sys.executable, "-c", script, reader.parent, path).stdout.split("\n")[:-1]]
    return (sums((row[0], int(row[1])) for row in rows),
            {(row[0], callee) for row in rows for callee in row[2:]})


def genhtml(path):
    """For each source file's name: the counts of lines, their branches, and calls by function."""
    out = path.parent / f"{path.name}-html"
    done = run(need_command("genhtml"), "-q", "--branch-coverage", "-o", out, path, cwd=path.parent)
    assert not done.stderr, done.stderr
    files = {}
    for page in out.rglob("*.gcov.html"):
        lines, branches = {}, collections.defaultdict(list)
        for line, rest in re.findall(r'<a name="(\d+)">(.*)', page.read_text()):
            count = re.search(r'class="line(?:No)?Cov"> *(\d+) :', rest)
            if count:
                lines[int(line)] = int(count[1])
            for text in re.findall(r'title="Branch \d+ was (.*?)"', rest):
                branches[int(line)].append({"not taken": "0", "not executed": "-"}.get(text)
                                           or text.split()[1])
        name = page.name.removesuffix(".gcov.html")
        calls = re.findall(r'class="coverFn"><a.*?>(.*)</a></td>\s*<td.*?>(\d+)',
                           page.with_name(f"{name}.func.html").read_text())
        files[name] = lines, branches, sums((html.unescape(f), int(n)) for f, n in calls)
    return files


def dmtracedump(path):
    """Each call as (thread, method, start, end, how it ended), and the calls by method."""
    tool = need_command("dmtracedump")
    head, log = run(tool, "-o", path).stdout.split("Trace (threadID")
    threads = dict(re.findall(r"^ *(\d+) (.*)$", head, re.M))
    stacks, calls = collections.defaultdict(list), []
    for thread, action, time, name in re.findall(r"^ *(\d+) (\w+) +(\d+).\.+(.*)$", log, re.M):
        if action == "ent":
            stacks[thread].append(int(time))
        else:
            calls.append((threads[thread], name, stacks[thread].pop(), int(time), action))
    done = run(tool, path)
    assert not done.stderr, done.stderr
    rows = re.findall(r"^\[\d+\] +\S+% +(\d+)\+(\d+) +\d+ (.*)$", done.stdout, re.M)
    return calls, sums((name, int(plain) + int(recursive)) for plain, recursive, name in rows)
