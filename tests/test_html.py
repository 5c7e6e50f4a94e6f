"""The HTML page, in Chromium: its figures against `bprof report`, and each pane as it is used."""
import base64
import collections
import re
import shutil
import zlib

from browser import Browser, synthetic
from export import described
from harness import BPROF, MAIN, ROOT, Case, Dump, agent, built, javac, run

SOURCES = ROOT / "tests" / "html"
CHOOSE, SPIN = "Sampler.choose(I)I", "Sampler.spin(I)V"
PANES = ["Timeline", "Call Paths", "Functions", "Code", "Call Graph", "Stack Analysis", "Logs"]
SMALL = ("methods=300", "paths=3000", "samples=2000")
PATHS, SAMPLED = (*SMALL, "extras"), (*SMALL, "sampled")


def sampler(*options):
    """A dump of Sampler.java. Wall time gives it samples on any machine."""
    return built(("sampler", options), lambda to: run(
        *MAIN.java, agent(f"file={to}/x.hprof", "include=Sampler", *options),
        "-cp", javac(SOURCES / "Sampler.java"), "Sampler")) / "x.hprof"


def real():
    return sampler("thread=y", "event=wall", "interval=2")


def page_of(dump, *flags):
    return built(("page", dump, flags), lambda to: run(
        BPROF, "export", "-o", to / "x.html", *flags, dump)) / "x.html"


def busiest_thread(dump):
    return Dump(dump).rows("threads")[0]["thread"]


