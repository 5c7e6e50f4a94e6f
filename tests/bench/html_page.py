"""The HTML page: its size for H2, and how quickly it answers with 50,000 methods."""
import contextlib
import statistics
import tempfile
from pathlib import Path

import harness
from browser import Browser, synthetic
from measure import WORK, heading, row
from programs import CORPUS, TARGETED

MB = 1e6

# Does something as a user would, and returns the milliseconds until the result has been painted.
TIMED = """async (action, selector, value) => {
    const all = [...document.querySelectorAll(selector)];
    const target = action == "button" ? all.find((one) => one.textContent == value) : all[0];
    const box = target.getBoundingClientRect();
    const fire = (Type, name, more) =>
        target.dispatchEvent(new Type(name, {bubbles: true, ...more}));
    const at = (share) => ({clientX: box.x + share * box.width, clientY: box.y + 30});
    await painted();
    const start = performance.now();
    if (action == "button" || action == "click") fire(MouseEvent, "click", at(0.01));
    if (action == "type" || action == "choose") target.value = value;
    if (action == "type") fire(Event, "input");
    if (action == "choose") fire(Event, "change");
    if (action == "scroll") target.scrollTop = value;
    if (action == "drag") fire(PointerEvent, "pointerdown", at(value[0]));
    if (action == "drag") fire(PointerEvent, "pointerup", at(value[1]));
    return await painted() - start;
}"""


def button(text):
    return "button", "button", text


# One session, in this order.
STEPS = {
    "select a method": ("click", "#hottest .row"),
    "Call Paths": button("Call Paths"),
    "zoom": ("click", "canvas"),
    "search the graph": ("type", "main input", "cache"),
    "invert": button("Inverted"),
    "tree table": button("Tree table"),
    "top down": button("Top down"),
    "flame graph": button("Flame graph"),
    "range in Call Paths": ("drag", ".strip .brush", (0.1, 0.9)),
    "whole run": button("Whole run"),
    "Functions": button("Functions"),
    "sort": ("click", "[data-column=calls] button"),
    "scroll": ("scroll", "#methods .rows", 500000),
    "select a row": ("click", "#methods .row"),
    "search the table": ("type", "main input", "e"),
    "range in Functions": ("drag", ".strip .brush", (0.05, 0.95)),
    "classes": button("Classes"),
    "packages": button("Packages"),
    "Code": button("Code"),
    "select an instruction": ("click", "#disassembly .row"),
    "go to method": ("type", ".picker input", "cache"),
    "Call Graph": button("Call Graph"),
    "select a node": ("click", ".node"),
    "40 nodes": button("40"),
    "Stack Analysis": button("Stack Analysis"),
    "Logs": button("Logs"),
    "Timeline": button("Timeline"),
    "choose a thread": ("choose", "select", "1"),
    "dark theme": button("Dark"),
}


def export(dump, page, *flags):
    harness.run(harness.BPROF, "export", "-o", page, *flags, dump)
    return page


def size(session, folder):
    dump = folder / "h2.hprof"
    harness.run(*session.vm.java, f"-agentpath:{session.agent}=file={dump}", "-Dbench.millis=10000",
                *TARGETED["h2"].arguments(1000))
    plain, with_source = (export(dump, folder / "h2.html", *flags).stat().st_size / MB
                          for flags in ((), ("--source", CORPUS)))
    row("H2 for ten seconds", f"{plain:.2f} MB")
    row("with the JDK's source", f"{with_source:.2f} MB")
    return "page of at most 5 MB for H2", with_source <= 5, f"{with_source:.2f} MB with source"


def visit(browser, page):
    """The steps begin once the page has unpacked its data, which it does while it is idle."""
    times = {"first view": browser.open(page)}
    browser.until("performance.getEntriesByName('warm').length")
    times["all unpacked"] = browser("evaluate", "performance.getEntriesByName('warm')[0].startTime")
    times.update((name, browser.script(TIMED, *step)) for name, step in STEPS.items())
    return times


def speed(session, folder):
    kinds = {"samples": ("sampled", "paths=200000", "samples=30000"), "1M paths": ()}
    pages = [export(synthetic(*words), folder / f"{kind}.html") for kind, words in kinds.items()]
    with contextlib.closing(Browser()) as browser:
        visits = [[visit(browser, page) for _ in range(session.repeats)] for page in pages]
    medians = [{name: statistics.median(times[name] for times in runs) for name in runs[0]}
               for runs in visits]
    row("50,000 methods", *kinds)
    row("size", *(f"{page.stat().st_size / MB:.1f} MB" for page in pages))
    for name in medians[0]:
        row(name, *(f"{times[name]:.0f} ms" for times in medians))
    for kind, times in zip(kinds, medians):
        first, slowest = times["first view"], max(STEPS, key=times.get)
        yield f"first view in under 1.5 s ({kind})", first < 1500, f"{first:.0f} ms"
        yield (f"any interaction in under 100 ms ({kind})", times[slowest] < 100,
               f"{times[slowest]:.0f} ms: {slowest}")


def html_page(session):
    heading("The HTML page", "Median wall time until the result is painted, in headless Chromium.")
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        return [size(session, Path(folder)), *speed(session, Path(folder))]
