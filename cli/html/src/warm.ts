/** Unpacks and prepares, after the first view, what the other panes will need. */
import { methodMatcher, page } from "./data/page";
import { load } from "./data/sections";
import { callTree, groupKeys, siteTree, wholeRun } from "./data/slice";
import { isFigure, rank } from "./data/table";
import { NONE } from "./data/tree";
import { chooseMethods, draw } from "./panes/pruning";
import { largestOf } from "./widgets/rows";

/** Between steps, the page answers its user. */
const PAUSE_MS = 10;
const GRAPH_SIZE = 20;

export function warmUp() {
  const figures = page().has("paths")
    ? (["time", "calls", "bytecodes"] as const)
    : ["time" as const];
  const sections = (...ids: string[]) => ids.map((id) => () => load(id));
  const methods = () => wholeRun(0).functions("methods");
  const time = () => wholeRun(0).measure("time");
  const steps = [
    ...sections("tree/size", "tree/method", "tree/thread"),
    callTree,
    ...figures.flatMap((name) => [...sections(`tree/${name}`), () => wholeRun(0).measure(name)]),
    () => methodMatcher(""),
    ...(["methods", "classes", "packages"] as const).map((level) => () => groupKeys(level)),
    () =>
      methods()
        .columns.filter(isFigure)
        .forEach(({ cells }) => largestOf(cells)),
    ...["bytecodes", "total_ns", "max_locals"].map(
      (name) => () =>
        methods()
          .only(name)
          .columns.map((column) => rank(column)),
    ),
    // A first layout is slow, since the browser has yet to compile dagre.
    () => draw(time(), 1, chooseMethods(time(), GRAPH_SIZE), NONE),
    ...sections("0/classes", "0/calls", "sites/size", "sites/method", "sites/bci", "sites/line"),
    siteTree,
    () => performance.mark("warm"),
  ];
  const next = () => {
    steps.shift()?.();
    if (steps.length) setTimeout(next, PAUSE_MS);
  };
  requestAnimationFrame(() => setTimeout(next, PAUSE_MS));
}