def middle(dump):
    """The middle third of a run, as the URL has it."""
    report = run(BPROF, "report", "--view", "threads", "--format", "json", dump).stdout
    elapsed = int(re.search(r'"elapsed_ns": (\d+)', report)[1])
    return {"from": elapsed // 3, "to": 2 * elapsed // 3}


def flags_of(view):
    return [word for key in ("thread", "from", "to") if key in view
            for word in (f"--{key}", f"{view[key]}{'' if key == 'thread' else 'ns'}")]


def defused(text):
    return "'" + text if re.match(r"[=+\-@]", text) and not re.fullmatch(r"-[\d.]+", text) else text


class Page(Case):
    @classmethod
    def start_browser(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser("problems"), [])

    def assertRows(self, shown, reported, keys, columns):
        """The same rows and figures. Only the page may have rows whose figures are all nothing."""
        def table(rows, key_of):
            found = {tuple(key_of(row[key]) for key in keys): row for row in rows}
            return {key: row for key, row in found.items()
                    if any(float(row[column] or 0) for column in columns)}
        shown, reported = table(shown, str), table(reported, defused)
        self.assertEqual(sorted(shown), sorted(reported))
        for key, row in reported.items():
            for column in columns:
                have, want = shown[key][column], row[column]
                if "." in want:
                    self.assertAlmostEqual(float(have), float(want), delta=2e-6, msg=(key, column))
                else:
                    self.assertEqual(have, want, (key, column))
        return len(reported)

    def tab(self, title):
        self.browser("click", f'[role=tab]:text-is("{title}")')

    def visit_all(self):
        """Clicks on every tab, and returns the text of each pane."""
        texts = {}
        for title in self.browser.texts("[role=tab]"):
            self.tab(title)
            texts[title] = self.browser.text("main")
            self.assertNotRegex(texts[title], "(?<!is)NaN|undefined|Infinity")
            self.assertEqual(self.browser("evaluate", "[document.documentElement.scrollWidth,"
                                          " document.documentElement.scrollHeight]"), [1366, 768])
        return texts


class Figures(Page):
    @classmethod
    def setUpClass(cls):
        cls.start_browser()

    def filters(self, dump):
        thread = {"thread": busiest_thread(dump)}
        return [{}, thread, middle(dump), {**thread, **middle(dump)}]

    def check_functions(self, dump, view, *flags):
        figures = ["calls", "bytecodes", "share", "self_ns", "total_ns", "self_share"]
        for level, key in ("methods", "method"), ("classes", "class"), ("packages", "package"):
            self.browser.show(pane="functions", level=level, **view)
            reported = Dump(dump).rows(level, *flags_of(view), *flags)
            self.assertTrue(self.assertRows(self.browser.csv(level), reported, [key], figures))

    def check_calls(self, dump, view):
        reported = Dump(dump).rows("calls", *flags_of(view))
        heaviest = max(reported, key=lambda row: (bool(row["caller"]), int(row["total_ns"])))
        method = heaviest["callee"]
        self.browser.show(pane="graph", method=method, **view)
        for panel, end in ("callers", "callee"), ("callees", "caller"):
            self.assertRows(self.browser.csv(panel),
                            [row for row in reported if row[end] == method],
                            ["caller", "callee"], ["calls", "self_ns", "total_ns", "total_share"])

    def check_code(self, dump, view):
        counts = [] if "thread" in view and dump != real() else ["count"]
        reported = Dump(dump).rows("instructions", *flags_of(view))
        method = max(reported, key=lambda row: int(row["total_ns"]))["method"]
        self.browser.show(pane="code", method=method, **view)
        shown = [row for row in self.browser.csv("disassembly") if row["total_ns"]]
        self.assertTrue(self.assertRows(shown, [row for row in reported if row["method"] == method],
                                        ["bci"], [*counts, "self_ns", "total_ns"]))

    def test_filters_match_the_report(self):
        for dump in synthetic(*PATHS), synthetic(*SAMPLED):
            self.browser.open(page_of(dump))
            for view in self.filters(dump):
                with self.subTest(dump=dump, view=view):
                    self.check_functions(dump, view)
                    self.check_calls(dump, view)
                    self.check_code(dump, view)

    def test_counts_of_one_thread(self):
        self.browser.open(page_of(real(), "--source", SOURCES))
        for view in {}, {"thread": "main"}, {"thread": "=cmd()"}, middle(real()):
            self.check_functions(real(), view)
            self.browser.show(pane="code", method=SPIN, **view)
            reported = Dump(real()).rows("lines", "--focus", "Sampler.spin", *flags_of(view))
            self.assertRows([row for row in self.browser.csv("source") if row["count"]],
                            [row for row in reported if row["line"]], ["line"],
                            ["count", "bytecodes", "self_ns", "total_ns"])
        self.browser.show(pane="code", method=CHOOSE, thread="=cmd()")
        self.assertEqual(self.browser.csv("disassembly")[0]["count"], "200")

    def test_filters_of_the_export(self):
        dump = synthetic(*PATHS)
        for flags in (("--ignore", "java.*:com.acme.*.Parser*"), flags_of(middle(dump)),
                      ("--thread", busiest_thread(dump))):
            self.browser.open(page_of(dump, *flags))
            self.check_functions(dump, {}, *flags)
            self.check_tree(dump, {"thread": busiest_thread(dump)}, *flags)

    def check_tree(self, dump, view, *flags):
        """The page has the rows that are open."""
        def by_path(rows):
            path, found = [], {}
            for row in rows:
                path[int(row["depth"]):] = [row["method"]]
                found[tuple(path[1:])] = [row.get(name, "")
                                          for name in ("calls", "self_ns", "total_ns")]
            return found
        self.browser.show(pane="paths", shape="table", match=".", **view)
        shown = by_path([{"depth": 0, "method": ""}, *self.browser.csv("paths")])
        reported = by_path(Dump(dump).rows("tree", *flags_of(view), *flags))
        del shown[()]
        self.assertGreater(len(shown), 5)
        self.assertEqual(shown, {path: reported[path] for path in shown})

    def test_tree(self):
        for dump in synthetic(*PATHS), synthetic(*SAMPLED):
            self.browser.open(page_of(dump))
            for view in self.filters(dump)[1::2]:
                self.check_tree(dump, view)

    def test_inverted_tree_starts_from_self_times(self):
        dump = synthetic(*SAMPLED)
        self.browser.open(page_of(dump), pane="paths", shape="table", direction="up", threads="all")
        reported = [{**row, "total_ns": row["self_ns"]} for row in Dump(dump).rows("methods")]
        shown = self.browser.csv("paths")
        self.assertTrue(self.assertRows(shown, reported, ["method"], ["total_ns"]))

    def test_opcodes_and_pairs(self):
        dump = synthetic(*PATHS)
        self.browser.open(page_of(dump))
        method = Dump(dump).rows("methods")[0]["method"]
        owner = method[:method.rindex(".", 0, method.index("("))]
        package = owner[:owner.rindex(".")]
        for view, focus in (({}, "*"), ({"method": method}, method),
                            ({"level": "classes", "group": owner}, owner),
                            ({"level": "packages", "method": method}, package)):
            self.browser.show(pane="functions", **view)
            for name, keys in ("opcodes", ["opcode"]), ("pairs", ["first", "second"]):
                self.assertTrue(self.assertRows(self.browser.csv(name), Dump(dump).rows(
                    name, "--focus", focus), keys, ["count", "share"]))

    def test_other_tables(self):
        dump = synthetic(*PATHS)
        self.browser.open(page_of(dump))
        thread = {"thread": busiest_thread(dump)}
        for name, view, keys, columns in (
                ("threads", {"pane": "timeline", "detail": "threads"}, ["thread"], ["self_ns"]),
                ("stacks", {"pane": "stacks", **thread}, ["method"], ["depth", "frames", "slots"]),
                ("monitors", {"pane": "monitors", "by": "stacks"}, ["class", "method", "callers"],
                 ["entries", "wait_ns"])):
            self.browser.show(**view)
            shown, reported = self.browser.csv(name), Dump(dump).rows(name, *flags_of(view))
            self.assertTrue(reported)
            self.assertCountEqual(*([[row[column] for column in keys + columns] for row in rows]
                                    for rows in (shown, reported)))

    def test_sums_of_allocations_and_monitors(self):
        dump = synthetic(*PATHS)
        self.browser.open(page_of(dump))
        for pane, figures in (("allocations", ["objects", "bytes", "live_bytes"]),
                              ("monitors", ["entries", "wait_ns"])):
            reported = Dump(dump).rows(pane)
            for level, keys in ("sites", ["method", "bci", "class"]), ("classes", ["class"]):
                sums = collections.defaultdict(collections.Counter)
                for row in reported:
                    sums[tuple(row[key] for key in keys)].update(
                        {name: int(row[name]) for name in figures})
                self.browser.show(pane=pane, by=level)
                self.assertTrue(self.assertRows(
                    self.browser.csv(pane),
                    [{**dict(zip(keys, key)), **{name: str(row[name]) for name in figures}}
                     for key, row in sums.items()], keys, figures))
            self.assertEqual(self.browser.texts(".totals dd")[0],
                             f"{sum(int(row[figures[0]]) for row in reported):,}")

    def test_counts_above_2_to_the_53(self):
        dump = synthetic(*SMALL, "huge")
        top = Dump(dump).rows("methods")[0]
        self.assertGreater(int(top["bytecodes"]), 2 ** 53)
        self.browser.open(page_of(dump), pane="functions")
        self.assertEqual(self.browser.texts("#methods .row [data-column=bytecodes]")[0],
                         f"{int(top['bytecodes']):,}")
        self.check_functions(dump, {})
        self.check_code(dump, {})
        self.browser.show(pane="paths", shape="table", metric="bytecodes")
        self.assertEqual(
            sum(int(row["total_bytecodes"]) for row in self.browser.csv("paths")
                if row["depth"] == "1"),
            sum(int(row["total_bytecodes"] or 0) for row in Dump(dump).rows("tree")
                if row["depth"] == "1"))
        self.visit_all()


class Panes(Page):
    @classmethod
    def setUpClass(cls):
        cls.start_browser()

    def test_a_method_is_followed_through_every_pane(self):
        browser, dump = self.browser, synthetic(*PATHS)
        browser.open(page_of(dump))
        self.assertEqual(browser.texts("[role=tab]"), [*PANES, "Allocations", "Monitors"])
        browser("click", "#hottest .row >> nth=1")
        name = browser.text("#hottest [aria-selected=true] .method")
        self.assertEqual(browser.text("footer .method"), name)
        self.tab("Call Paths")
        browser("click", "text=Zoom to selection")
        browser("click", "text=Tree table")
        self.assertEqual(browser.text("#paths [aria-selected=true] .method"), name)
        browser.press("3")
        self.assertEqual(browser.text("#methods [aria-selected=true] .method"), name)
        browser("click", "footer button:text-is('Code')")
        self.assertEqual(browser.text(".toolbar .method"), name)
        browser.press("5")
        self.assertEqual(browser.text(".node.selected title"),
                         browser("getAttribute", "footer .method", "title"))
        browser.press("6")
        self.assertEqual(browser.text("#frames [aria-selected=true] .method"), name)
        browser("evaluate", "history.back()")
        browser("waitForSelector", "main[data-pane=graph]")
        self.visit_all()

    def test_the_url_keeps_the_view(self):
        browser, dump = self.browser, synthetic(*PATHS)
        browser.open(page_of(dump), pane="functions")
        browser("selectOption", "select", {"index": 2})
        browser.drag(".strip", 0.2, 0.7)
        browser("click", "text=Classes")
        browser("fill", "main input", "cache")
        browser("click", "[data-column=calls] button")
        browser("click", "#classes .row >> nth=1")
        browser.press("t")
        view, before = browser.view("theme"), browser.text("#app")
        browser.open(page_of(dump), **view)
        self.assertEqual(browser.text("#app"), before)
        self.assertEqual(browser("getAttribute", "html", "data-theme"), "dark")

    def test_dragging_a_range(self):
        browser, dump = self.browser, synthetic(*SAMPLED)
        browser.open(page_of(dump))
        self.assertEqual(browser.texts(".caveat"), [])
        browser.drag(".tracks .brush", 0.6, 0.3)
        view = browser.view("from")
        self.assertAlmostEqual(int(view["to"]) / int(view["from"]), 2, delta=0.05)
        self.assertRows(browser.csv("hottest"), Dump(dump).rows("methods", *flags_of(view)),
                        ["method"], ["self_ns", "total_ns", "samples"])
        self.assertEqual(browser.texts("#hottest .head > :has(.caveat)"),
                         ["Callswhole run", "Bytecodeswhole run"])
        browser("click", "button:text-is('Whole run')")
        self.assertEqual(browser.texts(".caveat"), [])
        browser("fill", "input[name=from]", "0.001")
        browser.press("Enter")
        self.assertEqual(browser("getAttribute", "main", "data-pane"), "timeline")
        self.assertIn("whole run", browser.texts(".caveat"))

    def test_timeline(self):
        browser, dump = self.browser, synthetic(*PATHS)
        browser.open(page_of(dump), detail="moments")
        thread = busiest_thread(dump)
        lanes = browser.texts(".lane b, .lane .label button")
        self.assertEqual(lanes[:6],
                         ["Marks", "CPU time", "Bytecodes", "GC pauses", "Classes loaded", thread])
        self.assertNotIn("not measured", browser.text(".tracks"))
        marks = [row for row in browser.csv("moments") if row["kind"] == "mark"]
        browser("click", ".flags button >> nth=0", {"position": {"x": 1, "y": 5}})
        self.assertEqual(browser.view("to").get("from"), marks[0]["time_ns"])
        browser("click", ".lane.thread button >> nth=0")
        self.assertEqual(browser.texts(".lane.thread button"), [thread])

    def test_start_up_makes_no_peak(self):
        """That program has one busy thread."""
        self.browser.open(page_of(ROOT / "tests" / "data" / "kept-v1.hprof"))
        peaks = re.findall(r"peak ([\d.]+) cores", self.browser.text(".tracks"))
        self.assertLess(max(map(float, peaks)), 1.5)

    def test_flame_graph(self):
        browser, dump = self.browser, synthetic(*SAMPLED)
        thread = busiest_thread(dump)
        rows = Dump(dump).rows("tree", "--thread", thread)
        browser.open(page_of(dump), pane="paths", thread=thread)
        browser("click", "canvas", {"position": {"x": 3, "y": 19 + 9}})
        self.assertEqual(browser.view("zoom")["method"], rows[1]["method"])
        self.assertIn(f"Total % {float(rows[1]['total_share']):.1%}", browser.text(".tip"))
        browser("mouse.move", 0, 0)
        browser.press("ArrowDown", "Space")
        browser.until(r"/zoom=\d+\.\d+/.test(location.hash)")
        self.assertEqual(browser.view("zoom")["method"], rows[2]["method"])
        browser("click", "text=Reset zoom")

        picture = "document.querySelector('canvas').toDataURL()"
        plain = browser("evaluate", picture)
        package = Dump(dump).rows("packages", "--thread", thread)[0]
        browser.press("/")
        browser("keyboard.insertText", package["package"] + ".")
        share = int(package["total_ns"]) / int(rows[0]["total_ns"])
        self.assertEqual(browser.text("#paths output"), f"{share:.1%} match")
        self.assertNotEqual(browser("evaluate", picture), plain)

        browser("click", "text=Inverted")
        browser("click", "canvas", {"position": {"x": 3, "y": 19 + 9}})
        methods = Dump(dump).rows("methods", "--thread", thread, "--sort", "self")
        browser.until(r"/zoom=\d+(&|$)/.test(location.hash)")
        self.assertIn(browser.view("zoom")["method"],
                      [row["method"] for row in methods if row["self_ns"] == methods[0]["self_ns"]])

    def test_tree_table_by_keyboard(self):
        browser = self.browser
        browser.open(page_of(synthetic(*SAMPLED)), pane="paths", shape="table", direction="up")
        closed = len(browser.csv("paths"))
        browser.press("ArrowDown", "ArrowDown", "ArrowRight")
        self.assertGreater(len(browser.csv("paths")), closed)
        browser.press("ArrowLeft")
        self.assertEqual(len(browser.csv("paths")), closed)
        browser.press("Enter")
        self.assertEqual(browser("getAttribute", "main", "data-pane"), "code")

    def test_functions(self):
        browser, dump = self.browser, synthetic(*PATHS)
        browser.open(page_of(dump), pane="functions")
        for reverse in True, False:
            browser("click", "[data-column=calls] button")
            calls = [int(row["calls"]) for row in browser.csv("methods") if row["calls"]]
            self.assertEqual(calls, sorted(calls, reverse=reverse))
        browser("focus", "#methods .rows")
        browser.press("End")
        self.assertEqual(len(browser.texts("#methods [aria-selected=true]")), 1)
        self.assertLess(len(browser.texts("#methods .row")), 60)
        browser("click", "text=Classes")
        owner = browser.texts("#classes .row [data-column=class]")[1]
        browser("dblclick", "#classes .row >> nth=1")
        self.assertCountEqual([row["method"] for row in browser.csv("methods")],
                              [row["method"] for row in Dump(dump).rows("methods")
                               if row["method"].startswith(owner + ".")])
        name, text = browser("download", "#methods >> text=CSV")
        self.assertEqual((name, text[:23]), ("methods.csv", "method,calls,bytecodes,"))

    def test_code(self):
        browser = self.browser
        browser.open(page_of(real(), "--source", SOURCES), pane="code")
        browser("fill", ".picker input", "choo")
        browser.press("Enter")
        browser("click", "#source .row:has-text('100 / (number')")
        self.assertEqual([text.split()[0] for text in browser.texts("#disassembly .related code")],
                         ["bipush", "iload_0", "iconst_5", "irem", "idiv", "ireturn"])
        self.assertRegex(browser.text("#disassembly .related"), r"idiv\s*threw 60 to \d+")
        browser("click", "#disassembly .row:has-text('tableswitch')")
        self.assertIn("switch (number % 4)", browser.text("#source [aria-selected=true]"))
        cases = [(row["instruction"].split(":")[0].strip(), row["taken"], row["ratio"])
                 for row in browser.csv("disassembly") if row["instruction"].startswith(" ")]
        self.assertEqual(cases, [("case 0", "600", "0.5"), ("case 1", "", ""),
                                 ("case 2", "300", "0.25"), ("default", "300", "0.25")])
        browser.press("ArrowDown", "ArrowDown", "ArrowDown", "Enter")
        self.assertIn("return 20;", browser.text("#source [aria-selected=true]"))
        self.assertIn('"</script><b>bold</b>"', browser.text("#source"))
        self.assertEqual(browser.texts("#source b"), [])
        heats = browser.script("() => [...document.querySelectorAll('#disassembly .row')]"
                               ".map((row) => Number(row.style.getPropertyValue('--heat')))")
        self.assertEqual((heats[0], max(heats)), (1, 1))
        self.assertLess(heats[-1], 0.5)

        browser.open(page_of(real()), pane="code", method=CHOOSE)
        self.assertEqual(browser.texts("#source"), [])
        self.assertIn("--source", browser.text(".no-source"))
        self.assertEqual(browser.csv("disassembly")[0]["count"], "1200")

    def test_allocations(self):
        """spin makes 1,200 arrays of 80 bytes, and 200 of them in the thread =cmd()."""
        browser = self.browser
        page = page_of(sampler("cpu=times", "heap=sites"), "--source", SOURCES)
        browser.open(page, pane="allocations", by="classes")
        browser("dblclick", "#allocations .row:has-text('long[]')")
        self.assertEqual([(row["method"], row["objects"], row["bytes"])
                          for row in browser.csv("allocations")], [(SPIN, "1200", "96000")])
        browser("click", "button:text-is('Stacks')")
        self.assertEqual([row["objects"] for row in browser.csv("allocations")], ["1000", "200"])
        browser("click", "#allocations .row >> nth=1")
        self.assertEqual([text.split(":")[0] for text in browser.texts("#stack li")],
                         ["Sampler.spin", "Sampler.lambda$main$0"])
        browser.press("Enter")
        self.assertRegex(browser.text("#disassembly [aria-selected=true]"),
                         r"newarray long\s*1.2K new, 96.0 kB")
        self.assertRegex(browser.text("#source [aria-selected=true]"), r"long\[8\];\s*1.2K new")
        browser.show(pane="paths", shape="table", thread="=cmd()")
        browser("click", "text=Allocated")
        spin, = (row for row in browser.csv("paths") if row["method"] == SPIN)
        self.assertEqual(spin["self_bytes"], "16000")

    def test_call_graph(self):
        browser = self.browser
        browser.open(page_of(synthetic(*PATHS)), pane="graph", nodes="40")
        nodes = browser.texts(".node title")
        self.assertEqual((len(nodes), len(browser.texts(".mini rect"))), (40, 41))
        browser("click", "text=Fit")
        browser("click", ".node >> nth=0")
        for end in "caller", "callee":
            arcs = browser.script("(of) => [...document.querySelectorAll(of)].map((e) => e.title)",
                                  f"#{end}s .method")
            self.assertLessEqual(set(arcs) & set(nodes[1:]),
                                 set(browser.texts(".node.caller title, .node.callee title")))
        self.assertTrue(browser.texts(".edge.caller, .edge.callee"))
        for _ in range(5):
            browser("click", "[aria-label='Zoom in']")
        browser("click", ".mini", {"position": {"x": 1, "y": 1}})
        corner = browser("getAttribute", ".scene", "viewBox")
        browser.drag(".mini", 0.1, 0.95)
        self.assertNotEqual(browser("getAttribute", ".scene", "viewBox"), corner)

    def test_logs(self):
        dump = sampler("cpu=off")
        self.browser.open(page_of(dump), pane="logs")
        facts = {row["name"]: row["value"] for row in self.browser.csv("run")}
        self.assertIn("include=Sampler,cpu=off", facts["Agent options"])
        self.assertIn(f" {MAIN.version}", facts["VM"])
        self.assertEqual({row["name"]: row["reason"] for row in self.browser.csv("skipped")},
                         Dump(dump).skipped)

    def test_themes_and_keys(self):
        background = "getComputedStyle(document.body).backgroundColor"
        self.browser.open(page_of(real()), "dark")
        dark = self.browser("evaluate", background)
        self.browser("click", "text=Light")
        self.assertNotEqual(self.browser("evaluate", background), dark)
        self.browser.press("?")
        self.assertTrue(self.browser("isVisible", "dialog"))


class Inputs(Page):
    @classmethod
    def setUpClass(cls):
        cls.start_browser()

    def test_hostile_names_stay_text(self):
        dump = synthetic(*PATHS, "hostile")
        self.browser.open(page_of(dump), pane="functions", find="</script>")
        self.assertIn("</script><img src=x onerror=alert(1)>", self.browser.text("#methods"))
        self.browser("click", "#methods .row >> nth=0")
        self.visit_all()
        self.assertEqual(self.browser.texts("img"), [])
        self.browser.show(pane="functions")
        self.assertTrue(self.assertRows(self.browser.csv("methods"), Dump(dump).rows("methods"),
                                        ["method"], ["calls", "bytecodes"]))

    def test_formulas_stay_text(self):
        self.browser.open(page_of(real()), pane="timeline", detail="threads")
        self.assertIn("=cmd()", self.browser.texts("#threads [data-column=thread]"))
        self.assertIn("'=cmd()", [row["thread"] for row in self.browser.csv("threads")])

    def test_a_thread_without_a_name_can_be_chosen(self):
        dump = described.Described()
        dump.owner("A")
        dump.path(described.ROOT, dump.method("named"))
        dump.path(described.ROOT, dump.method("nameless"), thread=dump.thread(""))
        self.browser.open(page_of(dump.save(self.tmp / "x.hprof").path), pane="functions")
        self.browser("selectOption", "[aria-label=Thread]", {"label": "(unnamed)"})
        self.assertEqual(self.browser.view("thread")["thread"], "(unnamed)")
        self.assertEqual([row["method"] for row in self.browser.csv("methods")
                          if int(row["self_ns"])], ["A.nameless()V"])

    def test_a_narrow_frame_keeps_the_start_of_a_symbol(self):
        dump = described.Described()
        dump.owner("libjvm.so", "")
        dump.path(described.ROOT, dump.symbol("GrowableArrayWithAllocator<...>"), 0)
        dump.path(described.ROOT, dump.symbol("wide"), 0, 150 * described.MS)
        self.browser.open(page_of(dump.save(self.tmp / "x.hprof", "samples").path))
        self.browser.script("() => { window.drawn = []; CanvasRenderingContext2D.prototype"
                            ".fillText = (text) => drawn.push(text); }")
        self.tab("Call Paths")
        self.browser.until("drawn.includes('wide')")
        self.assertRegex(" ".join(self.browser("evaluate", "drawn")), r"wide Grow\w*…")

    def test_without_samples(self):
        self.browser.open(page_of(sampler("cpu=off")))
        self.assertEqual(self.browser.texts("#methods .head [data-column=self_ns] .caveat"),
                         ["not measured"])
        self.assertEqual({row["self_ns"] for row in self.browser.csv("methods")}, {""})
        texts = self.visit_all()
        for pane in "Call Paths", "Call Graph", "Stack Analysis":
            self.assertIn("Stacks were not measured", texts[pane])
        self.assertRegex(texts["Timeline"], "CPU time, sampled\\s*not measured")

    def test_without_counts(self):
        self.browser.open(page_of(sampler("count=n", "event=wall", "interval=2")))
        texts = self.visit_all()
        self.assertRegex(texts["Timeline"], "Bytecodes\\s*not measured")
        self.assertIn("Instructions were not counted", texts["Functions"])
        self.tab("Functions")
        self.assertEqual({row["bytecodes"] for row in self.browser.csv("methods")}, {""})

    def test_thread_without_its_own_counts(self):
        dump = synthetic(*SAMPLED)
        self.browser.open(page_of(dump), pane="code", thread=busiest_thread(dump))
        self.assertEqual(self.browser.texts(".head [data-column=count] .caveat"), ["all threads"])

    def test_other_dumps(self):
        merged = self.tmp / "merged.hprof"
        self.bprof("merge", "-o", merged, real(), sampler("cpu=off"))
        for dump in [merged, *sorted(ROOT.glob("tests/*/*.hprof"))]:
            with self.subTest(dump=dump.name):
                self.browser.open(page_of(dump), pane="functions")
                self.assertRows(self.browser.csv("methods"), Dump(dump).rows("methods"), ["method"],
                                ["calls", "bytecodes", "self_ns"])
                self.visit_all()

    def test_dalvik(self):
        browser, dump = self.browser, ROOT / "tests" / "step" / "art.hprof"
        work = "Closed.work(I)V"
        browser.open(page_of(dump), pane="code", method=work)
        self.assertTrue(self.assertRows(
            [row for row in browser.csv("disassembly") if row["taken"]],
            Dump(dump).rows("branches", "--focus", work), ["bci", "target"], ["taken", "ratio"]))
        browser("click", "#disassembly .row:has-text('goto')")
        browser.press("Enter")
        self.assertIn("add-int/lit8 v3, v3, #-1", browser.text("#disassembly [aria-selected=true]"))
        texts = self.visit_all()
        self.assertIn("packed-switch", texts["Functions"])
        self.assertIn("Registers", texts["Stack Analysis"])
        self.assertNotIn("Max stack", texts["Stack Analysis"])

    def test_nonsense_in_the_url(self):
        keys = ("method thread from to level group zoom metric line bci case nodes stack detail"
                " sort.methods heat").split()
        for value in "x", "-1", "99999999999":
            self.browser.open(page_of(real()), **dict.fromkeys(keys, value))
            self.assertEqual(list(self.visit_all()), PANES)

    def test_file_cut_short(self):
        whole = page_of(real()).read_bytes()
        for cut in 100, 20000:
            (self.tmp / "cut.html").write_bytes(whole[:-cut])
            self.browser.open(self.tmp / "cut.html")
            self.assertIn("cut short", self.browser.text("#app"))

    def test_difference(self):
        browser, old, new = self.browser, synthetic(*SMALL), synthetic(*SMALL, "run=1")
        self.bprof("diff", "-o", "diff.html", old, new)
        browser.open(self.tmp / "diff.html")
        self.assertEqual(list(self.visit_all()), ["Call Paths", "Changes", "Logs"])
        for level, key, metric, unit in (("methods", "method", "bytecodes", ""),
                                         ("classes", "class", "time", "_ns")):
            browser.show(pane="functions", level=level, metric=metric)
            text = self.bprof("diff", "--format", "tsv", "--view", level, "--metric", metric,
                              old, new).stdout
            header, *lines = [line.split("\t") for line in text.splitlines()]
            shown = browser.csv("changes")
            self.assertTrue(self.assertRows(
                shown, [dict(zip(header, line)) for line in lines], [key],
                [name + unit for name in ("old", "new", "change")]))
            sizes = [abs(int(row["change" + unit])) for row in shown if row["change" + unit]]
            self.assertEqual(sizes, sorted(sizes, reverse=True))

        totals = [sum(Dump(dump).bytecodes.values()) for dump in (old, new)]
        browser.show(pane="paths")
        browser("hover", "canvas", {"position": {"x": 5, "y": 5}})
        self.assertEqual(browser.texts(".tip dd")[:2], [f"{total:,}" for total in totals])
        red, _, blue, _ = browser("evaluate", "[...document.querySelector('canvas')"
                                  ".getContext('2d').getImageData(900, 5, 1, 1).data]")
        self.assertEqual(red > blue, totals[1] > totals[0])
        browser("click", "text=Tree table")
        self.assertEqual([sum(int(row[side]) for row in browser.csv("paths") if row["depth"] == "1")
                          for side in ("old", "new")], totals)

    def test_difference_of_unlike_runs(self):
        self.bprof("diff", "-o", "diff.html", sampler("cpu=off"), real())
        self.browser.open(self.tmp / "diff.html")
        self.assertIn("Sampler.choose", self.browser.text("#changes"))
        self.assertIn("not measured", self.visit_all()["Call Paths"])


class File(Case):
    """What needs no browser."""

    def unpacked(self, page):
        sections = re.findall(r'id="data/[^>]*>([^<]*)', page.read_text())
        return b"".join(zlib.decompress(base64.b64decode(text)) for text in sections).decode()

    def test_licences(self):
        text = page_of(real()).read_text()
        for library in "preact", "prismjs", "fflate", "papaparse", "dagre", "graphlib":
            self.assertRegex(text, library + r" [\d.]+\n\n(.*\n){0,4}.*Copyright")

    def test_source_only_on_request(self):
        shutil.copy(SOURCES / "Sampler.java", self.tmp)
        self.bprof("export", "-o", "without.html", real())
        self.assertNotIn("number % 4", self.unpacked(self.tmp / "without.html"))
        self.bprof("export", "-o", "with.html", "--source", self.tmp, real())
        data = self.unpacked(self.tmp / "with.html")
        self.assertIn("number % 4", data)
        self.assertNotIn("A little of everything", data)
        self.assertNotIn(str(self.tmp), data)

    def test_run_writes_a_page(self):
        self.bprof("run", "-o", "x.html", "--include", "Sampler", "--source", SOURCES, "--",
                   *MAIN.java, "-cp", javac(SOURCES / "Sampler.java"), "Sampler")
        self.assertIn("number % 4", self.unpacked(self.tmp / "x.html"))
