/** Unpacks, after the first view, what the other panes will need. */
import { methodMatcher, page } from "./data/page";
import { load } from "./data/sections";
import { callTree, siteTree, wholeRun } from "./data/slice";

/** Between steps, the page answers its user. */
const PAUSE_MS = 10;

export function warmUp() {
  const figures = page().has("paths")
    ? (["time", "calls", "bytecodes"] as const)
    : ["time" as const];
  const sections = (...ids: string[]) => ids.map((id) => () => load(id));
  const steps = [
    ...sections("tree/size", "tree/method", "tree/thread"),
    callTree,
    ...figures.flatMap((name) => [...sections(`tree/${name}`), () => wholeRun(0).measure(name)]),
    () => methodMatcher(""),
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
