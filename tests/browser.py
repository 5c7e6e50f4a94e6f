"""Headless Chromium, for the tests and the benchmark of the HTML page.

BPROF_CHROMIUM names the browser, which is otherwise the `chromium` on PATH.
"""
import csv
import io
import json
import os
import subprocess
import urllib.parse

from harness import BUILD, ROOT, TIMEOUT, built, need, need_command, run

MODULES = BUILD / "cli" / "html" / "packages" / "node_modules"

# Chromium drops downloads that come in quick succession, so this takes the file before it is saved.
TAKE_CSV = """async (panel) => {
    const [create, click] = [URL.createObjectURL, HTMLAnchorElement.prototype.click];
    let file;
    URL.createObjectURL = (blob) => (file = blob, "");
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector(`#${panel} [title="Save as CSV"]`).click();
    [URL.createObjectURL, HTMLAnchorElement.prototype.click] = [create, click];
    return file ? file.text() : "";
}"""


def synthetic(*words):
    """A made-up dump; see tests/compare/write-synthetic.c."""
    writer = need(BUILD / "tests" / "compare" / "write-synthetic")
    return built(("synthetic", words), lambda to: run(writer, to / "x.hprof", *words)) / "x.hprof"


def fragment(view):
    return "#" + urllib.parse.urlencode(view)


class Browser:
    """One tab. `browser("click", selector)` calls a method of Playwright's Page."""

    def __init__(self):
        chromium = need_command(os.environ.get("BPROF_CHROMIUM", "chromium"))
        need(MODULES / "playwright-core")
        self.process = subprocess.Popen(
            [need_command("node"), ROOT / "tests" / "html" / "drive.cjs", MODULES, chromium],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def close(self):
        self.process.communicate(timeout=TIMEOUT)

    def __call__(self, *call):
        print(json.dumps(call), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline() or '{"error": "the browser ended"}')
        if "error" in answer:
            raise AssertionError(answer["error"])
        return answer.get("result")

    def script(self, function, *arguments):
        return self("evaluate", f"({function})(...{json.dumps(arguments)})")

    def open(self, path, scheme="light", **view):
        """Returns the milliseconds until the first view."""
        return self("open", path.as_uri() + fragment(view), scheme)

    def show(self, **view):
        """Changes the URL, as a user could."""
        self.script("(to) => { history.pushState(null, '', to);"
                    " dispatchEvent(new PopStateEvent('popstate')); }", fragment(view))

    def texts(self, selector):
        return self.script("(of) => [...document.querySelectorAll(of)].map((e) => e.textContent)",
                           selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def box(self, selector):
        return self.script("(of) => document.querySelector(of).getBoundingClientRect().toJSON()",
                           selector)

    def press(self, *keys):
        for key in keys:
            self("keyboard.press", key)

    def drag(self, selector, start, end):
        """Drags across an element, between two shares of its width."""
        box = self.box(selector)
        self("mouse.move", box["x"] + start * box["width"], box["y"] + 10)
        self("mouse.down")
        self("mouse.move", box["x"] + end * box["width"], box["y"] + 10)
        self("mouse.up")

    def until(self, condition):
        """Waits for an expression. The page's policy forbids the eval that Playwright would use."""
        self("evaluate", f"""(async () => {{
            for (const end = Date.now() + {TIMEOUT * 1000}; !({condition});) {{
                if (Date.now() > end) throw new Error("still not true");
                await new Promise((wake) => setTimeout(wake, 30));
            }}
        }})()""")

    def view(self, key):
        """The URL's fragment, once it has `key`."""
        self.until(f"new URLSearchParams(location.hash.slice(1)).has('{key}')")
        return dict(urllib.parse.parse_qsl(self("evaluate", "location.hash")[1:]))

    def csv(self, panel):
        """The rows that a panel's CSV button saves."""
        return list(csv.DictReader(io.StringIO(self.script(TAKE_CSV, panel), newline="")))
